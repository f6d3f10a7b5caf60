package check_test

import "testing"

func TestMembersAgree(t *testing.T) {
	expect(t, "MembersAgree", `rules MembersAgree`, []testCase{
		{"it is opt-in", `
			rules MembersAgree=false
			refresh; Describe; members`},
		{"all, and a placeholder", `refresh; Describe; members a b c node-1`},
		{"some are missing", `reconcile; Describe; members a  => missing | by Reconcile | lack b and c`},
		{"New need not list them", `start; Describe; members`},
		{"it has no Members", `refresh; Describe`},
		{"a list that is never updated", `
			wait 1m; others: a Gone terminated, d InService
			refresh; Describe; members a b c  => missing | lack d, => gone | include a,`},
		{"those that are not in service may be listed or not", `
			group 0/2/5 a b:Pending c:Terminating
			refresh; Describe; members a
			refresh; Describe; members a b c`},
		{"no read, or a stale one", `
			refresh; members
			refresh; Describe stale-read; members`},
		{"changes after the read may be shown or not", `
			group 0/3/5 a b c:Pending
			refresh; Describe; others: a Gone terminated, b Gone terminated, c InService, d InService; members a d`},
		{"one that comes back after the read", `
			do; Detach a: a Gone
			wait 1m
			reconcile; Describe; Attach a: a InService; members a b c`},
		{"one that it means to remove", `
			remove a; fails
			refresh; Describe; members b c`},
		{"not one that was interrupted, and is still listed", `
			interrupt a
			refresh; Describe; members b c  => missing`},
		{"one of another group", `
			driven batch 0/1/5 x
			refresh; Describe in=batch; members x a in=batch  => gone | members of batch include a,`},
		{"a cache that has had its time to expire", `
			wait 1m; others: d InService
			wait 2h; others: e InService
			refresh; overdue; members a b c  => missing | lack d,`},
	})
}
