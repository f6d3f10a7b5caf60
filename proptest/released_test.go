package proptest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

// releasedSpecs are the controllers of the traces in testdata/v1, by the name of the file.
func releasedSpecs() map[string]proptest.Spec {
	asAsked := plainSpec(true)
	asAsked.Invariants.AsAsked = true
	return map[string]proptest.Spec{
		"plain": plainSpec(false), "wary": asAsked, "provider": providerSpec(true), "reconciler": reconciler(),
		"batch": specOf(func(a api, _ proptest.Env) proptest.Controller {
			return proptest.Controller{
				Grow: a.shift, Refresh: a.look, Actions: map[string]func(context.Context, int) error{"set-to": a.set},
				RemoveBatch: func(ctx context.Context, ids []string) error {
					for _, id := range ids {
						if err := a.terminate(ctx, id); err != nil {
							return err
						}
					}
					return nil
				},
			}
		}),
		"daemon": daemon(47*time.Second, func(ctx context.Context, a api, _ proptest.Env) error {
			if group, err := a.describe(ctx); err != nil || *group.DesiredCapacity == *group.MinSize {
				return err
			}
			return a.shift(ctx, -1)
		}),
	}
}

// outcomeOf returns a trace's verdict, and the time, size and count of instances after each step.
func outcomeOf(t *testing.T, spec proptest.Spec, trace proptest.Trace) (verdict string, states []string) {
	t.Helper()
	runs := 0
	var first proptest.State
	spec = edited(spec, func(c *proptest.Controller, _ api) {
		c.Invariants = map[proptest.Invariant]func(proptest.State) error{"Log": func(s proptest.State) error {
			if s.Cloud != first.Cloud {
				first, runs = s, runs+1
			}
			if runs == 1 && len(states) <= trace.Len() {
				states = append(states, fmt.Sprintf("%d:%v:%d", s.Cloud.Now().Unix()%86400, s.Group.Size(), s.Group.Counts().Instances))
			}
			return nil
		}}
	})
	if failure := proptest.Play(t, spec, trace).Failure; failure != nil {
		return string(failure.Invariant), states
	}
	return "passes", states
}

// The files were saved by the first release, b4dc57a, with what it made of each trace. Between them they have every
// step, option and fault of version 1. They stand for the traces in people's tests, and are never to be regenerated.
func TestReleasedTracesKeepTheirMeaning(t *testing.T) {
	for name, spec := range releasedSpecs() {
		for i, text := range strings.Split(read(t, "testdata/v1/"+name+".txt"), "\n\n") {
			t.Run(fmt.Sprint(name, "/", i+1), func(t *testing.T) {
				trace, err := proptest.ParseTrace(text)
				require.NoError(t, err)
				stored, outcome, _ := strings.Cut(text, "# verdict: ")
				require.Equal(t, stored, trace.String())

				outcome, _, _ = strings.Cut(outcome, "\n")
				want := strings.Fields(outcome)
				verdict, states := outcomeOf(t, spec, trace)
				require.Equal(t, want[0], verdict, text)
				require.Equal(t, want[1:], states[:min(len(states), len(want)-1)], text)
			})
		}
	}
}
