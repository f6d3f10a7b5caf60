// Package asgclient sizes and deletes EC2 Auto Scaling groups, and keeps a cache of them that says how much it knows.
//
//	client := asgclient.New(autoscaling.NewFromConfig(cfg), asgclient.Options{})
//	err := client.TerminateAndDecrement(ctx, "workers", "i-0123456789abcdef0")
//	view, _ := client.View("workers") // no I/O
//
// Auto Scaling has no conditional write, its terminate call has no idempotency token, and a reply can be lost. A cached
// size that is a single number must therefore sometimes be wrong. This cache holds a [capacity.Range].
//
// # The guarantee
//
// While a [Client] is the only writer of a group's size, and reads and requests lag by at most [Options.Window], the
// group's min, desired capacity and max are always within the cached ranges, and each range is one value whenever the
// replies allow. With other writers the cache is true as of its last accepted read. No write that may have taken
// effect is sent twice.
//
// However busy the client is, a write that is worked out from a size rests on a read made just before it,
// the cache catches up with other writers if it is refreshed, and waits end.
//
// It assumes that:
//
//   - A read shows the group as it was at most one window before the read began. Reads may go backwards.
//   - A request takes effect before its reply, or within one window of the client giving up on it, or never.
//   - A request refused with a 4xx status and an AWS error code had no effect, batch terminates aside.
//   - Any earlier process stopped writing before [New] was called. With leader election, call New on winning.
//   - Nothing beneath the SDK, such as a proxy, repeats a request.
//
// Scaling policies, scheduled actions, changes of weights, and attach, detach and standby calls that move desired
// capacity are other writers. So is another Client.
//
// # The rules
//
//  1. A group has one write at a time, and only one that is sure to have had no effect is tried again.
//  2. The range widens before a write is sent. A refusal restores it.
//  3. An acknowledged set closes the range. An acknowledged terminate does so only if its reply states the new
//     capacity, since the instance may have been leaving already. No instance is terminated twice.
//  4. After a write whose outcome is unknown, the next write waits for a read to settle it.
//  5. A read's size is accepted only if the read began after the window, and no write that could change the
//     size has begun since.
//  6. Writes pause for an accepted read once reads have gone unaccepted for a window, or one shows another writer.
//  7. A write that is worked out from a size rests on a read made for it, never on the cache alone.
//
// # Waiting
//
// Calls wait where the rules require, within their context. Above all, a new Client waits until it is two windows old,
// 10 seconds by default, before its first read: see [Options.SkipStartupWait]. The clock is package time's, so under
// testing/synctest no wait takes real time.
package asgclient
