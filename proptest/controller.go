package proptest

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/runner"
)

// Controller adapts the code under test. Every field is optional: the harness generates the steps, and checks the
// invariants, that the fields make possible. An error from a method is an allowed outcome, since a refusal at min is
// correct.
type Controller struct {
	// Grow asks for n more units of capacity.
	Grow func(ctx context.Context, n int) error
	// Shrink asks for n fewer units and names no instance, as one does to take back a launch that has not happened.
	Shrink func(ctx context.Context, n int) error
	// Remove asks for an instance to be removed. It may be one that is leaving already, or has just gone. It is given an id
	// exactly as Members returned it or, without Members, an instance id.
	Remove func(ctx context.Context, instanceID string) error
	// RemoveBatch asks for several different instances to be removed.
	RemoveBatch func(ctx context.Context, instanceIDs []string) error
	// Refresh asks the controller to bring its view up to date. It may decline to read.
	Refresh func(ctx context.Context) error
	// Actions are steps of your own, by a name of letters, digits, '-' and '_'. Each is given a number from 0 to 9 to use
	// as it likes.
	Actions map[string]func(ctx context.Context, n int) error

	// ForGroup returns the Grow, Shrink, Remove, RemoveBatch, Desired and Members of one of the further groups that
	// [Groups.Driven] adds. Its other fields are not used.
	ForGroup func(name string) Controller

	// Reconcile makes one pass toward a target, which the harness changes now and then.
	Reconcile func(ctx context.Context, target Target) error

	// Run is one long call, which goes on while the steps of the trace happen around it. It may work until it is done,
	// like a rolling update, or until its context ends. If it returns an error, the controller is restarted after a back-off
	// of ten seconds, which doubles up to five minutes. If it returns nil, that is final.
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
	// Concurrent promises that the methods may be called from several goroutines at once. Two calls then overlap now and
	// again, and take turns at each API call in an order that is part of the trace.
	Concurrent bool

	_ struct{}
}

// ErrSkip is for an adapter to return from a method whose precondition does not hold: a request that the controller's
// real caller would never make. The step is then not judged.
var ErrSkip = runner.ErrSkip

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
	// ByController is true if one of [Invariants.Always] is being checked for a change that a call of the controller's
	// brought about, at once or later. It is false for anyone else's change, and for the check after a step.
	ByController bool
	// Hazards are those that are in force, so that a rule can make allowance: LaunchFailures until the group has launched
	// again, say, or Operators during someone's refresh. Those that strike in an instant are never set.
	Hazards Hazards
	// Nodes, Waiting and Lost describe the [Workload]: its nodes, how many jobs wait for one, and how many have been lost.
	Nodes         []Node
	Waiting, Lost int

	_ struct{}
}

// Env is the world of one trace.
type Env struct {
	// Config reaches the cloud, for clients of any service. Its retryer makes three attempts, with no pause between them.
	Config aws.Config
	// Group is the name of the group under test.
	Group string
	// Groups holds that name and those of the other generated groups, sorted.
	Groups []string
	// Queue is the URL of the queue that [Groups.Queue] adds.
	Queue string
	// Lag is the most that a read or a write lags: see [Hazards.Lag].
	Lag time.Duration
	// Cloud is the cloud itself: for a transport or a server, for following events, and for set-up. Every API call to it
	// is judged as the controller's, whatever its credentials. Changes made through Cloud.Apply are someone else's.
	Cloud *fake.Cloud
	// Cluster is the nodes and jobs of [Spec.Workload], or nil without one.
	Cluster *Cluster

	run runner.Env
}

// Call makes a call site of something that the controller does beyond AWS, such as saving its state. The call is in the
// story under its name, and takes a few milliseconds. [Hazards] may refuse it without running f, return an error although
// f has run, move the world before it, or kill the controller on either side of it. Otherwise it returns what f does.
//
// In a process that has been killed it does not run f, and does not return.
func (e Env) Call(ctx context.Context, name string, f func() error) error {
	if e.run.Call == nil {
		return f()
	}
	return e.run.Call(ctx, runner.Outside{Name: name}, func(*history.Call) error { return f() })
}

// Drain tells the harness that the controller has emptied an instance, and means it to go. See [Controller.Drains] and
// [NoOrphans].
func (e Env) Drain(instanceID string) {
	if e.run.Drain != nil {
		e.run.Drain(instanceID, false)
	}
}

// Undrain tells the harness that the controller has put a drained instance back to work.
func (e Env) Undrain(instanceID string) {
	if e.run.Drain != nil {
		e.run.Drain(instanceID, true)
	}
}
