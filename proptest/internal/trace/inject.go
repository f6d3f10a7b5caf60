package trace

import "slices"

// The hits that a fault needs for the controller to see an error: sdkAttempts with the harness's own retryer, and
// allAttempts with nearly any.
const sdkAttempts, allAttempts = 3, 12

// Strike is one way in which a hazard strikes at a call.
type Strike struct {
	Hazard Hazard
	// Verb decides which calls it can hit. What is injected may be another verb of its kind.
	Verb Verb
	// draw returns the lines to inject, for a fault that is to outlast so many attempts. Nil means the bare verb.
	draw func(g *generator, v Verb, attempts int) []Step
}

// Strikes returns those of the hazards that are on. The world moves at a call only with Races.
func (s *Space) Strikes() (strikes []*Strike) {
	for _, h := range hazards {
		for i, strike := range h.strikes {
			if s.Has(h.name) && (!strike.Verb.IsWorld() || s.Has(Races)) && (s.Slots > 0 || !strike.Verb.NeedsWorkload()) {
				strikes = append(strikes, &h.strikes[i])
			}
		}
	}
	return strikes
}

// Draw returns the lines of a strike at a call of t's. Unless once is set, a failure outlasts the retries.
func (s *Space) Draw(d Dice, t Trace, strike *Strike, at string, once bool) []Step {
	attempts := allAttempts
	switch {
	case strike.draw == nil:
		return []Step{{Verb: strike.Verb}}
	case once:
		attempts = 1
	case at == AnyCall || at == AnyWrite:
		attempts = sdkAttempts
	}
	return strike.draw(&generator{Dice: d, Space: *s, trace: t}, strike.Verb, attempts)
}

// Inject returns t with a strike at one call of the ith step.
func (s *Space) Inject(d Dice, t Trace, i int, strike *Strike, at string, nth int, once bool) Trace {
	return t.With(i, t.Steps[i].Injected(at, nth, s.Draw(d, t, strike, at, once)))
}

// Injected returns the step with more lines at one of its calls.
func (s Step) Injected(at string, nth int, lines []Step) Step {
	s.Injections = slices.Clip(s.Injections)
	for _, line := range lines {
		if line.Verb.form().perGroup {
			line.Group = s.Group
		}
		s.Injections = append(s.Injections, Injection{at, nth, line})
	}
	return s
}

// InjectBlindly scatters a few of the hazards over a trace, with no knowledge of the calls that it will make.
func (s *Space) InjectBlindly(d Dice, t Trace, strikes []*Strike) Trace {
	strikes = slices.Clone(strikes)
	for keep := 1 + d(4); len(strikes) > keep; {
		i := d(len(strikes))
		strikes = slices.Delete(strikes, i, i+1)
	}
	rarity := oneOf(d, 2, 2, 3, 6)
	for i, step := range t.Steps {
		makesCalls := step.Verb.IsRequest() || step.Verb == Restart || step.Verb.PassesTime()
		for odds := rarity; makesCalls && len(strikes) > 0 && len(t.Steps[i].Injections) < 4 && d.OneIn(odds); odds = 4 {
			strike, at, nth := oneOf(d, strikes...), oneOf(d, AnyCall, AnyWrite), oneOf(d, 1, 1, 1, 2, 2, 3, 1+d(10))
			if !strike.Verb.CanHit(Call{Service: "autoscaling"}) {
				at = AnyCall
			}
			if !strike.Verb.PassesTime() || step.Meanwhile == nil { // a pause could stop the clock for the other caller
				t = s.Inject(d, t, i, strike, at, nth, d.OneIn(2))
			}
		}
	}
	return t
}

// Hazards returns, in order, those that the trace brings into play.
func (t Trace) Hazards() (used []Hazard) {
	if t.Layout.SlowBoots {
		used = append(used, SlowBoots)
	}
	if t.Layout.SlowTerminations {
		used = append(used, SlowTerminations)
	}
	for _, s := range t.Steps {
		if s.Verb != OtherWiden && s.Verb != OtherNarrow { // Space.Bounds brings these
			used = append(used, s.Verb.Hazard())
		}
		for _, in := range s.Injections {
			if used = append(used, in.Verb.Hazard()); in.Verb.IsWorld() {
				used = append(used, Races)
			}
		}
	}
	slices.Sort(used)
	return slices.DeleteFunc(slices.Compact(used), func(h Hazard) bool { return h == "" })
}
