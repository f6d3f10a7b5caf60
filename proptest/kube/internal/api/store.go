package api

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// shelf holds the objects of one kind. An object that has been stored is never changed, so readers share it.
type shelf struct {
	objects map[types.NamespacedName]client.Object
	changes []change
	// changed, if anyone is waiting, is closed by the next change.
	changed   chan struct{}
	watched   bool
	heldUntil time.Time
}

// change is an object before and after a write. Either is nil if it did not exist.
type change struct {
	before, after client.Object
	version       int
	// due is when watches hear of it.
	due time.Time
}

// WatchLatency is how long a change takes to reach a watch.
const WatchLatency = time.Millisecond

// store lies beneath the fake client, which decides whether a write is allowed and what it amounts to. The store adds what
// that lacks: one series of resource versions, a log to watch from, the metadata that a server fills in, writes that
// change nothing, and the deletion of dependents. Its owner locks it.
type store struct {
	// ObjectTracker is nil. It stands for the methods that the fake client needs only to list, watch and patch.
	clienttesting.ObjectTracker

	kinds   *Kinds
	shelves map[*Kind]*shelf
	version int
}

func (s *store) shelf(kind *Kind) *shelf {
	if s.shelves[kind] == nil {
		s.shelves[kind] = &shelf{objects: map[types.NamespacedName]client.Object{}}
	}
	return s.shelves[kind]
}

func (s *store) get(kind *Kind, key types.NamespacedName) (client.Object, error) {
	if object := s.shelf(kind).objects[key]; object != nil {
		return object, nil
	}
	return nil, apierrors.NewNotFound(kind.groupResource(), key.Name)
}

func (s *store) list(kind *Kind) []client.Object {
	return slices.SortedFunc(maps.Values(s.shelf(kind).objects), func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
}

// put stores an object, which the caller gives up.
func (s *store) put(kind *Kind, object client.Object) {
	object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	old := s.shelf(kind).objects[client.ObjectKeyFromObject(object)]
	if old == nil {
		object.SetUID(types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012d", s.version+1)))
		object.SetCreationTimestamp(metav1.Now().Rfc3339Copy())
		object.SetGeneration(0)
	} else {
		object.SetUID(old.GetUID())
		object.SetCreationTimestamp(old.GetCreationTimestamp())
		object.SetGeneration(old.GetGeneration())
		object.SetResourceVersion(old.GetResourceVersion())
		if equality.Semantic.DeepEqual(old, object) {
			return
		}
	}
	if kind.Group != "" && (old == nil || beginsGeneration(kind, old, object)) {
		object.SetGeneration(object.GetGeneration() + 1)
	}
	s.record(kind, old, object)
}

// beginsGeneration reports whether a write starts a deletion, or changes more than metadata and a status subresource.
func beginsGeneration(kind *Kind, old, object client.Object) bool {
	before, after := reflect.ValueOf(old).Elem(), reflect.ValueOf(object).Elem()
	for i := range before.NumField() {
		field := kind.object.Field(i)
		counts := field.IsExported() && field.Name != "ObjectMeta" && (field.Name != "Status" || !kind.HasStatus)
		if counts && !equality.Semantic.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			return true
		}
	}
	return old.GetDeletionTimestamp() == nil && object.GetDeletionTimestamp() != nil
}

// delete removes an object, or only marks it if it has finalizers.
func (s *store) delete(kind *Kind, object client.Object) {
	switch {
	case len(object.GetFinalizers()) == 0:
		s.remove(kind, object)
	case object.GetDeletionTimestamp() == nil:
		marked, now := clone(object), metav1.Now().Rfc3339Copy()
		marked.SetDeletionTimestamp(&now)
		s.put(kind, marked)
	}
}

func (s *store) remove(kind *Kind, object client.Object) {
	s.record(kind, object, nil)
	for _, other := range s.kinds.all {
		if s.shelves[other] == nil || other.Is("Pod") || other.Is("Node") { // those are the workload's to end
			continue
		}
		for _, dependent := range s.list(other) {
			owners := dependent.GetOwnerReferences()
			owned := slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == object.GetUID() })
			exists := func(o metav1.OwnerReference) bool { return s.has(o.UID) }
			if owned && s.has(dependent.GetUID()) && !slices.ContainsFunc(owners, exists) {
				s.delete(other, dependent)
			}
		}
	}
}

func (s *store) has(uid types.UID) bool {
	for _, shelf := range s.shelves {
		for _, object := range shelf.objects {
			if object.GetUID() == uid {
				return true
			}
		}
	}
	return false
}

func (s *store) record(kind *Kind, before, after client.Object) {
	s.version++
	shelf := s.shelf(kind)
	if after == nil {
		delete(shelf.objects, client.ObjectKeyFromObject(before))
	} else {
		after.SetResourceVersion(strconv.Itoa(s.version))
		shelf.objects[client.ObjectKeyFromObject(after)] = after
	}
	// Each change arrives at a moment of its own, after all that the last one set off. Otherwise a reconciler would race
	// with its caches, and no run would repeat.
	due := time.Now().Add(max(WatchLatency, time.Until(shelf.heldUntil)) + time.Duration(s.version))
	shelf.changes = append(shelf.changes, change{before, after, s.version, due})
	if shelf.changed != nil {
		close(shelf.changed)
		shelf.changed = nil
	}
}

func clone[T runtime.Object](object T) T { return object.DeepCopyObject().(T) }

// The rest is for the fake client.

func (s *store) Get(resource schema.GroupVersionResource, ns, name string, _ ...metav1.GetOptions) (runtime.Object, error) {
	object, err := s.get(s.kinds.byGuess[resource], types.NamespacedName{Namespace: ns, Name: name})
	if err != nil {
		return nil, err
	}
	return clone(object), nil
}

func (s *store) Create(resource schema.GroupVersionResource, object runtime.Object, _ string, _ ...metav1.CreateOptions) error {
	kind, created := s.kinds.byGuess[resource], clone(object.(client.Object))
	if _, err := s.get(kind, client.ObjectKeyFromObject(created)); err == nil {
		return apierrors.NewAlreadyExists(kind.groupResource(), created.GetName())
	}
	if status := reflect.ValueOf(created).Elem().FieldByName("Status"); kind.HasStatus && status.IsValid() {
		status.SetZero()
	}
	s.put(kind, created)
	return nil
}

func (s *store) Update(resource schema.GroupVersionResource, object runtime.Object, _ string, _ ...metav1.UpdateOptions) error {
	s.put(s.kinds.byGuess[resource], clone(object.(client.Object)))
	return nil
}

func (s *store) Delete(resource schema.GroupVersionResource, ns, name string, _ ...metav1.DeleteOptions) error {
	kind := s.kinds.byGuess[resource]
	object, err := s.get(kind, types.NamespacedName{Namespace: ns, Name: name})
	if err == nil {
		s.remove(kind, object)
	}
	return err
}
