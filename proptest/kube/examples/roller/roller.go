// Package roller is a small operator. For each [Rollout], it replaces the nodes of an Auto Scaling group one at a time,
// and loses no Pod.
package roller

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	pollInterval = 20 * time.Second
	// joinLimit is how long an instance may be in service without a ready node before it is replaced too.
	joinLimit = 10 * time.Minute
	// lagLimit is how long a terminate that got no reply may take to land and to show. Until then its node stays cordoned.
	lagLimit = 15 * time.Second
)

// AutoScaling is the part of [autoscaling.Client] that the operator uses.
type AutoScaling interface {
	autoscaling.DescribeAutoScalingGroupsAPIClient
	TerminateInstanceInAutoScalingGroup(context.Context, *autoscaling.TerminateInstanceInAutoScalingGroupInput,
		...func(*autoscaling.Options)) (*autoscaling.TerminateInstanceInAutoScalingGroupOutput, error)
}

// Reconciler carries out Rollouts.
type Reconciler struct {
	Client client.Client
	// Live reads past the cache, which may not yet show a cordon, or a Pod that has just started.
	Live client.Reader
	AWS  AutoScaling
}

// SetupWithManager has a manager run the reconciler.
func (r *Reconciler) SetupWithManager(m manager.Manager) error {
	return builder.ControllerManagedBy(m).For(&Rollout{}).Complete(r)
}

// Reconcile takes one step. It saves which instance is in hand before it touches that one, and forgets it only once AWS
// has agreed to end it, so that a step can be cut short anywhere and taken again.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var rollout Rollout
	if err := r.Client.Get(ctx, request.NamespacedName, &rollout); err != nil || rollout.Status.Phase == Done {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before := rollout.DeepCopyObject()
	group, err := r.observe(ctx, rollout.Spec.Group)
	if err != nil {
		return reconcile.Result{}, err
	}
	if rollout.Status.Current == "" {
		choose(&rollout.Status, group)
	} else if err := r.retire(ctx, &rollout.Status, group); err != nil {
		return reconcile.Result{}, err
	}
	if equality.Semantic.DeepEqual(before, &rollout) {
		return reconcile.Result{RequeueAfter: pollInterval}, nil
	}
	return reconcile.Result{}, r.Client.Status().Update(ctx, &rollout)
}

// group is an Auto Scaling group with its nodes. The maps are by instance id.
type group struct {
	desired int
	members []string
	states  map[string]types.LifecycleState
	nodes   map[string]*corev1.Node
}

func (r *Reconciler) observe(ctx context.Context, name string) (group, error) {
	out, err := r.AWS.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: []string{name},
	})
	if err != nil {
		return group{}, err
	}
	if len(out.AutoScalingGroups) == 0 {
		return group{}, fmt.Errorf("there is no group %q", name)
	}
	found := out.AutoScalingGroups[0]
	g := group{desired: int(*found.DesiredCapacity), states: map[string]types.LifecycleState{}, nodes: map[string]*corev1.Node{}}
	for _, instance := range found.Instances {
		g.members, g.states[*instance.InstanceId] = append(g.members, *instance.InstanceId), instance.LifecycleState
	}
	slices.Sort(g.members)

	var nodes corev1.NodeList
	err = r.Live.List(ctx, &nodes)
	for _, node := range nodes.Items {
		g.nodes[path.Base(node.Spec.ProviderID)] = &node
	}
	return g, err
}

func (g group) inService(id string) bool { return g.states[id] == types.LifecycleStateInService }

// inStandby reports whether someone is working on an instance, which must then be left to them.
func (g group) inStandby(id string) bool {
	return g.states[id] == types.LifecycleStateStandby || g.states[id] == types.LifecycleStateEnteringStandby
}

func (g group) isReady(id string) bool {
	return g.nodes[id] != nil && slices.ContainsFunc(g.nodes[id].Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func (g group) serving() []string {
	return slices.DeleteFunc(slices.Clone(g.members), func(id string) bool { return !g.inService(id) })
}

// unready returns the instances in service that take no Pods, other than the one in hand.
func (g group) unready(inHand string) []string {
	return slices.DeleteFunc(g.serving(), func(id string) bool {
		return id == inHand || g.isReady(id) && !g.nodes[id].Spec.Unschedulable
	})
}

func (g group) isWhole(inHand string) bool {
	return len(g.unready(inHand)) == 0 && len(g.serving()) >= g.desired
}

// choose takes the next instance in hand, once the group is whole.
func choose(status *RolloutStatus, g group) {
	if status.Phase == "" {
		status.Phase, status.Remaining = Rolling, g.members
	}
	status.Remaining = slices.DeleteFunc(slices.Clone(status.Remaining), func(id string) bool {
		return g.states[id] == "" || g.inStandby(id)
	})
	unready := g.unready("")
	switch next := slices.IndexFunc(status.Remaining, g.inService); {
	case len(status.Remaining) == 0:
		status.Phase = Done
	case len(unready) == 0:
		if status.Unready = ""; next >= 0 && g.isWhole("") {
			status.Current = status.Remaining[next]
		}
	case !slices.Contains(unready, status.Unready):
		status.Unready, status.UnreadySince = unready[0], metav1.Now()
	case time.Since(status.UnreadySince.Time) > joinLimit:
		status.Current, status.Unready = status.Unready, ""
	}
}

// retire drains the instance in hand, and has AWS replace it.
func (r *Reconciler) retire(ctx context.Context, status *RolloutStatus, g group) error {
	id := status.Current
	switch needed := g.inStandby(id) || g.inService(id) && g.isReady(id) && !g.isWhole(id); {
	case needed && status.NeededSince.IsZero():
		status.NeededSince = metav1.Now()
		return nil
	case needed && time.Since(status.NeededSince.Time) < lagLimit:
		return nil
	case needed:
		status.Current, status.NeededSince = "", metav1.Time{}
		return r.cordon(ctx, g.nodes[id], false)
	case !status.NeededSince.IsZero():
		status.NeededSince = metav1.Time{}
		return nil
	}
	if node := g.nodes[id]; node != nil {
		if empty, err := r.drain(ctx, node); !empty {
			return err
		}
	}
	// Without a decrement, it does no harm to send this twice.
	_, err := r.AWS.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(false),
	})
	if err != nil && !strings.Contains(err.Error(), "not found") { // AWS has no code of its own for that
		return err
	}
	status.Current, status.Remaining = "", slices.DeleteFunc(status.Remaining, func(other string) bool { return other == id })
	return nil
}

// drain cordons a node and evicts its Pods. It does not wait for them to stop.
func (r *Reconciler) drain(ctx context.Context, node *corev1.Node) (empty bool, err error) {
	if err := r.cordon(ctx, node, true); err != nil {
		return false, err
	}
	var pods corev1.PodList
	if err := r.Live.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node.Name}); err != nil {
		return false, err
	}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil {
			continue
		}
		err := r.Client.SubResource("eviction").Create(ctx, &pod, &policyv1.Eviction{})
		if client.IgnoreNotFound(err) != nil && !apierrors.IsTooManyRequests(err) { // a budget says "not yet"
			return false, err
		}
	}
	return len(pods.Items) == 0, nil
}

func (r *Reconciler) cordon(ctx context.Context, node *corev1.Node, on bool) error {
	if node == nil || node.Spec.Unschedulable == on {
		return nil
	}
	changed := node.DeepCopy()
	changed.Spec.Unschedulable = on
	return r.Client.Patch(ctx, changed, client.MergeFrom(node))
}
