package capacity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/internal/asg"
)

// WarmPool is a reserve of prepared instances that a scale-out takes first. They are not capacity.
// It holds MaxPrepared less desired capacity, and at least Min.
type WarmPool struct {
	Min int
	// MaxPrepared is nil for the group's max.
	MaxPrepared *int
	// State is where new instances come to rest: [WarmedStopped] if empty, [WarmedRunning] or [WarmedHibernated].
	State State
	// Reuse has a scale-in return instances to the pool, while it has room.
	Reuse bool
	// Deleting is set by the group while a deleted pool still has instances.
	Deleting bool

	_ struct{}
}

// poolChange is a request that changed how many instances the warm pool should hold.
type poolChange struct {
	// Before is nil if the request made the pool.
	Before, After *WarmPool
	// Resize holds the time of the request and the group's size around it, which is the same if only the pool changed.
	Resize Resized
	// From and To are how many instances the pool should hold.
	From, To int
}

func (c *poolChange) clone() *poolChange {
	if c = clonePointer(c); c != nil {
		c.Before, c.After = c.Before.clone(), c.After.clone()
	}
	return c
}

// WarmPool returns the group's warm pool, if it has one.
func (g Group) WarmPool() (WarmPool, bool) {
	if g.pool == nil {
		return WarmPool{}, false
	}
	return *g.pool.clone(), true
}

func (d *draft) putWarmPool(pool *WarmPool) error {
	pool = pool.clone()
	pool.State, pool.Deleting = cmp.Or(pool.State, WarmedStopped), false
	if err := cmp.Or(d.checkNotDeleting(), pool.validate(), checkSuitsPool(&d.settings.Launch)); err != nil {
		return err
	}
	if planned := d.refresh.plan.Launch; planned != nil && d.refresh.active() {
		if err := checkSuitsPool(planned); err != nil {
			return err
		}
	}
	if d.pool != nil && d.pool.Deleting {
		return refuse(ErrBusy, "WARM-53", "the warm pool is being deleted")
	}
	d.notePoolChange(func() { d.pool = pool })
	return nil
}

func (p *WarmPool) validate() error {
	if prepared := valueOr(p.MaxPrepared, 0); min(p.Min, prepared) < 0 || max(p.Min, prepared) > largest {
		return invalid("the warm pool's sizes must be from 0 to %d: min %d, max prepared %d", largest, p.Min, prepared)
	}
	return checkOneOf("the warm pool's state", p.State, WarmedStopped, WarmedRunning, WarmedHibernated)
}

func (p *WarmPool) clone() *WarmPool {
	if p = clonePointer(p); p != nil {
		p.MaxPrepared = clonePointer(p.MaxPrepared)
	}
	return p
}

func checkSuitsPool(l *asg.LaunchSpec) error {
	if l.SpotPercent > 0 || l.Weighted() {
		return refuse(ErrConflict, "WARM-03", "a group with Spot instances or weights cannot have a warm pool")
	}
	return nil
}

func (d *draft) deleteWarmPool(c asg.DeleteWarmPool) error {
	switch {
	case d.pool == nil:
		return refuse(ErrNotFound, "WARM-04", "the group has no warm pool")
	case d.tally.warm > 0 && !c.Force:
		return refuse(ErrConflict, "WARM-05", "the warm pool still has instances")
	}
	d.closePool()
	return nil
}

func (d *draft) closePool() {
	d.pool = &WarmPool{MaxPrepared: new(int), State: d.pool.State, Reuse: d.pool.Reuse, Deleting: true}
	d.poolChange = nil
	d.finishPoolDeletion()
}

func (d *draft) finishPoolDeletion() {
	if d.pool != nil && d.pool.Deleting && d.tally.warm == 0 {
		d.pool = nil
	}
}

// notePoolChange runs edit, and remembers it as the reason if it changes what the pool should hold.
func (d *draft) notePoolChange(edit func()) {
	pool, size, target := d.pool, d.size, d.poolTarget()
	edit()
	if to := d.poolTarget(); to != target && d.size.Desired == size.Desired {
		resize := Resized{At: d.time(), From: size, To: d.size, Reason: ReasonWarmPool, Actor: d.actor}
		d.poolChange = &poolChange{Before: pool, After: d.pool, Resize: resize, From: target, To: to}
	}
}

// poolTarget is how many instances the pool should hold (WARM-01).
func (g *Group) poolTarget() int {
	if g.pool == nil {
		return 0
	}
	return max(g.pool.Min, valueOr(g.pool.MaxPrepared, g.size.Max)-g.size.Desired)
}

// poolGap is how many instances the pool lacks, or, if negative, has over. Those that the group is yet to take, because
// it can't launch or they are not ready, are not over (WARM-60).
func (g *Group) poolGap() int {
	gap := g.poolTarget() - g.tally.spare
	if gap < 0 && !g.pool.Deleting {
		return min(gap+max(g.gap(), 0), 0)
	}
	return gap
}

// spare reports whether m is in the warm pool, and is staying there.
func (m *member) spare() bool {
	return m.State.IsWarm() && !m.State.IsTerminating() && !m.State.IsRetained()
}

// readiness orders the spares of a zone. A pool that shrinks ends them in this order.
type readiness int8

const (
	unfit readiness = iota
	ready
	preparing
)

func (m *member) readiness() readiness {
	switch {
	case m.stale || m.Unhealthy || m.lost:
		return unfit
	case m.activity != nil:
		return preparing
	}
	return ready
}

// firstSpare returns the first spare in the zone with at least the given readiness, or nil.
func (g *Group) firstSpare(zone string, least readiness) *member {
	m := g.index.spares.Seek(func(m *member) bool {
		return cmp.Or(strings.Compare(m.Zone, zone), int(m.readiness()-least)) >= 0
	})
	if m == nil || m.Zone != zone {
		return nil
	}
	return m
}

// sizePool brings the pool to its target.
func (d *draft) sizePool() launchOutcome {
	if d.pool == nil {
		return launchOutcome{}
	}
	cause := d.cause(ReasonWarmPool)
	cause.From, cause.To, cause.Pool = d.tally.spare, d.poolTarget(), d.poolChange.clone()
	if d.pool.Deleting || !d.isSuspended(ProcessTerminate) {
		d.shrinkPool(cause)
	}
	l := d.newLauncher()
	for d.poolGap() > 0 && d.mayLaunch() && !l.fellShort {
		l.fellShort = !l.launchSpare(cause)
	}
	if d.poolGap() == 0 {
		d.poolChange = nil
	}
	return l.launchOutcome
}

func (d *draft) shrinkPool(cause *Cause) {
	end := func(m *member) bool {
		cause.noteSelected(m.ID)
		d.terminate(m, cause)
		return true
	}
	d.processQueue(queueOutOfZone, end)
	for d.poolGap() < 0 {
		fullest := slices.MaxFunc(d.tally.zones, func(a, b zoneTally) int { return a.spare - b.spare })
		end(d.firstSpare(fullest.name, unfit))
	}
}

func (l *launcher) launchSpare(cause *Cause) bool {
	for _, zone := range l.emptiestFirst(func(z zoneTally) int { return z.spare + z.units }) {
		if l.launchIn(zone.name, false, asg.ActivityPoolLaunch, cause) {
			return true
		}
	}
	return false
}

// takeSpare moves a ready instance from the pool into the group, from the emptiest zone that has one.
func (l *launcher) takeSpare(cause *Cause) bool {
	if l.tally.spare == 0 || l.pool.Deleting {
		return false
	}
	for _, zone := range l.emptiestFirst(func(z zoneTally) int { return z.units }) {
		if m := l.firstSpare(zone.name, ready); m != nil && m.readiness() == ready {
			l.succeeded = true
			l.change(m, cause, func(m *member) {
				m.Protected = l.settings.ProtectNew
				l.beginActivity(m, asg.ActivityPoolLeave, cause)
			})
			return true
		}
	}
	return false
}

// poolTakesBack reports whether m, chosen by a scale-in, returns to the pool.
func (g *Group) poolTakesBack(m *member) bool {
	fit := m.State == InService && m.readiness() == ready && !m.Spot && g.usesZone(m.Zone)
	return fit && g.poolGap() > 0 && g.pool.Reuse
}
