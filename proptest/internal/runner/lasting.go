package runner

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// lasting is a step whose hazard stays in force for a while.
type lasting struct {
	trace.Step
	picked capacity.Instance
	// until is zero if it lasts until faults stop.
	until time.Time
	// lift ends it. If that is nil, it runs its course.
	lift func()
}

// strike carries out a step of the world on a group or on the workload, and reports whether it did anything.
func (r *run) strike(s trace.Step, group capacity.Group, picked capacity.Instance) (done bool) {
	name, l := r.history.GroupOf(s), &lasting{Step: s, picked: picked}
	apply := func(command capacity.Command) bool {
		return command != nil && r.cloud.Apply(name, capacity.By{Actor: otherWriter, Command: command}) == nil
	}
	switch {
	case s.Verb.NeedsWorkload():
		for _, command := range s.Work(picked) {
			done = r.cluster != nil && r.applyWork(command, nil) == nil
		}
	case s.Verb == trace.OtherTemplate:
		done = r.reviseTemplate(name, group.Settings().Launch)
	case s.Verb == trace.ZoneOutage:
		if zones := group.Settings().Zones; len(zones) > 0 {
			r.endLasting(func(l *lasting) bool { return l.Verb == trace.ZoneOutage })
			done, l.lift = true, r.blackOut(zones[(s.N-1)%len(zones)])
		}
	default:
		if done = apply(s.Command(group, picked)); s.Undo(picked) != nil {
			l.lift = func() { r.undo(l, apply) }
		}
	}
	if s.Verb == trace.SpotWarning {
		s.D = cmp.Or(r.config.Cloud.Timing, &defaultTiming).SpotNotice
	}
	if s.D > 0 {
		l.until = r.cloud.Now().Add(s.D)
	}
	if hazard := s.Verb.Hazard(); done && hazard != "" && (l.lift != nil || s.D > 0) {
		r.locked(func() {
			r.world.lasting = append(r.world.lasting, l)
			r.noteLasting(r.history.Current())
		})
	}
	return done
}

var defaultTiming = capacity.DefaultTiming()

// undo takes back an operator's step, unless someone else has. An instance on its way into standby has to be waited for.
func (r *run) undo(l *lasting, apply func(capacity.Command) bool) {
	if !r.isSpent(l) && !apply(l.Undo(l.picked)) && l.Verb == trace.OtherStandby {
		l.until = r.cloud.Now().Add(time.Minute)
		r.locked(func() { r.world.lasting = append(r.world.lasting, l) })
	}
}

// isSpent reports whether an operator's refresh has ended, or their instance has left standby.
func (r *run) isSpent(l *lasting) bool {
	if l.Verb != trace.OtherRefresh && l.Verb != trace.OtherStandby {
		return false
	}
	group, _ := r.cloud.Group(r.history.GroupOf(l.Step))
	if instance, _ := group.Instance(l.picked.ID); l.Verb == trace.OtherStandby {
		return instance.State != capacity.EnteringStandby && instance.State != capacity.Standby
	}
	refresh, ok := group.Refresh()
	return !ok || !refresh.End.IsZero()
}

func (r *run) blackOut(zone string) (lift func()) {
	darken := func(zone string) {
		if r.cluster != nil {
			_ = r.applyWork(workload.Outage{Zone: zone}, nil) // never refused
		}
	}
	remove := r.inject(fake.Fault{Kind: fake.LaunchFailure, Zone: zone})
	darken(zone)
	return func() {
		remove()
		darken("")
		r.resumeLaunches()
	}
}

// noteLasting marks a step with the hazards that are in force. The lock is held.
func (r *run) noteLasting(s *history.Step) {
	for _, l := range r.world.lasting {
		s.Lasting = append(s.Lasting, l.Verb.Hazard())
		s.Shortage = s.Shortage || l.Verb == trace.ZoneOutage || l.Verb == trace.SuspendLaunch
	}
}

// endLasting lifts the hazards that have ended, and reports whether there were any.
func (r *run) endLasting(ended func(*lasting) bool) (some bool) {
	var all []*lasting
	r.locked(func() { all = r.world.lasting })
	for _, l := range all {
		if !ended(l) {
			continue
		}
		r.locked(func() {
			r.world.lasting = slices.DeleteFunc(slices.Clone(r.world.lasting), func(other *lasting) bool { return other == l })
		})
		switch some = true; {
		case l.Undo(l.picked) != nil && !r.isSpent(l):
			r.record(history.Remark{Text: string(l.Verb) + " is called off"})
		case l.Verb != trace.SpotWarning:
			r.record(history.Remark{Text: string(l.Verb) + " ends"})
		}
		if l.lift != nil {
			l.lift()
		}
	}
	return some
}

// tendWorld does what is due beyond the cloud, and reports whether there was anything.
func (r *run) tendWorld() bool {
	return r.endLasting(func(l *lasting) bool { return !l.until.IsZero() && !r.cloud.Now().Before(l.until) || r.isSpent(l) }) ||
		r.tendCluster()
}

// sooner returns when the world beyond the cloud next changes, if that is before next, which may be zero. The lock is held.
func (r *run) sooner(next time.Time) time.Time {
	consider := func(t time.Time) {
		if !t.IsZero() && (next.IsZero() || t.Before(next)) {
			next = t
		}
	}
	for _, l := range r.world.lasting {
		consider(l.until)
	}
	if r.cluster != nil {
		t, _ := r.cluster.Next()
		consider(t)
	}
	return next
}

// inForce returns the hazards whose effects are being felt in a group. The lock is held.
func (r *run) inForce(group capacity.Group) (hazards []trace.Hazard) {
	add := func(h trace.Hazard, on bool) {
		if on {
			hazards = append(hazards, h)
		}
	}
	for _, l := range r.world.lasting {
		hazards = append(hazards, l.Verb.Hazard())
	}
	// The group backs off after a failure, so a shortage is felt until it has tried again.
	add(trace.LaunchFailures, r.world.launches != nil || r.history.IsShort(r.config.Group, r.history.Last()))
	add(trace.SlowBoots, r.history.Trace.Layout.SlowBoots)
	add(trace.SlowTerminations, r.history.Trace.Layout.SlowTerminations)
	if r.cluster != nil {
		for i := range group.Instances() {
			n, _ := r.cluster.Node(i.ID)
			add(trace.DeadNodes, n.Dead && !n.Stopped)
		}
	}
	return hazards
}

// isWorking reports whether the world beyond the cloud is due to change within the hour. Longer jobs stand for services.
func (r *run) isWorking() bool {
	var next time.Time
	r.locked(func() { next = r.sooner(next) })
	return !next.IsZero() && next.Sub(r.cloud.Now()) < time.Hour
}

// isOperators reports whether a member is an instance that an operator has in standby, which no caller would ask to remove.
func (r *run) isOperators(member string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.world.lasting, func(l *lasting) bool {
		return l.Verb == trace.OtherStandby && l.picked.ID == r.instanceID(member)
	})
}
