package api_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/asgkit/asgkit/proptest/kube/internal/api"
)

type Cactus struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              string `json:"spec"`
	Status            string `json:"status"`
}

type CactusList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Cactus `json:"items"`
}

func (c *Cactus) DeepCopyObject() runtime.Object {
	copied := *c
	c.DeepCopyInto(&copied.ObjectMeta)
	return &copied
}

func (l *CactusList) DeepCopyObject() runtime.Object { return ptr.To(*l) }

var plants = schema.GroupVersion{Group: "plants.example.com", Version: "v1"}

const cactusCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: plants.example.com
  scope: Cluster
  names: {kind: Cactus, plural: cacti}
  versions: [{name: v1, storage: true}]
`

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	_ = clientscheme.AddToScheme(scheme)
	scheme.AddKnownTypes(plants, &Cactus{}, &CactusList{})
	metav1.AddToGroupVersion(scheme, plants)
	return scheme
}

// world is a server and real clients of it.
type world struct {
	client.WithWatch
	ctx       context.Context
	kinds     *api.Kinds
	server    *api.Server
	clientset *kubernetes.Clientset
}

func (w *world) RoundTrip(in *http.Request) (response *http.Response, err error) {
	defer func() { response.Request = in }()
	if response, err := w.kinds.Discover(in); response != nil {
		return response, err
	}
	r, err := w.kinds.Parse(in)
	if err != nil {
		return api.Fail(err)
	}
	response, err = w.server.Serve(r)
	if err != nil {
		return api.Fail(err)
	}
	return response, nil
}

func inWorld(t *testing.T, test func(*testing.T, *world), crds ...string) {
	scheme := newScheme()
	kinds, err := api.NewKinds(scheme, crds)
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		w := &world{ctx: t.Context(), kinds: kinds, server: api.NewServer(kinds)}
		defer w.server.Close()
		config := &rest.Config{Host: "http://kubernetes.invalid", Transport: w, QPS: -1}
		w.clientset = kubernetes.NewForConfigOrDie(config)
		w.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: scheme})
		require.NoError(t, err)
		test(t, w)
	})
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func (w *world) create(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		require.NoError(t, w.Create(w.ctx, object))
	}
}

func (w *world) exists(object client.Object) bool {
	return w.Get(w.ctx, client.ObjectKeyFromObject(object), object) == nil
}

// heard returns the events that have come by the time that d has passed.
func heard(w watch.Interface, d time.Duration) (events []string) {
	for over := time.After(d); ; {
		select {
		case e, open := <-w.ResultChan():
			if !open {
				return append(events, "closed")
			}
			events = append(events, string(e.Type)+" "+e.Object.(client.Object).GetName())
		case <-over:
			return events
		}
	}
}

func write(t *testing.T, name, text string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return dir
}

func TestTheServerFillsInMetadataAndKeepsStatusApart(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := &Cactus{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "c-"}, Spec: "tall", Status: "made up"}
		w.create(t, c)
		require.Equal(t, "c-00001", c.Name)
		require.NotEmpty(t, c.UID)
		require.True(t, c.CreationTimestamp.Time.Equal(time.Now()))
		state := func() []any { return []any{c.Generation, c.Spec, c.Status} }
		require.Equal(t, []any{int64(1), "tall", ""}, state())

		c.Spec, c.Status = "short", "green"
		require.NoError(t, w.Status().Update(w.ctx, c))
		require.Equal(t, []any{int64(1), "tall", "green"}, state())

		c.Spec, c.Status = "short", "brown"
		require.NoError(t, w.Update(w.ctx, c))
		require.Equal(t, []any{int64(2), "short", "green"}, state())

		require.NoError(t, w.Status().Patch(w.ctx, c, client.RawPatch(types.MergePatchType, []byte(`{"spec":"x","status":"dry"}`))))
		require.Equal(t, []any{int64(2), "short", "dry"}, state())
		require.True(t, apierrors.IsAlreadyExists(w.Create(w.ctx, &Cactus{ObjectMeta: named(c.Name)})))
	})
}

func TestOnlyARealChangeMakesANewVersion(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := &Cactus{ObjectMeta: named("a")}
		w.create(t, c)
		old := c.DeepCopyObject().(*Cactus)
		require.NoError(t, w.Update(w.ctx, c))
		require.Equal(t, old.ResourceVersion, c.ResourceVersion)

		c.Spec = "tall"
		require.NoError(t, w.Update(w.ctx, c))
		require.True(t, apierrors.IsConflict(w.Update(w.ctx, old)))
		locked := client.MergeFromWithOptions(old.DeepCopyObject().(*Cactus), client.MergeFromWithOptimisticLock{})
		require.True(t, apierrors.IsConflict(w.Patch(w.ctx, old, locked)))
		require.True(t, apierrors.IsConflict(w.Delete(w.ctx, c, client.Preconditions{ResourceVersion: &old.ResourceVersion})))
		require.True(t, apierrors.IsInvalid(w.Patch(w.ctx, c, client.RawPatch(types.JSONPatchType, []byte(`[{"op":"remove","path":"/x/y"}]`)))))
		require.True(t, apierrors.IsUnsupportedMediaType(w.Patch(w.ctx, c, client.RawPatch(types.StrategicMergePatchType, []byte(`{}`)))))
	})
}

func TestAFinalizerKeepsAnObjectAndItsLastOwnerTakesADependentAlong(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := &Cactus{ObjectMeta: named("a")}, &Cactus{ObjectMeta: named("b")}
		a.Finalizers = []string{"example.com/keep"}
		w.create(t, a, b)
		ofA, ofBoth := &corev1.ConfigMap{ObjectMeta: named("of-a")}, &corev1.ConfigMap{ObjectMeta: named("of-both")}
		ofA.OwnerReferences, ofBoth.OwnerReferences = []metav1.OwnerReference{{UID: a.UID}}, []metav1.OwnerReference{{UID: a.UID}, {UID: b.UID}}
		w.create(t, ofA, ofBoth)

		require.NoError(t, w.Delete(w.ctx, a))
		began := time.Now()
		time.Sleep(time.Minute)
		require.NoError(t, w.Delete(w.ctx, a))
		require.True(t, w.exists(a) && w.exists(ofA))
		require.True(t, a.DeletionTimestamp.Time.Equal(began))

		a.Finalizers = nil
		require.NoError(t, w.Update(w.ctx, a))
		require.Equal(t, []bool{false, false, true}, []bool{w.exists(a), w.exists(ofA), w.exists(ofBoth)})
	})
}

func TestAWatchResumesFromAListAndFollowsItsSelector(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		maps := w.clientset.CoreV1().ConfigMaps("default")
		red := func(name string) *corev1.ConfigMap {
			return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: map[string]string{"red": ""}}}
		}
		a, b, elsewhere := red("a"), red("b"), red("c")
		elsewhere.Namespace = "other"
		w.create(t, a, &corev1.ConfigMap{ObjectMeta: named("plain")})
		list, err := maps.List(w.ctx, metav1.ListOptions{LabelSelector: "red"})
		require.NoError(t, err)
		require.Len(t, list.Items, 1)

		w.create(t, b, elsewhere)
		a.Labels, b.Data = nil, map[string]string{"k": "v"}
		require.NoError(t, w.Update(w.ctx, a))
		require.NoError(t, w.Update(w.ctx, b))
		events, err := maps.Watch(w.ctx, metav1.ListOptions{LabelSelector: "red", ResourceVersion: list.ResourceVersion, TimeoutSeconds: ptr.To[int64](5)})
		require.NoError(t, err)
		require.Equal(t, []string{"ADDED b", "DELETED a", "MODIFIED b", "closed"}, heard(events, 6*time.Second))

		events, err = maps.Watch(w.ctx, metav1.ListOptions{FieldSelector: "metadata.name=b", SendInitialEvents: ptr.To(true)})
		require.NoError(t, err)
		defer events.Stop()
		require.Equal(t, []string{"ADDED b", "BOOKMARK "}, heard(events, time.Second))
	})
}

func TestAnInformerLagsWhileWatchesAreHeld(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		factory := informers.NewSharedInformerFactory(w.clientset, 0)
		cache := factory.Core().V1().Secrets().Informer().GetStore()
		factory.Start(w.ctx.Done())
		factory.WaitForCacheSync(w.ctx.Done())

		kind, err := w.kinds.Of(&corev1.Secret{})
		require.NoError(t, err)
		w.server.HoldWatches(kind, 5*time.Second)
		w.create(t, &corev1.Secret{ObjectMeta: named("a")})
		time.Sleep(4 * time.Second)
		require.Empty(t, cache.ListKeys())
		time.Sleep(2 * time.Second)
		require.Equal(t, []string{"default/a"}, cache.ListKeys())
	})
}

func TestUnstructuredAndMetadataClients(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create(t, &Cactus{ObjectMeta: named("a"), Spec: "tall"}, &corev1.Secret{ObjectMeta: named("a")})
		loose := &unstructured.Unstructured{}
		loose.SetGroupVersionKind(plants.WithKind("Cactus"))
		require.NoError(t, w.Get(w.ctx, types.NamespacedName{Namespace: "default", Name: "a"}, loose))
		require.Equal(t, "tall", loose.Object["spec"])

		for _, kind := range []schema.GroupVersionKind{plants.WithKind("CactusList"), corev1.SchemeGroupVersion.WithKind("SecretList")} {
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(kind)
			require.NoError(t, w.List(w.ctx, list))
			require.Equal(t, "a", list.Items[0].Name)
			events, err := w.Watch(w.ctx, list)
			require.NoError(t, err)
			require.Equal(t, []string{"ADDED a"}, heard(events, time.Second))
			events.Stop()
		}
	})
}

func TestOneLeaderAtATime(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		leaders := make(chan string, 2)
		stand := func(name string) (resign func()) {
			ctx, cancel := context.WithCancel(w.ctx)
			go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
				Lock: &resourcelock.LeaseLock{
					LeaseMeta: named("lock"), Client: w.clientset.CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: name},
				},
				LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
				Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { leaders <- name }, OnStoppedLeading: func() {}},
			})
			return cancel
		}
		resign := stand("first")
		require.Equal(t, "first", <-leaders)
		stand("second")
		time.Sleep(time.Minute)
		require.Empty(t, leaders)
		resign()
		left := time.Now()
		require.Equal(t, "second", <-leaders)
		require.InDelta(t, 18, time.Since(left).Seconds(), 7)
	})
}

func TestWhatIsMissingIsRefusedByName(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := &Cactus{ObjectMeta: named("a")}
		_, ingresses := w.clientset.NetworkingV1().Ingresses("").List(w.ctx, metav1.ListOptions{})
		for want, err := range map[string]error{
			"server-side apply":                              w.Patch(w.ctx, c, client.RawPatch(types.ApplyPatchType, []byte("{}"))),
			"a dry run":                                      w.Create(w.ctx, c, client.DryRunAll),
			"the propagation policy Foreground":              w.Delete(w.ctx, c, client.PropagationPolicy(metav1.DeletePropagationForeground)),
			"selecting secrets by the field type":            w.List(w.ctx, &corev1.SecretList{}, client.MatchingFields{"type": "x"}),
			"DELETE /api/v1/secrets":                         w.DeleteAllOf(w.ctx, &corev1.Secret{}),
			"the subresource pods/log":                       w.clientset.CoreV1().Pods("default").GetLogs("a", &corev1.PodLogOptions{}).Do(w.ctx).Error(),
			"the resource ingresses of networking.k8s.io/v1": ingresses,
		} {
			require.ErrorContains(t, err, want+" is not supported")
		}
		_, err := w.RESTMapper().RESTMapping(schema.GroupKind{Group: "absent.example.com", Kind: "Thing"}, "v1")
		require.True(t, meta.IsNoMatchError(err))
	})
}

func TestADefinitionGivesAKindItsNameScopeAndStatus(t *testing.T) {
	asSaved := "\ufeff---\r\nkind: Namespace\r\n---\r\n" + strings.ReplaceAll(cactusCRD, "\n", "\r\n")
	inWorld(t, func(t *testing.T, w *world) {
		c := &Cactus{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Status: "green"}
		w.create(t, c)
		require.Equal(t, "green", c.Status)
		require.True(t, apierrors.IsNotFound(w.Status().Update(w.ctx, c)))
		c.Status = "dry"
		require.NoError(t, w.Update(w.ctx, c))
		require.Equal(t, []any{int64(2), "dry"}, []any{c.Generation, c.Status})
		require.NoError(t, w.clientset.RESTClient().Get().AbsPath("/apis/plants.example.com/v1/cacti/a").Do(w.ctx).Error())
	}, write(t, "crd.yaml", asSaved))
}

func TestBadDefinitions(t *testing.T) {
	for want, dir := range map[string]string{
		"no such file":                      filepath.Join(t.TempDir(), "absent"),
		"holds no CustomResourceDefinition": write(t, "crd.txt", cactusCRD),
		"crd.yaml: error converting YAML":   write(t, "crd.yaml", "a: [b"),
		"defines Fern of plants.example.com/v1, but the scheme lacks it": write(t, "crd.yaml", strings.ReplaceAll(cactusCRD, "Cactus", "Fern")),
		"marks no version of Cactus for storage":                         write(t, "crd.yaml", strings.ReplaceAll(cactusCRD, "true", "false")),
	} {
		_, err := api.NewKinds(newScheme(), []string{dir})
		require.ErrorContains(t, err, want)
	}
}
