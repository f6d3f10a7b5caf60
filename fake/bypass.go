package fake

import (
	"fmt"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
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
	return c.try(func(w *world, now time.Time) error {
		if g.HookQueue != "" && (len(g.Hooks) == 0 || !w.queues.Has(w.queues.ARN(g.HookQueue))) {
			return fmt.Errorf("seed %q: %w: HookQueue %q needs Hooks, and a queue of that name", g.Name,
				capacity.ErrInvalid, g.HookQueue)
		}
		err := w.groups.Seed(now, autoscaling.Seed{
			Name: g.Name, Size: g.Size, Zones: g.Zones, Tags: g.Tags,
			InstanceType: g.InstanceType, Weights: g.Weights, Spot: g.Spot,
			Hooks: g.Hooks, Protected: g.Protected, WarmPool: g.WarmPool, Suspended: g.Suspended,
		})
		if err != nil {
			return fmt.Errorf("seed %q: %w", g.Name, err)
		}
		if g.HookQueue != "" {
			w.groups.NotifyQueue(g.Name, w.queues.ARN(g.HookQueue))
		}
		return nil
	})
}

// Group returns the true state of a group, whatever faults are in force, or false if there is no such group. The value
// is immutable and costs nothing to take, so keep it to compare with a later one.
func (c *Cloud) Group(name string) (group capacity.Group, ok bool) {
	c.visit(func(w *world, _ time.Time) { group, ok = w.groups.Group(name) })
	return group, ok
}

// Groups returns the names of the groups in order, those being deleted included.
func (c *Cloud) Groups() (names []string) {
	c.visit(func(w *world, _ time.Time) { names = w.groups.Names() })
	return names
}

// Apply gives a command straight to a group: as a second writer ([capacity.By]), or as something that befalls an
// instance ([capacity.Disturb]). It is not logged, intercepted or hit by faults. Its refusals match package capacity's
// errors.
func (c *Cloud) Apply(group string, command capacity.Command) error {
	return c.try(func(w *world, now time.Time) error {
		if err := w.groups.Apply(now, group, command); err != nil {
			return fmt.Errorf("group %q: %w", group, err)
		}
		w.publishSpotNotice(now, command)
		return nil
	})
}

// Instance is a machine as EC2 knows it. Its state in its group is in [Cloud.Group].
type Instance struct {
	ID string
	// Group is empty for an instance that is standalone or was detached.
	Group string
	// Machine is its state in EC2.
	Machine capacity.Machine

	Type, Zone, Subnet, ImageID string
	Spot                        bool
	Launched                    time.Time
	Tags                        map[string]string

	// PrivateIP and PrivateDNSName, which is a Kubernetes node's usual name, are empty once it is terminated.
	PrivateIP, PrivateDNSName string

	// TemplateID and TemplateVersion name the launch template version that it came from, if any.
	TemplateID      string
	TemplateVersion int

	_ struct{}
}

// Instances returns the true state of every instance in EC2. Terminated ones are listed for up to an hour.
func (c *Cloud) Instances() (instances []Instance) {
	c.visit(func(w *world, now time.Time) {
		for _, m := range w.machines.Instances(now) {
			instance := Instance{
				ID: m.ID, Group: m.Group, Machine: capacity.Machine(m.State), Type: m.Type, Zone: m.Zone, Subnet: m.Subnet,
				ImageID: m.ImageID, Spot: m.Spot, Launched: m.Launched, Tags: make(map[string]string, len(m.Tags)),
				PrivateIP: m.PrivateIP, PrivateDNSName: m.PrivateDNSName,
			}
			for _, tag := range m.Tags {
				instance.Tags[tag.Key] = tag.Value
			}
			if m.Template != nil {
				instance.TemplateID, instance.TemplateVersion = m.Template.ID, m.Template.Version
			}
			instances = append(instances, instance)
		}
	})
	return instances
}

// Volume is an EBS volume.
type Volume struct {
	ID string
	// InstanceID is empty once the volume has outlived its instance.
	InstanceID          string
	DeleteOnTermination bool

	_ struct{}
}

// Volumes returns every volume that exists.
func (c *Cloud) Volumes() (volumes []Volume) {
	c.visit(func(w *world, now time.Time) {
		for _, v := range w.machines.Volumes(now) {
			volumes = append(volumes, Volume{ID: v.ID, InstanceID: v.InstanceID, DeleteOnTermination: v.DeleteOnTermination})
		}
	})
	return volumes
}
