package api

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Kind is a kind of object that the API stores.
type Kind struct {
	schema.GroupVersionKind
	// Resource is its name in a URL.
	Resource           string
	Namespaced, Custom bool
	// HasStatus is true if its status is written through a subresource.
	HasStatus bool

	object, list reflect.Type
}

// Is reports whether this is the built-in kind of that name.
func (k *Kind) Is(name string) bool { return !k.Custom && k.Kind == name }

func (k *Kind) newObject() client.Object {
	object := reflect.New(k.object).Interface().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return object
}

func (k *Kind) newList() client.ObjectList {
	list := reflect.New(k.list).Interface().(client.ObjectList)
	list.GetObjectKind().SetGroupVersionKind(k.GroupVersion().WithKind(k.Kind + "List"))
	return list
}

func (k *Kind) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}
}

// builtIn lists the kinds of Kubernetes' own that are stored. A star marks one that has no namespace.
var builtIn = map[schema.GroupVersion]string{
	{Version: "v1"}: "*Node *Namespace *PersistentVolume Pod Event ConfigMap Secret Service ServiceAccount " +
		"PersistentVolumeClaim ReplicationController",
	{Version: "v1", Group: "apps"}:                "DaemonSet Deployment ReplicaSet StatefulSet",
	{Version: "v1", Group: "batch"}:               "Job CronJob",
	{Version: "v1", Group: "coordination.k8s.io"}: "Lease",
	{Version: "v1", Group: "discovery.k8s.io"}:    "EndpointSlice",
	{Version: "v1", Group: "events.k8s.io"}:       "Event",
	{Version: "v1", Group: "policy"}:              "PodDisruptionBudget",
	{Version: "v1", Group: "scheduling.k8s.io"}:   "*PriorityClass",
	{Version: "v1", Group: "storage.k8s.io"}:      "*CSIDriver *CSINode *StorageClass *VolumeAttachment",
}

// Kinds is what an API serves. It never changes, so any number of servers can share it.
type Kinds struct {
	// Scheme holds exactly these kinds, and Mapper their resources.
	Scheme *runtime.Scheme
	Mapper meta.RESTMapper

	all        []*Kind
	byKind     map[schema.GroupVersionKind]*Kind
	byResource map[schema.GroupVersionResource]*Kind
	// byGuess is by the resource that the fake client guesses from a kind's name.
	byGuess   map[schema.GroupVersionResource]*Kind
	discovery map[string]runtime.Object
}

// NewKinds returns the built-in kinds and those of a scheme, which may be nil. The CustomResourceDefinitions in the files
// and folders at crdPaths describe the scheme's kinds.
func NewKinds(scheme *runtime.Scheme, crdPaths []string) (*Kinds, error) {
	all, err := customKinds(cmp.Or(scheme, runtime.NewScheme()), crdPaths)
	if err != nil {
		return nil, err
	}
	for version, names := range builtIn {
		for name := range strings.FieldsSeq(names) {
			name, global := strings.CutPrefix(name, "*")
			kind := kindIn(clientscheme.Scheme, version.WithKind(name))
			kind.Namespaced = !global
			all = append(all, kind)
		}
	}
	slices.SortFunc(all, func(a, b *Kind) int { return cmp.Compare(a.String(), b.String()) })

	mapper := meta.NewDefaultRESTMapper(versionsOf(all))
	kinds := &Kinds{
		Scheme: runtime.NewScheme(), Mapper: mapper, all: all, discovery: describe(all),
		byKind:     map[schema.GroupVersionKind]*Kind{},
		byResource: map[schema.GroupVersionResource]*Kind{},
		byGuess:    map[schema.GroupVersionResource]*Kind{},
	}
	for _, version := range versionsOf(all) {
		metav1.AddToGroupVersion(kinds.Scheme, version)
	}
	for _, k := range all {
		list := k.newList()
		kinds.Scheme.AddKnownTypeWithName(k.GroupVersionKind, k.newObject())
		kinds.Scheme.AddKnownTypeWithName(list.GetObjectKind().GroupVersionKind(), list)
		resource, scope := k.GroupVersion().WithResource(k.Resource), meta.RESTScopeRoot
		if k.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		guess, singular := meta.UnsafeGuessKindToResource(k.GroupVersionKind)
		mapper.AddSpecific(k.GroupVersionKind, resource, singular, scope)
		kinds.byKind[k.GroupVersionKind], kinds.byResource[resource], kinds.byGuess[guess] = k, k, k
	}
	return kinds, nil
}

// Of returns an object's kind.
func (k *Kinds) Of(object runtime.Object) (*Kind, error) {
	gvk, err := apiutil.GVKForObject(object, k.Scheme)
	if err != nil || k.byKind[gvk] == nil {
		return nil, fmt.Errorf("%T is neither a kind of the scheme's nor a built-in one that is served", object)
	}
	return k.byKind[gvk], nil
}

// kindIn returns a kind as kubebuilder would define it, or nil if the type is not one that can be stored and listed.
func kindIn(scheme *runtime.Scheme, gvk schema.GroupVersionKind) *Kind {
	types := scheme.AllKnownTypes()
	object, list := types[gvk], types[gvk.GroupVersion().WithKind(gvk.Kind+"List")]
	if object == nil || list == nil || !reflect.PointerTo(object).Implements(reflect.TypeFor[client.Object]()) {
		return nil
	}
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	_, hasStatus := object.FieldByName("Status")
	return &Kind{
		GroupVersionKind: gvk, Resource: resource.Resource, Namespaced: true, HasStatus: hasStatus, object: object, list: list,
	}
}

// customKinds serves each kind at one version, since nothing here could convert between two: the stored one if its
// definition says, and otherwise the most stable.
func customKinds(scheme *runtime.Scheme, crdPaths []string) ([]*Kind, error) {
	definitions, err := readDefinitions(crdPaths)
	if err != nil {
		return nil, err
	}
	kinds := map[schema.GroupKind]*Kind{}
	for gvk, goType := range scheme.AllKnownTypes() {
		if strings.HasPrefix(goType.PkgPath(), "k8s.io/api") { // Kubernetes' own
			continue
		}
		kind, other := kindIn(scheme, gvk), kinds[gvk.GroupKind()]
		if kind != nil && (other == nil || version.CompareKubeAwareVersionStrings(gvk.Version, other.Version) > 0) {
			kinds[gvk.GroupKind()] = kind
		}
	}
	for _, d := range definitions {
		kind, err := d.kind(scheme)
		if err != nil {
			return nil, err
		}
		kinds[kind.GroupKind()] = kind
	}
	for _, kind := range kinds {
		kind.Custom = true
	}
	return slices.Collect(maps.Values(kinds)), nil
}

func versionsOf(sorted []*Kind) (versions []schema.GroupVersion) {
	for _, kind := range sorted {
		versions = append(versions, kind.GroupVersion())
	}
	return slices.Compact(versions)
}
