package kube

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/workload"
	"github.com/asgkit/asgkit/proptest/kube/internal/api"
)

// GroupLabel is the label of a Node that names the Auto Scaling group in which it joined.
const GroupLabel = "eks.amazonaws.com/nodegroup"

func (c *cluster) showNode(e workload.Event) {
	if e.Kind == workload.NodeJoined {
		c.register(e.Node)
	}
	key := c.nodeKey(e.Node.InstanceID)
	c.mu.Lock()
	before := c.machines[key.Name]
	c.machines[key.Name] = e.Node
	c.mu.Unlock()

	if e.Kind == workload.NodeDeleted {
		c.nodes.Delete(key, "")
		return
	}
	c.nodes.Edit(key, func(node *corev1.Node) {
		if e.Node.Cordoned != before.Cordoned && e.Node.Cordoned != isClosed(node) { // by way of Env.Cluster
			node.Spec.Unschedulable = e.Node.Cordoned
		}
		if e.Node.Ready() != before.Ready() || e.Kind == workload.NodeJoined {
			isReady := func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }
			node.Status.Conditions = append(slices.DeleteFunc(node.Status.Conditions, isReady), readiness(e.Node.Ready()))
		}
	})
}

func (c *cluster) register(n workload.Node) {
	var machine fake.Instance
	for _, instance := range c.cloud.Instances() {
		if instance.ID == n.InstanceID {
			machine = instance
		}
	}
	name := cmp.Or(machine.PrivateDNSName, n.InstanceID)
	c.mu.Lock()
	c.names[n.InstanceID] = name
	c.mu.Unlock()

	labels := map[string]string{
		GroupLabel: n.Group, corev1.LabelHostname: name, corev1.LabelOSStable: "linux",
		corev1.LabelInstanceTypeStable: machine.Type,
		corev1.LabelTopologyZone:       n.Zone,
		corev1.LabelTopologyRegion:     strings.TrimRight(n.Zone, "abcdef"),
	}
	maps.Copy(labels, c.NodeLabels)
	slots := c.live.State().Slots()
	room := resourcesOf(slots)
	room[corev1.ResourcePods] = *resource.NewQuantity(int64(slots), resource.DecimalSI)
	c.nodes.Put(&corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       corev1.NodeSpec{ProviderID: fmt.Sprintf("aws:///%s/%s", n.Zone, n.InstanceID)},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{readiness(n.Ready())},
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: machine.PrivateIP}, {Type: corev1.NodeInternalDNS, Address: name},
			},
		},
	})
}

// resourcesOf returns what so many jobs request.
func resourcesOf(jobs int) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewQuantity(int64(jobs), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(jobs)<<30, resource.BinarySI),
	}
}

// readiness is Unknown for a node that is not ready, since in the workload that always means that its agent is silent.
func readiness(ready bool) corev1.NodeCondition {
	now := metav1.Now().Rfc3339Copy()
	condition := corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: now, LastTransitionTime: now,
	}
	if !ready {
		condition.Status, condition.Reason = corev1.ConditionUnknown, "NodeStatusUnknown"
	}
	return condition
}

// isClosed reports whether a Node takes no new Pods, which tolerate nothing.
func isClosed(node *corev1.Node) bool {
	return node.Spec.Unschedulable || hasTaint(node, corev1.TaintEffectNoSchedule) || hasTaint(node, corev1.TaintEffectNoExecute)
}

func hasTaint(node *corev1.Node, effect corev1.TaintEffect) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Effect == effect })
}

func (c *cluster) writeNode(r *api.Request, call *history.Call) (*http.Response, error) {
	before, _ := c.nodes.Get(r.Key)
	response, err := c.server.Serve(r)
	if err != nil {
		return nil, err
	}
	id := c.machine(r.Key.Name).InstanceID
	if r.Verb == api.Delete { // a finalizer only puts the end off
		c.live.BeginDrain(id, call)
	}
	node, exists := c.nodes.Get(r.Key)
	if !exists {
		return response, c.apply(workload.Delete{InstanceID: id}, call)
	}
	if call == nil && (!equality.Semantic.DeepEqual(node.Spec, before.Spec) || !slices.Equal(node.Finalizers, before.Finalizers)) {
		return nil, fmt.Errorf("changing a Node's spec or finalizers through kube.Client %w: the controller would be blamed for them",
			api.ErrUnsupported)
	}
	if len(node.Finalizers) > len(before.Finalizers) {
		c.mu.Lock()
		c.finalizedBy[node.Name] = call
		c.mu.Unlock()
	}
	if isClosed(node) != isClosed(before) {
		err = c.apply(workload.Cordon{InstanceID: id, Undo: !isClosed(node)}, call)
	}
	if hasTaint(node, corev1.TaintEffectNoExecute) {
		for _, pod := range c.pods.List() {
			if pod.Spec.NodeName == node.Name {
				err = cmp.Or(err, c.apply(workload.Evict{Job: jobOf(pod), Grace: workload.Grace, Force: true}, call))
			}
		}
	}
	return response, err
}

// Leftovers describes the Nodes that a finalizer keeps after their instances have gone, by instance id.
func (c *cluster) Leftovers() map[string]history.Leftover {
	nodes, kept := c.nodes.List(), map[string]history.Leftover{}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, node := range nodes {
		if machine := c.machines[node.Name]; machine.Stopped && !machine.Listed {
			what := fmt.Sprintf("has gone, and the finalizer %s keeps its Node", strings.Join(node.Finalizers, " and "))
			kept[machine.InstanceID] = history.Leftover{What: what, By: c.finalizedBy[node.Name]}
		}
	}
	return kept
}
