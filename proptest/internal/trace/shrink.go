package trace

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// Minimize returns the smallest trace that it can find for which fails is true. It edits the trace itself, which takes
// some tens of runs where shrinking the random bits behind it takes thousands.
//
// Besides its verdict, fails returns the part of the candidate that came into play. Every candidate is smaller than the
// trace that it came from (fewer steps, or else fewer injections, or else simpler values), so the process ends.
func Minimize(t Trace, fails func(Trace) (played Trace, ok bool)) Trace {
	s := &shrinker{best: t, fails: fails, tried: map[string]bool{t.String(): true}}
	for again := true; again; {
		again = s.first(joinedWaits) || s.dropSteps() || s.first(simplerLayouts) || s.simplifySteps() || s.first(tradeOffs)
	}
	return s.best
}

type shrinker struct {
	best  Trace
	fails func(Trace) (Trace, bool)
	tried map[string]bool
}

func (s *shrinker) try(t Trace) bool {
	text := t.String()
	if s.tried[text] {
		return false
	}
	s.tried[text] = true
	played, ok := s.fails(t)
	if ok {
		s.best = t
		s.try(played)
	}
	return ok
}

// first takes the first candidate that still fails, for as long as there is one.
func (s *shrinker) first(candidates func(Trace) []Trace) (improved bool) {
	for slices.ContainsFunc(candidates(s.best), s.try) {
		improved = true
	}
	return improved
}

// joinedWaits returns, for each run of waits that have nothing inside them, the trace with one wait in its place.
func joinedWaits(t Trace) (list []Trace) {
	isPlain := func(i int) bool {
		return i < len(t.Steps) && t.Steps[i].Verb.PassesTime() && len(t.Steps[i].Injections) == 0
	}
	for i := 0; i < len(t.Steps); i++ {
		first, sum, extras := i, time.Duration(0), []time.Duration{0}
		for ; isPlain(i); i++ {
			if sum += t.Steps[i].D; t.Steps[i].Verb == NextChange { // which takes no set time
				extras = waits[3:6]
			}
		}
		for _, extra := range extras {
			if i > first+1 && sum+extra <= MaxWait {
				list = append(list, t.With(first, Step{Verb: Wait, D: sum + extra}).Without(first+1, i-first-1))
			}
		}
	}
	return list
}

// dropSteps tries to do without runs of steps, from long ones down to single steps.
func (s *shrinker) dropSteps() (improved bool) {
	for length := len(s.best.Steps); length > 0; length /= 2 {
		for i := 0; i+length <= len(s.best.Steps); {
			if s.try(s.best.Without(i, length)) {
				improved = true
			} else {
				i += length
			}
		}
	}
	return improved
}

func (s *shrinker) simplifySteps() (improved bool) {
	for i := range len(s.best.Steps) {
		improved = s.first(func(t Trace) (list []Trace) {
			if i >= len(t.Steps) {
				return nil
			}
			step := t.Steps[i]
			for _, simpler := range simplerSteps(step, false) {
				list = append(list, t.With(i, simpler))
			}
			if second := step.Meanwhile; second != nil { // one after the other may do
				step.Meanwhile, step.Order = nil, nil
				apart := t.With(i, step)
				list = append(list,
					Trace{t.Layout, slices.Insert(slices.Clone(apart.Steps), i+1, *second)},
					Trace{t.Layout, slices.Insert(slices.Clone(apart.Steps), i, *second)})
			}
			return list
		}) || improved
	}
	return improved
}

// withPick makes every step that names one instance name the given position.
func (t Trace) withPick(pick int) Trace {
	t.Steps = slices.Clone(t.Steps)
	for i, s := range t.Steps {
		if len(s.Picks) == 1 {
			t.Steps[i].Picks = []int{pick}
		}
	}
	return t
}

// WithFewerInjections returns, for each injection, the trace without it and its repeats.
func (t Trace) WithFewerInjections() (list []Trace) {
	for i, s := range t.Steps {
		for j, in := range s.Injections {
			if j == 0 || s.Injections[j-1].String() != in.String() {
				fewer := s
				fewer.Injections = slices.DeleteFunc(slices.Clone(s.Injections), func(other Injection) bool {
					return other.String() == in.String()
				})
				list = append(list, t.With(i, fewer))
			}
		}
	}
	return list
}

// racingFirstWrite moves the world, wherever it moves inside a step, before that step's first write.
func (t Trace) racingFirstWrite() Trace {
	for i, s := range t.Steps {
		s.Injections = slices.Clone(s.Injections)
		for j, in := range s.Injections {
			if in.Verb.IsWorld() {
				s.Injections[j].At, s.Injections[j].Nth = AnyWrite, 1
			}
		}
		t = t.With(i, s)
	}
	return t
}

func simplerLayouts(t Trace) []Trace {
	var list []Trace
	edit := func(change func(*Layout)) {
		edited := t
		if change(&edited.Layout); edited.Layout != t.Layout {
			list = append(list, edited)
		}
	}
	for i := range t.Layout.flags() {
		edit(func(l *Layout) {
			*l.flags()[i].value = false
			l.Queue = t.Layout.Queue // a controller that is given one cannot do without
		})
	}
	for i, number := range t.Layout.numbers() {
		for _, n := range below(*number.value, 0) {
			edit(func(l *Layout) { *l.numbers()[i].value = n })
		}
	}
	for _, size := range smallerSizes(t.Layout.Size) {
		edit(func(l *Layout) { l.Size = size })
	}
	return list
}

// tradeOffs are the edits that work only together: doing without a step, in exchange for other instances, another
// group, a longer wait or the loss of a second step. They get a search out of a local minimum.
func tradeOffs(t Trace) []Trace {
	const maxSteps = 12 // the number of candidates grows with the square of the length
	var list []Trace
	if slices.ContainsFunc(t.Steps, func(s Step) bool { return len(s.Picks) == 1 && s.Picks[0] != 1 && s.Picks[0] != -1 }) {
		list = append(list, t.withPick(1), t.withPick(-1))
	}
	for i := 0; i < len(t.Steps) && len(t.Steps) <= maxSteps; i++ {
		shorter := t.Without(i, 1)
		list = append(list, shorter.withPick(1), shorter.withPick(-1), shorter.racingFirstWrite())
		for _, l := range layoutsInPlaceOf(t.Steps[i], t.Layout) {
			list = append(list, Trace{Layout: l, Steps: shorter.Steps})
		}
		// A few steps in a row may have done no more than add an instance.
		for length := 2; length <= 3 && i+length < len(t.Steps); length++ {
			grown := t.Without(i, length)
			grown.Layout.Size.Desired++
			if grown.Layout.Size.Max++; grown.Layout.Size.Max <= MaxUnits {
				list = append(list, grown, grown.withPick(-1))
			}
		}
		for j, other := range shorter.Steps {
			if j >= i {
				list = append(list, shorter.Without(j, 1))
			}
			if other.Verb.Resizes() && len(other.Injections) > 0 { // it may only have read
				list = append(list, shorter.With(j, Step{Verb: Refresh, Injections: other.Injections}))
			}
			if other.Verb.PassesTime() && t.Steps[i].Verb.PassesTime() {
				list = append(list, shorter.With(j, Step{Verb: Wait, D: waits[len(waits)-1], Injections: other.Injections}))
			}
		}
	}
	return list
}

// layoutsInPlaceOf returns groups that may start out as a step would have left them.
func layoutsInPlaceOf(s Step, l Layout) []Layout {
	sizes := []capacity.Size{s.Size}
	if s.Verb != Target {
		sizes = nil
		for _, by := range []int{-1, 1, 2, max(s.N, 3)} {
			desired := l.Size.Desired + by
			sizes = append(sizes, capacity.Size{Min: l.Size.Min, Desired: desired, Max: l.Size.Max + max(by, 0)})
		}
	}
	var list []Layout
	for _, size := range sizes {
		if size.Validate() == nil && size.Max <= MaxUnits {
			other := l
			other.Size = size
			list = append(list, other)
		}
	}
	// The seed decides which instance AWS picks, and with a step fewer the lucky one may be another.
	for seed := range 3 {
		l.Seed = seed
		list = append(list, l)
	}
	return list
}

// withoutHazard gives, for a hazard's step, the controller's own that may do as well.
var withoutHazard = map[Verb]Verb{Restart: Refresh, OtherGrow: Grow, OtherShrink: Shrink, OtherRemove: Remove, Interrupt: Remove}

func simplerSteps(s Step, injected bool) []Step {
	var list []Step
	edit := func(change func(*Step)) {
		edited := s
		edited.Picks, edited.Injections = slices.Clone(s.Picks), slices.Clone(s.Injections)
		change(&edited)
		list = append(list, edited)
	}
	if second := s.Meanwhile; second != nil {
		edit(func(s *Step) { s.Meanwhile, s.Order = nil, nil })
		edit(func(s *Step) {
			injections := s.Injections
			*s = *second
			s.Injections = injections
		})
		for _, simpler := range simplerSteps(*second, false) {
			edit(func(s *Step) { s.Meanwhile = &simpler })
		}
		for i := range s.Order {
			edit(func(s *Step) { s.Order = slices.Delete(slices.Clone(s.Order), i, i+1) })
		}
	}
	if s.Group > 0 {
		edit(func(s *Step) { s.Group = 0 })
	}
	if plain, ok := withoutHazard[s.Verb]; ok && !injected {
		edit(func(s *Step) { s.Verb = plain })
	}
	if s.Verb == Shortage {
		edit(func(s *Step) { s.Verb, s.D = FailLaunches, 0 })
	}
	for i, in := range s.Injections {
		edit(func(s *Step) { s.Injections = slices.Delete(s.Injections, i, i+1) })
		if in.Verb.IsWorld() && in.Verb != NextChange { // it may only have let the group move
			edit(func(s *Step) { s.Injections[i].Step = Step{Verb: NextChange} })
		}
		for _, nth := range below(in.Nth, 1) {
			edit(func(s *Step) { s.Injections[i].Nth = nth })
		}
		for _, simpler := range simplerSteps(in.Step, true) {
			edit(func(s *Step) { s.Injections[i].Step = simpler })
		}
	}
	for i, pick := range s.Picks {
		if len(s.Picks) > 1 {
			edit(func(s *Step) { s.Picks = slices.Delete(s.Picks, i, i+1) })
		}
		for _, simpler := range simplerPicks(pick) {
			edit(func(s *Step) { s.Picks[i] = simpler })
		}
	}
	lo := 1
	if s.Verb == Do {
		lo = 0
	}
	for _, n := range below(s.N, lo) {
		edit(func(s *Step) { s.N = n })
	}
	for _, d := range slices.Concat(waits, LongWaits) {
		if d < s.D {
			edit(func(s *Step) { s.D = d })
		}
	}
	for _, size := range smallerSizes(s.Size) {
		edit(func(s *Step) { s.Size = size })
	}
	return list
}

// simplerPicks follows the order 1, -1, 2, -2 and so on.
func simplerPicks(pick int) []int {
	var list []int
	for _, n := range below(max(pick, -pick), 1) {
		list = append(list, n, -n)
	}
	if pick < 0 {
		list = append(list, -pick)
	}
	return list
}

func smallerSizes(s capacity.Size) []capacity.Size {
	var list []capacity.Size
	for _, desired := range below(s.Desired, 0) {
		by := s.Desired - desired
		list = append(list,
			capacity.Size{Min: max(s.Min-by, 0), Desired: desired, Max: s.Max - by},
			capacity.Size{Min: min(s.Min, desired), Desired: desired, Max: s.Max})
	}
	for _, lo := range below(s.Min, 0) {
		list = append(list, capacity.Size{Min: lo, Desired: s.Desired, Max: s.Max})
	}
	for _, hi := range below(s.Max, s.Desired) {
		list = append(list, capacity.Size{Min: s.Min, Desired: s.Desired, Max: hi})
	}
	return list
}

// below returns a few numbers from lo up to, but not including, n: the least two, and then ever closer to n.
func below(n, lo int) []int {
	var list []int
	for gap := n - lo; gap > 0; gap /= 2 {
		list = append(list, n-gap)
	}
	if lo+1 < n && !slices.Contains(list, lo+1) {
		list = slices.Insert(list, 1, lo+1)
	}
	return list
}
