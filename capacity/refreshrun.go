package capacity

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

const (
	maxRefreshTime = 14 * 24 * time.Hour
	maxStallTime   = time.Hour
)

// refreshRun is the latest refresh, with what the group needs to carry it out.
type refreshRun struct {
	Refresh
	plan        StartRefresh
	maxHealthy  int
	launchFirst bool

	// total is how many instances there were to replace, and checkpoint the index of the one to reach next.
	total, checkpoint int
	// paused is set while timerRefresh runs for a checkpoint or a cancellation.
	paused bool
	atOnce bool
}

func (r *refreshRun) active() bool { return r.ID > 0 && r.End.IsZero() }

func (r *refreshRun) replacing() bool {
	return r.Status == RefreshInProgress || r.Status == RefreshRollingBack
}

// nextStop returns the percentage at which the refresh next pauses or ends.
func (r *refreshRun) nextStop() int {
	if r.Status == RefreshInProgress && r.checkpoint < len(r.plan.Checkpoints) {
		return r.plan.Checkpoints[r.checkpoint]
	}
	return 100
}

// refreshWaitOver ends whichever wait the refresh is in.
func (d *draft) refreshWaitOver() {
	r := &d.refresh
	r.paused = false
	switch r.Status {
	case RefreshPending:
		r.Start = d.time()
		d.beginReplacing(RefreshInProgress, r.plan.SkipMatching)
	case RefreshBaking:
		d.endRefresh(RefreshSuccessful)
	case RefreshInProgress:
		if r.checkpoint++; r.checkpoint == len(r.plan.Checkpoints) {
			d.completeRefresh()
		}
	}
}

func (d *draft) beginReplacing(status RefreshStatus, skipMatching bool) {
	var types []asg.InstanceType
	d.setRefreshStatus(status, func(m *member) {
		if types == nil {
			types = d.launchSpec().Choices()
		}
		matches := slices.ContainsFunc(types, func(t asg.InstanceType) bool { return t.Name == m.Type && t.Source == m.Source })
		m.stale = !skipMatching || !matches
		if !m.stale && m.outgoing == ReasonRefresh {
			m.outgoing = ""
		}
	})
	d.refresh.total, d.refresh.Remaining = d.tally.stale, d.tally.stale
	d.reportRefresh()
}

// setRefreshStatus changes the status, on which it depends what the group launches and which instances are stale.
func (d *draft) setRefreshStatus(status RefreshStatus, edit func(*member)) {
	r := &d.refresh
	r.Status, r.paused = status, false
	if status != RefreshFailed && status != RefreshRollbackFailed {
		r.Waiting, r.InstanceID = "", ""
	}
	d.timers[timerRefresh], d.timers[timerRefreshStall] = never, never
	d.reindex(ReasonRefresh, edit)
}

// staysStale reports whether the refresh still has to deal with an instance that it marked.
func (g *Group) staysStale(m *member) bool {
	standby := m.State == Standby || m.State == EnteringStandby
	ignored := standby && g.refresh.plan.Standby == handleIgnore ||
		m.protectionApplies() && g.refresh.plan.Protected == handleIgnore
	left := m.State == Gone || m.State == Detaching || m.State.IsTerminating() || m.State.IsRetained()
	return g.refresh.replacing() && !ignored && !left
}

func (g *Group) staleQueue(m *member) queue {
	switch {
	case m.activity != nil:
		return queueNone
	case m.State == Standby && g.refresh.plan.Standby != handleTerminate,
		m.protectionApplies() && g.refresh.plan.Protected != handleRefresh:
		return queueStaleHeld
	case m.State == InService:
		return queueStale
	}
	return queueStaleIdle
}

func (g *Group) refreshLimits() limits {
	return g.limitsOf(Range{Lo: g.refresh.MinHealthy, Hi: g.refresh.maxHealthy}, g.refresh.launchFirst)
}

func (g *Group) refreshPaused() bool {
	return g.refresh.replacing() && g.isSuspended(ProcessInstanceRefresh, ProcessLaunch, ProcessTerminate)
}

// reachedStop reports whether the refresh has begun as many replacements as its next checkpoint allows.
func (g *Group) reachedStop() bool {
	begun := g.refresh.total - (g.tally.stale - g.tally.staleOutgoing)
	return begun >= percentUp(g.refresh.total, g.refresh.nextStop())
}

// replaceStale begins the replacements that the limits and the next checkpoint allow.
func (d *draft) replaceStale() {
	if !d.refresh.replacing() || d.refresh.paused || d.refreshPaused() {
		return
	}
	l := d.refreshLimits()
	d.processQueue(queueStale, func(m *member) bool { return !d.reachedStop() && d.replace(m, ReasonRefresh, l) })
	if d.first(queueStale) == nil {
		d.processQueue(queueStaleIdle, func(m *member) bool { return !d.reachedStop() && d.replace(m, ReasonRefresh, noLimits) })
	}
}

// reviewRefresh works out how far the refresh has got, and moves it on.
func (d *draft) reviewRefresh() {
	r := &d.refresh
	if r.Status == RefreshCancelling && !r.paused && (r.atOnce || d.tally.open == 0) {
		d.endRefresh(RefreshCancelled)
	}
	if !r.replacing() || r.paused {
		return
	}
	before := r.Refresh
	unready := max(d.size.Desired-d.tally.serving, 0)
	d.measureRefresh((unready + d.maxWeight() - 1) / d.maxWeight())
	r.Waiting, r.InstanceID = d.refreshWait()

	reached, leaving := d.reachedStop() && d.tally.staleOutgoing == 0 && unready == 0, ""
	if reached {
		leaving = d.leavingForRefresh()
	}
	switch {
	case r.Waiting == asg.WaitForResume:
	case leaving != "":
		r.Waiting, r.InstanceID = asg.WaitForTermination, leaving
	case r.total == 0, reached && r.nextStop() == 100:
		d.completeRefresh()
		return
	case reached:
		r.Waiting, r.InstanceID, r.paused = asg.WaitForCheckpoint, "", true
		d.timers[timerRefresh] = d.after(r.plan.CheckpointDelay)
	}
	stalled := r.Waiting == asg.WaitForLaunch || r.Waiting == asg.WaitForProtected || r.Waiting == asg.WaitForStandby
	if !stalled || r.Remaining < before.Remaining {
		d.timers[timerRefreshStall] = never
	}
	if stalled {
		d.timers[timerRefreshStall] = min(d.timers[timerRefreshStall], d.after(maxStallTime))
	}
	if r.Refresh != before {
		d.reportRefresh()
	}
}

// leavingForRefresh returns an instance that a refresh has replaced and that has yet to terminate (REFR-16), or "".
func (g *Group) leavingForRefresh() string {
	for m := range g.index.busy.All() {
		if m.State.IsTerminating() && m.activity.Cause.Reason == ReasonRefresh {
			return m.ID
		}
	}
	return ""
}

// measureRefresh counts a replacement as done once the old instance is leaving and a new one serves.
func (d *draft) measureRefresh(unready int) {
	r := &d.refresh
	r.Remaining = min(r.Remaining, d.tally.stale+unready)
	switch {
	case r.Rollback != nil:
		r.Percent = r.Rollback.Percent * r.Remaining / max(r.total, 1)
	case r.total == 0:
		r.Percent = 100
	default:
		r.Percent = 100 * (r.total - r.Remaining) / r.total
	}
}

func (g *Group) refreshWait() (asg.RefreshWait, string) {
	held := g.first(queueStaleHeld)
	short := g.tally.inService-g.tally.outgoing < g.size.Desired
	switch {
	case g.refreshPaused():
		return asg.WaitForResume, ""
	case g.backoff.failures > 0 && g.gap() > 0, g.backoff.abandons > 0 && short:
		return asg.WaitForLaunch, ""
	case held == nil || g.first(queueStale) != nil || g.tally.serving < g.tally.capacity:
		return asg.WaitForWarmup, ""
	case held.State == Standby:
		return asg.WaitForStandby, held.ID
	}
	return asg.WaitForProtected, held.ID
}

// completeRefresh follows the last replacement.
func (d *draft) completeRefresh() {
	switch r := &d.refresh; {
	case r.Status == RefreshRollingBack:
		d.endRefresh(RefreshRolledBack)
	case r.plan.BakeTime > 0:
		d.setRefreshStatus(RefreshBaking, nil)
		d.timers[timerRefresh] = d.after(r.plan.BakeTime)
		d.reportRefresh()
	default:
		d.endRefresh(RefreshSuccessful)
	}
}

func (d *draft) failRefresh() {
	switch r := &d.refresh; {
	case r.Status == RefreshRollingBack:
		d.endRefresh(RefreshRollbackFailed)
	case r.Status == RefreshCancelling:
		d.endRefresh(RefreshCancelled)
	case r.plan.AutoRollback && r.Status != RefreshPending:
		d.rollBack(true)
	default:
		d.endRefresh(RefreshFailed)
	}
}

func (d *draft) rollBack(automatic bool) {
	r := &d.refresh
	r.Rollback = &asg.Rollback{Start: d.time(), Percent: r.Percent, Remaining: r.Remaining, Automatic: automatic}
	d.timers[timerRefreshLimit] = d.after(maxRefreshTime)
	d.backoff = backoff{}
	d.stopBackingOff()
	d.beginReplacing(RefreshRollingBack, true)
}

func (d *draft) endRefresh(status RefreshStatus) {
	if launch := d.refresh.plan.Launch; launch != nil && status == RefreshSuccessful {
		d.settings = d.settings.clone()
		d.settings.Launch = *launch
	}
	d.refresh.End, d.timers[timerRefreshLimit] = d.time(), never
	d.setRefreshStatus(status, nil)
	d.reportRefresh()
	// What the refresh held back, such as a rebalance, gets its turn.
	d.changes++
}

func (d *draft) reportRefresh() {
	d.refresh.At = d.time()
	refresh, _ := d.Refresh()
	d.emit(refresh)
}
