package trace

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// waits straddle the default timings: a launch begins after 10 seconds and is in service at 15, a termination takes 30,
// and caches and health checks tend to turn over at a minute.
var waits = []time.Duration{
	time.Second, 6 * time.Second, 12 * time.Second, 20 * time.Second, 40 * time.Second, 70 * time.Second,
	3 * time.Minute, 12 * time.Minute,
}

// LongWaits outlast an hour, a working day, a day and most of a week.
var LongWaits = []time.Duration{70 * time.Minute, 13 * time.Hour, 25 * time.Hour, MaxWait}

// Dice returns a number from 0 to n-1. Zero always makes the plainest choice.
type Dice func(n int) int

// OneIn is true one time in n.
func (d Dice) OneIn(n int) bool {
	return d(n) == n-1
}

func oneOf[T any](d Dice, items ...T) T {
	return items[d(len(items))]
}

// Abilities is what a controller can be asked.
type Abilities struct {
	Grow, Shrink, Remove, RemoveBatch, Refresh, Reconcile, Run bool
	Members, Drains, Concurrent                                bool
	Actions                                                    []string
}

// ChoosesForItself reports whether the controller may act for reasons that no step states.
func (a Abilities) ChoosesForItself() bool {
	return a.Run || a.Reconcile || len(a.Actions) > 0
}

// OnlyRuns reports whether there is nothing left to ask of the controller once Run has returned.
func (a Abilities) OnlyRuns() bool {
	return a.Run && !a.Grow && !a.Shrink && !a.Remove && !a.Reconcile && len(a.Actions) == 0
}

// Space is the traces that may be generated.
type Space struct {
	Able    Abilities
	Hazards []Hazard
	Lag     time.Duration
	// Largest bounds desired capacity at the start.
	Largest int
	// Options has the greatest value of each number that a layout may have, and the flags that it may have.
	Options Layout
	// Bounds has another writer change min and max.
	Bounds bool
	// Slots and JobTime are those of the workload, or zero if there is none.
	Slots   int
	JobTime time.Duration
}

// Has reports whether a hazard is on.
func (s *Space) Has(h Hazard) bool {
	return slices.Contains(s.Hazards, h)
}

// Words returns a word for each hazard, option and method that the space has, so that one can be compared with another.
func (s *Space) Words() []string {
	words := append(s.Options.Options(), fmt.Sprint("largest=", s.Largest), "lag="+Brief(s.Lag))
	if s.Bounds {
		words = append(words, "changing-bounds")
	}
	for _, h := range s.Hazards {
		words = append(words, string(h))
	}
	able := reflect.ValueOf(s.Able)
	for i := range able.NumField() {
		if field := able.Field(i); field.Kind() == reflect.Bool && field.Bool() {
			words = append(words, able.Type().Field(i).Name)
		}
	}
	for _, name := range s.Able.Actions {
		words = append(words, "do="+name)
	}
	return words
}

// Lasting draws a step for t of one of the hazards that strike at no call, other than a shortage, or returns false.
func (s *Space) Lasting(d Dice, t Trace) (Step, bool) {
	g := &generator{Dice: d, Space: *s, trace: t}
	var choices []func(*generator) Step
	for _, h := range hazards {
		if h.strikes == nil && h.name != LaunchFailures && g.offers(h) {
			choices = append(choices, slices.Repeat([]func(*generator) Step{h.step}, h.weight*len(h.forms))...)
		}
	}
	if len(choices) == 0 {
		return Step{}, false
	}
	return oneOf(d, choices...)(g), true
}

// offers reports whether the trace may have a step of a hazard.
func (g *generator) offers(h hazard) bool {
	return h.step != nil && g.Has(h.name) && g.Suits(h.name) && (h.name != SpotWarnings || g.trace.Layout.Spot)
}

// Plainest returns a layout with only the options that a controller cannot do without.
func (s *Space) Plainest(size capacity.Size) Layout {
	return Layout{Size: size, Queue: s.Options.Queue}
}

// generator makes one trace. Each trace has its own subset of the hazards and its own mix of steps, since a bug that
// needs a run of one thing is rarely found by an even mix of everything.
type generator struct {
	Dice
	Space
	trace Trace
}

func (s *Space) generator(d Dice) *generator {
	g := &generator{Dice: d, Space: *s}
	g.Hazards = slices.DeleteFunc(slices.Clone(s.Hazards), func(h Hazard) bool { return !s.Suits(h) || d.OneIn(2) })
	return g
}

// Generate returns a trace of so many steps, with no injections.
func (s *Space) Generate(d Dice, length int) Trace {
	g := s.generator(d)
	g.trace.Layout = g.layout()
	if s.Slots > 0 && !d.OneIn(4) { // a controller seldom starts on an empty cluster
		g.trace.Steps = []Step{g.jobs()}
	}
	return g.extend(length)
}

// Extend returns t with so many more steps.
func (s *Space) Extend(d Dice, t Trace, length int) Trace {
	g := s.generator(d)
	g.trace = Trace{t.Layout, slices.Clone(t.Steps)}
	return g.extend(length)
}

// ExtendAtOnce returns t with a few more steps that take no time. Mostly, the first repeats the last.
func (s *Space) ExtendAtOnce(d Dice, t Trace) Trace {
	g, before := s.generator(d), len(t.Steps)
	g.trace = Trace{t.Layout, slices.Clone(t.Steps)}
	if !d.OneIn(3) {
		g.trace.Steps = append(g.trace.Steps, g.again())
	}
	t = g.extend(1 + d(5))
	t.Steps = append(t.Steps[:before], slices.DeleteFunc(t.Steps[before:], func(s Step) bool { return s.Verb.PassesTime() })...)
	return t
}

// WithWait returns t with a wait somewhere in it, which a shortage may outlast.
func (s *Space) WithWait(d Dice, t Trace, wait time.Duration) Trace {
	t.Steps = slices.Clone(t.Steps)
	at := d(len(t.Steps) + 1)
	t.Steps = slices.Insert(t.Steps, at, Step{Verb: Wait, D: wait})
	if s.Has(LaunchFailures) && d.OneIn(2) {
		// It begins early, and no other step cuts it short.
		t.Steps = slices.DeleteFunc(t.Steps, func(s Step) bool { return s.Verb == AllowLaunches || s.Verb.Hazard() == LaunchFailures })
		t.Steps = slices.Insert(t.Steps, min(d(at+1)/4, len(t.Steps)), Step{Verb: Shortage, D: min(2*wait, MaxWait)})
	}
	return t
}

func (g *generator) extend(length int) Trace {
	choices := g.choices()
	for range length {
		s := oneOf(g.Dice, choices...)()
		if s.Verb.form().perGroup && g.trace.Layout.Driven > 1 {
			s.Group = g.Dice(g.trace.Layout.Driven)
		}
		if g.Able.Concurrent && s.Verb.IsRequest() && g.OneIn(3) {
			s = g.overlap(s, oneOf(g.Dice, choices...)())
		}
		g.trace.Steps = append(g.trace.Steps, s)
	}
	return g.trace
}

// overlap has a second caller make a request, or the same one, during s.
func (g *generator) overlap(s, second Step) Step {
	if !second.Verb.IsRequest() {
		second = s
	}
	s.Meanwhile = &second
	// Races need few switches between callers, so each caller keeps its turn for a while.
	for caller, switches := 1+g.Dice(2), 2+g.Dice(3); switches > 0; caller, switches = 3-caller, switches-1 {
		s.Order = append(s.Order, slices.Repeat([]int{caller}, oneOf(g.Dice, 1, 2, 2, 3, 4, 5, 7))...)
	}
	return s
}

func (g *generator) layout() Layout {
	options := g.Options
	some := func(wanted bool) bool { return wanted && g.Dice(3) > 0 }
	l := Layout{
		Size: g.size(), Seed: g.Dice(256),
		LaunchHook:       some(options.LaunchHook),
		TerminationHook:  some(options.TerminationHook) || options.TerminationHook && options.Queue,
		Protected:        options.Protected && g.OneIn(3),
		SlowTerminations: g.Has(SlowTerminations), SlowBoots: g.Has(SlowBoots),
		Queue: options.Queue, TargetGroup: some(options.TargetGroup), Tracking: some(options.Tracking),
		Untagged: some(options.Untagged),
	}
	if some(options.Zones > 1) {
		l.Zones = 2 + g.Dice(options.Zones-1)
	}
	if some(options.Driven > 1) {
		l.Driven = 2 + g.Dice(options.Driven-1)
	}
	if some(options.Weight > 0) {
		l.Weight = 2 + g.Dice(2)
	}
	if some(options.WarmPool > 0) && l.Weight == 0 { // AWS allows one or the other
		l.WarmPool = 1 + g.Dice(2)
	}
	l.Spot = some(options.Spot) && l.WarmPool == 0 // nor does it allow a warm pool with Spot
	if n := options.Neighbours; some(n > 0) {
		l.Neighbours = min(n, oneOf(g.Dice, 1, 2, 49, 50, 99, 100, n, g.Dice(n+1)))
	}
	return l
}

// many returns a count that is at or just past the edge of a batch or a page, as far as Largest allows.
func (g *generator) many() int {
	return min(g.Largest, oneOf(g.Dice, g.Largest, g.Largest, 20, 21, 50, 51, 101))
}

func (g *generator) size() capacity.Size {
	d, largest := g.Dice, g.Largest
	few := min(largest, 1+d(5))
	desired := oneOf(d, few, few, few, few, d(largest+1), g.many(), g.many(), 0)
	lowest := oneOf(d, 0, 0, 0, min(1, desired), d(desired+1), d(desired+1), max(desired-1, 0), desired)
	room := oneOf(d, largest, largest, largest, d(largest+1), d(largest+1), 2, 1, 0)
	return capacity.Size{Min: lowest, Desired: desired, Max: min(desired+room, MaxUnits)}
}

// choices returns what may come next in the trace, the likelier ones several times over.
func (g *generator) choices() []func() Step {
	var choices []func() Step
	offer := func(possible bool, weight int, next func() Step) {
		if possible {
			choices = append(choices, slices.Repeat([]func() Step{next}, weight*oneOf(g.Dice, 1, 2, 3, 1, 2, 3, 0))...)
		}
	}
	plain := func(v Verb) func() Step { return func() Step { return Step{Verb: v} } }

	choices = append(choices, g.wait, g.again)
	offer(true, 3, g.wait)
	offer(g.Able.Run, 5, g.wait)
	offer(g.Able.Grow, 4, func() Step { return Step{Verb: Grow, N: g.amount()} })
	offer(g.Able.Shrink, 2, func() Step { return Step{Verb: Shrink, N: g.amount()} })
	offer(g.Able.Remove, 5, g.remove)
	offer(g.Able.Refresh, 4, plain(Refresh))
	offer(g.Able.Reconcile, 6, plain(Reconcile))
	offer(g.Able.Reconcile, 2, func() Step { return Step{Verb: Target, Size: g.size()} })
	offer(g.Able.Reconcile, 2, plain(Revise))
	for _, name := range g.Able.Actions {
		offer(true, 2, func() Step { return Step{Verb: Do, Name: name, N: g.Dice(10)} })
	}
	for _, h := range hazards {
		offer(g.offers(h), h.weight, func() Step { return h.step(g) })
	}
	offer(g.Slots > 0, 4, g.jobs)
	offer(g.Bounds, 1, func() Step { return Step{Verb: oneOf(g.Dice, OtherWiden, OtherNarrow), N: g.amount()} })
	offer(g.trace.Layout.Tracking, 2, func() Step { return Step{Verb: Load, N: 1 + g.Dice(g.Largest)} })
	return choices
}

// again repeats the last step, as a caller does who has not seen it take effect.
func (g *generator) again() Step {
	if len(g.trace.Steps) == 0 {
		return g.wait()
	}
	s := g.trace.Steps[len(g.trace.Steps)-1]
	s.Injections, s.Meanwhile, s.Order = nil, nil, nil
	return s
}

func (g *generator) wait() Step {
	if g.OneIn(4) {
		return Step{Verb: NextChange}
	}
	return Step{Verb: Wait, D: oneOf(g.Dice, waits...)}
}

func (g *generator) shortage() Step {
	switch {
	case g.OneIn(3):
		return Step{Verb: AllowLaunches}
	case g.OneIn(6):
		return Step{Verb: Shortage, D: LongWaits[0]}
	}
	return Step{Verb: FailLaunches}
}

func (g *generator) amount() int {
	if g.OneIn(8) {
		return g.many()
	}
	return oneOf(g.Dice, 1, 1, 2, 3)
}

func (g *generator) remove() Step {
	first := g.pick()
	s := Step{Verb: Remove, Picks: []int{first}}
	if g.Able.RemoveBatch && g.OneIn(2) {
		direction := min(max(first, -1), 1)
		if g.OneIn(4) { // from both ends
			s.Picks = append(s.Picks, -direction)
			return s
		}
		for i := range oneOf(g.Dice, 1, 2, 3, g.many()) {
			s.Picks = append(s.Picks, first+direction*(i+1))
		}
	}
	return s
}

// pick favours the ends of the list: old instances at one, new ones and placeholders at the other.
func (g *generator) pick() int {
	return oneOf(g.Dice, 1, 1, 2, -1, -1, -1, -2, 1+g.Dice(g.Largest))
}

func (g *generator) interrupt() Step {
	return Step{Verb: Interrupt, Picks: []int{g.pick()}}
}

func (g *generator) otherWrite() Step {
	if v := oneOf(g.Dice, OtherGrow, OtherShrink, OtherRemove); v != OtherRemove {
		return Step{Verb: v, N: 1 + g.Dice(3)}
	}
	return Step{Verb: OtherRemove, Picks: []int{g.pick()}}
}
