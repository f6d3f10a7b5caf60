package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

// saving returns a controller that does a task in Run, and whose goal is that nothing has been saved as failed.
func saving(do func(ctx context.Context, a api, env proptest.Env, failed *bool) error) proptest.Spec {
	failed := new(bool)
	return edited(byRun.spec(proptest.Invariants{}, func(ctx context.Context, a api, env proptest.Env) error {
		return do(ctx, a, env, failed)
	}), func(c *proptest.Controller, _ api) {
		c.Goal = func(proptest.State) error { return map[bool]error{true: errors.New("it has failed")}[*failed] }
	})
}

func TestAKilledProcessDoesNothingMore(t *testing.T) {
	afterAnError := func(ctx context.Context, a api, _ proptest.Env, failed *bool) error {
		*failed = *failed || a.set(ctx, 2) != nil
		return nil
	}
	deferred := func(ctx context.Context, a api, _ proptest.Env, failed *bool) error {
		err := errors.New("unfinished")
		defer func() { *failed = *failed || err != nil }()
		err = a.set(ctx, 2)
		return nil
	}
	for _, do := range []func(context.Context, api, proptest.Env, *bool) error{afterAnError, deferred} {
		for trace, want := range (verdicts{"crash": "", "crash-after": "", "throttle 3": proptest.Converges}) {
			wantVerdict(t, play(t, saving(do), "0/1/2; wait 1m; write 1: "+trace), want)
		}
	}
	wantVerdict(t, play(t, saving(func(ctx context.Context, _ api, env proptest.Env, failed *bool) error {
		if pauseFor(ctx, time.Hour) != nil {
			_ = env.Call(context.Background(), "save", func() error { *failed = true; return nil })
		}
		return nil
	}), "0/1/2; wait 1m; restart"), "")
}

func TestACrashDoesNotStopTheClockBehindAMutex(t *testing.T) {
	for name, locked := range map[string]func(*sync.Mutex, func()){
		"a deferred unlock": func(mu *sync.Mutex, f func()) { mu.Lock(); defer mu.Unlock(); f() },
		"a plain one":       func(mu *sync.Mutex, f func()) { mu.Lock(); f(); mu.Unlock() },
	} {
		spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
			mu := new(sync.Mutex)
			return proptest.Controller{
				Close: func() { locked(mu, func() {}) },
				Grow: func(ctx context.Context, n int) (err error) {
					locked(mu, func() { err = a.shift(ctx, n) })
					return err
				},
			}
		})
		verdicts{"0/1/3; grow 1; write 1: crash; grow 1": ""}.check(t, name, spec)
	}
}

func TestAnyErrorRestartsRunAfterABackOff(t *testing.T) {
	var starts []time.Duration
	var first time.Time
	spec := byRun.spec(proptest.Invariants{}, func(ctx context.Context, a api, _ proptest.Env) error {
		if first.IsZero() {
			first = time.Now()
		}
		if starts = append(starts, time.Since(first)); len(starts) < 4 {
			return errors.New("no fault accounts for this")
		}
		return a.look(ctx)
	})
	wantVerdict(t, play(t, spec, "0/1/2; wait 1s"), "")
	require.Equal(t, []time.Duration{0, 10 * time.Second, 30 * time.Second, 70 * time.Second}, starts, "and nil is final")
}

// It puts an instance in standby and then saves that it has, so that its successor would finish the job.
func TestTheSearchCrashesBetweenACallAndSavingIt(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		type store struct{ id string }
		var stores sync.Map
		spec := byRun.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
			value, _ := stores.LoadOrStore(env.Cloud, &store{})
			saved, ids := value.(*store), inService(env)
			if saved.id == "" && len(ids) > 0 {
				if mended {
					saved.id = ids[0]
				}
				_ = a.standby(ctx, false, ids[0])
				saved.id = ids[0]
			}
			if env.Drain(saved.id); saved.id == "" {
				return a.look(ctx)
			}
			return errors.Join(pauseFor(ctx, time.Minute), a.replace(ctx, saved.id))
		})
		spec.Hazards, spec.Groups.Largest = proptest.Hazards{Restarts: true}, 2
		return spec
	}, proptest.NoOrphans, "crash-after", "then the controller crashes")
}

func TestAnOutsideCallIsACallSite(t *testing.T) {
	var saves int
	var took time.Duration
	var got error
	spec := specOf(func(_ api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			began := time.Now()
			err := env.Call(ctx, "save status", func() error { saves++; return nil })
			if took == 0 {
				took, got = time.Since(began), err
			}
			return err
		}}
	})
	// Every trace ends with one more refresh.
	for fault, want := range map[string]struct {
		saves int
		fails bool
	}{"wait 1s": {2, false}, "throttle 1": {1, true}, "lost-reply 1": {2, true}, "crash": {1, false}, "crash-after": {2, false}} {
		saves, took = 0, 0
		wantVerdict(t, play(t, spec, `0/1/1; refresh; "save status" 1: `+fault), "")
		require.Equal(t, want.saves, saves, fault)
		require.Equal(t, want.fails, got != nil, fault)
		require.Positive(t, took)
	}
	wantVerdict(t, play(t, spec, `0/1/1; refresh; "save staus" 1: crash`), proptest.Misuse, `nearest is "save status"`)
}

func TestPlainHTTPToAFallbackIsACallSite(t *testing.T) {
	drain := func(ctx context.Context, env proptest.Env, id string) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPut, "http://nodes.invalid/v1/"+id+"/drain", nil)
		response, err := env.Config.HTTPClient.Do(request)
		if err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusOK {
			return fmt.Errorf("drain: %s", response.Status)
		}
		return err
	}
	replacer := func(mended bool) proptest.Spec {
		spec := byAction.spec(proptest.Invariants{}, func(ctx context.Context, a api, env proptest.Env) error {
			ids := inService(env)
			if len(ids) == 0 {
				return proptest.ErrSkip
			}
			if err := drain(ctx, env, ids[0]); err != nil && mended {
				return err
			}
			return a.replace(ctx, ids[0])
		})
		spec.Hazards, spec.Fallback = proptest.Hazards{Throttling: true}, func(env proptest.Env) http.Handler {
			return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { env.Drain(r.URL.Path[4:23]) })
		}
		return spec
	}
	wantFound(t, replacer, proptest.NoCollateral, "PUT /v1/*/drain -> ", `"PUT /v1/*/drain" 1: throttle 1`)

	spec := replacer(true)
	spec.Fallback = func(proptest.Env) http.Handler { return http.NotFoundHandler() }
	wantVerdict(t, play(t, spec, "0/1/1; do task 0"), proptest.Unmodelled, "PUT /v1/*/drain (status 404)")
}
