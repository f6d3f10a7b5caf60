package kube_test

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/asgkit/asgkit/proptest"
	"github.com/asgkit/asgkit/proptest/kube"
)

// A controller that uses a plain clientset. For one with a manager and a custom resource, see examples/roller.
func ExampleWith() {
	var t *testing.T // the test's own

	spec := kube.With(proptest.Spec{
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			clientset, err := kubernetes.NewForConfig(kube.Config(env))
			return proptest.Controller{Run: func(ctx context.Context) error {
				_, err := clientset.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: kube.GroupLabel + "=" + env.Group})
				return err
			}}, err
		},
	}, kube.Options{})
	proptest.Check(t, spec)
}
