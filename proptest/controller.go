package proptest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// Controller adapts the code under test. Every field is optional: the harness generates the steps, and checks the
// invariants, that the fields make possible. An error from a method is an allowed outcome, since a refusal at min is
// correct.
type Controller struct {
	// Grow asks for n more units of capacity.
	Grow func(ctx context.Context, n int) error
	// Remove asks for an instance to be removed. It may be one that is leaving already, or has just gone.
	Remove func(ctx context.Context, instanceID string) error
	// RemoveBatch asks for several different instances to be removed.
	RemoveBatch func(ctx context.Context, instanceIDs []string) error
	// Refresh asks the controller to bring its view up to date. It may decline to read.
	Refresh func(ctx context.Context) error
	// Actions are steps of your own, by a name of letters, digits, '-' and '_'. Each is given a number from 0 to 9 to use
	// as it likes.
	Actions map[string]func(ctx context.Context, n int) error

	// Reconcile makes one pass toward a target, which the harness changes now and then.
	Reconcile func(ctx context.Context, target Target) error

	// Run is one long call, which goes on while the steps of the trace happen around it. It may work until it is done,
	// like a rolling update, or until its context ends. If it returns an error after a fault has hit it, the controller is
	// restarted, as an operator would. Any other return is final.
	Run func(ctx context.Context) error

	// Close is called once the context given to [Spec.New] has ended, to stop goroutines that do not watch it.
	Close func()

	// Desired returns the desired capacity that the controller believes the group has, without I/O. For a plain number,
	// use [capacity.Exactly]. It switches on [SizeAgrees].
	Desired func() capacity.Range
	// Members returns the ids that the controller believes are in the group, placeholders included, without I/O. If it is
	// set, instances to remove are drawn from it. A provider id, which ends in a slash and an instance id, will do.
	Members func() []string
	// Groups returns the names of the groups that the controller knows, without I/O. It switches on [Complete].
	Groups func() []string
	// Goal returns nil if the group is as the controller should leave it, and otherwise says what is amiss. It switches on
	// [Converges].
	Goal func(State) error
	// Invariants holds your own rules, by name. They are checked after each step, and may look into the controller.
	Invariants map[Invariant]func(State) error

	// Drains promises that the controller calls [Env.Drain] for each instance that it chooses to end. That extends
	// [NoCollateral] and [OncePerRemoval] to Reconcile, Run and Actions, whose intent the harness cannot otherwise know.
	Drains bool

	_ struct{}
}

// Target is what [Controller.Reconcile] works toward. It starts as the generated group's size, at revision 0.
type Target struct {
	// Size is any size that AWS accepts, zeros included.
	Size capacity.Size
	// Revision rises when something other than the size changes: a new image, say.
	Revision int

	_ struct{}
}

// State is the truth that a goal or a rule judges.
type State struct {
	// Group is the group now, and Start is the group before the controller first started. Either may not exist.
	Group, Start capacity.Group
	// Target is the latest target for [Controller.Reconcile].
	Target Target
	// Cloud gives the rest, such as EC2's instances and the call log.
	Cloud *fake.Cloud

	_ struct{}
}

// Env is the world of one trace.
type Env struct {
	// Config reaches the cloud, for clients of any service. Its retryer makes three attempts, with no pause between them.
	Config aws.Config
	// Group is the name of the group under test.
	Group string
	// Groups holds that name and those of its neighbours, sorted.
	Groups []string
	// Lag is the most that a read or a write lags: see [Hazards.Lag].
	Lag time.Duration
	// Cloud is the cloud itself: for a transport or a server, for following events, and for set-up. Every API call to it
	// is judged as the controller's, whatever its credentials. Changes made through Cloud.Apply are someone else's.
	Cloud *fake.Cloud

	run *run
}

// Drain tells the harness that the controller has emptied an instance, and means it to go. See [Controller.Drains] and
// [NoOrphans].
func (e Env) Drain(instanceID string) {
	if e.run != nil {
		e.run.drain(instanceID)
	}
}

// Undrain tells the harness that the controller has put a drained instance back to work.
func (e Env) Undrain(instanceID string) {
	if e.run != nil {
		e.run.undrain(instanceID)
	}
}

// abilities is what the generator and the judges need to know of a controller.
type abilities struct {
	grow, remove, batch, refresh, reconcile, run bool
	members, drains                              bool
	actions                                      []string
}

func (c Controller) abilities() abilities {
	return abilities{
		grow: c.Grow != nil, remove: c.Remove != nil || c.RemoveBatch != nil, batch: c.RemoveBatch != nil,
		refresh: c.Refresh != nil, reconcile: c.Reconcile != nil, run: c.Run != nil,
		members: c.Members != nil, drains: c.Drains, actions: slices.Sorted(maps.Keys(c.Actions)),
	}
}

// choosesForItself reports whether the controller may act for reasons that no step states.
func (a abilities) choosesForItself() bool {
	return a.run || a.reconcile || len(a.actions) > 0
}

// onlyRuns reports whether there is nothing left to ask of the controller once Run has returned.
func (a abilities) onlyRuns() bool {
	return a.run && !a.grow && !a.remove && !a.reconcile && len(a.actions) == 0
}

func (c Controller) validate(spec Spec) error {
	if c.Run != nil && spec.ManualClock {
		return errors.New("Controller.Run needs virtual time, so it cannot be used with Spec.ManualClock")
	}
	if spec.Invariants.StrictSize && c.Desired == nil {
		return errors.New("Invariants.StrictSize has nothing to judge without Controller.Desired")
	}
	for name, action := range c.Actions {
		if action == nil || !isName(name) {
			return fmt.Errorf("Controller.Actions[%q] needs a function, and a name of letters, digits, '-' and '_'", name)
		}
	}
	for name, rule := range c.Invariants {
		if rule == nil {
			return fmt.Errorf("Controller.Invariants[%q] is nil", name)
		}
	}
	return nil
}
