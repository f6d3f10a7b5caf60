package capacity

import (
	"cmp"
	"slices"
	"time"
)

// DefaultQuota is the most instances that may be alive at once, unless [Conditions] says otherwise.
const DefaultQuota = 200_000

// Conditions are what the account and the services around a group do to it. The zero value is an EC2 that supplies
// everything, up to [DefaultQuota], and no load balancer.
type Conditions struct {
	// Quota is the most instances that may be alive at once. Zero means [DefaultQuota].
	Quota int
	// InUse is how many are alive. The group always counts its own as they come and go; set it to count others' too.
	InUse int
	// Failures are tried in order at each launch, and the first that matches, and is neither skipped nor used up, stops it.
	Failures []LaunchFailure
	// DrainInterval is the least time between two terminations of a scale-in or a deletion. AWS publishes no rate.
	DrainInterval time.Duration

	// DeregistrationDelay is how long the group's load balancers drain an instance that leaves service. Its
	// termination, with its hooks, waits that long, and so do standby and detach.
	DeregistrationDelay time.Duration
	// UnhealthyDelay is how long their health checks take to fail after a [DisturbLoadBalancer].
	UnhealthyDelay time.Duration

	// LaunchBeforeTerminate is the account setting of that name: a group with no [Settings.Maintenance] replaces
	// instances as if it had one of 100 and 110 percent. A refresh that gives its own percentages is not affected.
	LaunchBeforeTerminate bool

	_ struct{}
}

// LaunchFailure makes launches fail. The zero value fails every one, for lack of capacity.
type LaunchFailure struct {
	// Kind is empty for [NoCapacity].
	Kind FailureKind
	// Message, if set, is the reason to give, in place of the kind's.
	Message string

	// Zone, InstanceType and SpotOnly narrow the launches that match.
	Zone, InstanceType string
	SpotOnly           bool

	// Skip lets so many matching launches through first. Times is how many then fail; zero means all.
	Skip, Times int
	// Matched counts the launches that have matched. The group keeps it.
	Matched int

	_ struct{}
}

// FailureKind is why a launch fails. More kinds may be added.
type FailureKind string

// The kinds of launch failure.
const (
	NoCapacity      FailureKind = "no-capacity"
	QuotaReached    FailureKind = "quota-reached"
	SpotPriceTooLow FailureKind = "spot-price-too-low"
)

// Validate returns an error if the kind is unknown or a count is negative.
func (f LaunchFailure) Validate() error {
	if f.Skip < 0 || f.Times < 0 || f.Matched < 0 {
		return invalid("a launch failure has a negative count: skip %d, times %d, matched %d", f.Skip, f.Times, f.Matched)
	}
	return checkOneOf("the kind of a launch failure", f.Kind, NoCapacity, QuotaReached, SpotPriceTooLow)
}

// Conditions returns the conditions that the group is under, with their counts up to date.
func (g Group) Conditions() Conditions {
	return g.conditions.clone()
}

// Under returns the group under other conditions. It learns that launches work again only when it next tries one.
func (g Group) Under(c Conditions) (Group, error) {
	if err := c.validate(); err != nil {
		return g, err
	}
	before := g.conditions
	c.InUse = max(c.InUse, g.tally.alive)
	g.conditions = c.clone()
	eased := !slices.EqualFunc(c.Failures, before.Failures, sameFailure) || c.DrainInterval != before.DrainInterval ||
		before.atQuota() && !c.atQuota() || c.LaunchBeforeTerminate != before.LaunchBeforeTerminate
	if !eased || !g.exists {
		return g, nil
	}
	d := g.draft()
	d.drainFree = min(d.drainFree, d.after(c.DrainInterval))
	d.afterChange()
	return d.Group, nil
}

// sameFailure passes over the count, which other groups may have added to, unless they have used the failure up.
func sameFailure(a, b LaunchFailure) bool {
	active := a.isActive()
	a.Matched = b.Matched
	return a == b && active == b.isActive()
}

func (c Conditions) validate() error {
	if c.Quota < 0 || c.InUse < 0 || c.DrainInterval < 0 {
		return invalid("a condition is negative: quota %d, in use %d, drain interval %v", c.Quota, c.InUse, c.DrainInterval)
	}
	if c.DeregistrationDelay < 0 || c.UnhealthyDelay < 0 {
		return invalid("a load balancer's delay is negative: deregistration %v, unhealthy %v",
			c.DeregistrationDelay, c.UnhealthyDelay)
	}
	for _, f := range c.Failures {
		if err := f.Validate(); err != nil {
			return err
		}
	}
	return nil
}

func (c Conditions) clone() Conditions {
	c.Failures = slices.Clone(c.Failures)
	return c
}

func (c *Conditions) atQuota() bool {
	return c.InUse >= cmp.Or(c.Quota, DefaultQuota)
}

// failureAt returns what would stop a launch, or nil.
func (c *Conditions) failureAt(at place) *LaunchFailure {
	var found *LaunchFailure
	if i := slices.IndexFunc(c.Failures, func(f LaunchFailure) bool { return f.matches(at) && f.isActive() }); i >= 0 {
		found = &c.Failures[i]
	} else if c.atQuota() {
		found = &LaunchFailure{Kind: QuotaReached}
	} else {
		return nil
	}
	return &LaunchFailure{
		Kind: cmp.Or(found.Kind, NoCapacity), Message: found.Message,
		Zone: at.zone, InstanceType: at.instanceType, SpotOnly: at.spot,
	}
}

// attempt is failureAt for a launch that is really tried, and so counts.
func (d *draft) attempt(at place) *LaunchFailure {
	failure := d.conditions.failureAt(at)
	d.conditions.Failures = slices.Clone(d.conditions.Failures)
	for i, f := range d.conditions.Failures {
		if f.matches(at) {
			d.conditions.Failures[i].Matched++
		}
	}
	return failure
}

func (f LaunchFailure) matches(at place) bool {
	return (f.Zone == "" || f.Zone == at.zone) && (f.InstanceType == "" || f.InstanceType == at.instanceType) &&
		(at.spot || !f.SpotOnly)
}

func (f LaunchFailure) isActive() bool {
	return f.Matched >= f.Skip && (f.Times == 0 || f.Matched-f.Skip < f.Times)
}

// takeDrainSlot reports whether the drain limit lets an instance go now. If not, it sets a time to ask again.
func (d *draft) takeDrainSlot() bool {
	if d.now < d.drainFree {
		d.timers[timerDrain] = d.drainFree
		return false
	}
	d.drainFree = d.after(d.conditions.DrainInterval)
	return true
}
