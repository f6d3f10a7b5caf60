// Package fake is an in-memory EC2 Auto Scaling that real AWS clients talk to.
//
// A [Cloud] is one account in one region. Its groups follow the rules of package capacity over time, and the same
// instances can be seen and ended through EC2, register with load balancers, and are announced on SQS queues. Code under
// test needs only another aws.Config ([Cloud.Config]), HTTP transport ([Cloud.Transport]) or endpoint
// ([Cloud.ServeHTTP]), so its retries, paginators, waiters and error types are the real ones.
//
// A test arranges the cloud with [Cloud.Seed] or [Cloud.Load], moves time with [Cloud.Advance], makes trouble with
// [Cloud.Inject], [Cloud.Intercept] and [Cloud.Apply], and judges by [Cloud.Group], [Cloud.Calls] and [Cloud.Events].
//
// # Time
//
// The cloud's time is time.Now plus whatever Advance has added, so in a testing/synctest bubble it is the bubble's.
// [Options.Now] gives it another clock. Whatever has fallen due happens, at its proper time, when the cloud is next
// called. The cloud wakes itself only during a long poll, and under [Cloud.KeepTime].
//
// # Limits
//
// The fake has never been compared with a live account: docs/fidelity.md gives the evidence for each rule. Signatures
// and permissions are not checked. What the fake does not model it refuses, with an error that names it; see
// [Cloud.Unmodelled] and [Options.Fallback].
package fake
