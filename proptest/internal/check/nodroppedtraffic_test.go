package check_test

import "testing"

func TestNoDroppedTraffic(t *testing.T) {
	expect(t, "NoDroppedTraffic", ``, []testCase{
		{"ended through EC2", `
			remove a; EC2Terminate a serving: a terminated  => ended | by Remove [TerminateInstances] | ended a`},
		{"detached, and stopped while it drains", `
			remove a; Detach a serving: a Detaching, a Gone; EC2Stop a serving: a stopped  => ended | [StopInstances]`},
		{"a write that lands late", `
			remove a; EC2Terminate a serving late-write; after 5s; later: a terminated  => ended`},
		{"it takes no traffic", `remove a; EC2Terminate a: a terminated`},
		{"the call is refused", `remove a; EC2Terminate a serving refused`},
		{"the group drains it first", `
			remove a; Terminate a serving: a Terminating
			wait 2m; after 1m; later: a terminated`},
		{"someone else ends it", `remove a; Protect a serving; interrupt a`},
		{"it had been stopped once before", `
			wait 1m; others: a stopped, a running
			remove a; EC2Terminate a serving: a terminated  => ended`},
	})
}
