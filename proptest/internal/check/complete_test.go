package check_test

import "testing"

func TestComplete(t *testing.T) {
	expect(t, "Complete", `
		neighbour batch 0/0/5
		neighbour web 0/0/5`, []testCase{
		{"all, and more", `
			refresh; Describe in=all; knows batch other web workers
			end; known batch web workers`},
		{"it stops at the first page, which is reported once", `
			refresh; Describe in=all short-pages; knows batch
				=> missing | by Refresh | 2 of the 3 groups: web and workers
			refresh; Describe in=all; knows batch
			end; known`},
		{"it has no Groups", `
			refresh; Describe in=all
			end`},
		{"New need not list them", `start; Describe; knows`},
		{"a refresh that does not list groups", `refresh; DescribeTags; knows`},
		{"one that fails", `refresh; Describe in=all; fails; knows`},
		{"one that meets a fault", `refresh; Describe in=all stale-read; knows`},
		{"one beside another caller", `do; meanwhile refresh; second Describe in=all; knows`},
		{"groups that are being deleted, or have gone", `
			wait 1m; others in=batch: deleting; others in=web: deleted
			refresh; Describe in=all; knows workers`},
		{"in the end there is no excuse", `end; known batch workers  => missing | by nobody | groups: web`},
	})
}
