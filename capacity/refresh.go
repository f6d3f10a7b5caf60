package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// StartRefresh is StartInstanceRefresh: a rolling replacement of the group's instances, and then of its warm pool's.
type StartRefresh struct {
	// Launch, if not nil, is the desired configuration. The group launches from it during the refresh, and adopts it on
	// success.
	Launch *asg.LaunchSpec
	// MinHealthy and MaxHealthy are percentages of desired capacity. They default to the maintenance policy, or to 90
	// and 100. When both can't be kept, a refresh launches first if it has a maximum, and terminates first if not.
	MinHealthy, MaxHealthy *int
	// Warmup defaults to the group's warm-up, or to its grace period.
	Warmup *time.Duration
	// SkipMatching leaves alone the instances that match the configuration.
	SkipMatching bool
	// Checkpoints are rising percentages. At each one below 100 the refresh waits for CheckpointDelay, and it ends with
	// the last.
	Checkpoints     []int
	CheckpointDelay time.Duration
	// BakeTime is a last wait, during which the refresh can still be rolled back.
	BakeTime time.Duration
	// Protected and Standby say what to do about such instances. The values are the API's: "Ignore", "Refresh" for a
	// protected one, "Terminate" for one in standby, and by default "Wait", which fails the refresh after an hour.
	Protected, Standby string
	// AutoRollback rolls the refresh back if it fails.
	AutoRollback bool

	mark
}

const handleWait, handleIgnore, handleRefresh, handleTerminate = "Wait", "Ignore", "Refresh", "Terminate"

// Refresh is the status of an instance refresh. It is also the [Event] for a change in that.
type Refresh struct {
	// At is when it last changed.
	At time.Time
	// ID numbers the group's refreshes from 1.
	ID     int
	Status RefreshStatus
	// Start is zero until the refresh has left Pending, and End until it is over.
	Start, End time.Time
	// MinHealthy and Warmup are the values in effect.
	MinHealthy int
	Warmup     time.Duration
	// Percent is how much is done; a rollback takes it back down. Remaining is the instances still to replace.
	Percent, Remaining int
	// Waiting is what the refresh waits or last waited for, such as "warm-up". InstanceID is an example, if there is one.
	Waiting    asg.RefreshWait
	InstanceID string
	// Rollback is nil unless a rollback has begun.
	Rollback *asg.Rollback
}

// RefreshStatus is the status of a [Refresh]. The values are the API's.
type RefreshStatus string

// The statuses of a refresh.
const (
	RefreshPending        RefreshStatus = "Pending"
	RefreshInProgress     RefreshStatus = "InProgress"
	RefreshBaking         RefreshStatus = "Baking"
	RefreshSuccessful     RefreshStatus = "Successful"
	RefreshFailed         RefreshStatus = "Failed"
	RefreshCancelling     RefreshStatus = "Cancelling"
	RefreshCancelled      RefreshStatus = "Cancelled"
	RefreshRollingBack    RefreshStatus = "RollbackInProgress"
	RefreshRolledBack     RefreshStatus = "RollbackSuccessful"
	RefreshRollbackFailed RefreshStatus = "RollbackFailed"
)

// Refresh returns the group's latest instance refresh, if it has had one.
func (g Group) Refresh() (Refresh, bool) {
	refresh := g.refresh.Refresh
	refresh.Rollback = clonePointer(refresh.Rollback)
	return refresh, refresh.ID > 0
}

func (c StartRefresh) apply(d *draft) error {
	if err := cmp.Or(d.checkNotDeleting(), c.validate(d)); err != nil {
		return err
	}
	if d.refresh.active() {
		return refuse(ErrBusy, "REFR-01", "a refresh is in progress already")
	}
	if c.Launch != nil {
		c.Launch = &Settings{Launch: *c.Launch}.clone().Launch
	}
	healthy, launchFirst := c.healthyRange(&d.Group)
	warmup := valueOr(cmp.Or(c.Warmup, d.settings.Warmup), d.settings.GracePeriod)
	c.MinHealthy, c.MaxHealthy, c.Warmup, c.Checkpoints = nil, nil, nil, slices.Clone(c.Checkpoints) // keep none of the caller's
	d.refresh = refreshRun{
		Refresh: Refresh{ID: d.refresh.ID + 1, Status: RefreshPending, MinHealthy: healthy.Lo, Warmup: warmup},
		plan:    c, maxHealthy: healthy.Hi, launchFirst: launchFirst,
	}
	d.timers[timerRefresh] = d.after(d.constants.timing.RefreshStart)
	d.timers[timerRefreshLimit] = d.after(maxRefreshTime)
	d.reportRefresh()
	return nil
}

func (c StartRefresh) healthyRange(g *Group) (healthy Range, launchFirst bool) {
	policy := g.settings.Maintenance
	if c.MinHealthy == nil {
		policy = g.maintenance()
	}
	healthy = valueOr(policy, Range{Lo: 90, Hi: 100})
	healthy.Lo = valueOr(c.MinHealthy, healthy.Lo)
	healthy.Hi = valueOr(c.MaxHealthy, min(healthy.Hi, max(healthy.Lo, 0)+100))
	return healthy, c.MaxHealthy != nil || policy != nil
}

func (c StartRefresh) validate(d *draft) error {
	switch {
	case c.MaxHealthy != nil && c.MinHealthy == nil:
		return refuse(ErrInvalid, "REFR-08", "a maximum healthy percentage needs a minimum")
	case c.AutoRollback && c.Launch == nil:
		return refuse(ErrInvalid, "REFR-55", "automatic rollback needs a desired configuration")
	case c.AutoRollback && d.settings.Launch.Floating:
		return errFloating()
	case min(valueOr(c.Warmup, 0), c.CheckpointDelay, c.BakeTime) < 0:
		return invalid("a refresh's warm-up, checkpoint delay and bake time cannot be negative")
	}
	for i, percent := range c.Checkpoints {
		switch {
		case percent < 1 || percent > 100:
			return invalid("a checkpoint must be from 1 to 100 percent, not %d", percent)
		case i > 0 && percent <= c.Checkpoints[i-1]:
			return refuse(ErrInvalid, "REFR-10", "checkpoints must rise: %v", c.Checkpoints)
		}
	}
	healthy, _ := c.healthyRange(&d.Group)
	err := cmp.Or(
		checkHealthyRange(healthy),
		checkOneOf("the handling of protected instances", c.Protected, handleWait, handleIgnore, handleRefresh),
		checkOneOf("the handling of standby instances", c.Standby, handleWait, handleIgnore, handleTerminate),
	)
	if err != nil || c.Launch == nil {
		return err
	}
	if d.pool != nil {
		err = checkSuitsPool(c.Launch)
	}
	return cmp.Or(checkLaunchSpec(c.Launch), err)
}

func (d *draft) cancelRefresh(c asg.CancelRefresh) error {
	if !d.refresh.active() {
		return refuse(ErrNotFound, "REFR-06", "no refresh is in progress")
	}
	if d.refresh.Status != RefreshCancelling || c.AtOnce && !d.refresh.atOnce {
		d.refresh.atOnce = c.AtOnce
		d.setRefreshStatus(RefreshCancelling, nil)
		d.refresh.paused, d.timers[timerRefresh] = true, d.after(d.constants.timing.RefreshCancel)
		d.reportRefresh()
	}
	return nil
}

func (d *draft) rollbackRefresh() error {
	switch status := d.refresh.Status; {
	case d.settings.Launch.Floating:
		return errFloating()
	case status != RefreshInProgress && status != RefreshBaking:
		return refuse(ErrNotFound, "REFR-12", "no refresh is in progress or baking")
	case d.refresh.plan.Launch == nil:
		return refuse(ErrConflict, "REFR-13", "a refresh without a desired configuration cannot be rolled back")
	}
	d.rollBack(false)
	return nil
}

func errFloating() error {
	return refuse(ErrConflict, "REFR-13", "a group on $Latest or $Default cannot be rolled back").as("floating version")
}
