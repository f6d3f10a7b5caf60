// Package api is a Kubernetes API without a socket: an HTTP front on controller-runtime's fake client. It stores objects,
// and knows nothing of what they mean.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// Server holds the objects of one cluster. It is safe for concurrent use, and starts no goroutine.
type Server struct {
	mu     sync.Mutex
	store  *store
	writer client.Client
	closed chan struct{}
}

// NewServer returns a server that holds nothing.
func NewServer(kinds *Kinds) *Server {
	s := &Server{store: &store{kinds: kinds, shelves: map[*Kind]*shelf{}, version: 1}, closed: make(chan struct{})}
	builder := fake.NewClientBuilder().WithScheme(kinds.Scheme).WithRESTMapper(kinds.Mapper).WithObjectTracker(s.store)
	for _, kind := range kinds.all {
		if kind.HasStatus {
			builder.WithStatusSubresource(kind.newObject())
		}
	}
	s.writer = builder.Build()
	return s
}

// Close ends every watch.
func (s *Server) Close() { close(s.closed) }

// Serve carries out a request, unless it is an [Evict]. An error is the API's refusal, for [Fail].
func (s *Server) Serve(r *Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	code := http.StatusOK
	switch r.Verb {
	case Watch:
		return s.watch(r)
	case List:
		return s.list(r)
	case Get:
	case Create:
		code = http.StatusCreated
		fallthrough
	default:
		if err := s.write(r); err != nil {
			return nil, err
		}
	}
	object, err := s.store.get(r.Kind, r.Key)
	switch {
	case err == nil:
		return r.format().reply(code, object)
	case r.Verb == Get:
		return nil, err
	}
	changes := s.store.shelf(r.Kind).changes // the write has removed it
	for i := len(changes) - 1; ; i-- {
		if c := changes[i]; c.after == nil && client.ObjectKeyFromObject(c.before) == r.Key {
			return r.format().reply(code, c.before)
		}
	}
}

func (s *Server) list(r *Request) (*http.Response, error) {
	var items []runtime.Object
	for _, object := range s.store.list(r.Kind) {
		if r.selects(object) {
			items = append(items, object)
		}
	}
	list := r.Kind.newList()
	list.SetResourceVersion(strconv.Itoa(s.store.version))
	if err := meta.SetList(list, items); err != nil {
		return nil, err
	}
	return r.format().reply(http.StatusOK, list)
}

func (s *Server) write(r *Request) error {
	ctx := context.Background()
	if r.Verb == Create {
		if prefix := r.object.GetGenerateName(); r.Key.Name == "" && prefix != "" {
			r.Key.Name = fmt.Sprintf("%s%05d", prefix, s.store.version) // the fake client's would be random
			r.object.SetName(r.Key.Name)
		}
		return s.writer.Create(ctx, r.object)
	}
	old, err := s.store.get(r.Kind, r.Key)
	object := r.object
	if err == nil && r.Verb == Patch {
		object, err = r.patched(old)
	}
	switch {
	case err != nil:
	case r.Verb == Delete:
		if err = r.CheckPreconditions(old); err == nil {
			s.store.delete(r.Kind, old)
		}
	case r.Status:
		err = s.writer.Status().Update(ctx, object)
	default:
		err = s.writer.Update(ctx, object)
	}
	if err != nil && !errors.As(err, new(apierrors.APIStatus)) { // a patch that does not apply, for example
		return &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusUnprocessableEntity, Reason: metav1.StatusReasonInvalid, Message: err.Error(),
		}}
	}
	return err
}

// patched returns an object with the request's patch applied. The fake client would apply it twice, and dump its stack.
func (r *Request) patched(old client.Object) (client.Object, error) {
	text, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	switch r.patchType() {
	case types.MergePatchType:
		text, err = jsonpatch.MergePatch(text, r.patch)
	case types.StrategicMergePatchType:
		text, err = strategicpatch.StrategicMergePatch(text, r.patch, old)
	default:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(r.patch); err == nil {
			text, err = operations.Apply(text)
		}
	}
	if err != nil {
		return nil, err
	}
	object := r.Kind.newObject()
	err = json.Unmarshal(text, object)
	object.SetResourceVersion(cmp.Or(object.GetResourceVersion(), old.GetResourceVersion()))
	return object, err
}

// CheckPreconditions returns a conflict if a deletion or an eviction is meant for another object, or another version of it.
func (r *Request) CheckPreconditions(object client.Object) error {
	p := r.Deletion.Preconditions
	if p != nil && (p.UID != nil && *p.UID != object.GetUID() ||
		p.ResourceVersion != nil && *p.ResourceVersion != object.GetResourceVersion()) {
		return apierrors.NewConflict(r.Kind.groupResource(), r.Key.Name, errors.New("the precondition does not hold"))
	}
	return nil
}

// Touch gives a request's object a new version, as a write by someone else would.
func (s *Server) Touch(r *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, err := s.store.get(r.Kind, r.Key); err == nil {
		s.store.record(r.Kind, old, clone(old))
	}
}

// Watched reports whether anyone has watched a kind.
func (s *Server) Watched(kind *Kind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.shelf(kind).watched
}

// HoldWatches keeps the coming changes to a kind from its watches until d has passed.
func (s *Server) HoldWatches(kind *Kind, d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if shelf := s.store.shelf(kind); d > time.Until(shelf.heldUntil) {
		shelf.heldUntil = time.Now().Add(d)
	}
}
