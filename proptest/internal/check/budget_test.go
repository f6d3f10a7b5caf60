package check_test

import "testing"

func TestBudget(t *testing.T) {
	expect(t, "Budget", `rules Budget=2`, []testCase{
		{"zero is no limit", `
			rules Budget=0
			refresh; Describe`},
		{"at the limit, and over it", `
			refresh; Describe; Describe
			grow 1; Describe; SetDesired; Describe
				=> over | by Grow | one grow made 3 API calls, and the budget is 2`},
		{"New is exempt", `start; Describe; Describe; Describe`},
		{"so is a call that any fault has hit", `refresh; Describe short-pages; Describe; Describe`},
		{"so is one that waited for slow instances", `
			layout SlowBoots
			grow 1; Describe; after 1m; Describe; Describe
			grow 1; Describe; Describe; Describe  => over`},
		{"or for launches that fail", `grow 1; launches-fail; Describe; after 1m; Describe; Describe`},
		{"but not one that only took its time", `grow 1; Describe; after 1m; Describe; Describe  => over`},
		{"calls have owners", `refresh; Describe; Describe run; Describe background; Describe`},
		{"Run is judged as a whole", `
			wait 1m; run starts; Describe; Describe
			wait 1m; SetDesired; run returns  => over | by Run [SetDesiredCapacity]: Run made 3`},
		{"by its own calls", `
			wait 1m; run starts; Describe
			refresh; Describe; Describe
			wait 1m; Describe; run returns`},
		{"only if it returns", `
			wait 1m; run starts; Describe; Describe; Describe
			restart; run starts
			wait 1m; Describe; run returns`},
		{"a Run that met a fault", `wait 1m; run starts; Describe throttle; Describe; Describe; run returns`},
		{"a Run that had to wait for launches", `
			wait 1m; launches-fail; run starts; Describe
			wait 1m; Describe; Describe; run fails
			restart; run starts
			wait 1m; Describe; Describe; Describe; run returns  => over`},
		{"for slow boots", `
			layout SlowBoots
			wait 1m; run starts; Describe; Describe; Describe; run returns`},
		{"for slow terminations", `
			layout SlowTerminations
			wait 1m; run starts; Describe; Describe; Describe; run returns`},
	})
}
