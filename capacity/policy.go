package capacity

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const maxSteps = 20

// ScalingPolicy is a simple scaling policy or, if it has Steps, a step scaling policy.
type ScalingPolicy struct {
	Name       string
	Adjustment Adjustment
	// Amount is what a simple policy adjusts by.
	Amount int
	Steps  []Step
	// MinMagnitude is the least by which a percentage moves desired.
	MinMagnitude int
	// Cooldown, for a simple policy, stands in for the group's.
	Cooldown *time.Duration
	// Warmup, for a step policy, stands in for the group's warm-up, or failing that its cooldown.
	Warmup *time.Duration

	_ struct{}
}

// Adjustment says how a [ScalingPolicy] reads its amount. The values are the API's.
type Adjustment string

// The adjustments.
const (
	AdjustBy        Adjustment = "ChangeInCapacity"
	AdjustTo        Adjustment = "ExactCapacity"
	AdjustByPercent Adjustment = "PercentChangeInCapacity"
)

// Step is the amount that a step policy adjusts by when the metric is from Lower to Upper above the threshold.
// An open end is an infinity.
type Step struct {
	Lower, Upper float64
	Amount       int

	_ struct{}
}

// Validate returns nil if AWS accepts the policy.
func (p ScalingPolicy) Validate() error {
	switch {
	case p.Adjustment == "":
		return invalid("policy %s needs an adjustment type", p.Name)
	case p.MinMagnitude < 0 || valueOr(p.Cooldown, 0) < 0 || valueOr(p.Warmup, 0) < 0:
		return invalid("policy %s has a negative magnitude, cooldown or warm-up", p.Name)
	case p.MinMagnitude > 0 && p.Adjustment != AdjustByPercent:
		return refuse(ErrInvalid, "POL-10", "a minimum magnitude needs a percentage adjustment")
	case len(p.Steps) > maxSteps:
		return refuse(ErrLimit, "POL-03", "a policy can have at most %d steps", maxSteps)
	}
	steps := slices.SortedFunc(slices.Values(p.Steps), func(a, b Step) int { return cmp.Compare(a.Lower, b.Lower) })
	for i, step := range steps {
		switch ordered := step.Lower < step.Upper; {
		case !ordered:
			return invalid("a step of policy %s has no lower bound below its upper", p.Name).as("backward step")
		case i > 0 && steps[i-1].Upper > step.Lower:
			return invalid("the steps of policy %s overlap", p.Name).as("steps overlap")
		case i > 0 && steps[i-1].Upper < step.Lower:
			return invalid("the steps of policy %s leave a gap", p.Name).as("steps apart")
		}
	}
	for _, step := range append(steps, Step{Amount: p.Amount}) {
		if step.Amount < -largest || step.Amount > largest || step.Amount < 0 && p.Adjustment == AdjustTo {
			r := invalid("policy %s cannot adjust capacity with %s %d", p.Name, p.Adjustment, step.Amount)
			if len(steps) > 0 {
				return r.as("step amount")
			}
			return r.as("amount")
		}
	}
	return checkOneOf("the adjustment type", p.Adjustment, AdjustBy, AdjustTo, AdjustByPercent)
}

// ExecutePolicy is the operation of that name. The result is held within the bounds, not refused.
type ExecutePolicy struct {
	Policy ScalingPolicy
	// Breach is the metric's value less the threshold, and chooses the step.
	Breach float64
	// HonorCooldown has a simple policy refused with [ErrBusy] during an activity and the cooldown after it.
	HonorCooldown bool
	// Alarm, if set, names the CloudWatch alarm that triggers the policy in place of a user. It is never refused for a
	// cooldown, but does nothing during one, nor while [ProcessAlarmNotification] is suspended.
	Alarm string

	mark
}

func (c ExecutePolicy) apply(d *draft) error {
	if err := cmp.Or(d.checkNotDeleting(), c.Policy.Validate()); err != nil {
		return err
	}
	if c.Alarm != "" && d.isSuspended(ProcessAlarmNotification) {
		return nil
	}
	if len(c.Policy.Steps) > 0 {
		return c.applyStep(d)
	}
	switch busy := d.checkCooledDown("POL-08"); {
	case busy != nil && c.Alarm != "":
		return nil
	case busy != nil && c.HonorCooldown:
		return busy
	}
	if c.scaleTo(d, c.Policy.adjust(d.size.Desired, c.Policy.Amount)) {
		d.cooldown.override = clonePointer(c.Policy.Cooldown)
	}
	return nil
}

func (c ExecutePolicy) applyStep(d *draft) error {
	at := slices.IndexFunc(c.Policy.Steps, func(s Step) bool { return s.holds(c.Breach) })
	if at < 0 {
		// On the threshold itself, the step that ends there serves if none starts there.
		at = slices.IndexFunc(c.Policy.Steps, func(s Step) bool { return c.Breach == 0 && s.Upper == 0 })
	}
	if at < 0 {
		return refuse(ErrInvalid, "POL-07", "no step of policy %s covers a metric %g from the threshold", c.Policy.Name, c.Breach)
	}
	// What is still warming up is part of the answer to this breach already, and must not be scaled in (POL-04).
	warming, before := d.warmingUnits(), d.size.Desired
	target := c.Policy.adjust(before-warming, c.Policy.Steps[at].Amount)
	if warming > 0 {
		target = max(target, before)
	}
	if c.scaleTo(d, target) {
		d.startPolicyWarmup(d.size.Desired > before, c.Policy.Warmup)
	}
	return nil
}

// holds reports whether the step covers breach. The bound nearer to the threshold is included (POL-03).
func (s Step) holds(breach float64) bool {
	if breach >= 0 {
		return s.Lower <= breach && breach < s.Upper
	}
	return s.Lower < breach && breach <= s.Upper
}

func (p *ScalingPolicy) adjust(current, amount int) int {
	switch {
	case p.Adjustment == AdjustTo:
		return amount
	case p.Adjustment == AdjustBy || amount == 0:
		return current + amount
	}
	// A percentage rounds toward zero, but not to it (POL-02).
	magnitude := max(percentDown(current, int(math.Abs(float64(amount)))), min(current, 1), p.MinMagnitude)
	return current + magnitude*cmp.Compare(amount, 0)
}

// scaleTo moves desired as near to target as the bounds allow, and reports whether it moved.
func (c ExecutePolicy) scaleTo(d *draft, target int) bool {
	next := d.size
	next.Desired = next.Clamp(target)
	moved := next != d.size
	d.resize(Resized{To: next, Reason: ReasonPolicy, Name: c.Policy.Name, Alarm: c.Alarm})
	return moved
}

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
