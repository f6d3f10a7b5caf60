package capacity

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity/internal/tree"
)

// index holds the members in each order that a step needs, so that nothing is found by scanning.
// Only store writes to it, which keeps it and the tally true.
type index struct {
	members memberIndex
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

// compareBool orders false before true.
func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// soonest returns the member with the earliest deadline, or nil.
func (ix *index) soonest() *member {
	busy, idle := ix.busy.Min(), ix.timers.Min()
	if busy == nil || idle != nil && byDue(idle, busy) < 0 {
		return idle
	}
	return busy
}

// change replaces old, which is nil for a new member, by an edited copy, and reports what a reader could see of that.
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
	d.store(old, m)
	d.changes++
	switch was, is := before.Machine.alive(), m.Machine.alive(); {
	case is && !was:
		d.conditions.InUse++
	case was && !is:
		d.conditions.InUse--
	}
	if m.Instance != before {
		d.emit(InstanceChanged{At: d.time(), Instance: m.Instance, From: before.State, Cause: cause})
	}
	return m
}

// requeue follows a change to the group that may move its members' queues or deadlines.
func (d *draft) requeue() {
	for _, old := range slices.Collect(d.index.members.all()) {
		if old.queue != d.queueFor(old) || old.due != d.due(old) {
			d.store(old, clonePointer(old))
		}
	}
}

// reindex stores every member afresh, after a change that may also reorder the victims or change what instances weigh
// (WT-02). The edit may be nil.
func (d *draft) reindex(reason Reason, edit func(*member)) {
	members, spec, cause := d.index.members, d.launchSpec(), d.cause(reason)
	d.index, d.tally, d.ranking = index{}, tally{}, d.newRanking()
	for old := range members.all() {
		m := clonePointer(old)
		if m.Weight = spec.Weigh(m.Type, m.Weight); m.Weight != old.Weight {
			d.emit(InstanceChanged{At: d.time(), Instance: m.Instance, From: m.State, Cause: cause})
		}
		if edit != nil {
			edit(m)
		}
		d.store(nil, m)
	}
	cause.To = d.tally.capacity
}

// store puts m in old's place in the index and the tally.
func (d *draft) store(old, m *member) {
	if !m.State.IsCapacity() {
		m.outgoing = ""
	}
	m.stale = m.stale && d.staysStale(m)
	m.due, m.queue = d.due(m), d.queueFor(m)
	d.index.members.store(d.editor, m)
	switch was, is := old != nil && old.isScaleInCandidate(), m.isScaleInCandidate(); {
	case was && !is:
		d.index.victims = d.index.victims.Delete(d.editor, d.candidate(m), d.ranking.order)
	case is && !was:
		d.index.victims = d.index.victims.Put(d.editor, d.candidate(m), d.ranking.order)
	}
	if m.State == Gone {
		m = nil
	}

	d.updateTree(&d.index.busy, old, m, byDue, func(m *member) bool { return m.activity != nil })
	d.updateTree(&d.index.timers, old, m, byDue, func(m *member) bool { return m.activity == nil && m.due != never })
	d.updateTree(&d.index.queues, old, m, byQueue, func(m *member) bool { return m.queue != queueNone })
	d.updateTree(&d.index.spares, old, m, byReadiness, (*member).spare)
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

func (d *draft) updateTree(t *tree.Tree[*member], old, m *member, order func(a, b *member) int, belongs func(*member) bool) {
	stays := m != nil && belongs(m)
	if old != nil && belongs(old) && (!stays || order(old, m) != 0) {
		*t = t.Delete(d.editor, old, order)
	}
	if stays {
		*t = t.Put(d.editor, m, order)
	}
}

// memberIndex holds the members in order of id.
type memberIndex struct {
	entries tree.Tree[memberEntry]
}

// memberEntry keeps the start of the id in the tree's own node. That settles most comparisons, and spares a search of a
// large group two cache misses at each level.
type memberEntry struct {
	prefix uint64
	member *member
}

func prefixOf(id string) uint64 {
	var bytes [8]byte
	copy(bytes[:], id)
	return binary.BigEndian.Uint64(bytes[:])
}

func (e memberEntry) compareTo(prefix uint64, id string) int {
	if e.prefix != prefix {
		return cmp.Compare(e.prefix, prefix)
	}
	return strings.Compare(e.member.ID, id)
}

// byID reads b's member only if it must: a is the entry being stored.
func byID(a, b memberEntry) int {
	return -b.compareTo(a.prefix, a.member.ID)
}

// store puts m in place of the member with its id, or drops that member if m has gone.
func (r *memberIndex) store(editor *tree.Editor, m *member) {
	if entry := (memberEntry{prefixOf(m.ID), m}); m.State == Gone {
		r.entries = r.entries.Delete(editor, entry, byID)
	} else {
		r.entries = r.entries.Put(editor, entry, byID)
	}
}

// find returns the member with the given id, or nil.
func (r memberIndex) find(id string) *member {
	prefix := prefixOf(id)
	m := r.entries.Seek(func(e memberEntry) bool { return e.compareTo(prefix, id) >= 0 }).member
	if m == nil || m.ID != id {
		return nil
	}
	return m
}

// after yields the members whose ids sort after the given one.
func (r memberIndex) after(id string) iter.Seq[*member] {
	prefix := prefixOf(id)
	return func(yield func(*member) bool) {
		for e := range r.entries.From(func(e memberEntry) bool { return e.compareTo(prefix, id) > 0 }) {
			if !yield(e.member) {
				return
			}
		}
	}
}

func (r memberIndex) all() iter.Seq[*member] { return r.after("") }

// tally holds running totals over the members.
type tally struct {
	// These are in units. Outgoing instances count in capacity, but not in spot or in their zones.
	capacity, outgoing, inService, serving, spot int
	// These count instances.
	listed, warm, spare, alive, open, stale, staleOutgoing int

	zones []zoneTally
}

type zoneTally struct {
	name                    string
	units, instances, spare int
}

func (t tally) clone() tally {
	t.zones = slices.Clone(t.zones)
	return t
}

// add counts m in, or, with sign -1, out.
func (t *tally) add(m *member, sign int) {
	units := sign * m.Weight
	if m.State.IsCapacity() {
		t.capacity += units
		if m.outgoing != "" {
			t.outgoing += units
		} else {
			zone := t.zoneToEdit(m.Zone)
			zone.units += units
			zone.instances += sign
			if m.Spot {
				t.spot += units
			}
		}
	}
	if m.spare() {
		t.spare += sign
		t.zoneToEdit(m.Zone).spare += sign
	}
	if m.State == InService {
		t.inService += units
	}
	if m.serving() {
		t.serving += units
	}
	if m.State.IsWarm() {
		t.warm += sign
	} else {
		t.listed += sign
	}
	if m.Machine.alive() {
		t.alive += sign
	}
	if m.activity != nil {
		t.open += sign
	}
	if m.stale {
		t.stale += sign
	}
	if m.stale && m.outgoing != "" {
		t.staleOutgoing += sign
	}
}

func (t *tally) zone(name string) zoneTally {
	for _, zone := range t.zones {
		if zone.name == name {
			return zone
		}
	}
	return zoneTally{name: name}
}

func (t *tally) zoneToEdit(name string) *zoneTally {
	at := slices.IndexFunc(t.zones, func(z zoneTally) bool { return z.name == name })
	if at < 0 {
		at, t.zones = len(t.zones), append(t.zones, zoneTally{name: name})
	}
	return &t.zones[at]
}
