package main

import (
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

// useOneThread suits a client that makes one call at a time. Given more threads, net/http wakes another for every
// request, only to watch the connection. GOMAXPROCS overrules it.
func useOneThread() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}

// useAllThreads undoes useOneThread.
func useAllThreads() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.SetDefaultGOMAXPROCS()
	}
}

// onSecondConn returns an [http.Server.ConnState] that calls f the first time that two connections are open at once.
func onSecondConn(f func()) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	f = sync.OnceFunc(f)
	return func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			if open.Add(1) > 1 {
				f()
			}
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		default:
		}
	}
}
