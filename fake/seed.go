package fake

import (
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
	// Zones are the names of the zones to spread instances over. The default is the region's first.
	Zones []string
	// Tags are put on the group and propagate to its instances.
	Tags map[string]string

	// InstanceType is the type in the group's launch template.
	InstanceType string
	// Weights gives the group a mixed instances policy of these types, each counting as so many units. They are tried in
	// order of name.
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
}

// Seed adds a group that has already settled, with its desired capacity in service, and a launch template for it. It
// bypasses the API: no time passes and no call is logged.
func (c *Cloud) Seed(g Group) error {
	return c.try("seed %q", g.Name, func(w *world.World, now time.Time) error {
		return w.Groups.Seed(now, autoscaling.Seed(g))
	})
}
