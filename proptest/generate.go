package proptest

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

// waits straddle the default timings: a launch begins after 10 seconds and is in service at 15, a termination takes 30,
// and caches and health checks tend to turn over at a minute.
var waits = []time.Duration{
	time.Second, 6 * time.Second, 12 * time.Second, 20 * time.Second, 40 * time.Second, 70 * time.Second,
	3 * time.Minute, 12 * time.Minute,
}

// attempts is how often the SDK tries a call, and so how many hits it takes for the controller to see an error.
const attempts = 3

// generator makes one trace. Each trace has its own subset of the hazards and its own mix of steps, since a bug that
// needs a run of one thing is rarely found by an even mix of everything.
type generator struct {
	dice
	spec    *Spec
	able    abilities
	hazards []hazard
	rarity  int // one step in so many has a twist
	trace   Trace
}

func generateFromSeed(spec *Spec, able abilities, seed int) Trace {
	return rapid.Custom(func(t *rapid.T) Trace { return generate(rapidDice{t}, spec, able) }).Example(seed)
}

func generate(d dice, spec *Spec, able abilities) Trace {
	g := &generator{dice: d, spec: spec, able: able, rarity: oneOf(d, 2, 2, 3, 6)}
	enabled := spec.Hazards.enabled()
	for _, h := range enabled {
		if !chance(d, max(4, 16/len(enabled))) {
			g.hazards = append(g.hazards, h)
		}
	}
	// Among many hazards each would strike too seldom, so most traces keep only a few.
	if few := 3; len(g.hazards) > few && !chance(d, 4) {
		for keep := 1 + d.roll(few); len(g.hazards) > keep; {
			i := d.roll(len(g.hazards))
			g.hazards = slices.Delete(g.hazards, i, i+1)
		}
	}
	g.trace.group = g.layout()
	moves, draws := g.moves(), 0
	d.repeat(func() {
		// A move may add several steps, and then the next draws are passed over, so that the length is what was asked for.
		if draws++; draws > g.trace.Len() {
			oneOf(d, moves...)()
		}
	})
	return g.trace
}

func (g *generator) on(h hazard) bool {
	return slices.Contains(g.hazards, h)
}

func (g *generator) layout() layout {
	options := g.spec.Groups
	some := func(wanted bool) bool { return wanted && g.roll(3) > 0 }
	l := layout{
		size: g.size(), seed: g.roll(256),
		launchHook: some(options.LaunchHooks), terminationHook: some(options.TerminationHooks),
		protected: options.Protection && chance(g, 3), slow: g.on(slowTerminations),
	}
	if some(options.Zones > 1) {
		l.zones = 2 + g.roll(options.Zones-1)
	}
	if some(options.Weights) {
		l.weight = 2 + g.roll(2)
	}
	if some(options.WarmPools) && l.weight == 0 { // AWS allows one or the other
		l.warmPool = 1 + g.roll(2)
	}
	if most := options.Neighbours; some(most > 0) {
		l.neighbours = min(most, oneOf(g, 1, 2, 49, 50, 99, 100, most, g.roll(most+1)))
	}
	return l
}

func (g *generator) size() capacity.Size {
	largest := g.spec.Groups.Largest
	few := min(largest, 1+g.roll(5))
	desired := oneOf(g, few, few, few, few, g.roll(largest+1), g.roll(largest+1), largest, 0)
	least := oneOf(g, 0, 0, 0, min(1, desired), g.roll(desired+1), g.roll(desired+1), max(desired-1, 0), desired)
	room := oneOf(g, largest, largest, largest, g.roll(largest+1), g.roll(largest+1), 2, 1, 0)
	return capacity.Size{Min: least, Desired: desired, Max: min(desired+room, mostUnits)}
}

// moves returns what may come next in the trace, the likelier ones several times over.
func (g *generator) moves() []func() {
	var moves []func()
	offer := func(possible bool, weight int, move func()) {
		if possible {
			moves = append(moves, slices.Repeat([]func(){move}, weight*(1+g.roll(3)))...)
		}
	}
	only := func(next func() step) func() { return func() { g.add(next()) } }
	plain := func(v verb) func() { return func() { g.add(step{verb: v}) } }

	offer(true, 3, only(g.wait))
	offer(g.able.run, 5, only(g.wait))
	offer(true, 1, g.again)
	offer(g.able.grow, 3, only(g.grow))
	offer(g.able.remove, 5, only(g.remove))
	offer(g.able.grow && g.able.remove, 1, g.secondThoughts)
	offer(g.able.refresh, 2, plain(verbRefresh))
	offer(g.able.refresh, 1, g.lookLater)
	offer(g.able.reconcile, 6, plain(verbReconcile))
	offer(g.able.reconcile, 2, func() { g.add(step{verb: verbTarget, size: g.size()}) })
	offer(g.able.reconcile, 2, plain(verbRevise))
	for _, name := range g.able.actions {
		offer(true, 2, func() { g.add(step{verb: verbDo, name: name, n: g.roll(10)}) })
	}
	offer(g.on(launchFailures), 2, g.shortage)
	offer(g.on(launchFailures), 1, plain(verbAllowLaunches))
	offer(g.able.grow && (g.on(lostReplies) || g.on(lateWrites)), 1, g.settleForLess)
	offer(g.on(interruptions), 1, only(g.interrupt))
	offer(g.on(secondWriter), 2, only(g.otherWrite))
	offer(g.on(secondWriter), 1, g.otherSecondThoughts)
	offer(g.on(restarts), 1, plain(verbRestart))
	return moves
}

func (g *generator) add(s step) {
	s.twists = nil
	reachesController := forms[s.verb].role == roleController && s.verb != verbTarget && s.verb != verbRevise
	if reachesController || s.verb.passesTime() {
		for rarity := g.rarity; len(s.twists) < 4 && chance(g, rarity); rarity = 4 {
			s.twists = append(s.twists, g.twists(s.verb)...)
		}
	}
	g.trace.steps = append(g.trace.steps, s)
}

// again repeats the last step, as a caller does who has not seen it take effect.
func (g *generator) again() {
	if steps := g.trace.steps; len(steps) > 0 {
		g.add(steps[len(steps)-1])
	}
}

// lookLater refreshes after long enough for a cache to have expired.
func (g *generator) lookLater() {
	g.add(step{verb: verbWait, d: oneOf(g, waits[5:]...)})
	g.add(step{verb: verbRefresh})
}

// shortage makes launches fail. That alone changes nothing, so it usually plays out the rest of a shortage too:
// capacity is called for and found missing, and then it may come back, or be given up on, or both at once.
func (g *generator) shortage() {
	g.add(step{verb: verbFailLaunches})
	if !g.able.grow || chance(g, 4) {
		return
	}
	g.add(g.grow())
	if g.able.refresh {
		g.lookLater()
	}
	if !chance(g, 3) {
		g.add(step{verb: verbAllowLaunches})
	}
	if g.able.remove && !chance(g, 3) {
		g.giveUp()
	}
}

// secondThoughts takes back capacity that has only just been called for.
func (g *generator) secondThoughts() {
	g.add(g.grow())
	if g.able.refresh {
		g.add(step{verb: verbRefresh})
	}
	g.giveUp()
}

// settleForLess asks for capacity, hears nothing, and later asks for less, by when the first request has been met.
func (g *generator) settleForLess() {
	silence := []twist{{write: true, nth: 1, step: step{verb: verbLostReply, n: attempts}}}
	if !g.on(lostReplies) {
		silence = slices.Repeat([]twist{{write: true, nth: 1, step: step{verb: verbLateWrite, d: time.Second}}}, attempts)
	}
	g.trace.steps = append(g.trace.steps, step{verb: verbGrow, n: 2 + g.roll(2), twists: silence})
	g.add(g.waitForLaunch())
	g.add(step{verb: verbGrow, n: 1})
}

// giveUp removes the newest member, which may be a launch that is still to happen, and then may race with it.
func (g *generator) giveUp() {
	if chance(g, 3) {
		g.add(g.waitForLaunch())
	}
	g.add(step{verb: verbRemove, picks: []int{-1}})
	if g.on(races) && chance(g, 2) {
		g.trace.steps[len(g.trace.steps)-1].twists = []twist{g.race(races, 1)}
	}
}

// otherSecondThoughts is the second writer's turn to add an instance and take it back while it is new.
func (g *generator) otherSecondThoughts() {
	g.add(step{verb: verbOtherGrow, n: 1 + g.roll(2)})
	g.add(g.waitForLaunch())
	g.add(oneOf(g, step{verb: verbOtherRemove, picks: []int{-1}}, step{verb: verbOtherShrink, n: 1}))
}

// waitForLaunch is long enough for a launch to begin: at once, or after a back-off.
func (g *generator) waitForLaunch() step {
	if chance(g, 3) {
		return step{verb: verbNextChange}
	}
	return step{verb: verbWait, d: 20 * time.Second}
}

func (g *generator) wait() step {
	if chance(g, 4) {
		return step{verb: verbNextChange}
	}
	// The lesser of two rolls keeps most steps within the lifetime of the last one's effects.
	return step{verb: verbWait, d: waits[min(g.roll(len(waits)), g.roll(len(waits)+2))]}
}

func (g *generator) grow() step {
	return step{verb: verbGrow, n: oneOf(g, 1, 1, 2, 3)}
}

func (g *generator) remove() step {
	first := g.pick()
	s := step{verb: verbRemove, picks: []int{first}}
	if g.able.batch && chance(g, 2) {
		direction := min(max(first, -1), 1)
		for i := range oneOf(g, 1, 2, 3, g.spec.Groups.Largest) {
			s.picks = append(s.picks, first+direction*(i+1))
		}
	}
	return s
}

// pick favours the ends of the list: old instances at one, new ones and placeholders at the other.
func (g *generator) pick() int {
	return oneOf(g, 1, 1, 2, 3, -1, -1, -2, 1+g.roll(g.spec.Groups.Largest))
}

func (g *generator) interrupt() step {
	return step{verb: verbInterrupt, picks: []int{g.pick()}}
}

func (g *generator) otherWrite() step {
	if v := oneOf(g, verbOtherGrow, verbOtherShrink, verbOtherRemove); v != verbOtherRemove {
		return step{verb: v, n: 1 + g.roll(3)}
	}
	return step{verb: verbOtherRemove, picks: []int{g.pick()}}
}

// twists returns what one hazard does inside a step, which may be nothing.
func (g *generator) twists(inside verb) []twist {
	if len(g.hazards) == 0 {
		return nil
	}
	at := twist{nth: oneOf(g, 1, 1, 1, 2, 2, 3)}
	if inside.passesTime() {
		at.nth += g.roll(4)
	}
	here := func(s step) twist { return twist{write: at.write, nth: at.nth, step: s} }
	lag := oneOf(g, g.spec.Hazards.Lag, g.spec.Hazards.Lag, time.Second)

	switch h := oneOf(g, g.hazards...); {
	case h == throttling:
		return []twist{here(step{verb: verbThrottle, n: oneOf(g, 1, attempts)})}
	case h == lostReplies:
		at.write, at.nth = true, oneOf(g, 1, 1, 1, at.nth)
		return []twist{here(step{verb: verbLostReply, n: oneOf(g, 1, attempts, attempts)})}
	case h == lateWrites:
		at.write, at.nth = true, oneOf(g, 1, 1, 1, at.nth)
		return slices.Repeat([]twist{here(step{verb: verbLateWrite, d: lag})}, oneOf(g, 1, 1, attempts))
	case h == staleReads:
		return slices.Repeat([]twist{here(step{verb: verbStaleRead, d: lag})}, oneOf(g, 1, 1, 3))
	case h == shortPages:
		// Pages of one would cost a call for each neighbour.
		return []twist{{nth: 1, step: step{verb: verbShortPages, n: 1 + g.roll(2) + g.trace.group.neighbours/4}}}
	case h == restarts && chance(g, 2):
		at.nth++
		return []twist{here(step{verb: verbCrash})}
	case g.on(races):
		return []twist{g.race(h, at.nth)}
	}
	return nil
}

// race moves the world in the middle of a method, by the given hazard if it is one that can and by time otherwise. It
// usually aims just before a write, which is where acting on an old read does harm.
func (g *generator) race(h hazard, nth int) twist {
	w := twist{write: true, nth: oneOf(g, 1, 1, nth), step: step{verb: verbNextChange}}
	if chance(g, 4) {
		w.write, w.nth = false, nth+1
	}
	switch {
	case h == interruptions:
		w.step = g.interrupt()
	case h == secondWriter:
		w.step = g.otherWrite()
	case chance(g, 3):
		w.step = step{verb: verbWait, d: oneOf(g, waits[2:6]...)}
	}
	return w
}
