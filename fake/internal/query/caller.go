package query

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
)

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
