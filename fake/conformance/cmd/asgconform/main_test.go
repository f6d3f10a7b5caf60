package main

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// Every request goes to an in-process fake, whatever the flags say.
func TestCommand(t *testing.T) {
	const valid = "-endpoint http://asgkit.invalid -template tiny -subnet subnet-1 -rules TERM-06"
	for name, c := range map[string]struct {
		args, key string
		assume    capacity.Assumptions
		status    int
		says      string
	}{
		"agrees":    {args: valid, key: "key", status: 0, says: "3 questions: 3 same"},
		"differs":   {args: valid, key: "key", assume: capacity.Assumptions{RepeatDecrements: true}, status: 1, says: "desired -1"},
		"no opt-in": {args: "-template tiny -subnet subnet-1", key: "key", status: 2, says: "pass -allow-charges"},
		"no keys":   {args: valid, status: 2, says: "set AWS_ACCESS_KEY_ID"},
		"bad rule":  {args: valid + ",TERM-99", key: "key", status: 2, says: `"TERM-99"`},
		"stray":     {args: valid + " now", key: "key", status: 2, says: `unexpected argument "now"`},
		"help":      {args: "-help", status: 0, says: "instance-hours"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cloud := fake.New(fake.Options{Assume: c.assume})
				if err := cloud.Seed(fake.Group{Name: "tiny"}); err != nil {
					t.Fatal(err)
				}
				var out strings.Builder
				getenv := func(name string) string {
					return map[string]string{"AWS_ACCESS_KEY_ID": c.key, "AWS_SECRET_ACCESS_KEY": c.key}[name]
				}
				status := process{strings.Fields(c.args), getenv, &out, &out, nil, cloud.Config().HTTPClient}.run(t.Context())
				if status != c.status || !strings.Contains(out.String(), c.says) {
					t.Errorf("got status %d and\n%s\nwant %d and %q", status, &out, c.status, c.says)
				}
				if calls := len(cloud.Calls()); status == exitUnfinished && calls > 0 {
					t.Errorf("it made %d calls", calls)
				}
			})
		})
	}
}
