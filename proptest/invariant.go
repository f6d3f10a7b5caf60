package proptest

// Invariant names a rule that a trace can break. Rules of your own take any other name.
type Invariant string

// The invariants. The first four are always on, as far as the [Controller] gives what they need. None counts a refusal
// at min, more instances than max, or AWS's own replacements against the controller. A rebalance counts only with a
// [Workload], if it loses a job and the controller's call had left the zones uneven.
const (
	// SizeAgrees holds if, after each step, [Controller.Desired] holds either the true desired capacity or one that the
	// controller's replies allow.
	//
	// A read allows what it showed, unless that is older than a write that has been acknowledged. A Refresh or Reconcile
	// that succeeds, two lags after the last write, leaves only what it read. An acknowledged write changes each size as it
	// would change the group. A write with no reply allows both outcomes, until the controller has made its next. So a
	// change by someone else is no failure until a refresh has shown it. A Refresh may decline to read, but at the end of a
	// trace it has [Spec.Patience] to catch up.
	//
	// Every invariant blames by the same account: a write is at fault if the controller had been told the true size, or if
	// it would have done harm in every state that the replies allow.
	SizeAgrees Invariant = "SizeAgrees"

	// NoCollateral holds if no call of the controller's costs a busy instance, by whatever route and in whichever group, and
	// none changes a neighbouring group. An instance is busy if it was in service and healthy when the step began, and has
	// been neither drained nor named for removal. It is lost when it begins to terminate or its machine stops, and not when
	// it is detached or put in standby: it stays busy there. A removal may end one instance for each id that is no instance,
	// since that may be the controller's own name for one.
	//
	// Reconcile, Run and Actions are judged only with [Controller.Drains]. Such a controller may drain an instance while a
	// termination hook holds it, but must not complete the hook first.
	NoCollateral Invariant = "NoCollateral"

	// OncePerRemoval holds if removing an instance lowers desired capacity by at most its weight, across all API callers,
	// retries and repeated requests. A request that names a placeholder, which is any id that is no instance, is not held
	// to an amount. Reconcile, Run and Actions are judged as for NoCollateral.
	OncePerRemoval Invariant = "OncePerRemoval"

	// NoDroppedTraffic holds if no call of the controller's stops an instance that is taking traffic: one that a load
	// balancer has as healthy, or is still draining.
	NoDroppedTraffic Invariant = "NoDroppedTraffic"

	// AsAsked holds if Grow, Shrink and Remove move desired capacity as they were asked to by the time that they return. Grow
	// and Shrink move it by n, or less if a bound is in the way or they return an error. A Remove that returns nil lowers it
	// by the weight of the instances that were in service, if min leaves room. None ever moves it the other way. A removal
	// whose instance AWS ends first is not judged.
	AsAsked Invariant = "AsAsked"

	// Progress holds if a valid request that meets no fault returns nil, and has its effect by the end of the trace. A request
	// is valid if the bounds leave room for it, and the controller has been shown what it names: an instance in service, or
	// for a placeholder or a Shrink, capacity that is missing. A Refresh that meets no fault must return nil too.
	Progress Invariant = "Progress"

	// MembersAgree holds if, after a Refresh or Reconcile with a fresh read, [Controller.Members] has every instance that is in
	// service, and none that has left the group.
	MembersAgree Invariant = "MembersAgree"

	// HandsOff holds if no write sends a field in [Invariants.HandsOff], even with the value that it already has.
	HandsOff Invariant = "HandsOff"

	// Converges holds if, once faults stop, [Controller.Goal] is met within [Spec.Patience] and no refused write goes on
	// being repeated. Meanwhile the controller gets a Refresh and a Reconcile every minute. Faults that your own code
	// injects are not stopped.
	Converges Invariant = "Converges"

	// Recovers holds if a run with faults ends as the same run does without them: in sizes, capacity by state, instances on
	// an old template, instances and volumes outside any group, hooks, suspended processes, a warm pool's settings
	// and instance refreshes. What differs between two runs without faults is left out, and so is a run whose twin
	// misses its goal. It judges Reconcile and Run, on the
	// traces in which nothing changes the goal after the first fault. Another writer's resize does that, as does a scaling
	// policy's, and so does an earlier one that a stale read may hide.
	Recovers Invariant = "Recovers"

	// Quiet holds if, once faults stop, the controller stops writing within [Spec.Patience]: for two passes running, or
	// for ten minutes if Run has not returned. A write beyond AWS counts only in a loop that never pauses.
	Quiet Invariant = "Quiet"

	// Complete holds if [Controller.Groups] has every one of [Env.Groups] that still exists, and not the group that
	// [Groups.Untagged] adds: after each Refresh or Reconcile that lists groups and meets no fault but short pages, and at
	// the end of the trace.
	Complete Invariant = "Complete"

	// Budget holds if no call of a method makes more than [Invariants.Budget] API calls. New is exempt, and so is a call
	// that a fault has hit. A [Controller.Run] is judged as a whole, if it returns and no hazard has kept it waiting.
	Budget Invariant = "Budget"

	// NoOrphans holds if the controller sees through what it starts. At the end, no instance that it drained, detached, put
	// in standby or launched outside a group is left running, no process that it suspended for a while is left suspended,
	// and no group that it deleted has left a volume behind. A request that a fault made fail is made again first. Without a
	// Reconcile or a Run, an instance that such a request drained is its caller's to see to.
	//
	// The controller is also expected to answer lifecycle hooks, unless [Invariants.IgnoreHooks] is set: none may time out
	// once it has been at work for two minutes with no fault.
	NoOrphans Invariant = "NoOrphans"

	// MaxSurge holds if desired capacity, with the instances that the controller has detached or put in standby, is never
	// taken more than [Invariants.MaxSurge] units over the group's size. That size is the one at the start or, if
	// targets, requests or other writers have moved it, the largest that it has been. In the end the surge must be given back.
	MaxSurge Invariant = "MaxSurge"

	// MaxUnavailable holds if the controller never drains or ends an instance when that leaves the group more than
	// [Invariants.MaxUnavailable] units short of its size, or of the smallest that it has been. Neither a removal that
	// was asked for counts, nor what others have taken since the controller last looked, nor a scale-in in which they have a
	// share. An instance that it has detached or put in standby is at work until it is drained or ended.
	MaxUnavailable Invariant = "MaxUnavailable"

	// MaxDrained holds if no more than [Invariants.MaxDrained] instances are ever drained and not yet terminating.
	MaxDrained Invariant = "MaxDrained"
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
	// Unrepeatable is a failure that did not happen again in 20 replays of the same trace.
	Unrepeatable Invariant = "Unrepeatable"
	// Idle is a search that proved nothing: the controller never called the cloud, or one of its methods was asked for
	// something valid and never once did it.
	Idle Invariant = "Idle"
	// Unmodelled is a run that met a call which the fake does not model, or which [Spec.Fallback] only ever answered with
	// 404, 405 or 501. What lies past that call is untested.
	Unmodelled Invariant = "Unmodelled"
	// Unfinished is a run that was cut short, by go test's -timeout for example.
	Unfinished Invariant = "Unfinished"
	// Outdated is a file in [Spec.Known] that no longer fails, and so would let its bug come back unseen.
	Outdated Invariant = "Outdated"
	// Misuse is a fault in the test: an invalid [Spec] or [Controller], an error from [Spec.Setup], a trace that does not
	// suit the controller, or a client that was not built from [Env.Config].
	Misuse Invariant = "Misuse"
)
