package kube

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/workload"
	"github.com/asgkit/asgkit/proptest/kube/internal/api"
)

// cluster is the Kubernetes of one trace. It shows what the workload does as Nodes and Pods, and turns what is done to
// those into the workload's commands.
type cluster struct {
	*setup
	cloud   *fake.Cloud
	live    *runner.Cluster
	server  *api.Server
	nodes   api.Objects[*corev1.Node]
	pods    api.Objects[*corev1.Pod]
	budgets api.Objects[*policyv1.PodDisruptionBudget]

	// writing is held from a write until the workload has been told of it.
	writing sync.Mutex

	mu sync.Mutex
	// machines holds each node that has ever joined, by name, as the workload last had it.
	machines map[string]workload.Node
	names    map[string]string // by instance id
	// finalizedBy holds the call that last gave each Node a finalizer.
	finalizedBy map[string]*history.Call
}

func newCluster(s *setup, cloud *fake.Cloud, live *runner.Cluster) *cluster {
	server := api.NewServer(s.kinds)
	c := &cluster{
		setup: s, cloud: cloud, live: live, server: server,
		machines: map[string]workload.Node{}, names: map[string]string{}, finalizedBy: map[string]*history.Call{},
		nodes:   api.ObjectsLike(server, &corev1.Node{}),
		pods:    api.ObjectsLike(server, &corev1.Pod{}),
		budgets: api.ObjectsLike(server, &policyv1.PodDisruptionBudget{}),
	}
	for _, name := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		namespace.Status.Phase = corev1.NamespaceActive
		api.ObjectsLike(server, namespace).Put(namespace)
	}
	for _, object := range s.Objects {
		api.ObjectsLike(server, object).Put(object.DeepCopyObject().(client.Object))
	}
	c.countBudgets()
	return c
}

// Observe shows a change in the workload.
func (c *cluster) Observe(e workload.Event) {
	switch e.Kind {
	case workload.NodeJoined, workload.NodeChanged, workload.NodeDeleted:
		c.showNode(e)
	default:
		c.showJob(e)
		c.countBudgets()
	}
}

// Close ends the watches that nobody has stopped.
func (c *cluster) Close() { c.server.Close() }

// serve carries out a request, which is the test's own if call is nil. An error is the API's refusal.
func (c *cluster) serve(r *api.Request, call *history.Call) (*http.Response, error) {
	if r.ReadOnly() {
		return c.server.Serve(r)
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	defer c.countBudgets()
	switch {
	case r.Kind.Is("Pod") && (r.Verb == api.Evict || r.Verb == api.Delete):
		return c.endPod(r, call)
	case r.Kind.Is("Node"):
		return c.writeNode(r, call)
	}
	return c.server.Serve(r)
}

// checkWrite refuses a write that a real cluster would answer by starting or stopping nodes or pods.
func checkWrite(r *api.Request, byTest bool) error {
	switch kind := r.Kind; {
	case r.ReadOnly():
	case byTest && (kind.Is("Node") || kind.Is("Pod")) && (r.Verb == api.Delete || r.Verb == api.Evict):
		return fmt.Errorf("removing a %s through kube.Client %w: they follow the workload", kind.Kind, api.ErrUnsupported)
	case r.Verb == api.Create && (kind.Is("Node") || kind.Is("Pod")):
		return fmt.Errorf("creating a %s %w: the workload makes them", kind.Kind, api.ErrUnsupported)
	case !kind.Custom && (kind.Group == "apps" || kind.Group == "batch" || kind.Is("ReplicationController")):
		return fmt.Errorf("writing a %s %w: nothing would run its pods", kind.Kind, api.ErrUnsupported)
	}
	return nil
}

// instanceOf returns the id of the instance that a request is about, if it names a Node or a Pod that is on one.
func (c *cluster) instanceOf(r *api.Request) string {
	name := ""
	if r.Kind.Is("Node") {
		name = r.Key.Name
	} else if pod, ok := c.pods.Get(r.Key); ok && r.Kind.Is("Pod") {
		name = pod.Spec.NodeName
	}
	return c.machine(name).InstanceID
}

func (c *cluster) machine(nodeName string) workload.Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.machines[nodeName]
}

func (c *cluster) nodeKey(instanceID string) types.NamespacedName {
	c.mu.Lock()
	defer c.mu.Unlock()
	return types.NamespacedName{Name: cmp.Or(c.names[instanceID], instanceID)}
}

// apply carries out a command, unless the workload has finished with its node or job while a finalizer keeps the object.
func (c *cluster) apply(command workload.Command, by *history.Call) error {
	err := c.live.Apply(command, by)
	if errors.Is(err, workload.ErrNotFound) {
		return nil
	}
	return err
}
