package trace

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// Hazard is the name of a field of proptest.Hazards.
type Hazard string

// The hazards that other code names.
const (
	LateWrites       Hazard = "LateWrites"
	LaunchFailures   Hazard = "LaunchFailures"
	SlowBoots        Hazard = "SlowBoots"
	SlowTerminations Hazard = "SlowTerminations"
	Races            Hazard = "Races"
)

// The verbs of hazards that other code names.
const (
	Throttle     Verb = "throttle"
	LostReply    Verb = "lost-reply"
	LateWrite    Verb = "late-write"
	StaleRead    Verb = "stale-read"
	ShortPages   Verb = "short-pages"
	StaleCache   Verb = "stale-cache"
	Conflict     Verb = "conflict"
	ReverseOrder Verb = "reverse-order"
	PartialFleet Verb = "partial-fleet"
	FailLaunches Verb = "fail-launches"
	Shortage     Verb = "shortage"
	Interrupt    Verb = "interrupt"
	OtherGrow    Verb = "other-grow"
	OtherShrink  Verb = "other-shrink"
	OtherRemove  Verb = "other-remove"
	OtherWiden   Verb = "other-widen"
	OtherNarrow  Verb = "other-narrow"
	Restart      Verb = "restart"
	Crash        Verb = "crash"
	CrashAfter   Verb = "crash-after"
)

// hazard is a row of the table: the verbs that it brings, and how the generator and the search use them.
type hazard struct {
	name  Hazard
	forms []form
	// step, if set, draws it as a step of a trace, and weight says how often.
	step   func(*generator) Step
	weight int
	// strikes are the ways in which it is tried at each call site.
	strikes []Strike
}

var hazards = []hazard{
	{
		name:    "Throttling",
		forms:   []form{{verb: Throttle, takes: takesCount, role: roleFault, fault: always(fake.Refusal)}},
		strikes: []Strike{{Verb: Throttle, draw: forAttempts}},
	}, {
		name: "LostReplies",
		forms: []form{{
			verb: LostReply, takes: takesCount, role: roleFault, hits: isWrite, fault: always(fake.LostReply), words: "reply lost",
		}},
		strikes: []Strike{{Verb: LostReply, draw: forAttempts}},
	}, {
		name: LateWrites,
		forms: []form{{
			verb: LateWrite, takes: takesLag, role: roleFault, words: "no reply, and lands later",
			hits: func(c Call) bool { return !c.ReadOnly && !c.Fallback },
			fault: func(s Step) fake.Fault { // just short of it, so that the write is there for whoever waits the lag out
				return fake.Fault{Kind: fake.LateWrite, Delay: max(s.D-time.Millisecond, min(s.D, time.Millisecond))}
			},
		}},
		strikes: []Strike{{Verb: LateWrite, draw: lagging}},
	}, {
		name: "StaleReads",
		forms: []form{{
			verb: StaleRead, takes: takesLag, role: roleFault, hits: isListing, words: "stale",
			fault: func(s Step) fake.Fault { return fake.Fault{Kind: fake.StaleRead, Delay: s.D} },
		}, {
			verb: StaleCache, takes: takesLag, role: roleFault, hits: func(c Call) bool { return c.Watched }, words: "the cache lags",
		}},
		strikes: []Strike{{Verb: StaleRead, draw: lagging}, {Verb: StaleCache, draw: func(g *generator, v Verb, _ int) []Step {
			return []Step{{Verb: v, D: g.Lag}}
		}}},
	}, {
		name: "ShortPages",
		forms: []form{{
			verb: ShortPages, takes: takesCount, role: roleFault, hits: isListing, words: "short page",
			fault: func(s Step) fake.Fault { return fake.Fault{Kind: fake.ShortPages, PageSize: s.N} },
		}},
		strikes: []Strike{{Verb: ShortPages, draw: func(g *generator, v Verb, _ int) []Step {
			return []Step{{Verb: v, N: 1 + g.Dice(2) + g.trace.Layout.Neighbours/4}} // pages of one would cost a call each
		}}},
	}, {
		name: "ReorderedListings",
		forms: []form{{
			verb: ReverseOrder, takes: takesNothing, role: roleFault, hits: isListing, fault: always(fake.ReverseOrder),
			words: "in reverse order",
		}},
		strikes: []Strike{{Verb: ReverseOrder}},
	}, {
		name: LaunchFailures,
		forms: []form{
			{verb: FailLaunches, takes: takesNothing, role: roleWorld}, {verb: Shortage, takes: takesDuration, role: roleWorld},
		},
		step: (*generator).shortage, weight: 3,
	}, {
		name: "PartialFleets",
		forms: []form{{
			verb: PartialFleet, takes: takesCount, role: roleFault, hits: isOperation("CreateFleet"), words: "filled in part",
			fault: func(s Step) fake.Fault {
				return fake.Fault{Kind: fake.LaunchFailure, Operation: "CreateFleet", Skip: s.N}
			},
			standing: true,
		}},
		strikes: []Strike{{Verb: PartialFleet, draw: func(g *generator, v Verb, _ int) []Step {
			return []Step{{Verb: v, N: 1 + g.Dice(2)}}
		}}},
	},
	{name: SlowBoots}, {name: SlowTerminations}, // options of a trace's layout
	{
		name:  "Interruptions",
		forms: []form{{verb: Interrupt, takes: takesPick, role: roleWorld, perGroup: true, command: interrupt}},
		step:  (*generator).interrupt, weight: 1,
		strikes: []Strike{{Verb: Interrupt, draw: asStep((*generator).interrupt)}},
	}, {
		name: "SecondWriter",
		forms: []form{
			{verb: OtherGrow, takes: takesCount, role: roleWorld, perGroup: true, command: moveDesired(1)},
			{verb: OtherShrink, takes: takesCount, role: roleWorld, perGroup: true, command: moveDesired(-1)},
			{verb: OtherRemove, takes: takesPick, role: roleWorld, perGroup: true, command: removePicked},
			{verb: OtherWiden, takes: takesCount, role: roleWorld, perGroup: true, command: moveBounds(1)},
			{verb: OtherNarrow, takes: takesCount, role: roleWorld, perGroup: true, command: moveBounds(-1)},
			{
				verb: Conflict, takes: takesNothing, role: roleFault, hits: func(c Call) bool { return c.Conditional },
				words: "someone else writes first",
			},
		},
		step: (*generator).otherWrite, weight: 3,
		strikes: []Strike{{Verb: OtherGrow, draw: asStep((*generator).otherWrite)}, {Verb: Conflict}},
	}, {
		name: "DuplicateMessages",
		forms: []form{{
			verb: "duplicate-message", takes: takesNothing, role: roleFault, hits: isReceive, words: "a message that will come again",
			fault: func(Step) fake.Fault { return fake.Fault{Kind: fake.DuplicateMessage, Times: 1} }, standing: true,
		}},
		strikes: []Strike{{Verb: "duplicate-message"}},
	}, {
		name: "LateMessages",
		forms: []form{{
			verb: "late-message", takes: takesLag, role: roleFault, hits: isReceive, words: "a message is held back",
			fault: func(s Step) fake.Fault { return fake.Fault{Kind: fake.LateMessage, Delay: s.D, Times: 1} }, standing: true,
		}},
		strikes: []Strike{{Verb: "late-message", draw: func(g *generator, v Verb, _ int) []Step {
			return []Step{{Verb: v, D: oneOf(g.Dice, waits[3:7]...)}}
		}}},
	}, {
		name: "ReorderedMessages",
		forms: []form{{
			verb: "reorder-messages", takes: takesNothing, role: roleFault, hits: isReceive, fault: always(fake.ReverseOrder),
			words: "the newest message first",
		}},
		strikes: []Strike{{Verb: "reorder-messages"}},
	}, {
		name: "Restarts",
		forms: []form{
			{verb: Restart, takes: takesNothing, role: roleHarness},
			{verb: Crash, takes: takesNothing, role: roleFault, words: "the controller crashes first"},
			{verb: CrashAfter, takes: takesNothing, role: roleFault, hits: isWrite, words: "then the controller crashes"},
		},
		step: func(*generator) Step { return Step{Verb: Restart} }, weight: 1,
		strikes: []Strike{{Verb: Crash}, {Verb: CrashAfter}},
	}, {
		name: Races,
		strikes: []Strike{{Verb: NextChange, draw: func(g *generator, v Verb, attempts int) []Step {
			if attempts == 1 {
				return []Step{{Verb: Wait, D: oneOf(g.Dice, waits[2:6]...)}}
			}
			return []Step{{Verb: v}}
		}}, {Verb: Jobs, draw: asStep((*generator).jobs)}},
	}, {
		name: DeadNodes,
		forms: []form{
			{verb: KillNode, takes: takesPick, role: roleWorld, perGroup: true, work: killNode},
			{verb: KillNextNode, takes: takesNothing, role: roleWorld, work: killNode},
		},
		step: (*generator).deadNode, weight: 1,
	}, {
		name: StuckDrains,
		forms: []form{
			{verb: SlowEvictions, takes: takesDuration, role: roleWorld, work: stickDrains},
			{verb: RefuseDrains, takes: takesDuration, role: roleWorld, work: stickDrains},
		},
		step: (*generator).stuckDrains, weight: 2,
	}, {
		name: SpotWarnings,
		forms: []form{
			{verb: SpotRebalance, takes: takesPick, role: roleWorld, perGroup: true, command: disturb(capacity.DisturbSpotWarning)},
			{verb: SpotWarning, takes: takesPick, role: roleWorld, perGroup: true, command: disturb(capacity.DisturbSpotInterruption)},
		},
		step: (*generator).spotWarning, weight: 2,
	}, {
		name:  ZoneOutages,
		forms: []form{{verb: ZoneOutage, takes: takesSpan, role: roleWorld}},
		step:  (*generator).zoneOutage, weight: 1,
	}, {
		name: Operators,
		forms: []form{
			refreshForm, standbyForm, {verb: OtherTemplate, takes: takesNothing, role: roleWorld, perGroup: true},
			suspendForm(SuspendLaunch, capacity.ProcessLaunch), suspendForm(SuspendTerminate, capacity.ProcessTerminate),
		},
		step: (*generator).operator, weight: 2,
	},
}

// Hazards returns the names of all the hazards, in the table's order.
func Hazards() (names []Hazard) {
	for _, h := range hazards {
		names = append(names, h.name)
	}
	return names
}

func isWrite(c Call) bool { return !c.ReadOnly }

func isListing(c Call) bool {
	return c.ReadOnly && !c.Fallback && (c.Service == "autoscaling" || c.Service == "ec2")
}

func isOperation(name string) func(Call) bool {
	return func(c Call) bool { return c.Operation == name && !c.Fallback }
}

var isReceive = isOperation("ReceiveMessage")

func always(kind fake.FaultKind) func(Step) fake.Fault {
	return func(Step) fake.Fault { return fake.Fault{Kind: kind} }
}

func forAttempts(_ *generator, v Verb, attempts int) []Step {
	return []Step{{Verb: v, N: attempts}}
}

func lagging(g *generator, v Verb, attempts int) []Step {
	if attempts == 1 {
		return []Step{{Verb: v, D: oneOf(g.Dice, g.Lag, g.Lag, time.Second)}}
	}
	return slices.Repeat([]Step{{Verb: v, D: g.Lag}}, sdkAttempts)
}

func asStep(draw func(*generator) Step) func(*generator, Verb, int) []Step {
	return func(g *generator, _ Verb, _ int) []Step { return []Step{draw(g)} }
}

func interrupt(_ Step, _ capacity.Group, picked capacity.Instance) capacity.Command {
	switch {
	case !picked.State.IsCapacity():
		return nil
	case picked.Spot:
		return capacity.Disturb{InstanceID: picked.ID, Kind: capacity.DisturbSpotInterruption}
	}
	return capacity.Disturb{InstanceID: picked.ID, Kind: capacity.DisturbTerminate}
}

func removePicked(_ Step, _ capacity.Group, picked capacity.Instance) capacity.Command {
	if !picked.State.IsCapacity() {
		return nil
	}
	return capacity.Terminate{InstanceIDs: []string{picked.ID}, Decrement: true}
}

func moveDesired(sign int) func(Step, capacity.Group, capacity.Instance) capacity.Command {
	return func(s Step, group capacity.Group, _ capacity.Instance) capacity.Command {
		size := group.Size()
		if desired := size.Clamp(size.Desired + sign*s.N); desired != size.Desired {
			return capacity.SetDesired{Desired: desired}
		}
		return nil
	}
}

// moveBounds takes min and max apart, or with a negative sign together, as far as desired.
func moveBounds(sign int) func(Step, capacity.Group, capacity.Instance) capacity.Command {
	return func(s Step, group capacity.Group, _ capacity.Instance) capacity.Command {
		size := group.Size()
		lowest, highest := min(max(size.Min-sign*s.N, 0), size.Desired), max(size.Max+sign*s.N, size.Desired)
		return capacity.Update{Size: capacity.SizeUpdate{Min: &lowest, Max: &highest}}
	}
}
