package proptest_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// goesWrong is a controller whose Remove calls misbehave.
func goesWrong(misbehave func(context.Context, api)) proptest.Spec {
	return specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Refresh: a.look, Remove: func(ctx context.Context, _ string) error {
			misbehave(ctx, a)
			return nil
		}}
	})
}

func TestMisbehaviourIsAFailureAndNotACrash(t *testing.T) {
	var finished atomic.Bool
	defer finished.Store(true)
	outside := make(chan struct{})

	for name, c := range map[string]struct {
		misbehave func(context.Context, api)
		want      proptest.Invariant
		says      string
		shrunk    bool
	}{
		"panic":  {func(context.Context, api) { panic("oh no") }, proptest.Panic, "Remove panicked: oh no", true},
		"Goexit": {func(context.Context, api) { runtime.Goexit() }, proptest.Panic, "called t.Fatal", true},
		"blocked for ever": {
			func(context.Context, api) { <-make(chan int) }, proptest.Hang, "Remove has not returned after 10m of virtual time", true,
		},
		"polling for ever": {func(_ context.Context, a api) {
			for {
				_ = a.look(context.Background())
				time.Sleep(time.Minute)
			}
		}, proptest.Hang, "Remove has not returned", true},
		"mutex": {func(context.Context, api) {
			var mu sync.Mutex
			mu.Lock()
			mu.Lock() // that is the bug
		}, proptest.Hang, "Remove is deadlocked on a mutex", true},
		"mutex held by a sleeper": {func(context.Context, api) {
			var mu sync.Mutex
			mu.Lock()
			go func() {
				time.Sleep(time.Second)
				mu.Unlock()
			}()
			mu.Lock() // the goroutine unlocks it
		}, proptest.Hang, "unless the holder is only sleeping", true},
		"busy loop": {func(context.Context, api) {
			for !finished.Load() {
				runtime.Gosched()
			}
		}, proptest.Hang, "Remove is in a busy loop", false},
		"outside the bubble": {func(context.Context, api) { <-outside }, proptest.Hang, "set Spec.ManualClock", false},
		"leak": {func(context.Context, api) {
			go func() {
				for {
					time.Sleep(time.Second)
				}
			}()
		}, proptest.Leak, "a goroutine outlived the controller", true},
	} {
		t.Run(name, func(t *testing.T) {
			spec := goesWrong(c.misbehave)
			spec.Patience, spec.Watchdog = 10*time.Minute, 400*time.Millisecond
			if c.shrunk {
				spec.Watchdog = 0
			}
			result := proptest.Search(t, spec)
			wantVerdict(t, result, c.want, c.says, "isolate_test.go:", "proptest.Replay(")
			if trace := result.Failure.Trace.String(); c.shrunk && trace != "asgkit trace v1\ngroup 0/1/1\nremove 1\n" {
				t.Errorf("it is not fully shrunk:\n%s", trace)
			}
			t.Log(result.Failure)
		})
	}
}

func TestPanicsInEveryKindOfFunction(t *testing.T) {
	rule := map[proptest.Invariant]func(proptest.State) error{"Mine": func(proptest.State) error { panic("oh no") }}
	with := func(c proptest.Controller) proptest.Spec {
		return specOf(func(a api, _ proptest.Env) proptest.Controller {
			c.Remove = a.terminate
			return c
		})
	}
	always, setup := with(proptest.Controller{}), with(proptest.Controller{})
	always.Invariants.Always = rule
	setup.Setup = func(context.Context, proptest.Env, fake.Group) error { panic("oh no") }
	for name, spec := range map[string]proptest.Spec{
		"New":                specOf(func(api, proptest.Env) proptest.Controller { panic("oh no") }),
		"Spec.Setup":         setup,
		"the invariant Mine": always,
		"Desired":            with(proptest.Controller{Desired: func() capacity.Range { panic("oh no") }}),
		"Members":            with(proptest.Controller{Members: func() []string { panic("oh no") }}),
		"Goal":               with(proptest.Controller{Goal: rule["Mine"]}),
		"Run":                with(proptest.Controller{Run: func(context.Context) error { panic("oh no") }}),
		"Close":              with(proptest.Controller{Close: func() { panic("oh no") }}),
		"a function that follows or intercepts the cloud": specOf(func(a api, env proptest.Env) proptest.Controller {
			env.Cloud.Follow(func(e fake.Event) {
				if changed, ok := e.Event.(capacity.InstanceChanged); ok && changed.Instance.State == capacity.Gone {
					panic("oh no")
				}
			})
			return proptest.Controller{Remove: a.terminate}
		}),
	} {
		wantVerdict(t, play(t, spec, "0/1/1; remove 1"), proptest.Panic, name+" panicked: oh no")
	}
}

func TestWellBehavedGoroutinesAreNoTrouble(t *testing.T) {
	var once sync.Once
	for name, behave := range map[string]func(context.Context, api){
		"one that ends with the context": func(ctx context.Context, _ api) { go func() { <-ctx.Done() }() },
		"one that ends a little later": func(ctx context.Context, _ api) {
			go func() {
				<-ctx.Done()
				time.Sleep(time.Minute)
			}()
		},
		"one for the whole process": func(context.Context, api) { once.Do(func() { go func() { select {} }() }) },
		"polling with no pause": func(ctx context.Context, a api) {
			for start := time.Now(); time.Since(start) < time.Minute; {
				_ = a.look(ctx)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { wantVerdict(t, play(t, goesWrong(behave), "0/1/1; remove 1"), "") })
	}
}

// The provider's background goroutine wants the mutex while the harness is holding up a call.
func TestAMutexHeldAcrossAPausedCall(t *testing.T) {
	const trace = "0/1/2; fail-launches; grow 1; wait 70s; refresh; allow-launches; remove -1; write 1: wait 3m"
	spec := providerSpec(true)
	result := play(t, spec, trace)
	wantVerdict(t, result, proptest.NoCollateral)
	if result.Fired["Races"] != 1 {
		t.Errorf("the race was not played: %v", result)
	}
}

func TestAMethodMayWaitOutALaunchFailure(t *testing.T) {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Grow: func(ctx context.Context, n int) error {
			for err := a.set(ctx, n); ; time.Sleep(time.Minute) {
				if group, _ := a.describe(ctx); err != nil || len(group.Instances) == n {
					return err
				}
			}
		}}
	})
	wantVerdict(t, play(t, spec, "0/0/1; fail-launches; grow 1"), "")
}

func TestUnrepeatable(t *testing.T) {
	removals := 0 // it outlives New
	result := proptest.Search(t, goesWrong(func(context.Context, api) {
		if removals++; removals == 5 {
			panic("the fifth")
		}
	}))
	wantVerdict(t, result, proptest.Unrepeatable, "broke Panic (Remove panicked: the fifth)", "state that outlives New")
}

func TestIdle(t *testing.T) {
	nothing := specOf(func(api, proptest.Env) proptest.Controller { return proptest.Controller{} })
	nothing.Hazards = proptest.AllHazards()
	wantVerdict(t, proptest.Search(t, nothing), proptest.Idle, "made no API call")

	refused := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Grow: func(ctx context.Context, _ int) error { return a.set(ctx, -1) }}
	})
	setFlag(t, "rapid.checks", "5")
	wantVerdict(t, proptest.Search(t, refused), proptest.Idle, "led to a write that took effect")

	failing := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Run: func(ctx context.Context) error { return a.set(ctx, -1) }}
	})
	wantVerdict(t, proptest.Search(t, failing), proptest.Idle, "Run returned an error every time")
}

func TestNoStart(t *testing.T) {
	spec := proptest.Spec{New: func(context.Context, proptest.Env) (proptest.Controller, error) {
		return proptest.Controller{}, errors.New("no credentials")
	}}
	wantVerdict(t, proptest.Search(t, spec), proptest.NoStart, "New returned an error: no credentials")

	result := play(t, plainSpec(true), "0/1/1; restart; call 1: throttle 3; remove 1")
	if wantVerdict(t, result, ""); result.Steps != 2 {
		t.Errorf("a start that was throttled was not tried again: %v", result)
	}
}

func TestMisuse(t *testing.T) {
	run := func(context.Context) error { return nil }
	for says, edit := range map[string]func(*proptest.Spec, *proptest.Controller){
		"Spec.New is nil":           func(s *proptest.Spec, _ *proptest.Controller) { s.New = nil },
		"Spec.Groups.Zones is 4":    func(s *proptest.Spec, _ *proptest.Controller) { s.Groups.Zones = 4 },
		"Spec.Groups.Largest is -1": func(s *proptest.Spec, _ *proptest.Controller) { s.Groups.Largest = -1 },
		"Spec.Hazards.Lag is 1h":    func(s *proptest.Spec, _ *proptest.Controller) { s.Hazards.Lag = time.Hour },
		"Spec.Cloud sets Now":       func(s *proptest.Spec, _ *proptest.Controller) { s.Cloud.Now = time.Now },
		`HandsOff has "minSize"`:    func(s *proptest.Spec, _ *proptest.Controller) { s.Invariants.HandsOff = []string{"minSize"} },
		"StrictSize has nothing":    func(s *proptest.Spec, _ *proptest.Controller) { s.Invariants.StrictSize = true },
		"could not be set up":       func(s *proptest.Spec, _ *proptest.Controller) { s.Cloud.Account = "none" },
		"Run needs virtual time":    func(s *proptest.Spec, c *proptest.Controller) { s.ManualClock, c.Run = true, run },
		`Actions["a b"]`: func(_ *proptest.Spec, c *proptest.Controller) {
			c.Actions = map[string]func(context.Context, int) error{"a b": nil}
		},
	} {
		var controller proptest.Controller
		spec := specOf(func(api, proptest.Env) proptest.Controller { return controller })
		edit(&spec, &controller)
		wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, says)
	}
	wantVerdict(t, play(t, plainSpec(true), "0/1/1; reconcile"), proptest.Misuse, `has no method for "reconcile"`)
	synctest.Test(t, func(t *testing.T) {
		wantVerdict(t, proptest.Search(t, plainSpec(true)), proptest.Misuse, "from within a synctest bubble")
	})
}

func TestManualClockOverSockets(t *testing.T) {
	spec := specOf(func(_ api, env proptest.Env) proptest.Controller {
		server := httptest.NewServer(env.Cloud)
		config := env.Config
		config.BaseEndpoint, config.HTTPClient = &server.URL, server.Client()
		a := api{autoscaling.NewFromConfig(config), env.Group}
		return proptest.Controller{
			Remove: func(ctx context.Context, _ string) error { return a.shift(ctx, -1) },
			Close:  server.Close,
		}
	})
	spec.ManualClock = true
	wantVerdict(t, play(t, spec, "0/1/1; remove 1; write 1: lost-reply 1"), "")
	if result := proptest.Search(t, spec); result.Failure == nil || !strings.Contains(result.Failure.Story, "SetDesiredCapacity") {
		t.Errorf("removing by lowering desired was not caught: %v", result)
	}

	stuck := goesWrong(func(context.Context, api) { select {} })
	stuck.ManualClock, stuck.Watchdog = true, 400*time.Millisecond
	wantVerdict(t, play(t, stuck, "0/1/1; remove 1"), proptest.Hang, "Remove has not returned after 400ms of real", "isolate_test.go:")
}
