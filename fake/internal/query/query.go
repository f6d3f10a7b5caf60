// Package query speaks AWS's Query protocol, both ways: form-encoded requests in, XML replies out.
//
// One reflection codec serves the SDK's own Auto Scaling structs and, in EC2's dialect of the protocol, the small
// structs of package ec2. The package also defines the shape in which a service hands an operation to the call path.
package query

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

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

// buffers are for encoding replies. Clouds share them, since a property test makes many that answer few calls each.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Encode calls use with the reply's body, which use must not keep.
func (r Reply) Encode(requestID string, use func(body []byte)) {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = r((*buf)[:0], requestID)
	use(*buf)
}

// IsRead reports whether an operation changes nothing, going by its name.
func IsRead(action string) bool {
	return slices.ContainsFunc([]string{"Describe", "Get", "List", "Test"}, func(verb string) bool {
		return strings.HasPrefix(action, verb)
	})
}

// Operation is a decoded request, to be run under the cloud's lock. Its errors are *Error, and then nothing has changed.
type Operation func(Env) (Reply, error)

// Caller is the call that an operation is serving. Its methods are for use under the cloud's lock.
type Caller interface {
	// Endpoint returns the scheme and host at which the caller reached the cloud, and Path the path that it asked for.
	Endpoint() string
	Path() string
	// Hit reports whether a fault of the kind hits the message that the call is about to hand over, and its delay.
	Hit(kind MessageFault) (delay time.Duration, hit bool)
	// Show is told once of each group whose state the reply gives away.
	Show(name string, state capacity.Group)
	// Offer is given the value that the reply encodes, which a client in this process may take with [CopyResult].
	Offer(output any)
	// Defer keeps the caller waiting, and what the operation returns is ignored. The service must then call answer, once, unless
	// withdraw is called first because the caller has gone.
	Defer(withdraw func()) (answer func(Reply, error))
}

// MessageFault is a way for the delivery of a message to go wrong. The values are those of fake.FaultKind.
type MessageFault string

// The faults of delivery.
const (
	DuplicateMessage MessageFault = "duplicate-message"
	LateMessage      MessageFault = "late-message"
	ReverseOrder     MessageFault = "reverse-order"
)
