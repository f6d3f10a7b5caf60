// Package capacity holds the rules by which an EC2 Auto Scaling group's capacity moves, as pure values and transitions.
//
// Production code needs six names:
//
//   - [Size] is min, desired and max. It says whether AWS accepts a size, what a write does to it, and how much may go.
//   - [SizeUpdate] names the parts of a size to change.
//   - [Range] is what a cache can know of desired capacity.
//   - [State] is an instance's lifecycle state, and says whether that counts as capacity.
//   - [ErrBelowMin] and [ErrAboveMax] match a refused change, with errors.Is.
//
// For example, before draining a node:
//
//	size := capacity.Size{Min: 1, Desired: 1, Max: 10}
//	if _, err := size.Terminate(1, true); errors.Is(err, capacity.ErrBelowMin) {
//		return // AWS would refuse to remove it
//	}
//
// [SizeRange] is a [Range] for each part of a size, and [Spread] picks instances that can go without unbalancing zones.
//
// The rest models a whole group over time. Package fake runs on it, and tests use it to arrange and inspect a cloud.
//
// # A group
//
// [Group] is an immutable value, made by [New] from [Options]. [Group.Apply] carries out a [Command] and [Group.Advance]
// lets time pass, and each returns the next state and the [Event] values that happened. A refused command returns a
// [Refusal]. The commands are:
//
//   - for the group: [SetDesired], [Update], [Suspend], [Resume], [StartRefresh], [ExecutePolicy], [PutTrackingPolicy];
//   - for instances: [Terminate], [Detach], [EnterStandby], [ExitStandby], [CompleteAction];
//   - for what happens outside Auto Scaling: [Disturb], [SetMetric], [SetLoad];
//   - and [By], which names the sender of any of them.
//
// The rest of the names describe a group:
//
//   - how it is set up: [Settings], [Hook], [WarmPool], [ScalingPolicy], [TrackingPolicy];
//   - the world that it is in: [Timing], [Conditions], [Assumptions];
//   - what it holds: [Counts], [Instance], [LifecycleAction], [Suspension];
//   - what happens to it: [Resized], [InstanceChanged], [HookCalled], [HookEnded], [Activity], [Refresh], and the [Cause].
//
// For the API's other operations, call package fake through the SDK. Its Cloud.Group returns the result as a Group.
//
// There is no clock, goroutine, lock or random source, so equal inputs give equal results, and values are safe to share.
// docs/capacity.md gives the cost of a step, and the laws that hold for every sequence of commands.
//
// Nothing here has run against AWS. Ids such as TERM-03 name rules in docs/fidelity.md, LB-02 in docs/balancers.md and
// TRACK-04 in docs/tracking.md, which give the evidence for each and say which are assumed.
package capacity
