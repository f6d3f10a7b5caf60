// Package asgclient sizes and deletes EC2 Auto Scaling groups, and keeps a cache of them that says how much it knows.
//
//	client := asgclient.New(autoscaling.NewFromConfig(cfg), asgclient.Options{})
//	err := client.TerminateAndDecrement(ctx, "workers", "i-0123456789abcdef0")
//	view, _ := client.View("workers") // no I/O
//
// Auto Scaling has no conditional write, its terminate call has no idempotency token, and a reply can be lost. A cached
// size that is a single number must therefore sometimes be wrong. This cache holds a [capacity.Range].
//
// While a [Client] is the only writer of a group's size, and reads and requests lag by at most [Options.Window], the
// group's size is always within the cached ranges, and no write takes effect twice. With other writers the cache is true
// as of its last accepted read. docs/client.md lists the assumptions. These rules give the guarantee:
//
//  1. A group has one write at a time. Callers that wait their turn share the next request.
//  2. The range widens before a write is sent. A refusal restores it.
//  3. An acknowledged set closes the range. An acknowledged terminate does so only if its reply states the new
//     capacity, since the instance may have been leaving already.
//  4. After a write whose outcome is unknown, a read finds out what happened before anything else is sent.
//  5. A read's size is accepted only if the read began a window after the last write, or agrees with the cache.
//  6. Writes pause for an accepted read once reads have gone unaccepted for a window.
//  7. A write that is worked out from a size rests on a read made for it, never on the cache alone.
//
// Calls wait where the rules require, within their context. Above all, a new Client waits 10 seconds before its first
// read: see [Options.SkipStartupWait]. Under testing/synctest no wait takes real time.
package asgclient
