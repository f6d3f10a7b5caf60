package proptest

// Invariant names a rule that a trace can break. Rules of your own take any other name.
type Invariant string

// The invariants. The first three are always on, as far as the [Controller] gives what they need. None counts a refusal
// at min, more instances than max, or AWS's own rebalancing and replacements against the controller.
const (
	// SizeAgrees holds if desired capacity is within [Controller.Desired] after each step. A stale read is no excuse for
	// undoing a write that was acknowledged.
	//
	// The controller is not expected to know what it has not been told. It is excused at the start until it has read the
	// group; after another writer's change, or a late write; after a stale read that hides such a change; and after it
	// terminates an instance that had begun to leave since its last refresh. The excuse lasts until it sets the size, or
	// until a Refresh or Reconcile succeeds with a fresh read more than two lags after its last write. After a method that
	// moved the size and returned an error, it is excused in the same way, but only until its next successful write.
	// A Refresh may decline to read, but at the end of a trace it loses the excuse once [Spec.Patience] has passed.
	// [Invariants.StrictSize] leaves only the excuses of the start and of another writer.
	SizeAgrees Invariant = "SizeAgrees"

	// NoCollateral holds if the controller's writes never cost a busy instance: AWS picks none for a scale-in that the
	// controller caused, and a removal ends no instance but those asked for. An instance is busy if it was in service when
	// the step began, and has been neither drained nor named for removal.
	//
	// AWS has no conditional write, so overwriting another writer's change is excused until the controller has had a fresh
	// read of it. Reconcile, Run and Actions are judged only with [Controller.Drains].
	NoCollateral Invariant = "NoCollateral"

	// OncePerRemoval holds if removing an instance lowers desired capacity by at most its weight, across all API callers,
	// retries and repeated requests. A request that names a placeholder, which is any id that is no instance, is not held
	// to an amount. Other writers and unknown intent are excused as for NoCollateral.
	OncePerRemoval Invariant = "OncePerRemoval"

	// AsAsked holds if Grow and Remove move desired capacity as they were asked to by the time that they return. Grow
	// raises it by n, or less if max is in the way or it returns an error. A Remove that returns nil lowers it by the
	// weight of the instances that were in service, if min leaves room. A step that meets another writer's change, or
	// that begins with one unseen, is excused, and so is one with a write still on its way, or whose instance
	// AWS ends first. It is not judged beside a [Controller.Run], whose writes could be taken for the step's.
	AsAsked Invariant = "AsAsked"

	// HandsOff holds if no write sends a field in [Invariants.HandsOff], even with the value that it already has.
	HandsOff Invariant = "HandsOff"

	// Converges holds if, once faults stop, [Controller.Goal] is met within [Spec.Patience] and no refused write goes on
	// being repeated. Meanwhile the controller gets a Refresh and a Reconcile every minute. Faults that your own code
	// injects are not stopped.
	Converges Invariant = "Converges"

	// Quiet holds if, once faults stop, the controller stops writing within [Spec.Patience]: for two passes running, or
	// for ten minutes if Run has not returned.
	Quiet Invariant = "Quiet"

	// Complete holds if [Controller.Groups] has every one of [Env.Groups] that still exists: after each Refresh or
	// Reconcile that lists groups and meets no fault but short pages, and at the end of the trace.
	Complete Invariant = "Complete"

	// Budget holds if no call of a method makes more than [Invariants.Budget] API calls. New is exempt, and so is a call
	// that a fault has hit. With a [Controller.Run], only the whole of a Run that returns is judged.
	Budget Invariant = "Budget"

	// NoOrphans holds if, at the end, no instance that the controller drained, detached or put in standby is left
	// running, and no group that it deleted has left a volume behind. The controller is also expected to answer lifecycle
	// hooks, unless [Invariants.IgnoreHooks] is set: none may time out once it has been at work for two minutes with no
	// fault. What a method leaves behind when a fault makes it fail is excused, unless there is a Reconcile or a Run to
	// come back to it.
	NoOrphans Invariant = "NoOrphans"
)

// The ways in which a trace can go wrong besides.
const (
	// Panic is a panic, or a call to t.Fatal, in a function that the harness called.
	Panic Invariant = "Panic"
	// Hang is a method that outlasts [Spec.Patience], a deadlock, or a busy loop. Go cannot stop the goroutines, so they
	// stay until the test binary exits. A trace that ends in a busy loop is therefore cut short, but not shrunk.
	Hang Invariant = "Hang"
	// Leak is a goroutine that is still there ten virtual minutes after the controller was stopped.
	Leak Invariant = "Leak"
	// NoStart is an error from [Spec.New] that no fault accounts for.
	NoStart Invariant = "NoStart"
	// Unrepeatable is a failure that did not happen again when the same trace was replayed.
	Unrepeatable Invariant = "Unrepeatable"
	// Idle is a search that proved nothing, because the controller never called the cloud or never got a write through.
	Idle Invariant = "Idle"
	// Misuse is a fault in the test: an invalid [Spec] or [Controller], an error from [Spec.Setup], or a trace that does
	// not suit the controller. It cannot be accepted.
	Misuse Invariant = "Misuse"
)
