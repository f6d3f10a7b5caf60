// Package query speaks AWS's Query protocol, both ways: form-encoded requests in, XML replies out.
//
// One reflection codec serves the SDK's own Auto Scaling structs and, in EC2's dialect of the protocol, the small
// structs of package ec2. The package also defines the shape in which a service hands an operation to the call path.
package query

import "time"

// Env is what the call path tells an operation.
type Env struct {
	Now      time.Time
	Actor    string
	Stale    time.Duration // a read answers as of Now-Stale
	PageSize int           // if > 0, pages hold at most this many records
	Reverse  bool          // what AWS lists in no promised order is listed backwards
	Caller   Caller
}

// Reply appends a response body. It runs outside the cloud's lock, so it holds no mutable state.
type Reply func(buf []byte, requestID string) []byte

// Operation is a decoded request, ready to run.
type Operation struct {
	ReadOnly bool
	// Run is called under the cloud's lock. Its errors are *Error, and then nothing has changed.
	Run func(Env) (Reply, error)
}
