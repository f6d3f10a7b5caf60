package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrUnsupported marks a request that a real API would serve, and this one cannot.
var ErrUnsupported = errors.New("is not supported")

// Verb is what a request asks for.
type Verb string

// The verbs.
const (
	Get    Verb = "Get"
	List   Verb = "List"
	Watch  Verb = "Watch"
	Create Verb = "Create"
	Update Verb = "Update"
	Patch  Verb = "Patch"
	Delete Verb = "Delete"
	Evict  Verb = "Evict"
)

// Request is a request about objects, decoded.
type Request struct {
	Verb Verb
	Kind *Kind
	// Key has no name in a request for many objects, and then perhaps no namespace.
	Key types.NamespacedName
	// Status is true of a request for the status subresource.
	Status bool
	// Deletion holds the options of a Delete or an Evict.
	Deletion metav1.DeleteOptions

	http   *http.Request
	query  url.Values
	object client.Object
	patch  []byte
	labels labels.Selector
	fields fields.Selector
}

// ReadOnly reports whether the request can change nothing.
func (r *Request) ReadOnly() bool { return r.http.Method == http.MethodGet }

// Conditional reports whether the request fails if its object has changed since it was read.
func (r *Request) Conditional() bool {
	return r.Verb == Update && r.object.GetResourceVersion() != "" ||
		r.Verb == Patch && strings.Contains(string(r.patch), `"resourceVersion":"`)
}

// Parse decodes a request that is not for discovery.
func (k *Kinds) Parse(in *http.Request) (*Request, error) {
	r := &Request{http: in, query: in.URL.Query()}
	subresource, err := r.route(k)
	if err != nil {
		return nil, err
	}
	r.Status = subresource == "status" && r.Kind.HasStatus
	switch named := r.Key.Name != ""; {
	case subresource == "eviction" && r.Kind.Is("Pod") && in.Method == http.MethodPost:
		r.Verb = Evict
	case subresource == "status" && !r.Status:
		return nil, apierrors.NewNotFound(r.Kind.groupResource(), r.Key.Name)
	case subresource != "" && !r.Status:
		return nil, fmt.Errorf("the subresource %s/%s %w", r.Kind.Resource, subresource, ErrUnsupported)
	case named:
		r.Verb = map[string]Verb{"GET": Get, "PUT": Update, "PATCH": Patch, "DELETE": Delete}[in.Method]
	case r.ReadOnly() && r.query.Get("watch") == "true":
		r.Verb = Watch
	default:
		r.Verb = map[string]Verb{"GET": List, "POST": Create}[in.Method]
	}
	if r.Verb == "" {
		return nil, fmt.Errorf("%s %s %w", in.Method, in.URL.Path, ErrUnsupported)
	}
	if err := cmp.Or(r.readBody(), r.readSelectors()); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return r, r.checkSupport()
}

// route reads /api/v1 or /apis/GROUP/VERSION, and then [/namespaces/NAMESPACE]/RESOURCE[/NAME[/SUBRESOURCE]].
func (r *Request) route(kinds *Kinds) (subresource string, err error) {
	path := r.http.URL.Path
	if core, ok := strings.CutPrefix(path, "/api/"); ok {
		path = "/apis//" + core
	}
	path, ok := strings.CutPrefix(path, "/apis/")
	parts := strings.Split(path, "/")
	if !ok || len(parts) < 3 {
		return "", fmt.Errorf("the path %s %w", r.http.URL.Path, ErrUnsupported)
	}
	version, parts := schema.GroupVersion{Group: parts[0], Version: parts[1]}, parts[2:]
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" {
		r.Key.Namespace, parts = parts[1], parts[2:]
	}
	if r.Kind = kinds.byResource[version.WithResource(parts[0])]; r.Kind == nil {
		return "", fmt.Errorf("the resource %s of %s %w", parts[0], version, ErrUnsupported)
	}
	if r.Key.Namespace != "" && !r.Kind.Namespaced {
		return "", apierrors.NewBadRequest(r.Kind.Resource + " have no namespace")
	}
	if len(parts) > 1 {
		r.Key.Name, subresource = parts[1], strings.Join(parts[2:], "/")
	}
	return subresource, nil
}

func (r *Request) readBody() error {
	var body []byte
	if r.http.Body != nil {
		var err error
		if body, err = io.ReadAll(r.http.Body); err != nil {
			return err
		}
	}
	switch {
	case r.Verb == Patch:
		r.patch = body
	case r.Verb == Delete && len(body) > 0:
		return decode(body, &r.Deletion)
	case r.Verb == Evict:
		return decode(body, &policyv1.Eviction{DeleteOptions: &r.Deletion})
	case r.Verb == Create, r.Verb == Update:
		r.object = r.Kind.newObject()
		if err := decode(body, r.object); err != nil {
			return err
		}
		if r.Verb == Create {
			r.Key.Name = r.object.GetName()
		}
		if r.object.GetName() != r.Key.Name {
			return fmt.Errorf("the name of the object (%s) does not match the name on the URL (%s)", r.object.GetName(), r.Key.Name)
		}
		r.object.SetNamespace(r.Key.Namespace)
	}
	return nil
}

func (r *Request) readSelectors() (err error) {
	if r.labels, err = labels.Parse(r.query.Get("labelSelector")); err == nil {
		r.fields, err = fields.ParseSelector(r.query.Get("fieldSelector"))
	}
	return err
}

func (r *Request) patchType() types.PatchType {
	return types.PatchType(r.http.Header.Get("Content-Type"))
}

func (r *Request) checkSupport() error {
	for _, wanted := range r.fields.Requirements() {
		if !fieldsOf(r.Kind.newObject()).Has(wanted.Field) {
			return fmt.Errorf("selecting %s by the field %s %w", r.Kind.Resource, wanted.Field, ErrUnsupported)
		}
	}
	switch policy := r.Deletion.PropagationPolicy; {
	case r.query.Has("dryRun"), len(r.Deletion.DryRun) > 0:
		return fmt.Errorf("a dry run %w", ErrUnsupported)
	case policy != nil && *policy != metav1.DeletePropagationBackground:
		return fmt.Errorf("the propagation policy %s %w", *policy, ErrUnsupported)
	case r.Verb == Patch && strings.HasPrefix(string(r.patchType()), "application/apply-patch"):
		return fmt.Errorf("server-side apply %w", ErrUnsupported)
	case r.Verb == Patch && r.patchType() == types.StrategicMergePatchType && r.Kind.Custom:
		return apierrors.NewGenericServerResponse(http.StatusUnsupportedMediaType, "patch", r.Kind.groupResource(), r.Key.Name,
			"a custom resource takes no strategic merge patch", 0, false)
	}
	return nil
}

// selects reports whether a list or a watch covers an object, which may be nil.
func (r *Request) selects(object client.Object) bool {
	return object != nil && (r.Key.Namespace == "" || r.Key.Namespace == object.GetNamespace()) &&
		r.labels.Matches(labels.Set(object.GetLabels())) && (r.fields.Empty() || r.fields.Matches(fieldsOf(object)))
}

func fieldsOf(object client.Object) fields.Set {
	set := fields.Set{"metadata.name": object.GetName(), "metadata.namespace": object.GetNamespace()}
	switch object := object.(type) {
	case *corev1.Pod:
		set["spec.nodeName"], set["status.phase"] = object.Spec.NodeName, string(object.Status.Phase)
	case *corev1.Node:
		set["spec.unschedulable"] = fmt.Sprint(object.Spec.Unschedulable)
	}
	return set
}
