package trace

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// MaxJobs is the most jobs that one step may bring.
const MaxJobs = 1000

// Steps that need a workload, and those of the hazards that came with it.
const (
	Jobs          Verb = "jobs"
	Ramp          Verb = "ramp"
	KillNode      Verb = "kill-node"
	KillNextNode  Verb = "kill-next-node"
	SlowEvictions Verb = "slow-evictions"
	RefuseDrains  Verb = "refuse-drains"
	SpotRebalance Verb = "spot-rebalance"
	SpotWarning   Verb = "spot-warning"
	ZoneOutage    Verb = "zone-outage"

	OtherRefresh     Verb = "other-refresh"
	OtherStandby     Verb = "other-standby"
	OtherTemplate    Verb = "other-template"
	SuspendLaunch    Verb = "suspend-launch"
	SuspendTerminate Verb = "suspend-terminate"
)

// The hazards of those steps.
const (
	DeadNodes    Hazard = "DeadNodes"
	StuckDrains  Hazard = "StuckDrains"
	SpotWarnings Hazard = "SpotWarnings"
	ZoneOutages  Hazard = "ZoneOutages"
	Operators    Hazard = "Operators"
)

// NeedsWorkload reports whether the step acts on nodes or jobs alone.
func (v Verb) NeedsWorkload() bool { return v.form().work != nil }

// Work returns what a step does to the workload, given the instance that it has picked.
func (s Step) Work(picked capacity.Instance) []workload.Command {
	return s.Verb.form().work(s, picked)
}

// Undo returns what ends a step's hold on its group, or nil.
func (s Step) Undo(picked capacity.Instance) capacity.Command {
	if undo := s.Verb.form().undo; undo != nil {
		return undo(picked)
	}
	return nil
}

// Suits reports whether a hazard has anything to strike in the traces of the space.
func (s *Space) Suits(h Hazard) bool {
	return (h != DeadNodes && h != StuckDrains || s.Slots > 0) && (h != SpotWarnings || s.Options.Spot)
}

func submitEvery(gap time.Duration) func(Step, capacity.Instance) []workload.Command {
	return func(s Step, _ capacity.Instance) (commands []workload.Command) {
		for i := range s.N {
			commands = append(commands, workload.Submit{After: time.Duration(i) * gap, Work: s.D})
		}
		return commands
	}
}

func killNode(s Step, picked capacity.Instance) []workload.Command {
	if s.Verb == KillNode && picked.ID == "" {
		return nil
	}
	return []workload.Command{workload.Kill{InstanceID: picked.ID}}
}

func stickDrains(s Step, _ capacity.Instance) []workload.Command {
	return []workload.Command{workload.Stick{For: s.D, Refuse: s.Verb == RefuseDrains}}
}

func disturb(kind capacity.Disturbance) func(Step, capacity.Group, capacity.Instance) capacity.Command {
	return func(_ Step, _ capacity.Group, picked capacity.Instance) capacity.Command {
		return capacity.Disturb{InstanceID: picked.ID, Kind: kind}
	}
}

var refreshForm = form{
	verb: OtherRefresh, takes: takesNothing, role: roleWorld, perGroup: true,
	command: func(Step, capacity.Group, capacity.Instance) capacity.Command { return capacity.StartRefresh{} },
	undo:    func(capacity.Instance) capacity.Command { return asg.CancelRefresh{} },
}

// standbyForm leaves desired capacity alone, which is SecondWriter's to change. So the instance is replaced, and in the
// end terminated: bringing it back would raise desired.
var standbyForm = form{
	verb: OtherStandby, takes: takesPick, role: roleWorld, perGroup: true,
	command: func(_ Step, _ capacity.Group, picked capacity.Instance) capacity.Command {
		return capacity.EnterStandby{InstanceIDs: []string{picked.ID}}
	},
	undo: func(picked capacity.Instance) capacity.Command {
		return capacity.Terminate{InstanceIDs: []string{picked.ID}}
	},
}

func suspendForm(v Verb, p capacity.Process) form {
	return form{
		verb: v, takes: takesDuration, role: roleWorld, perGroup: true,
		command: func(_ Step, group capacity.Group, _ capacity.Instance) capacity.Command {
			for _, suspension := range group.Suspensions() {
				if suspension.Process == p { // it is not the operator's to resume
					return nil
				}
			}
			return capacity.Suspend{Processes: []capacity.Process{p}}
		},
		undo: func(capacity.Instance) capacity.Command { return capacity.Resume{Processes: []capacity.Process{p}} },
	}
}

// jobs draws a burst or a ramp: a job or two, a few nodes' worth, or enough to fill the group. A backlog that is much
// larger would only make the run long.
func (g *generator) jobs() Step {
	size := g.trace.Layout.Size
	n := oneOf(g.Dice, 1, 1, 2, g.Slots+1, g.Slots*max(size.Desired, 1), 1+g.Dice(g.Slots*max(size.Max, 1)))
	d := max(g.JobTime/oneOf[time.Duration](g.Dice, 1, 1, 2, 5, 20), time.Second).Truncate(time.Second)
	if n > 1 && g.OneIn(4) {
		return Step{Verb: Ramp, N: min(n, 10), D: d}
	}
	return Step{Verb: Jobs, N: min(n, MaxJobs/10), D: d}
}

func (g *generator) lasting() time.Duration {
	return oneOf(g.Dice, waits[5:]...)
}

func (g *generator) deadNode() Step {
	if g.OneIn(2) {
		return Step{Verb: KillNode, Picks: []int{g.pick()}}
	}
	return Step{Verb: KillNextNode}
}

func (g *generator) stuckDrains() Step {
	return Step{Verb: oneOf(g.Dice, RefuseDrains, RefuseDrains, SlowEvictions), D: g.lasting()}
}

func (g *generator) spotWarning() Step {
	return Step{Verb: oneOf(g.Dice, SpotWarning, SpotWarning, SpotRebalance), Picks: []int{g.pick()}}
}

func (g *generator) zoneOutage() Step {
	return Step{Verb: ZoneOutage, N: 1 + g.Dice(MaxZones), D: g.lasting()}
}

func (g *generator) operator() Step {
	v := oneOf(g.Dice, OtherRefresh, OtherRefresh, OtherStandby, OtherStandby, OtherTemplate, SuspendLaunch, SuspendTerminate)
	switch v {
	case OtherStandby:
		return Step{Verb: v, Picks: []int{g.pick()}}
	case SuspendLaunch, SuspendTerminate:
		return Step{Verb: v, D: g.lasting()}
	default:
		return Step{Verb: v}
	}
}
