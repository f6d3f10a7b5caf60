package proptest

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Spec says what to test, and against what. Only New is required.
type Spec struct {
	// New starts the controller: once for each trace, and again after each restart. The context ends when the controller
	// is to stop.
	New func(ctx context.Context, env Env) (Controller, error)
	// Setup, if set, makes the group in the harness's place, once for each trace. It is given the generated group, which
	// it may change and pass to env.Cloud.Seed, or ignore; it may also leave the group for the controller to create. Its
	// API calls are not judged. This is the place to reset state that should outlive a restart.
	Setup func(ctx context.Context, env Env, group fake.Group) error

	Groups     Groups
	Hazards    Hazards
	Invariants Invariants
	// Workload, if set, gives the instances jobs to run.
	Workload *Workload
	// KeepGoing goes on after a failure, and reports each distinct bug once: see [Result.Findings].
	KeepGoing bool
	// Known names the folder of this test's baseline, and implies KeepGoing. With ASGKIT_UPDATE_KNOWN=1 in the environment,
	// [Check] searches, and writes there a .trace file for each bug and one file of traces that pass. From then on it replays
	// those, and fails if one no longer passes. With ASGKIT_EXPLORE=1, or if the folder has only .trace files, it searches
	// too, and fails for any bug that is not in the folder.
	Known string

	// Cloud configures each trace's cloud: its timing and assumptions, for example. Leave Seed, Now and Fallback to the harness.
	Cloud fake.Options
	// Fallback, if set, makes each trace's handler for the calls that the fake does not answer, plain HTTP through
	// Env.Config.HTTPClient included. They are in the story, and are throttled, lose their replies and meet races and crashes.
	Fallback func(env Env) http.Handler
	// ManualClock runs traces outside synctest, for a controller that uses sockets. Waits then move only the cloud's
	// clock, leaks go unnoticed, and [Controller.Run] is refused, since nothing could tell when it is idle.
	ManualClock bool
	// Patience is the virtual time that a method has to return, and that the controller has to reach its goal once faults
	// stop. Zero means two hours, more than any limit of the Workload.
	Patience time.Duration
	// Watchdog is the real time that may pass with no progress before that counts as a [Hang]. Zero means ten seconds.
	Watchdog time.Duration

	// Parallel runs traces on every core. A seed still finds the same. Set it only if the traces share no variable,
	// between Setup and New for example.
	Parallel bool
	// Seed fixes the traces that a search generates. Zero means new ones on every run.
	Seed uint64
	// Timeline, if set, names a file to which [Check] and [Replay] write an SVG picture of a failure.
	Timeline string

	_ struct{}
}

// Groups says what groups to generate. The zero value gives one plain group in one zone, with sizes that favour zero
// and the bounds. Each option that is set applies to some traces, and not to all.
type Groups struct {
	// Name is the name of the group under test. Empty means "workers".
	Name string
	// Tags are put on every generated group, for a controller that discovers groups by tag.
	Tags map[string]string
	// Untagged adds one more group, which lacks the Tags and is not in [Env.Groups]. A controller that takes it for its own
	// breaks [Complete], and one that changes it [NoCollateral].
	Untagged bool
	// Largest is the greatest desired capacity that the group starts with. Zero means 10.
	Largest int
	// Constrain, if set, turns a generated size into one that your own API would take: for the group at the start, and for
	// each [Target]. It must leave alone a size that it has returned.
	Constrain func(capacity.Size) capacity.Size
	// Driven is the most groups that steps are about, up to 5, for a controller that keeps one cache for many. It needs
	// [Controller.ForGroup]. The others are named as the first with -b, -c and so on, and are a little larger.
	Driven int
	// Zones is the most zones that the group spans, up to 3. With more than one, AWS rebalances.
	Zones int
	// Neighbours is the most further groups beside it, up to 1,000, in numbers that favour the edges of pages. They are
	// there to be listed, and a controller that changes one breaks [NoCollateral].
	Neighbours int

	// LaunchHooks and TerminationHooks add a lifecycle hook named "launch" or "terminate", which continues by itself
	// after five minutes.
	LaunchHooks, TerminationHooks bool
	// Protection protects the instances from scale-in.
	Protection bool
	// Weights makes an instance count as two or three units.
	Weights bool
	// WarmPools adds a warm pool.
	WarmPools bool
	// Spot makes them Spot Instances, by a mixed instances policy. A Hazards literal that names SpotWarnings implies it.
	Spot bool
	// Queue has the hooks notify an SQS queue, whose URL is [Env.Queue]. It applies to every trace.
	Queue bool
	// TargetGroups puts the group behind a load balancer, which takes a minute to drain an instance.
	TargetGroups bool
	// Tracking adds a target tracking policy, and steps that change the load.
	Tracking bool
	// ChangingBounds adds steps in which someone else changes min and max, for a controller that takes them from AWS.
	ChangingBounds bool

	_ struct{}
}

// Hazards are the things that may go wrong. A value that names none, such as the zero value, means all of them.
type Hazards struct {
	// Throttling gives calls a [fake.Refusal], sometimes for as long as the SDK retries. A trace writes it as "throttle".
	Throttling bool
	// LostReplies applies writes and then breaks the connection, sometimes for as long as the SDK retries.
	LostReplies bool
	// LateWrites breaks a write's connection, and applies the write up to Lag later.
	LateWrites bool
	// StaleReads answers reads as of up to Lag ago, even after fresher ones. With package kube, informers lag as well.
	StaleReads bool
	// ShortPages returns fewer records on a page than were asked for.
	ShortPages bool
	// ReorderedListings lists groups and instances backwards.
	ReorderedListings bool

	// LaunchFailures makes launches fail for lack of capacity, for up to days, and later work again.
	LaunchFailures bool
	// PartialFleets has an instant fleet launch fewer instances than were asked for.
	PartialFleets bool
	// SlowBoots keeps new instances pending for minutes.
	SlowBoots bool
	// SlowTerminations keeps terminating instances listed for minutes, and makes a scale-in end them one at a time.
	SlowTerminations bool
	// Interruptions ends instances in EC2, behind the group's back.
	Interruptions bool
	// SecondWriter has someone else change desired capacity and remove instances. With package kube, they also write
	// to an object just before the controller does.
	SecondWriter bool

	// DuplicateMessages delivers a queue's message again, even if it has been deleted.
	DuplicateMessages bool
	// LateMessages holds a message back for up to three minutes.
	LateMessages bool
	// ReorderedMessages delivers the newest message first.
	ReorderedMessages bool

	// Restarts kills the controller, between methods or on either side of a call, and calls [Spec.New] again.
	Restarts bool
	// Races lets the world move between two API calls of one method: time passes, or another hazard that is on strikes.
	Races bool

	// DeadNodes has the agent on an instance in service die, or never start. It needs [Spec.Workload].
	DeadNodes bool
	// StuckDrains makes evictions slow, or refuses them with the jobs still there. It needs [Spec.Workload].
	StuckDrains bool
	// SpotWarnings raises rebalance recommendations and two-minute interruption warnings, which [Groups.Queue] receives as
	// EventBridge events. It needs [Groups.Spot].
	SpotWarnings bool
	// ZoneOutages has a zone launch nothing for a while. Its nodes are not ready, and lose their jobs.
	ZoneOutages bool
	// Operators has someone start an instance refresh, put an instance in standby, suspend Launch or Terminate for a while,
	// or change the launch template. They leave desired capacity alone.
	Operators bool

	// Lag is the most that a read or a write lags, from a second to five minutes. Zero means five seconds.
	Lag time.Duration

	// chosen is set if a value with no hazard on means none.
	chosen bool
}

// AllHazards returns Hazards with every one switched on, for you to switch some off. That includes any that a later
// version adds.
func AllHazards() Hazards {
	return hazardsOf(trace.Hazards())
}

func hazardsOf(names []trace.Hazard) Hazards {
	all := NoHazards()
	for _, name := range names {
		reflect.ValueOf(&all).Elem().FieldByName(string(name)).SetBool(true)
	}
	return all
}

// NoHazards returns Hazards for a search in which nothing goes wrong.
func NoHazards() Hazards {
	return Hazards{chosen: true}
}

// enabled returns the hazards that are on, which are named as their fields are.
func (h Hazards) enabled() []trace.Hazard {
	fields := reflect.ValueOf(h)
	on := slices.DeleteFunc(trace.Hazards(), func(name trace.Hazard) bool { return !fields.FieldByName(string(name)).Bool() })
	if len(on) == 0 && !h.chosen {
		return trace.Hazards()
	}
	return on
}

// Invariants switches on, and configures, the invariants that do not follow from the [Controller].
type Invariants struct {
	// StrictSize holds [SizeAgrees] after errors, late writes and stale reads too: the standard for a cache that keeps a
	// range. It may then miss the truth only before its first read, and after another writer's change.
	StrictSize bool
	// AsAsked switches on [AsAsked]. It does not suit a Remove that brings a replacement, or one that works in the
	// background.
	AsAsked bool
	// Progress switches on [Progress].
	Progress bool
	// MembersAgree switches on [MembersAgree].
	MembersAgree bool
	// Recovers switches on [Recovers].
	Recovers bool
	// HandsOff lists request fields that the controller does not own, such as "DesiredCapacity". They may be sent only to
	// create something. "CreateAutoScalingGroup.DesiredCapacity" rules a field out for one operation.
	HandsOff []string
	// Quiet switches on [Quiet].
	Quiet bool
	// Budget, if above zero, is the most API calls that one call of a method may make.
	Budget int
	// NoOrphans switches on [NoOrphans].
	NoOrphans bool
	// IgnoreHooks tells NoOrphans that answering lifecycle hooks is someone else's job.
	IgnoreHooks bool
	// MaxSurge, MaxUnavailable and MaxDrained, if not nil, are the limits of [MaxSurge], [MaxUnavailable] and
	// [MaxDrained]. Zero is a limit: write aws.Int(0).
	MaxSurge, MaxUnavailable, MaxDrained *int
	// Cooldown, if above zero, is the limit of [Cooldown].
	Cooldown time.Duration

	// Always holds your own rules about the group, by name. They are checked after each change in it, possibly in the
	// middle of one of the controller's API calls, so they must not call the controller: see [Controller.Invariants].
	Always map[Invariant]func(State) error

	_ struct{}
}

func (s Spec) withDefaults() Spec {
	s.Groups.Name = cmp.Or(s.Groups.Name, "workers")
	s.Groups.Largest = cmp.Or(s.Groups.Largest, 10)
	s.Hazards.Lag = cmp.Or(s.Hazards.Lag, 5*time.Second)
	s.Patience = cmp.Or(s.Patience, min(2*time.Hour+max(s.Workload.orZero().MaxWait, s.Workload.orZero().MaxIdle, 0), trace.MaxWait))
	s.Watchdog = cmp.Or(s.Watchdog, 10*time.Second)
	s.KeepGoing = s.KeepGoing || s.Known != ""
	return s
}
