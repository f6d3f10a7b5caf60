package fake

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/elb"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// LoadBalancer describes a load balancer for [Cloud.SeedLoadBalancer]. Only Name is required.
type LoadBalancer struct {
	// Name is 1 to 32 letters, digits and inner hyphens.
	Name string
	// Classic makes it a Classic Load Balancer. Otherwise it is an Application Load Balancer, with a listener that
	// forwards to a target group of the same name.
	Classic bool
	// Groups are the names of the groups to put behind it.
	Groups []string
	// DeregistrationDelay is how long an instance drains, in whole seconds up to an hour. Nil means 5 minutes.
	DeregistrationDelay *time.Duration

	_ struct{}
}

// SeedLoadBalancer adds a load balancer on port 80 in every zone, with the groups' instances registered and already
// healthy. It returns what the groups list: the target group's ARN, or a classic load balancer's name. It bypasses the
// API: no time passes and no call is logged.
func (c *Cloud) SeedLoadBalancer(b LoadBalancer) (id string, err error) {
	delay := api.ValueOr(b.DeregistrationDelay, elb.DefaultDeregistration)
	err = c.try("seed load balancer %q", b.Name, func(w *world.World, now time.Time) (err error) {
		create := func() (string, error) { return w.Balancers.Seed(now, b.Name, b.Classic, delay) }
		id, err = w.Groups.SeedAttachment(now, b.Groups, create)
		return err
	})
	return id, err
}

// DeleteLoadBalancer deletes the load balancer with the given name, and the target group of that name, behind the back
// of any group that has them attached. That group's launches then fail, until it detaches them. If there is neither, the
// error matches [capacity.ErrNotFound].
func (c *Cloud) DeleteLoadBalancer(name string) error {
	return c.try("load balancer %q", name, func(w *world.World, now time.Time) error {
		if !w.Balancers.Remove(now, name) {
			return capacity.ErrNotFound
		}
		return nil
	})
}

// TakesTraffic reports whether requests would be lost if an instance stopped now: it is running, and is healthy or still
// draining behind some load balancer. Its cost does not depend on the number of instances.
func (c *Cloud) TakesTraffic(instanceID string) (takes bool) {
	c.keeper.Visit(func(w *world.World, now time.Time) { takes = w.Balancers.TakesTraffic(now, instanceID) })
	return takes
}
