package trace

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// Verb is the first word of a step. Verbs are stored in people's tests: add more, but never change one.
type Verb string

// Steps of the controller.
const (
	Grow      Verb = "grow"
	Shrink    Verb = "shrink"
	Remove    Verb = "remove"
	Refresh   Verb = "refresh"
	Do        Verb = "do"
	Reconcile Verb = "reconcile"
	Target    Verb = "target"
	Revise    Verb = "revise"
)

// Steps of the world that belong to no hazard. Those that do are in hazard.go.
const (
	Wait          Verb = "wait"
	NextChange    Verb = "next-change"
	AllowLaunches Verb = "allow-launches"
	Load          Verb = "load"
)

// arguments is what follows a verb. The value describes it for an error message.
type arguments string

const (
	takesNothing  arguments = "no arguments"
	takesCount    arguments = "a count, such as 2"
	takesPick     arguments = "a position, such as 1 or -1"
	takesPicks    arguments = "one or more positions, such as 1 or -1"
	takesDuration arguments = "a duration, such as 30s"
	takesSpan     arguments = "a number and a duration, such as 2 10m"
	takesLag      arguments = "a duration, such as 5s"
	takesSize     arguments = "a size, such as 0/2/5"
	takesAction   arguments = "a name and a number, such as upgrade 0"
)

type role int

const (
	roleRequest role = iota // a call of one of the controller's methods
	roleHarness             // what else the harness does to the controller
	roleWorld               // a step of its own, or one that is injected before a call
	roleFault               // hits a call, and so can only be injected
)

// form is all that there is to know of a verb.
type form struct {
	verb     Verb
	takes    arguments
	role     role
	perGroup bool // it may end in "in N"
	hazard   Hazard

	// command is what a step of the world does to its group, given the instance that it picked. It may return nil.
	command func(s Step, group capacity.Group, picked capacity.Instance) capacity.Command
	// undo takes that back, when the step's duration is up or faults stop.
	undo func(picked capacity.Instance) capacity.Command
	// work is what it does to the workload instead.
	work func(s Step, picked capacity.Instance) []workload.Command

	// hits says which calls a fault can hit. Nil means all.
	hits func(Call) bool
	// fault is what it asks of the fake. If standing is set, that stays in force for a later call to meet.
	fault    func(Step) fake.Fault
	standing bool
	// words are what a story says of a call that it has hit.
	words string
}

var plainForms = []form{
	{verb: Grow, takes: takesCount, perGroup: true},
	{verb: Shrink, takes: takesCount, perGroup: true},
	{verb: Remove, takes: takesPicks, perGroup: true},
	{verb: Refresh, takes: takesNothing},
	{verb: Do, takes: takesAction},
	{verb: Reconcile, takes: takesNothing},
	{verb: Target, takes: takesSize, role: roleHarness},
	{verb: Revise, takes: takesNothing, role: roleHarness},
	{verb: Wait, takes: takesDuration, role: roleWorld, words: "slow"},
	{verb: NextChange, takes: takesNothing, role: roleWorld},
	{verb: AllowLaunches, takes: takesNothing, role: roleWorld},
	{verb: Load, takes: takesCount, role: roleWorld, command: setLoad},
	{verb: Jobs, takes: takesSpan, role: roleWorld, work: submitEvery(0)},
	{verb: Ramp, takes: takesSpan, role: roleWorld, work: submitEvery(time.Minute)},
}

// verbs is filled at start-up, since the table of hazards refers to the generator, which refers to this.
var verbs = map[Verb]*form{}

func init() {
	for i := range plainForms {
		verbs[plainForms[i].verb] = &plainForms[i]
	}
	for _, h := range hazards {
		for i := range h.forms {
			h.forms[i].hazard, verbs[h.forms[i].verb] = h.name, &h.forms[i]
		}
		for i := range h.strikes {
			h.strikes[i].Hazard = h.name
		}
	}
}

var noForm = &form{takes: takesNothing, role: roleHarness}

func (v Verb) form() *form {
	if f, ok := verbs[v]; ok {
		return f
	}
	return noForm
}

// IsRequest reports whether the step calls one of the controller's methods.
func (v Verb) IsRequest() bool { return v.form().role == roleRequest }

// IsWorld reports whether the step happens in the cloud, and not to the controller.
func (v Verb) IsWorld() bool { return v.form().role == roleWorld }

// IsFault reports whether the verb hits a call.
func (v Verb) IsFault() bool { return v.form().role == roleFault }

// Resizes reports whether the step asks the controller to move desired capacity by a stated amount.
func (v Verb) Resizes() bool { return v == Grow || v == Shrink || v == Remove }

// PassesTime reports whether the step is a wait of either kind.
func (v Verb) PassesTime() bool { return v == Wait || v == NextChange }

// OnlyRearranges reports whether a fault leaves a listing whole and current.
func (v Verb) OnlyRearranges() bool { return v == ShortPages || v == ReverseOrder }

// LeavesGoal reports whether a step leaves the state that the controller should reach as it was.
func (v Verb) LeavesGoal() bool {
	return v.IsFault() || v.PassesTime() || v == Refresh || v == Reconcile || v == Restart ||
		v.Hazard() == LaunchFailures || v == AllowLaunches
}

// Hazard returns the hazard that the verb belongs to, or "".
func (v Verb) Hazard() Hazard { return v.form().hazard }

// Words returns what a story says of a call that the fault has hit, or "".
func (v Verb) Words() string { return v.form().words }

// Call is what decides which faults can hit a call.
type Call struct {
	Service, Operation string
	ReadOnly           bool
	// Fallback is set if the user's own code answers it: a handler, or the function given to Env.Call.
	Fallback bool
	// Conditional is set for a write that fails if its object has changed since it was read, and Watched for one whose
	// object the controller has in a cache.
	Conditional, Watched bool
}

// CanHit reports whether a fault, or a step of the world, means anything at a call.
func (v Verb) CanHit(c Call) bool {
	hits := v.form().hits
	return hits == nil || hits(c)
}

// Command returns what a step of the world does to a group, given the instance that it has picked, or nil for nothing.
func (s Step) Command(group capacity.Group, picked capacity.Instance) capacity.Command {
	if command := s.Verb.form().command; command != nil {
		return command(s, group, picked)
	}
	return nil
}

// Fault returns what a fault asks of the fake, whose Kind is empty for a crash. A standing one is to stay in force.
func (s Step) Fault() (fault fake.Fault, standing bool) {
	if f := s.Verb.form(); f.fault != nil {
		return f.fault(s), f.standing
	}
	return fake.Fault{}, false
}

// VerbFor returns the verb for a kind of fault that a call has met, or "".
func VerbFor(kind fake.FaultKind, c Call) Verb {
	switch kind {
	case fake.Latency:
		return Wait
	case fake.Throttle:
		return Throttle
	default:
	}
	for _, h := range hazards {
		for _, f := range h.forms {
			if f.fault != nil && f.fault(Step{}).Kind == kind && f.verb.CanHit(c) {
				return f.verb
			}
		}
	}
	return ""
}

// TrackingTarget is the metric that a group's tracking policy aims for.
const TrackingTarget = 50

func setLoad(s Step, _ capacity.Group, _ capacity.Instance) capacity.Command {
	return capacity.SetLoad{Total: float64(s.N * TrackingTarget)}
}
