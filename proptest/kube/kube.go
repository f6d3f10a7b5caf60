package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/kube/internal/api"
)

// Options says what the cluster holds. The zero value gives Nodes, Pods and the common built-in kinds.
type Options struct {
	// Scheme is the operator's scheme. Its kinds are served, and [Manager] uses it. Nil means client-go's.
	Scheme *runtime.Scheme
	// CRDs lists files or folders of CustomResourceDefinitions. They give a kind its plural, its scope and its status
	// subresource, or the lack of one. A kind with no definition has a namespace, and a subresource if it has a Status.
	CRDs []string
	// Objects are in the cluster at the start of each trace: a custom resource or a PodDisruptionBudget, say.
	Objects []client.Object
	// NodeLabels and PodLabels are put on each Node and each Pod, for the operator's selectors.
	NodeLabels, PodLabels map[string]string
	// Manager configures [Manager]: its cache or leader election, for example. The scheme, and whatever would open a
	// socket, are overridden.
	Manager manager.Options

	_ struct{}
}

// setup is what the traces of a spec share.
type setup struct {
	Options
	kinds *api.Kinds
}

func newSetup(options Options) (*setup, error) {
	kinds, err := api.NewKinds(options.Scheme, options.CRDs)
	if err != nil {
		return nil, fmt.Errorf("kube: Options.CRDs: %w", err)
	}
	for i, object := range options.Objects {
		kind, err := kinds.Of(object)
		switch {
		case err != nil:
		case kind.Is("Node"), kind.Is("Pod"):
			err = fmt.Errorf("the workload makes each %s", kind.Kind)
		case object.GetName() == "":
			err = fmt.Errorf("the %s has no name", kind.Kind)
		case kind.Namespaced && object.GetNamespace() == "":
			err = fmt.Errorf("the %s needs a namespace, unless Options.CRDs says otherwise", kind.Kind)
		case !kind.Namespaced && object.GetNamespace() != "":
			err = fmt.Errorf("a %s has no namespace", kind.Kind)
		}
		if err != nil {
			return nil, fmt.Errorf("kube: Options.Objects[%d]: %w", i, err)
		}
	}
	return &setup{options, kinds}, nil
}

// With returns the spec with a Kubernetes API, and with the default [proptest.Workload] if it has none. Call it once the
// spec's New and Setup are set. Bad options make the spec fail with [proptest.Misuse].
func With(spec proptest.Spec, options Options) proptest.Spec {
	silenceLog()
	spec.Workload = cmp.Or(spec.Workload, &proptest.Workload{})
	shared, err := newSetup(options)
	prepare := spec.Setup
	spec.Setup = func(ctx context.Context, env proptest.Env, group fake.Group) error {
		if err != nil {
			return err
		}
		live := (*runner.Cluster)(env.Cluster)
		live.View(func() runner.View { return newCluster(shared, env.Cloud, live) })
		if prepare == nil {
			return env.Cloud.Seed(group)
		}
		return prepare(ctx, env, group)
	}
	return spec
}

var errNoCluster = errors.New("kube: the spec has no Kubernetes API: pass it through kube.With, after setting its Setup")

func clusterOf(env proptest.Env) *cluster {
	if env.Cluster == nil {
		panic(errNoCluster)
	}
	return (*runner.Cluster)(env.Cluster).View(func() runner.View { panic(errNoCluster) }).(*cluster)
}

// Config returns what the controller's clients need to reach the API: client-go's, kubectl's or controller-runtime's.
// It sets no rate limit. It panics unless the spec came from [With].
func Config(env proptest.Env) *rest.Config {
	return configFor(transport{cluster: clusterOf(env), live: (*runner.Cluster)(env.Cluster)})
}

func configFor(t transport) *rest.Config {
	return &rest.Config{Host: "http://kubernetes.invalid", Transport: t, QPS: -1}
}

// Client returns the test's own client, for a goal, a rule, an action or Setup. It sees the truth, and its requests are not
// the controller's: they meet no fault and are not in the story. It can label and annotate Nodes and Pods, but not cordon
// or remove them.
func Client(env proptest.Env) client.Client {
	c := clusterOf(env)
	config := configFor(transport{cluster: c, live: (*runner.Cluster)(env.Cluster), own: true})
	own, err := client.New(config, client.Options{Scheme: c.kinds.Scheme, Mapper: c.kinds.Mapper})
	if err != nil {
		panic(err) // it has no input that could be wrong
	}
	return own
}
