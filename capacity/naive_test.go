package capacity_test

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/capacity"
)

// naive is a second model of the main rules: a slice that is scanned every second, with no index, tally or timer queue.
// It takes from package capacity only the names of things. Where AWS's choice is free (an id, a tie), it is told what
// the real group chose, and checks that the rules allow that.
type naive struct {
	fataler
	now               int
	min, desired, max int
	nodes             []*node
	deleting, gone    bool
	suspended         map[capacity.Process]bool
	// passAt is when the group next looks at itself, and goneAt when it vanishes. Negative means not set.
	passAt, goneAt int
	changed        bool

	naiveOptions
	launches, victims []capacity.Instance
}

type naiveOptions struct {
	zones       []string
	weight      int
	newestFirst bool
	assume      capacity.Assumptions
	// hooks holds the default result of each hook. They time out after 30 seconds.
	hooks map[capacity.Transition]capacity.Result

	firstLaunch, scaleOut, scaleIn, boot, hook, shutdown, detach, enterStandby, exitStandby, deletion int
}

type node struct {
	id, zone string
	state    capacity.State
	born     int
	// next is when the state ends. Negative means never.
	next int
	// hooked is set while a hook lies ahead or is unanswered.
	hooked, protected, unhealthy, decremented bool
}

func (n *node) in(states ...capacity.State) bool { return slices.Contains(states, n.state) }

func (n *node) launching() bool {
	return n.in(capacity.Pending, capacity.PendingWait, capacity.PendingProceed)
}

func (n *node) counts() bool { return n.launching() || n.in(capacity.InService) }

func (n *node) terminating() bool {
	return n.in(capacity.Terminating, capacity.TerminatingWait, capacity.TerminatingProceed)
}

func (m *naive) where(is func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return !is(n) })
}

func (m *naive) units() int { return m.weight * len(m.where((*node).counts)) }

func (m *naive) inZone(zone string) int {
	return len(m.where(func(n *node) bool { return n.counts() && n.zone == zone }))
}

func (m *naive) find(id string) *node {
	return cmp.Or(m.where(func(n *node) bool { return n.id == id })...)
}

func (m *naive) enter(n *node, state capacity.State, lasts int) {
	n.state, n.next, m.changed = state, m.now+lasts, true
	if lasts < 0 {
		n.next = -1
	}
}

func (m *naive) terminate(n *node) {
	if n.hooked = m.hooks[capacity.OnTerminate] != ""; n.hooked {
		m.enter(n, capacity.Terminating, m.hook)
	} else {
		m.enter(n, capacity.Terminating, m.shutdown)
	}
}

// answer ends a wait (HOOK-01, HOOK-03, HOOK-04, HOOK-51).
func (m *naive) answer(n *node, result capacity.Result) {
	n.hooked = false
	switch {
	case n.launching():
		m.enter(n, capacity.PendingProceed, m.hook)
	case result == capacity.Abandon:
		m.enter(n, capacity.TerminatingWait, m.hook)
	default:
		m.enter(n, capacity.TerminatingProceed, m.shutdown)
	}
}

func (m *naive) moveOn(n *node) {
	switch {
	case n.in(capacity.Pending) && n.hooked:
		m.enter(n, capacity.PendingWait, 30)
	case n.in(capacity.Terminating) && n.hooked:
		m.enter(n, capacity.TerminatingWait, 30)
	case n.in(capacity.TerminatingWait) && n.hooked:
		m.answer(n, m.hooks[capacity.OnTerminate])
	case n.in(capacity.PendingWait, capacity.TerminatingWait):
		m.answer(n, capacity.Continue)
	case n.launching():
		m.enter(n, capacity.InService, -1)
	case n.in(capacity.EnteringStandby):
		m.enter(n, capacity.Standby, -1)
	default:
		m.nodes = m.where(func(other *node) bool { return other != n })
	}
}

// run does all that is due in this second.
func (m *naive) run() {
	for {
		switch n := cmp.Or(m.where(func(n *node) bool { return n.next == m.now })...); {
		case n != nil:
			m.moveOn(n)
			m.notice()
		case m.passAt == m.now:
			m.passAt, m.changed = -1, false
			if m.pass(); m.changed {
				m.notice()
			}
		default:
			m.gone = m.gone || m.goneAt == m.now
			return
		}
	}
}

func (m *naive) unhealthy(n *node) bool {
	return n.unhealthy && n.in(capacity.InService) && !m.suspended[capacity.ProcessReplaceUnhealthy]
}

func (m *naive) doomed(n *node) bool {
	return m.deleting && !n.terminating() && !n.in(capacity.Detaching)
}

// notice follows a change: the group acts on it after the delay that Timing gives.
func (m *naive) notice() {
	if m.deleting && len(m.nodes) == 0 && m.goneAt < 0 {
		m.goneAt = m.now + m.deletion
	}
	at := m.now + m.scaleIn
	if m.units() < m.desired {
		at = m.now + m.scaleOut
	}
	if (m.units() != m.desired || len(m.where(m.unhealthy))+len(m.where(m.doomed)) > 0) && (m.passAt < 0 || at < m.passAt) {
		m.passAt = at
	}
}

func (m *naive) pass() {
	for _, n := range m.where(m.doomed) { // DEL-11
		m.terminate(n)
	}
	mayEnd := !m.suspended[capacity.ProcessTerminate] // PROC-06
	for _, n := range m.where(m.unhealthy) {          // HLTH-05
		if mayEnd {
			m.terminate(n)
		}
	}
	for m.units() < m.desired && !m.suspended[capacity.ProcessLaunch] {
		m.launch()
	}
	for mayEnd && m.units()-m.weight >= m.desired { // WT-03
		open := m.where(func(n *node) bool { return n.launching() || n.counts() && !n.protected })
		if len(open) == 0 { // PICK-06
			return
		}
		m.scaleInOne(open)
	}
}

func (m *naive) told(choices *[]capacity.Instance, what string) capacity.Instance {
	if len(*choices) == 0 {
		m.Fatalf("a %s is missing at %ds", what, m.now)
	}
	choice := (*choices)[0]
	*choices = (*choices)[1:]
	return choice
}

func (m *naive) launch() {
	i := m.told(&m.launches, "launch")
	if slices.ContainsFunc(m.zones, func(zone string) bool { return m.inZone(zone) < m.inZone(i.Zone) }) { // PICK-07
		m.Fatalf("#%d went to zone %s, which is not the emptiest", i.Serial, i.Zone)
	}
	n := &node{id: i.ID, zone: i.Zone, born: m.now, hooked: m.hooks[capacity.OnLaunch] != ""}
	m.nodes = append(m.nodes, n)
	m.enter(n, capacity.Pending, m.boot)
}

func (m *naive) scaleInOne(open []*node) {
	i := m.told(&m.victims, "scale-in")
	victim := m.find(i.ID)
	better := func(n *node) bool { // PICK-01, PICK-04
		older := victim.born - n.born
		if m.newestFirst {
			older = -older
		}
		return cmp.Or(m.inZone(n.zone)-m.inZone(victim.zone), older) > 0
	}
	if !slices.Contains(open, victim) || slices.ContainsFunc(open, better) {
		m.Fatalf("#%d should not have been the one to go", i.Serial)
	}
	m.terminate(victim)
}
