package fake

import (
	"fmt"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Group describes a group for [Cloud.Seed]. Only Name is required.
type Group struct {
	Name string
	// Size is in capacity units. The zero value is the valid size 0/0/0.
	Size capacity.Size
	// Zones are the names of the zones to spread instances over.
	Zones []string
	// Tags are put on the group and propagate to its instances.
	Tags map[string]string

	// InstanceType is the type in the group's launch template.
	InstanceType string
	// Weights gives the group a mixed instances policy of these types, each counting as so many units.
	Weights map[string]int
	// Spot makes the instances Spot Instances.
	Spot bool

	// Hooks are lifecycle hooks. The seeded instances are already past them.
	Hooks []capacity.Hook
	// HookQueue is the name of the queue that the hooks notify; see [Cloud.SeedQueue]. No test message is sent.
	HookQueue string
	// Protected protects the instances, present and future, from scale-in.
	Protected bool
	// WarmPool gives the group a warm pool.
	WarmPool *capacity.WarmPool
	// Suspended lists the processes that are suspended once the group has settled.
	Suspended []capacity.Process

	_ struct{}
}

// Seed adds a group that has already settled, with its desired capacity in service, and a launch template for it. It
// bypasses the API: no time passes and no call is logged.
func (c *Cloud) Seed(g Group) error {
	return c.try("seed %q", g.Name, func(w *world.World, now time.Time) error {
		if g.HookQueue != "" && (len(g.Hooks) == 0 || !w.Queues.Has(w.Queues.ARN(g.HookQueue))) {
			return fmt.Errorf("%w: HookQueue %q needs Hooks, and a queue of that name", capacity.ErrInvalid, g.HookQueue)
		}
		err := w.Groups.Seed(now, autoscaling.Seed{
			Name: g.Name, Size: g.Size, Zones: g.Zones, Tags: g.Tags,
			InstanceType: g.InstanceType, Weights: g.Weights, Spot: g.Spot,
			Hooks: g.Hooks, Protected: g.Protected, WarmPool: g.WarmPool, Suspended: g.Suspended,
		})
		if err != nil {
			return err
		}
		if g.HookQueue != "" {
			w.Groups.NotifyQueue(g.Name, w.Queues.ARN(g.HookQueue))
		}
		return nil
	})
}
