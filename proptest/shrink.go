package proptest

import (
	"iter"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// shrinker looks for a smaller trace that breaks the same invariant. It edits the trace itself, which takes some tens
// of runs where shrinking the random bits behind it takes thousands.
//
// Every candidate is smaller than the trace that it came from (fewer steps, or else fewer twists, or else plainer
// values), so the process ends.
type shrinker struct {
	best     *outcome
	play     func(Trace) *outcome
	deadline time.Time
	tried    map[string]bool
}

func shrink(first *outcome, play func(Trace) *outcome, deadline time.Time) *outcome {
	s := &shrinker{best: first, play: play, deadline: deadline, tried: map[string]bool{first.trace.String(): true}}
	s.try(first.played())
	for s.dropSteps() || s.first(plainerLayouts) || s.simplifySteps() || s.first(tradeOffs) {
		s.try(s.best.played())
	}
	return s.best
}

func (s *shrinker) try(t Trace) bool {
	text := t.String()
	if s.tried[text] || s.best.costly || time.Now().After(s.deadline) {
		return false
	}
	s.tried[text] = true
	o := s.play(t)
	if o.costly {
		s.deadline = time.Time{} // each further one might cost a core for good
	}
	if o.violation == nil || o.violation.invariant != s.best.violation.invariant {
		return false
	}
	s.best = o
	return true
}

// first takes the first candidate that still fails, for as long as there is one.
func (s *shrinker) first(candidates func(Trace) iter.Seq[Trace]) (improved bool) {
	for again := true; again; {
		again = false
		for t := range candidates(s.best.trace) {
			if s.try(t) {
				again, improved = true, true
				break
			}
		}
	}
	return improved
}

// dropSteps tries to do without runs of steps, from long ones down to single steps.
func (s *shrinker) dropSteps() (improved bool) {
	for length := s.best.trace.Len(); length > 0; length /= 2 {
		for i := 0; i+length <= s.best.trace.Len(); {
			if s.try(s.best.trace.without(i, length)) {
				improved = true
			} else {
				i += length
			}
		}
	}
	return improved
}

func (s *shrinker) simplifySteps() (improved bool) {
	for i := range s.best.trace.steps {
		improved = s.first(func(t Trace) iter.Seq[Trace] {
			return func(yield func(Trace) bool) {
				for _, plainer := range plainerSteps(t.steps[i]) {
					if !yield(t.with(i, plainer)) {
						return
					}
				}
			}
		}) || improved
	}
	return improved
}

func (t Trace) without(i, length int) Trace {
	t.steps = slices.Delete(slices.Clone(t.steps), i, i+length)
	return t
}

func (t Trace) with(i int, s step) Trace {
	t.steps = slices.Clone(t.steps)
	t.steps[i] = s
	return t
}

// withPick makes every step that names one instance name the given position.
func (t Trace) withPick(pick int) Trace {
	t.steps = slices.Clone(t.steps)
	for i, s := range t.steps {
		if len(s.picks) == 1 {
			t.steps[i].picks = []int{pick}
		}
	}
	return t
}

func plainerLayouts(t Trace) iter.Seq[Trace] {
	var list []Trace
	edit := func(change func(*layout)) {
		edited := t
		if change(&edited.group); edited.group != t.group {
			list = append(list, edited)
		}
	}
	for i := range t.group.flags() {
		edit(func(l *layout) { *l.flags()[i].value = false })
	}
	for i, number := range t.group.numbers() {
		for _, n := range below(*number.value, 0) {
			edit(func(l *layout) { *l.numbers()[i].value = n })
		}
	}
	for _, size := range smallerSizes(t.group.size) {
		edit(func(l *layout) { l.size = size })
	}
	return slices.Values(list)
}

// tradeOffs are the edits that work only together: doing without a step, in exchange for other instances, another
// group, a longer wait or the loss of a second step. They get a search out of a local minimum.
func tradeOffs(t Trace) iter.Seq[Trace] {
	const mostSteps = 12 // the number of candidates grows with the square of the length
	var list []Trace
	if slices.ContainsFunc(t.steps, func(s step) bool { return len(s.picks) == 1 && s.picks[0] != 1 && s.picks[0] != -1 }) {
		list = append(list, t.withPick(1), t.withPick(-1))
	}
	for i := 0; i < t.Len() && t.Len() <= mostSteps; i++ {
		shorter := t.without(i, 1)
		list = append(list, shorter.withPick(1), shorter.withPick(-1))
		for _, l := range layoutsInPlaceOf(t.steps[i], t.group) {
			list = append(list, Trace{group: l, steps: shorter.steps})
		}
		// A few steps in a row may have done no more than add an instance.
		for length := 2; length <= 3 && i+length < t.Len(); length++ {
			grown := t.without(i, length)
			grown.group.size.Desired++
			if grown.group.size.Max++; grown.group.size.Max <= mostUnits {
				list = append(list, grown, grown.withPick(-1))
			}
		}
		for j, other := range shorter.steps {
			if j >= i {
				list = append(list, shorter.without(j, 1))
			}
			if other.verb.passesTime() && t.steps[i].verb.passesTime() {
				list = append(list, shorter.with(j, step{verb: verbWait, d: waits[len(waits)-1], twists: other.twists}))
			}
		}
	}
	return slices.Values(list)
}

// layoutsInPlaceOf returns groups that may start out as a step would have left them.
func layoutsInPlaceOf(s step, l layout) []layout {
	sizes := []capacity.Size{s.size}
	if s.verb != verbTarget {
		sizes = nil
		for _, by := range []int{-1, 1, 2, max(s.n, 3)} {
			desired := l.size.Desired + by
			sizes = append(sizes, capacity.Size{Min: l.size.Min, Desired: desired, Max: l.size.Max + max(by, 0)})
		}
	}
	var list []layout
	for _, size := range sizes {
		if size.Validate() == nil && size.Max <= mostUnits {
			other := l
			other.size = size
			list = append(list, other)
		}
	}
	// The seed decides which instance AWS picks, and with a step fewer the lucky one may be another.
	for seed := range 3 {
		l.seed = seed
		list = append(list, l)
	}
	return list
}

func plainerSteps(s step) []step {
	var list []step
	edit := func(change func(*step)) {
		edited := s
		edited.picks, edited.twists = slices.Clone(s.picks), slices.Clone(s.twists)
		change(&edited)
		list = append(list, edited)
	}
	for i, w := range s.twists {
		edit(func(s *step) { s.twists = slices.Delete(s.twists, i, i+1) })
		for _, nth := range below(w.nth, 1) {
			edit(func(s *step) { s.twists[i].nth = nth })
		}
		for _, plainer := range plainerSteps(w.step) {
			edit(func(s *step) { s.twists[i].step = plainer })
		}
	}
	for i, pick := range s.picks {
		if len(s.picks) > 1 {
			edit(func(s *step) { s.picks = slices.Delete(s.picks, i, i+1) })
		}
		for _, plainer := range plainerPicks(pick) {
			edit(func(s *step) { s.picks[i] = plainer })
		}
	}
	least := 1
	if s.verb == verbDo {
		least = 0
	}
	for _, n := range below(s.n, least) {
		edit(func(s *step) { s.n = n })
	}
	for _, d := range waits {
		if d < s.d {
			edit(func(s *step) { s.d = d })
		}
	}
	for _, size := range smallerSizes(s.size) {
		edit(func(s *step) { s.size = size })
	}
	return list
}

// plainerPicks follows the order 1, -1, 2, -2 and so on.
func plainerPicks(pick int) []int {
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
	for _, least := range below(s.Min, 0) {
		list = append(list, capacity.Size{Min: least, Desired: s.Desired, Max: s.Max})
	}
	for _, most := range below(s.Max, s.Desired) {
		list = append(list, capacity.Size{Min: s.Min, Desired: s.Desired, Max: most})
	}
	return list
}

// below returns a few numbers from least up to, but not including, n: the least two, and then ever closer to n.
func below(n, least int) []int {
	var list []int
	for gap := n - least; gap > 0; gap /= 2 {
		list = append(list, n-gap)
	}
	if least+1 < n && !slices.Contains(list, least+1) {
		list = slices.Insert(list, 1, least+1)
	}
	return list
}
