package capacity

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// The alarms of a tracking policy (TRACK-02), and how often one that stays in alarm runs its policy again (TRACK-06).
const (
	highAlarmDelay = 3 * time.Minute
	lowAlarmDelay  = 15 * time.Minute
	alarmRepeat    = time.Minute
)

// The targets that AWS accepts.
const minTarget, maxTarget = 8.51592e-12, 1.174271e17

// TrackingPolicy is a target tracking policy: it moves desired so that a metric stays near a target. It does nothing
// until [SetMetric] or [SetLoad] gives the metric data.
//
// After 3 minutes above the target, desired rises at once in proportion. After 15 minutes well below it, desired falls
// by one instance a minute. AWS does not publish the arithmetic; docs/tracking.md says what is assumed.
type TrackingPolicy struct {
	Name string
	// Metric names what the policy watches, such as "ASGAverageCPUUtilization".
	Metric         string
	Target         float64
	DisableScaleIn bool
	// Warmup stands in for the group's warm-up, or failing that its cooldown.
	Warmup *time.Duration
	// HighAlarm and LowAlarm are the names given in [Resized.Alarm]. They default to Name with "-high" and "-low".
	HighAlarm, LowAlarm string

	_ struct{}
}

// Validate returns nil if AWS accepts the policy.
func (p TrackingPolicy) Validate() error {
	switch inRange := p.Target >= minTarget && p.Target <= maxTarget; {
	case p.Name == "":
		return invalid("a tracking policy has no name")
	case !inRange:
		return invalid("the target of policy %s must be from %g to %g, not %g", p.Name, minTarget, maxTarget, p.Target).as("target")
	case valueOr(p.Warmup, 0) < 0:
		return invalid("policy %s has a negative warm-up", p.Name)
	}
	return nil
}

// TrackingPolicies returns the group's tracking policies, with their defaults filled in.
func (g Group) TrackingPolicies() (policies []TrackingPolicy) {
	for _, t := range g.tracking.trackers {
		t.Warmup = clonePointer(t.Warmup)
		policies = append(policies, t.TrackingPolicy)
	}
	return policies
}

// PutTrackingPolicy is PutScalingPolicy for target tracking. It replaces a policy of the same name, whose alarms start
// afresh.
type PutTrackingPolicy struct {
	Policy TrackingPolicy

	mark
}

func (c PutTrackingPolicy) apply(d *draft) error {
	p := c.Policy
	if err := cmp.Or(d.checkNotDeleting(), p.Validate()); err != nil {
		return err
	}
	p.Warmup = clonePointer(p.Warmup)
	p.HighAlarm, p.LowAlarm = cmp.Or(p.HighAlarm, p.Name+"-high"), cmp.Or(p.LowAlarm, p.Name+"-low")
	d.tracking.trackers = append(d.tracking.without(p.Name), tracker{TrackingPolicy: p, alarmAt: never})
	return nil
}

func (d *draft) deleteTrackingPolicy(c asg.Remove[TrackingPolicy]) error {
	others := d.tracking.without(c.Name)
	if len(others) == len(d.tracking.trackers) {
		return refuse(ErrNotFound, "POL-09", "the group has no tracking policy %s", c.Name).named(c.Name)
	}
	d.tracking.trackers, d.timers[timerAlarm] = others, never
	return nil
}

// tracking is the state of target tracking. Its slices are replaced, never written to.
type tracking struct {
	trackers []tracker
	metrics  []metric
	// quietUntil keeps an alarm from firing twice at one instant.
	quietUntil instant
}

// tracker is a policy with the state of its alarms.
type tracker struct {
	TrackingPolicy
	breach breach
	// alarmAt is when the breach has lasted long enough to raise the alarm.
	alarmAt instant
}

// breach says which of a policy's thresholds the metric is beyond.
type breach int8

const (
	noBreach breach = iota
	highBreach
	lowBreach
)

func (t *tracking) without(name string) []tracker {
	return slices.DeleteFunc(slices.Clone(t.trackers), func(other tracker) bool { return other.Name == name })
}

// watchAlarms follows every change. It sets a timer only for a firing that would move desired, so that a group under a
// steady load settles.
func (d *draft) watchAlarms() {
	for i, t := range d.tracking.trackers {
		if breach, delay := d.breachOf(&t.TrackingPolicy); breach != t.breach {
			d.tracking.trackers = slices.Clone(d.tracking.trackers)
			d.tracking.trackers[i].breach, d.tracking.trackers[i].alarmAt = breach, d.after(delay)
		}
	}
	d.timers[timerAlarm] = d.nextFiring().at
}

// breachOf also returns how long the breach must last.
func (g *Group) breachOf(p *TrackingPolicy) (breach, time.Duration) {
	switch value, ok := g.Metric(p.Metric); {
	case ok && value > p.Target:
		return highBreach, highAlarmDelay
	case ok && !p.DisableScaleIn && value*100 < p.Target*float64(lowAlarmPercent(g.tally.serving)):
		return lowBreach, lowAlarmDelay
	}
	return noBreach, math.MaxInt64
}

// lowAlarmPercent is the low threshold's share of the target, for a group of so many units. It is assumed (TRACK-03).
func lowAlarmPercent(units int) int {
	if units == 0 {
		return 90
	}
	return min(max(20*(units-1)/units*5, 70), 90)
}

// firing is an alarm's run of its policy.
type firing struct {
	at      instant
	desired int
	tracker *tracker
}

var noFiring = firing{at: never}

// nextFiring returns the first firing that moves desired, if nothing changes before then.
func (g *Group) nextFiring() firing {
	if g.deleting || g.isSuspended(ProcessAlarmNotification) {
		return noFiring
	}
	if slices.ContainsFunc(g.tracking.trackers, func(t tracker) bool { return t.breach == highBreach }) {
		return g.nextTrackedScaleOut()
	}
	return g.nextTrackedScaleIn()
}

// nextTrackedScaleOut lets any policy scale out. Of those that fire together, the one that wants most wins (POL-06).
func (g *Group) nextTrackedScaleOut() firing {
	first := noFiring
	for i := range g.tracking.trackers {
		t := &g.tracking.trackers[i]
		if t.breach != highBreach {
			continue
		}
		f := firing{g.nextRun(t.alarmAt), g.size.Clamp(g.unitsNeeded(t)), t}
		if f.desired > g.size.Desired && (f.at < first.at || f.at == first.at && f.desired > first.desired) {
			first = f
		}
	}
	return first
}

// nextTrackedScaleIn needs every policy that may scale in to agree (TRACK-08), and waits for warm-up (POL-04).
func (g *Group) nextTrackedScaleIn() firing {
	var f firing
	for i := range g.tracking.trackers {
		t := &g.tracking.trackers[i]
		if t.DisableScaleIn {
			continue
		}
		if t.breach != lowBreach {
			return noFiring
		}
		f.at = max(f.at, t.alarmAt)
		if needed := g.unitsNeeded(t); f.tracker == nil || needed > f.desired {
			f.desired, f.tracker = needed, t
		}
	}
	f.at, f.desired = g.nextRun(f.at), g.size.Clamp(max(f.desired, g.size.Desired-g.maxWeight()))
	if f.tracker == nil || f.desired >= g.size.Desired || g.tally.serving < g.tally.capacity {
		return noFiring
	}
	return f
}

// unitsNeeded returns the least capacity that would bring the metric to the target (TRACK-04, TRACK-05).
func (g *Group) unitsNeeded(t *tracker) int {
	const roundingError = 1e-12 // or 3 × 0.1 / 0.1 would round up to 4
	value, _ := g.Metric(t.Metric)
	needed := float64(max(g.tally.serving, 1)) * value / t.Target
	return int(min(math.Ceil(max(needed, 0)*(1-roundingError)), largest))
}

// nextRun returns when an alarm that is raised at the given time next runs its policy.
func (g *Group) nextRun(alarmAt instant) instant {
	from := max(g.now, g.tracking.quietUntil)
	if alarmAt >= from {
		return alarmAt
	}
	return from.plus((alarmRepeat - time.Duration(from-alarmAt)%alarmRepeat) % alarmRepeat)
}

// fireAlarm runs the policy whose alarm is due. Cooldown does not hold it back (TRACK-07).
func (d *draft) fireAlarm() {
	f := d.nextFiring()
	if f.at != d.now {
		return
	}
	d.tracking.quietUntil = d.after(1)
	resized := Resized{To: d.size, Reason: ReasonPolicy, Name: f.tracker.Name, Alarm: f.tracker.HighAlarm}
	resized.To.Desired = f.desired
	scalesOut := f.tracker.breach == highBreach
	if !scalesOut {
		resized.Alarm = f.tracker.LowAlarm
	}
	d.resize(resized)
	d.startPolicyWarmup(scalesOut, f.tracker.Warmup)
}

// SetMetric holds a metric at a value, however the group's size changes: a value above a [TrackingPolicy]'s target
// takes the group to its max. For a metric that answers to scaling, use [SetLoad].
type SetMetric struct {
	// Metric is the [TrackingPolicy.Metric] to set. Empty means every metric that is not set by name.
	Metric string
	Value  float64
	// NoData takes the metric's value or load away, after which its policies do nothing (TRACK-10).
	NoData bool

	mark
}

func (c SetMetric) apply(d *draft) error {
	if !isFinite(c.Value) {
		return invalid("a metric's value must be a finite number, not %g", c.Value)
	}
	d.setMetric(metric{name: c.Metric, value: c.Value, noData: c.NoData})
	return nil
}

// SetLoad spreads a load over the capacity that is in service and has warmed up. The metric is each unit's share, so it
// falls as the group grows. With no such capacity it has no data.
type SetLoad struct {
	// Metric is the [TrackingPolicy.Metric] to set. Empty means every metric that is not set by name.
	Metric string
	// Total is the metric summed over the units: 300 is four instances at 75% CPU, or six at 50%.
	Total float64
	// Max, if not zero, is the most that the metric can show, such as 100 for CPU. A saturated group grows in stages.
	Max float64

	mark
}

func (c SetLoad) apply(d *draft) error {
	if !isFinite(c.Total) || !isFinite(c.Max) || c.Total < 0 || c.Max < 0 {
		return invalid("a load's total and max must be finite and not negative, not %g and %g", c.Total, c.Max)
	}
	d.setMetric(metric{name: c.Metric, value: c.Total, limit: c.Max, isLoad: true})
	return nil
}

// Metric returns what a metric shows now, or false if it has no data.
func (g Group) Metric(name string) (float64, bool) {
	at := g.tracking.metricIndex(name)
	if at < 0 {
		at = g.tracking.metricIndex("")
	}
	if at < 0 {
		return 0, false
	}
	switch m := g.tracking.metrics[at]; {
	case m.noData, m.isLoad && g.tally.serving == 0:
		return 0, false
	case !m.isLoad:
		return m.value, true
	case m.limit > 0:
		return min(m.value/float64(g.tally.serving), m.limit), true
	default:
		return m.value / float64(g.tally.serving), true
	}
}

// metric is the latest [SetMetric] or [SetLoad] for a name.
type metric struct {
	name           string
	value, limit   float64
	isLoad, noData bool
}

func (d *draft) setMetric(m metric) {
	replaced := func(other metric) bool { return other.name == m.name }
	d.tracking.metrics = append(slices.DeleteFunc(slices.Clone(d.tracking.metrics), replaced), m)
}

func (t *tracking) metricIndex(name string) int {
	return slices.IndexFunc(t.metrics, func(m metric) bool { return m.name == name })
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
