package capacity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity/internal/tree"
)

// index holds the members in each order that a step needs, so that nothing is found by scanning.
// Only file writes to it, which keeps it and the tally true.
type index struct {
	members roster
	busy    tree.Tree[*member]   // those with an open activity, soonest deadline first
	timers  tree.Tree[*member]   // the others with a deadline, soonest first
	victims tree.Tree[candidate] // those that scale-in may take, by the ranking
	queues  tree.Tree[*member]   // those that a pass has to deal with, by queue
	spares  tree.Tree[*member]   // the warm pool's, by zone and readiness
	tokens  tree.Tree[tokenRef]
}

type tokenRef struct{ token, instanceID string }

func byDue(a, b *member) int { return cmp.Or(cmp.Compare(a.due, b.due), a.Serial-b.Serial) }

func byQueue(a, b *member) int { return cmp.Or(int(a.queue-b.queue), a.Serial-b.Serial) }

func byReadiness(a, b *member) int {
	return cmp.Or(strings.Compare(a.Zone, b.Zone), int(a.readiness()-b.readiness()), a.Serial-b.Serial)
}

func byToken(a, b tokenRef) int { return strings.Compare(a.token, b.token) }

func compareBool(a, b bool) int { return count(a) - count(b) }

// soonest returns the member with the earliest deadline, or nil.
func (ix *index) soonest() *member {
	busy, resting := ix.busy.Min(), ix.timers.Min()
	if busy == nil || resting != nil && byDue(resting, busy) < 0 {
		return resting
	}
	return busy
}

// change replaces old, which is nil for a newcomer, by an edited copy, and reports what a reader could see of that.
// A nil cause means that of the instance's activity.
func (d *draft) change(old *member, cause *Cause, edit func(*member)) *member {
	var before Instance
	m := new(member)
	if old != nil {
		*m, before = *old, old.Instance
		if cause == nil && old.activity != nil {
			cause = old.activity.Cause
		}
	}
	edit(m)
	d.file(old, m)
	d.changes++
	d.conditions.InUse += compareBool(m.Machine.alive(), before.Machine.alive())
	if m.Instance != before {
		d.emit(InstanceChanged{At: d.time(), Instance: m.Instance, From: before.State, Cause: cause})
	}
	return m
}

// requeue follows a change to the group that may move its members' queues or deadlines.
func (d *draft) requeue() {
	for _, old := range slices.Collect(d.index.members.all()) {
		if old.queue != d.queueFor(old) || old.due != d.due(old) {
			d.file(old, clonePointer(old))
		}
	}
}

// reindex files every member afresh, after a change that may also reorder the victims or change what instances weigh
// (WT-02). The edit may be nil.
func (d *draft) reindex(reason Reason, edit func(*member)) {
	members, spec, cause := d.index.members, d.launchSpec(), d.cause(reason)
	d.index, d.tally, d.ranking = index{}, tally{}, d.newRanking()
	for old := range members.all() {
		m := clonePointer(old)
		if m.Weight = spec.weigh(&m.Instance); m.Weight != old.Weight {
			d.emit(InstanceChanged{At: d.time(), Instance: m.Instance, From: m.State, Cause: cause})
		}
		if edit != nil {
			edit(m)
		}
		d.file(nil, m)
	}
	cause.To = d.tally.capacity
}

// file puts m in old's place in the index and the tally.
func (d *draft) file(old, m *member) {
	if !m.State.IsCapacity() {
		m.outgoing = ""
	}
	m.stale = m.stale && d.staysStale(m)
	m.due, m.queue = d.due(m), d.queueFor(m)
	d.index.members.file(d.editor, m)
	switch was, is := old != nil && old.expendable(), m.expendable(); {
	case was && !is:
		d.index.victims = d.index.victims.Delete(d.editor, d.candidate(m), d.ranking.order)
	case is && !was:
		d.index.victims = d.index.victims.Put(d.editor, d.candidate(m), d.ranking.order)
	}
	if m.State == Gone {
		m = nil
	}

	d.refile(&d.index.busy, old, m, byDue, func(m *member) bool { return m.activity != nil })
	d.refile(&d.index.timers, old, m, byDue, func(m *member) bool { return m.activity == nil && m.due != never })
	d.refile(&d.index.queues, old, m, byQueue, func(m *member) bool { return m.queue != queueNone })
	d.refile(&d.index.spares, old, m, byReadiness, (*member).spare)
	if old != nil {
		d.tally.add(old, -1)
		for _, a := range old.actions {
			d.index.tokens = d.index.tokens.Delete(d.editor, tokenRef{token: a.token}, byToken)
		}
	}
	if m != nil {
		d.tally.add(m, +1)
		for _, a := range m.actions {
			d.index.tokens = d.index.tokens.Put(d.editor, tokenRef{a.token, m.ID}, byToken)
		}
	}
}

func (d *draft) refile(t *tree.Tree[*member], old, m *member, order func(a, b *member) int, belongs func(*member) bool) {
	stays := m != nil && belongs(m)
	if old != nil && belongs(old) && (!stays || order(old, m) != 0) {
		*t = t.Delete(d.editor, old, order)
	}
	if stays {
		*t = t.Put(d.editor, m, order)
	}
}
