package proptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/asgkit/asgkit/fake"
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
	// Accept names failures that are known. They are counted in the [Result], and the trace goes on where it can.
	// Accepting [Unrepeatable] reports such a failure under its own invariant instead.
	Accept []Invariant

	// Cloud configures each trace's cloud: its timing and assumptions, for example. Leave Seed and Now to the harness.
	Cloud fake.Options
	// ManualClock runs traces outside synctest, for a controller that uses sockets. Waits then move only the cloud's
	// clock, leaks go unnoticed, and [Controller.Run] is refused, since nothing could tell when it is idle.
	ManualClock bool
	// Patience is the virtual time that a method has to return, and that the controller has to reach its goal once faults
	// stop. Zero means two hours.
	Patience time.Duration
	// Watchdog is the real time that may pass with no progress before that counts as a [Hang]. Zero means ten seconds.
	Watchdog time.Duration

	// Seed fixes the traces that a search generates. Zero means new ones on every run.
	Seed uint64
	// Timeline, if set, names a file to which [Check], [Fuzz] and [Replay] write an SVG picture of a failure.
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
	// Largest is the greatest desired capacity that the group starts with. Zero means 10.
	Largest int
	// Zones is the most zones that the group spans, up to 3. With more than one, AWS rebalances.
	Zones int
	// Neighbours is the most further groups beside it, up to 1,000, in numbers that favour the edges of pages. They are
	// there to be listed: only [Complete] looks at them.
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

	_ struct{}
}

// Hazards are the things that may go wrong. All are off in the zero value.
type Hazards struct {
	// Throttling refuses calls, sometimes for as long as the SDK retries.
	Throttling bool
	// LostReplies applies writes and then breaks the connection, sometimes for as long as the SDK retries.
	LostReplies bool
	// LateWrites breaks a write's connection, and applies the write up to Lag later.
	LateWrites bool
	// StaleReads answers reads as of up to Lag ago, even after fresher ones.
	StaleReads bool
	// ShortPages returns fewer records on a page than were asked for.
	ShortPages bool

	// LaunchFailures makes launches fail for lack of capacity, and later work again.
	LaunchFailures bool
	// SlowTerminations keeps terminating instances listed for minutes, and makes a scale-in end them one at a time.
	SlowTerminations bool
	// Interruptions ends instances in EC2, behind the group's back.
	Interruptions bool
	// SecondWriter has someone else change desired capacity and remove instances.
	SecondWriter bool

	// Restarts kills the controller, between methods or in the middle of one, and calls [Spec.New] again.
	Restarts bool
	// Races lets the world move between two API calls of one method: time passes, or another hazard that is on strikes.
	Races bool

	// Lag is the most that a read or a write lags, from a second to five minutes. Zero means five seconds.
	Lag time.Duration

	_ struct{}
}

// AllHazards returns Hazards with every one switched on. That includes any that a later version adds.
func AllHazards() Hazards {
	return Hazards{
		Throttling: true, LostReplies: true, LateWrites: true, StaleReads: true, ShortPages: true,
		LaunchFailures: true, SlowTerminations: true, Interruptions: true, SecondWriter: true,
		Restarts: true, Races: true,
	}
}

// hazard is the name of a field of [Hazards].
type hazard string

const (
	throttling       hazard = "Throttling"
	lostReplies      hazard = "LostReplies"
	lateWrites       hazard = "LateWrites"
	staleReads       hazard = "StaleReads"
	shortPages       hazard = "ShortPages"
	launchFailures   hazard = "LaunchFailures"
	slowTerminations hazard = "SlowTerminations"
	interruptions    hazard = "Interruptions"
	secondWriter     hazard = "SecondWriter"
	restarts         hazard = "Restarts"
	races            hazard = "Races"
)

func (h Hazards) enabled() []hazard {
	var list []hazard
	for _, option := range []struct {
		on   bool
		name hazard
	}{
		{h.Throttling, throttling}, {h.LostReplies, lostReplies}, {h.LateWrites, lateWrites},
		{h.StaleReads, staleReads}, {h.ShortPages, shortPages}, {h.LaunchFailures, launchFailures},
		{h.SlowTerminations, slowTerminations}, {h.Interruptions, interruptions}, {h.SecondWriter, secondWriter},
		{h.Restarts, restarts}, {h.Races, races},
	} {
		if option.on {
			list = append(list, option.name)
		}
	}
	return list
}

// Invariants switches on, and configures, the invariants that do not follow from the [Controller].
type Invariants struct {
	// StrictSize holds [SizeAgrees] after errors, late writes and stale reads too: the standard for a cache that keeps a
	// range. It is excused only until its first read, and after another writer's change.
	StrictSize bool
	// AsAsked switches on [AsAsked]. It does not suit a Remove that brings a replacement, or one that works in the
	// background.
	AsAsked bool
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

	// Always holds your own rules about the group, by name. They are checked after each change in it, possibly in the
	// middle of one of the controller's API calls, so they must not call the controller: see [Controller.Invariants].
	Always map[Invariant]func(State) error

	_ struct{}
}

// These bound what a spec or a trace may ask for, so that a slip of the keyboard is an error and not an endless run.
const (
	mostZones      = 3
	mostNeighbours = 1000
	mostUnits      = 10_000
	longestLag     = 5 * time.Minute
	longestWait    = 7 * 24 * time.Hour
)

func (s Spec) withDefaults() Spec {
	s.Groups.Name = cmp.Or(s.Groups.Name, "workers")
	s.Groups.Largest = cmp.Or(s.Groups.Largest, 10)
	s.Hazards.Lag = cmp.Or(s.Hazards.Lag, 5*time.Second)
	s.Patience = cmp.Or(s.Patience, 2*time.Hour)
	s.Watchdog = cmp.Or(s.Watchdog, 10*time.Second)
	return s
}

var apiName = regexp.MustCompile(`^[A-Z]\w*(\.[A-Z]\w*)*$`)

// validate expects the defaults to be filled in.
func (s Spec) validate() error {
	problems := []error{
		within("Spec.Groups.Largest", s.Groups.Largest, 1, mostUnits/2),
		within("Spec.Groups.Zones", s.Groups.Zones, 0, mostZones),
		within("Spec.Groups.Neighbours", s.Groups.Neighbours, 0, mostNeighbours),
		within("Spec.Hazards.Lag", s.Hazards.Lag, time.Second, longestLag),
		within("Spec.Invariants.Budget", s.Invariants.Budget, 0, 1<<30),
		within("Spec.Patience", s.Patience, time.Minute, longestWait),
		within("Spec.Watchdog", s.Watchdog, time.Millisecond, longestWait),
	}
	if s.New == nil {
		problems = append(problems, errors.New("Spec.New is nil"))
	}
	if s.Cloud.Now != nil || s.Cloud.Seed != 0 {
		problems = append(problems, errors.New("Spec.Cloud sets Now or Seed: use Spec.ManualClock or Spec.Seed"))
	}
	for _, field := range s.Invariants.HandsOff {
		if !apiName.MatchString(field) {
			problems = append(problems, fmt.Errorf("Spec.Invariants.HandsOff has %q, which is not spelt as the API would", field))
		}
	}
	for name, rule := range s.Invariants.Always {
		if rule == nil {
			problems = append(problems, fmt.Errorf("Spec.Invariants.Always[%q] is nil", name))
		}
	}
	return errors.Join(problems...)
}

func within[T cmp.Ordered](name string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %v, and must be from %v to %v", name, value, least, most)
	}
	return nil
}
