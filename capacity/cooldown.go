package capacity

import (
	"cmp"
	"time"
)

// cooldown is what holds back the next scaling request: the cooldown after an activity (POL-05), and the warm-up after
// a step policy (POL-04).
type cooldown struct {
	// until is the end of the cooldown that activity began.
	until    instant
	activity int
	// override is the cooldown of the simple policy that last changed desired.
	override *time.Duration

	// stepping is set from a step or tracking policy's scale-out until its instances have warmed up, which takes stepWarmup.
	stepping   bool
	stepWarmup time.Duration
}

func (d *draft) startCooldown(activityID int) {
	d.cooldown.activity = activityID
	d.cooldown.until = d.after(valueOr(d.cooldown.override, d.settings.Cooldown))
}

// startPolicyWarmup follows a change of desired by a step or tracking policy, whose own warm-up may be nil.
func (d *draft) startPolicyWarmup(scaledOut bool, warmup *time.Duration) {
	d.cooldown.override, d.cooldown.stepping = nil, scaledOut
	d.cooldown.stepWarmup = valueOr(cmp.Or(warmup, d.settings.Warmup), d.settings.Cooldown)
}

// checkCooledDown refuses under the given rule while an activity is open, or its cooldown is running.
func (g *Group) checkCooledDown(rule string) error {
	if id, open := g.anOpenActivity(); open {
		return blockedBy(id, rule, "activity %d is in progress", id)
	}
	if id := g.cooldown.activity; g.now < g.cooldown.until {
		return blockedBy(id, rule, "the cooldown after activity %d has %v to run", id, time.Duration(g.cooldown.until-g.now))
	}
	return nil
}

// warmingUnits returns the units that a step policy has asked for and that are not yet ready.
func (g *Group) warmingUnits() int {
	if !g.cooldown.stepping {
		return 0
	}
	coming := g.size.Desired
	if g.isSuspended(ProcessLaunch) {
		coming = min(coming, g.tally.capacity)
	}
	return max(coming-g.tally.serving, 0)
}
