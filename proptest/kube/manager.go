package kube

import (
	"cmp"
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/asgkit/asgkit/proptest"
)

// Manager returns a [proptest.Controller.Run] that makes a manager, lets addControllers do what an operator's main would,
// and runs it until the context ends.
func Manager(env proptest.Env, addControllers func(manager.Manager) error) func(context.Context) error {
	c := clusterOf(env)
	options := c.Manager
	options.Scheme = c.Scheme
	options.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return c.kinds.Mapper, nil }
	options.Metrics, options.HealthProbeBindAddress, options.PprofBindAddress = metrics.Options{BindAddress: "0"}, "", ""
	options.LeaderElectionConfig = nil
	options.LeaderElectionNamespace = cmp.Or(options.LeaderElectionNamespace, "default")
	options.Controller.SkipNameValidation = ptr.To(true) // each trace adds the same controllers again
	newCache := options.NewCache
	if newCache == nil {
		newCache = cache.New
	}
	return func(ctx context.Context) error {
		options := options
		options.WebhookServer = idleWebhooks{webhook.NewServer(webhook.Options{})}
		options.NewCache = func(config *rest.Config, o cache.Options) (cache.Cache, error) {
			inner, err := newCache(config, o)
			return stoppableCache{inner, ctx}, err
		}
		m, err := manager.New(Config(env), options)
		if err != nil {
			return err
		}
		if err := addControllers(quietManager{m}); err != nil {
			return err
		}
		return m.Start(ctx)
	}
}

// quietManager drops its controllers' Events. Nothing judges them, and recording them took a fifth of a search.
type quietManager struct{ manager.Manager }

func (quietManager) GetEventRecorderFor(string) record.EventRecorder { return &record.FakeRecorder{} }

// idleWebhooks takes registrations, and listens nowhere.
type idleWebhooks struct{ webhook.Server }

func (idleWebhooks) Start(context.Context) error { return nil }

// stoppableCache claims to have synced once its manager is told to stop. A manager that is stopped before its cache has
// synced waits for that in a busy loop.
type stoppableCache struct {
	cache.Cache
	run context.Context
}

func (c stoppableCache) WaitForCacheSync(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.run, cancel)()
	return c.Cache.WaitForCacheSync(ctx) || c.run.Err() != nil
}
