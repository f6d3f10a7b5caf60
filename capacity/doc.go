// Package capacity holds the rules by which an EC2 Auto Scaling group's capacity moves, as pure values and transitions.
//
// [Size] stands alone, and is what production code imports: it says whether AWS accepts a size, what a write does to
// it, and how much may be removed now. [Range] is what a cache can know of desired capacity.
//
// [Group] models a whole group over time. It is an immutable value: [Group.Apply] carries out a [Command] and
// [Group.Advance] lets time pass, and each returns the next state and the [Event] values that happened. There is no
// clock, goroutine, lock or random source, so equal inputs give equal results, and values are safe to share. A step
// costs O(log n) for each instance that it touches, and old states are cheap to keep. Changing settings, suspending a
// health process, starting or ending a refresh and deleting the group touch every instance.
//
// These laws hold for every sequence of commands:
//
//   - A refused command changes nothing.
//   - Min <= Desired <= Max. The number of instances may pass Max.
//   - Advancing to b equals advancing to a and then to b.
//   - Left alone, a group settles, unless a schedule, a maximum lifetime or a launch hook that abandons keeps it busy,
//     or launches fail and [Timing.GiveUp] is zero.
//   - Old values never change, and the events replay to the state.
//
// Nothing here has run against AWS. Ids such as TERM-03 name rules in docs/fidelity.md, which gives the evidence for
// each and says which are assumed.
package capacity
