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
// The rest models a whole group over time. Package fake runs on it, and tests use it to arrange and inspect a cloud.
//
// # A group
//
// [Group] is an immutable value, made by [New] from [Options]. [Group.Apply] carries out a [Command] and [Group.Advance]
// lets time pass, and each returns the next state and the [Event] values that happened. A refused command returns a
// [Refusal]. Read a group through [Group.Counts], [Group.Instances] and the like.
//
// There is no clock, goroutine, lock or random source, so equal inputs give equal results, and values are safe to share.
// A step costs O(log n) for each instance that it touches, and old states are cheap to keep. Changing settings,
// suspending a health process, starting or ending a refresh and deleting the group touch every instance.
//
// # Configuration
//
//   - The group's own: [Settings], [LaunchSpec], [Hook], [WarmPool], [Schedule], [ScalingPolicy], [TrackingPolicy].
//   - Its surroundings: [Timing], [Conditions], [LaunchFailure], [Assumptions].
//
// # Commands
//
//   - The group: [SetDesired], [Update], [Suspend], [Resume], [Delete].
//   - Instances: [Terminate], [LaunchNow], [Attach], [Detach], [EnterStandby], [ExitStandby], [SetProtection], [SetHealth].
//   - Hooks: [PutHook], [DeleteHook], [CompleteAction], [Heartbeat].
//   - Warm pools: [PutWarmPool], [DeleteWarmPool].
//   - Refreshes: [StartRefresh], [CancelRefresh], [RollbackRefresh].
//   - Automatic scaling: [PutSchedule], [DeleteSchedule], [ExecutePolicy], [PutTrackingPolicy], [DeleteTrackingPolicy].
//   - What happens outside Auto Scaling: [Disturb], [SetMetric], [SetLoad], [SetDrainTime].
//   - [By] names the sender of any of them.
//
// # Events
//
// They are [Resized], [InstanceChanged], [ActivityChanged], [HookCalled], [HookEnded], [RefreshChanged] and [Deleted].
// A [Cause] and its [Reason] say why something happened, and who brought it about.
//
// # Laws
//
// These hold for every sequence of commands:
//
//   - A refused command changes nothing.
//   - Min <= Desired <= Max. The number of instances may pass Max.
//   - Advancing to b equals advancing to a and then to b.
//   - Left alone, a group settles, unless a schedule, a maximum lifetime, a launch hook that abandons or tracking policies
//     that undo each other keep it busy, or launches fail and [Timing.GiveUp] is zero.
//   - Old values never change, and the events replay to the state.
//
// Nothing here has run against AWS. Ids such as TERM-03 name rules in docs/fidelity.md, LB-02 in docs/balancers.md and
// TRACK-04 in docs/tracking.md, which give the evidence for each and say which are assumed.
package capacity
