package fake

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Group returns the true state of a group, whatever faults are in force, or false if there is no such group. The value
// is immutable and costs nothing to take, so keep it to compare with a later one.
func (c *Cloud) Group(name string) (group capacity.Group, ok bool) {
	c.keeper.Visit(func(w *world.World, _ time.Time) { group, ok = w.Groups.Group(name) })
	return group, ok
}

// Groups returns the names of the groups in order, those being deleted included.
func (c *Cloud) Groups() (names []string) {
	c.keeper.Visit(func(w *world.World, _ time.Time) { names = w.Groups.Names() })
	return names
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
	c.keeper.Visit(func(w *world.World, now time.Time) {
		for _, m := range w.Machines.Instances(now) {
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
	c.keeper.Visit(func(w *world.World, now time.Time) {
		for _, v := range w.Machines.Volumes(now) {
			volumes = append(volumes, Volume{ID: v.ID, InstanceID: v.InstanceID, DeleteOnTermination: v.DeleteOnTermination})
		}
	})
	return volumes
}
