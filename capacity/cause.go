package capacity

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// Cause says why something happened and who brought it about. The instances of one decision share one Cause.
type Cause struct {
	Reason Reason
	// Actor sent the command; see [By]. For [ReasonScaleIn] and [ReasonScaleOut] it is whoever last moved desired that
	// way. It is empty if nobody was named or the group acted by itself.
	Actor string
	// At is when the decision was made.
	At time.Time
	// From and To are the capacity before and after: desired capacity for [ReasonRequest], the number of warm instances
	// for [ReasonWarmPool], and the units in the group otherwise.
	From, To int
	// Resizes are the latest changes of desired that the instances had yet to follow, oldest first.
	Resizes []Resized
	// Selected are the first of the instances that a scale-in chose.
	Selected []string
	// Zones are the instances in each zone when a rebalance began. For its terminations, the zones that it filled.
	Zones []asg.ZoneCount
	// Pool is the change that resized the warm pool, if any.
	Pool *poolChange
	// Name is the schedule that ran or was skipped.
	Name string
}

// Reason is the kind of a [Cause]. A replacement is launched for the same reason as the instance that it replaces is
// ended. More reasons may be added.
type Reason string

// Why the size changed.
const (
	ReasonCreate     Reason = "create"
	ReasonSetDesired Reason = "set desired"
	ReasonUpdate     Reason = "update"
	ReasonDelete     Reason = "delete"
	ReasonPolicy     Reason = "scaling policy"
	ReasonSchedule   Reason = "scheduled action"
)

// ReasonRequest is a command that named its instances, or launched them: it may change the size too.
const ReasonRequest Reason = "request"

// Why the group chose to launch or end an instance.
const (
	ReasonScaleOut        Reason = "scale-out"
	ReasonScaleIn         Reason = "scale-in"
	ReasonRebalance       Reason = "zone rebalance"
	ReasonMarkedUnhealthy Reason = "marked unhealthy"
	ReasonImpaired        Reason = "impaired"
	// ReasonLoadBalancer means that a load balancer's health check failed.
	ReasonLoadBalancer Reason = "load balancer check"
	// ReasonMachineLost means that the instance was stopped or terminated through EC2.
	ReasonMachineLost      Reason = "machine lost"
	ReasonAbandoned        Reason = "hook abandoned"
	ReasonRefresh          Reason = "instance refresh"
	ReasonLifetime         Reason = "maximum lifetime"
	ReasonSpotWarning      Reason = "spot rebalance recommendation"
	ReasonSpotInterruption Reason = "spot interruption"
	ReasonWarmPool         Reason = "warm pool size"
	// ReasonNewShares means that an update changed the shares of Spot and On-Demand.
	ReasonNewShares Reason = "new market shares"
)

// A Cause is worded in at most 1,023 characters, so no more than this is worth keeping.
const maxResizes, maxSelected = 8, 16

func (d *draft) cause(reason Reason) *Cause {
	return &Cause{Reason: reason, Actor: d.actor, At: d.time(), From: d.tally.capacity, To: d.tally.capacity}
}

// scalingCause is the cause of a scale-out or scale-in, which goes back to the resizes that called for it.
func (d *draft) scalingCause(reason Reason) *Cause {
	cause := d.cause(reason)
	cause.Resizes = slices.Clone(d.resizes)
	for _, r := range d.resizes {
		if lowered := r.To.Desired < r.From.Desired; lowered == (reason == ReasonScaleIn) {
			cause.Actor = r.Actor
		}
	}
	return cause
}

func (c *Cause) noteSelected(id string) {
	if len(c.Selected) < maxSelected {
		c.Selected = append(c.Selected, id)
	}
}
