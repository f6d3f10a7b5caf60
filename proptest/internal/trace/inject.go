package trace

import (
	"slices"
	"time"
)

// The hits that a fault needs for the controller to see an error: sdkAttempts with the harness's own retryer, and
// allAttempts with nearly any.
const sdkAttempts, allAttempts = 3, 12

// injected gives, for each hazard that can strike at a call, a verb that stands for it.
var injected = map[Hazard]Verb{
	Throttling: Throttle, LostReplies: LostReply, LateWrites: LateWrite, StaleReads: StaleRead, ShortPages: ShortPage,
	ReorderedListings: ReverseOrder, Restarts: Crash, PartialFleets: PartialFleet,
	DuplicateMessages: DuplicateMessage, LateMessages: LateMessage, ReorderedMessages: ReorderMessages,
	Races: NextChange, Interruptions: Interrupt, SecondWriter: OtherGrow,
}

// AtCalls returns the hazards that are on and can strike at a call. The world moves there only with Races.
func (s *Space) AtCalls() []Hazard {
	return slices.DeleteFunc(slices.Clone(s.Hazards), func(h Hazard) bool {
		return injected[h] == "" || injected[h].IsWorld() && !s.Has(Races)
	})
}

// CanHit reports whether one of [Space.AtCalls] means anything at a call.
func (h Hazard) CanHit(c Call) bool {
	return injected[h].CanHit(c)
}

// Inject returns what a hazard does at one call of the ith step. Unless mild is set, a failure outlasts the retries.
func (s *Space) Inject(d Dice, t Trace, i int, h Hazard, at string, nth int, mild bool) Trace {
	g := &generator{Dice: d, Space: *s}
	step, lines, attempts := Step{Verb: injected[h]}, 1, allAttempts
	if at == AnyCall || at == AnyWrite {
		attempts = sdkAttempts
	}
	if mild {
		attempts = 1
	}
	switch h {
	case Throttling, LostReplies:
		step.N = attempts
	case LateWrites, StaleReads:
		step.D = oneOf(d, s.Lag, s.Lag, time.Second)
		if !mild {
			step.D, lines = s.Lag, sdkAttempts
		}
	case ShortPages:
		step.N = 1 + d(2) + t.Layout.Neighbours/4 // pages of one would cost a call for each neighbour
	case LateMessages:
		step.D = oneOf(d, waits[3:7]...)
	case PartialFleets:
		step.N = 1 + d(2)
	case Races:
		if mild {
			step = Step{Verb: Wait, D: oneOf(d, waits[2:6]...)}
		}
	case Interruptions:
		step = g.interrupt()
		step.Group = t.Steps[i].Group
	case SecondWriter:
		step = g.otherWrite()
		step.Group = t.Steps[i].Group
	default:
	}
	host := t.Steps[i]
	host.Injections = slices.Concat(host.Injections, slices.Repeat([]Injection{{at, nth, step}}, lines))
	return t.With(i, host)
}

// InjectBlindly scatters a few of the hazards over a trace, with no knowledge of the calls that it will make.
func (s *Space) InjectBlindly(d Dice, t Trace) Trace {
	hazards := s.AtCalls()
	for keep := 1 + d(4); len(hazards) > keep; {
		i := d(len(hazards))
		hazards = slices.Delete(hazards, i, i+1)
	}
	rarity := oneOf(d, 2, 2, 3, 6)
	for i, step := range t.Steps {
		makesCalls := step.Verb.IsRequest() || step.Verb == Restart || step.Verb.PassesTime()
		for odds := rarity; makesCalls && len(hazards) > 0 && len(t.Steps[i].Injections) < 4 && d.OneIn(odds); odds = 4 {
			h, at, nth := oneOf(d, hazards...), oneOf(d, AnyCall, AnyWrite), oneOf(d, 1, 1, 1, 2, 2, 3, 1+d(10))
			if h == StaleReads || h == ShortPages || h == ReorderedListings {
				at = AnyCall
			}
			if h != Races || step.Meanwhile == nil {
				t = s.Inject(d, t, i, h, at, nth, d.OneIn(2))
			}
		}
	}
	return t
}

// IsFault reports whether one of [Space.AtCalls] hits a call, rather than moving the world before it.
func (h Hazard) IsFault() bool {
	return injected[h].IsFault()
}
