package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

var _ = define(invariant{name: "NoDroppedTraffic", rank: 40, find: noDroppedTraffic})

// noDroppedTraffic finds the calls that stop an instance while a load balancer still sends it requests.
func noDroppedTraffic(e *evidence) (findings []history.Finding) {
	for _, call := range e.Calls {
		for _, id := range call.Serving {
			changes := e.Changes(id)
			i := slices.IndexFunc(changes, func(state history.Instance) bool {
				return state.Since > call.Position && state.Machine != capacity.MachineRunning
			})
			// A group drains an instance that it ends, so a machine that stops later has been given its time. EC2 gives none.
			if i >= 0 && changes[i].By() == call && (call.Service == "ec2" || e.Entries[changes[i].Since].At.Equal(call.At)) {
				findings = append(findings, finding(changes[i].Since, "ended",
					"%s ended %s while it was taking traffic from a load balancer", call.Operation, id).ByCall(call))
			}
		}
	}
	return findings
}
