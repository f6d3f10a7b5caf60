package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// launchOutcome says how the launches of a pass went.
type launchOutcome struct {
	succeeded bool
	// fellShort is set if a failure left the group or its pool short.
	fellShort bool
}

func (o launchOutcome) and(other launchOutcome) launchOutcome {
	return launchOutcome{o.succeeded || other.succeeded, o.fellShort || other.fellShort}
}

// launcher makes the launches of one decision. It remembers where they failed, so as to try each place once.
type launcher struct {
	*draft
	launchOutcome
	types  []asg.InstanceType
	failed []place
}

type place struct {
	zone, instanceType string
	spot               bool
}

func (d *draft) newLauncher() *launcher {
	return &launcher{draft: d, types: d.launchSpec().Choices()}
}

// launchSpec returns what the group launches now: during a refresh, its desired configuration (REFR-05).
func (g *Group) launchSpec() *asg.LaunchSpec {
	if g.refresh.plan.Launch != nil && (g.refresh.Status == RefreshInProgress || g.refresh.Status == RefreshBaking) {
		return g.refresh.plan.Launch
	}
	return &g.settings.Launch
}

// scaleOut fills the gap: first for the instances that this pass is replacing, then for the rest.
func (d *draft) scaleOut() launchOutcome {
	if d.gap() <= 0 || !d.mayLaunch() {
		return launchOutcome{}
	}
	l := d.newLauncher()
	for _, r := range d.replacements {
		l.fill(max(d.gap()-r.units, 0), d.cause(r.reason))
	}
	l.fill(0, d.scalingCause(ReasonScaleOut))
	l.fellShort = d.gap() > 0
	d.resizes = nil
	return l.launchOutcome
}

// fill launches until the gap is down to the given units, or nothing more can be had.
func (l *launcher) fill(gap int, cause *Cause) {
	// A failed launch still says what capacity it was after.
	cause.To = cause.From + max(l.gap()-gap, 0)
	for l.gap() > gap {
		if !l.takeSpare(cause) && !l.launchInShortMarket(cause) {
			return
		}
	}
	cause.To = l.tally.capacity
}

// launchInShortMarket launches in a market that is below its share. Neither stands in for the other (FAIL-07).
func (l *launcher) launchInShortMarket(cause *Cause) bool {
	spotGap := -l.spotSurplus(l.launchSpec())
	return l.gap() > spotGap && l.launchAnywhere(false, cause) || spotGap > 0 && l.launchAnywhere(true, cause)
}

func (l *launcher) launchAnywhere(spot bool, cause *Cause) bool {
	zones := l.emptiestFirst(func(z zoneTally) int { return z.units })
	share := (l.size.Desired + len(zones) - 1) / len(zones)
	for _, zone := range zones {
		if l.settings.BalancedOnly && zone.units >= share {
			break
		}
		if l.launchIn(zone.name, spot, asg.ActivityLaunch, cause) {
			return true
		}
	}
	return false
}

// emptiestFirst returns the group's zones in the order in which to try them (PICK-07). Ties follow the seed.
func (g *Group) emptiestFirst(fullness func(zoneTally) int) []zoneTally {
	names := g.settings.Zones
	first := int(g.draw(saltZone, g.instancesMade) % uint64(len(names)))
	zones := make([]zoneTally, len(names))
	for i := range zones {
		zones[i] = g.tally.zone(names[(first+i)%len(names)])
	}
	slices.SortStableFunc(zones, func(a, b zoneTally) int { return cmp.Compare(fullness(a), fullness(b)) })
	return zones
}

// launchIn launches the first instance type that can be had in the zone. If none can, it writes a failed activity.
func (l *launcher) launchIn(zone string, spot bool, kind asg.ActivityKind, cause *Cause) bool {
	var failure *LaunchFailure
	for _, t := range l.types {
		at := place{zone, t.Name, spot}
		if slices.Contains(l.failed, at) {
			continue
		}
		if failure = l.attempt(at); failure == nil {
			l.launch(at, t.Source, kind, cause)
			return true
		}
		l.failed = append(l.failed, at)
	}
	if failure != nil {
		l.note(Activity{Kind: kind, Status: asg.StatusFailed, Zone: zone, Cause: cause, Failure: failure})
	}
	return false
}

func (l *launcher) launch(at place, source asg.Source, kind asg.ActivityKind, cause *Cause) {
	l.succeeded = true
	l.change(nil, cause, func(m *member) {
		l.initMember(m, Instance{
			Zone: at.zone, Type: at.instanceType, Spot: at.spot, Source: source,
			Protected: l.settings.ProtectNew && kind == asg.ActivityLaunch,
		})
		l.beginActivity(m, kind, cause)
	})
}

// maxWeight returns the largest weight that the group launches.
func (g *Group) maxWeight() int {
	weight := 1
	for _, t := range g.launchSpec().Types {
		weight = max(weight, t.Weight)
	}
	return weight
}

// backoff slows launches down while they fail (FAIL-08) or are abandoned (HOOK-03).
type backoff struct {
	// failures counts the passes in a row that fell short, and since is when a launch last worked or the first failed.
	failures int
	since    instant
	// abandons counts the rounds of launches in a row that a hook abandoned, the latest at abandonedAt.
	abandons    int
	abandonedAt instant
}

func (g *Group) mayLaunch() bool {
	waiting := g.timers[timerRetry] != never && g.constants.timing.Retry > 0
	return !waiting && !g.isSuspended(ProcessLaunch)
}

// reviewLaunches sets the time of the next try after a pass that fell short, or gives up (PROC-14).
func (d *draft) reviewLaunches(outcome launchOutcome) {
	if !outcome.fellShort {
		if d.gap() <= 0 && d.poolGap() <= 0 {
			if d.timers[timerRetry] != never {
				d.changes++ // a rebalance that the wait held back gets its turn
			}
			d.stopBackingOff()
		}
		return
	}
	if outcome.succeeded || d.backoff.failures == 0 {
		d.backoff.failures, d.backoff.since = 0, d.now
	}
	if giveUp := d.constants.timing.GiveUp; giveUp > 0 && d.now >= d.backoff.since.plus(giveUp) {
		d.suspended = append(slices.Clip(d.suspended), Suspension{Process: ProcessLaunch, At: d.time(), Automatic: true})
		d.stopBackingOff()
		// What was waiting for a launch, such as the end of an unhealthy instance, waits no longer.
		d.changes++
		return
	}
	d.backoff.failures++
	d.timers[timerRetry] = d.after(d.retryDelay(d.backoff.failures))
}

// backOffAfterAbandon counts an abandoned launch. Those that began together count once, and the first round is free.
func (d *draft) backOffAfterAbandon(launched time.Time) {
	if d.backoff.abandons > 0 && d.instantOf(launched) < d.backoff.abandonedAt {
		return
	}
	if d.backoff.abandons > 0 {
		d.timers[timerRetry] = d.after(d.retryDelay(d.backoff.abandons))
	}
	d.backoff.abandons++
	d.backoff.abandonedAt = d.now
}

func (d *draft) stopBackingOff() {
	d.backoff.failures, d.timers[timerRetry] = 0, never
}

func (g *Group) retryDelay(failures int) time.Duration {
	delay, limit := g.constants.timing.Retry, g.constants.timing.MaxRetry
	if delay == 0 {
		return time.Minute
	}
	for ; failures > 1 && delay < limit; failures-- {
		delay += min(delay, limit-delay)
	}
	return delay
}

const maxLaunchedNow = 100

func (d *draft) launchNow(c asg.LaunchNow) error {
	if c.Zone == "" && len(d.settings.Zones) == 1 {
		c.Zone = d.settings.Zones[0]
	}
	if err := d.checkLaunchNow(c); err != nil {
		return err
	}
	l, cause, before := d.newLauncher(), d.cause(ReasonRequest), d.tally.capacity
	for range maxLaunchedNow {
		if d.tally.capacity-before >= c.Units || !l.launchIn(c.Zone, d.launchSpec().SpotPercent > 0, asg.ActivityLaunch, cause) {
			break
		}
	}
	units := min(d.tally.capacity-before, c.Units)
	if c.Retry {
		units = c.Units
	}
	*cause = *d.shiftWith(units)
	return nil
}

func (d *draft) checkLaunchNow(c asg.LaunchNow) error {
	if err := d.checkMayJoin(); err != nil {
		return err
	}
	spec := d.launchSpec()
	switch {
	case c.Units < 1 || c.Units > maxLaunchedNow*d.maxWeight():
		return refuse(ErrInvalid, "SYNC-01", "the requested capacity must be from 1 unit to %d instances, not %d",
			maxLaunchedNow, c.Units)
	case d.pool != nil:
		return refuse(ErrConflict, "SYNC-02", "a group with a warm pool cannot launch on request").as("launch with pool")
	case spec.Source.IsConfiguration:
		return refuse(ErrInvalid, "SYNC-02", "launching on request needs a launch template")
	case spec.SpotPercent > 0 && (spec.SpotPercent < 100 || spec.OnDemandBase > 0):
		return refuse(ErrInvalid, "SYNC-02", "a group that mixes Spot with On-Demand cannot launch on request")
	case c.Zone == "":
		return refuse(ErrInvalid, "SYNC-02", "a group with several zones needs one zone or subnet to launch in")
	case !d.usesZone(c.Zone):
		return refuse(ErrInvalid, "SYNC-02", "the group lacks zone %s", c.Zone)
	}
	_, err := d.size.raise(c.Units, "SYNC-05")
	return err
}
