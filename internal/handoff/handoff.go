// Package handoff lets the harness see which line of a controller asked for a call that asgclient makes in a goroutine of
// its own, whose stack does not show it.
package handoff

import "context"

// Note is called in the goroutine that asks, and returns the context that goes with its request. Package proptest
// replaces it as a test binary starts.
var Note = func(ctx context.Context) context.Context { return ctx }
