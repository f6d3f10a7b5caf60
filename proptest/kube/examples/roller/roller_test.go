package roller_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
	"github.com/asgkit/asgkit/proptest/kube"
	"github.com/asgkit/asgkit/proptest/kube/examples/roller"
)

// newSpec returns the operator's spec. Each reconciler passes through change before it starts.
func newSpec(change func(*roller.Reconciler)) proptest.Spec {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientscheme.AddToScheme(scheme))
	utilruntime.Must(roller.AddToScheme(scheme))
	rollout := &roller.Rollout{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "roll"},
		Spec:       roller.RolloutSpec{Group: "workers"},
	}

	return kube.With(proptest.Spec{
		Groups:     proptest.Groups{Largest: 3},
		Invariants: proptest.Invariants{NoOrphans: true, MaxUnavailable: aws.Int(1)},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			return proptest.Controller{
				Run: kube.Manager(env, func(m manager.Manager) error {
					r := &roller.Reconciler{Client: m.GetClient(), Live: m.GetAPIReader(), AWS: autoscaling.NewFromConfig(env.Config)}
					change(r)
					return r.SetupWithManager(m)
				}),
				Goal: isDone(kube.Client(env), client.ObjectKeyFromObject(rollout)),
			}, nil
		},
	}, kube.Options{Scheme: scheme, Objects: []client.Object{rollout}})
}

func isDone(truth client.Client, key client.ObjectKey) func(proptest.State) error {
	return func(s proptest.State) error {
		for old := range s.Start.Instances() {
			if now, there := s.Group.Instance(old.ID); there && now.State == capacity.InService {
				return fmt.Errorf("%s has not been replaced", old.ID)
			}
		}
		var rollout roller.Rollout
		if err := truth.Get(context.Background(), key, &rollout); err != nil || rollout.Status.Phase == roller.Done {
			return err
		}
		return fmt.Errorf("the rollout is still %q", rollout.Status.Phase)
	}
}

func TestRoller(t *testing.T) {
	spec := newSpec(func(*roller.Reconciler) {})
	spec.Seed = 1
	proptest.Check(t, spec)
}

func TestAReplacementThatGoesJustAfterItWasSeenReady(t *testing.T) {
	proptest.Replay(t, newSpec(func(*roller.Reconciler) {}), `
		asgkit trace v1
		group 0/2/2
		wait 1m10s
		  TerminateInstanceInAutoScalingGroup 2: interrupt -1
	`)
}

func TestATerminateThatLandsAfterItsNodeIsNeededAgain(t *testing.T) {
	proptest.Replay(t, newSpec(func(*roller.Reconciler) {}), `
		asgkit trace v1
		group 0/2/2 seed=1
		jobs 3 1m10s
		wait 1m10s
		  TerminateInstanceInAutoScalingGroup 1: late-write 1s
		  TerminateInstanceInAutoScalingGroup 1: late-write 1s
		  TerminateInstanceInAutoScalingGroup 1: late-write 1s
		  DescribeAutoScalingGroups 5: interrupt 1
	`)
}
