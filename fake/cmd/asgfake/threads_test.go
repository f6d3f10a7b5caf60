package main

import (
	"net/http"
	"testing"
)

func TestOnlyConnectionsThatOverlapCountAsASecond(t *testing.T) {
	calls := 0
	report := onSecondConn(func() { calls++ })
	for _, state := range []http.ConnState{
		http.StateNew, http.StateActive, http.StateClosed, http.StateNew, http.StateHijacked, http.StateNew, http.StateIdle,
	} {
		report(nil, state)
	}
	equal(t, "calls after connections in turn", calls, 0)
	report(nil, http.StateNew)
	report(nil, http.StateNew)
	equal(t, "calls after three at once", calls, 1)
}
