package api

import (
	"time"
	_ "unsafe" // for linkname

	_ "k8s.io/client-go/tools/cache" // so that it is initialized first
)

// An informer that never resyncs waits on this channel of client-go's, which was made outside any bubble, so that virtual
// time would stop. Nothing is ever sent on it, and so nil does as well. In a client-go without it, this is a variable of
// our own.
//
//go:linkname neverExitWatch k8s.io/client-go/tools/cache.neverExitWatch
var neverExitWatch <-chan time.Time

func init() { neverExitWatch = nil }
