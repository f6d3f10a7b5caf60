package conformance_test

import (
	"context"
	"errors"
	"flag"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/conformance/internal/conformance"
	"github.com/asgkit/asgkit/internal/asg"
)

var update = flag.Bool("update", false, "rewrite testdata/report.txt")

// target is an in-process fake, in a bubble, that stands in for the endpoint.
type target struct {
	*testing.T
	cloud  *fake.Cloud
	config aws.Config
	opts   conformance.Options
}

func against(t *testing.T, options fake.Options, test func(t *target)) {
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(options)
		require.NoError(t, cloud.Seed(fake.Group{Name: "tiny"}))
		tracked := map[string]bool{}
		test(&target{t, cloud, cloud.Config(), conformance.Options{
			LaunchTemplate: "tiny", Subnet: "subnet-1",
			Track: func(group string, mayExist bool) { tracked[group] = mayExist },
		}})
		for group, mayExist := range tracked {
			require.Equal(t, slices.Contains(cloud.Groups(), group), mayExist, "the last word on %s", group)
		}
	})
}

func (t *target) run(ctx context.Context, rules ...string) (conformance.Report, error) {
	t.opts.Rules = rules
	return conformance.Run(ctx, autoscaling.NewFromConfig(t.config), t.opts)
}

func (t *target) finish(rules ...string) conformance.Report {
	t.Helper()
	report, err := t.run(t.Context(), rules...)
	require.NoError(t, err)
	t.checkClean()
	return report
}

func (t *target) inject(f fake.Fault) {
	t.Helper()
	_, err := t.cloud.Inject(f)
	require.NoError(t, err)
}

func (t *target) checkClean() {
	t.Helper()
	if groups := t.cloud.Groups(); !slices.Equal(groups, []string{"tiny"}) {
		t.Errorf("the groups are %v, want only the one that was there before", groups)
	}
	for _, i := range t.cloud.Instances() {
		if i.Machine != "terminated" {
			t.Errorf("instance %s is %s", i.ID, i.Machine)
		}
	}
}

func rulesWith(report conformance.Report, verdict conformance.Verdict) (rules []string) {
	for _, f := range report.Findings {
		if f.Verdict() == verdict {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

// The fake would agree with itself on nonsense too, so the answers are recorded.
func TestReportOnTheFake(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		var got string
		t.opts.Progress = func(f conformance.Finding) { got += f.String() + "\n" }
		report := t.finish()
		if got += report.Summary() + "\n"; *update {
			if err := os.WriteFile("testdata/report.txt", []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile("testdata/report.txt")
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r", ""), got); err != nil || diff != "" {
			t.Errorf("%v (-want +got)\n%s", err, diff)
		}
		if err := t.cloud.Unmodelled(); err != nil || !report.Agrees() {
			t.Errorf("unmodelled: %v; %s", err, report.Summary())
		}
	})
}

func TestCostIsAsDocumented(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		start, launchedAt := time.Now(), map[string]time.Time{}
		var launched, maxAtOnce, groups int
		var billed time.Duration
		t.cloud.Follow(func(event fake.Event) {
			switch e := event.Event.(type) {
			case asg.Deleted:
				groups++
			case capacity.InstanceChanged:
				if e.From == capacity.Gone {
					launchedAt[e.Instance.ID] = e.At
					launched, maxAtOnce = launched+1, max(maxAtOnce, len(launchedAt))
				} else if e.Instance.State == capacity.Gone {
					billed += max(e.At.Sub(launchedAt[e.Instance.ID]), time.Minute)
					delete(launchedAt, e.Instance.ID)
				}
			}
		})
		t.finish()
		t.Logf("%d groups, %d instances, %d at once, %v billed, in %v", groups, launched, maxAtOnce, billed, time.Since(start))
		if groups != 11 || launched != 15 || maxAtOnce > 3 || billed > time.Hour || time.Since(start) > 40*time.Minute {
			t.Error("README.md, ErrNotLocal and asgconform's help need new figures")
		}
	})
}

func TestSwitchedAssumptionShowsAsADifference(t *testing.T) {
	for rule, assume := range map[string]capacity.Assumptions{
		"TERM-06": {RepeatDecrements: true}, "TERM-07": {LateDecrements: true}, "TERM-09": {TerminatePending: true},
	} {
		against(t, fake.Options{Assume: assume}, func(t *target) {
			report := t.finish()
			if got := rulesWith(report, conformance.Different); !slices.Equal(got, []string{rule}) || report.Agrees() {
				t.Errorf("%+v: these differ: %v, want %s", assume, got, rule)
			}
		})
	}
}

func TestAnswersDoNotDependOnPaceOrSeed(t *testing.T) {
	slow := capacity.DefaultTiming()
	slow.ScaleOut, slow.ScaleIn, slow.Boot, slow.Hook = 75*time.Second, 75*time.Second, time.Minute, 6*time.Second
	slow.Shutdown, slow.EnterStandby, slow.Delete = 3*time.Minute, 30*time.Second, time.Minute
	for _, timing := range []*capacity.Timing{{}, &slow} {
		against(t, fake.Options{Timing: timing, Seed: 7}, func(t *target) {
			t.inject(fake.Fault{Kind: fake.Refusal, Every: 7})
			if report := t.finish(); len(rulesWith(report, conformance.Same)) != len(report.Findings) {
				t.Errorf("%+v:\n%v", timing, report)
			}
		})
	}
}

func TestOtherWordsAreNotOtherBehaviour(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		t.inject(fake.Fault{Kind: fake.Refusal, Operation: "ExitStandby", Code: "ValidationError", Message: "No room."})
		report := t.finish("MOVE-16")
		if got := rulesWith(report, conformance.Reworded); !slices.Equal(got, []string{"MOVE-16"}) || !report.Agrees() {
			t.Error(report)
		}
	})
}

func TestLostReplyIsNoAnswerAndIsNotResent(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		const terminate = "TerminateInstanceInAutoScalingGroup"
		t.inject(fake.Fault{Kind: fake.LostReply, Operation: terminate, Times: 1})
		report := t.finish("TERM-06", "DEL-18")
		if got := rulesWith(report, conformance.Unanswered); !slices.Equal(got, []string{"TERM-06", "TERM-05", "TERM-02"}) {
			t.Error(report)
		}
		if sent := slices.DeleteFunc(t.cloud.Calls(), func(c fake.Call) bool { return c.Operation != terminate }); len(sent) != 1 {
			t.Errorf("%d terminates were sent, want 1", len(sent))
		}
	})
}

func TestCleansUpWhereverItIsCancelled(t *testing.T) {
	for cancelled, seq := true, 1; cancelled; seq++ {
		against(t, fake.Options{}, func(t *target) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			calls := 0
			t.cloud.Intercept(func(context.Context, fake.Call, func() fake.Call) {
				if calls++; calls == seq {
					cancel()
				}
			})
			_, err := t.run(ctx, "TERM-06", "TERM-09")
			if cancelled = ctx.Err() != nil; err != nil && !errors.Is(err, context.Canceled) || seq == 1 && err == nil {
				t.Errorf("cancelled at call %d: %v", seq, err)
			}
			t.checkClean()
		})
	}
}

func TestCleansUpAfterAFailedSetUp(t *testing.T) {
	for says, fault := range map[string]fake.Fault{
		"EOF":                {Kind: fake.LateWrite, Operation: "CreateAutoScalingGroup", Delay: 20 * time.Second},
		"do not have suffic": {Kind: fake.LaunchFailure},
		"AccessDenied":       {Kind: fake.Refusal, Code: "AccessDenied"},
	} {
		against(t, fake.Options{}, func(t *target) {
			t.inject(fault)
			_, err := t.run(t.Context())
			if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "by hand") {
				t.Errorf("got %v, want %q", err, says)
			}
			time.Sleep(time.Hour)
			t.checkClean()
		})
	}
}

func TestNamesAGroupThatItCannotDelete(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		t.inject(fake.Fault{Kind: fake.Refusal, Operation: "DeleteAutoScalingGroup", Code: "AccessDenied"})
		report, err := t.run(t.Context())
		groups := t.cloud.Groups()
		if len(groups) != 2 || len(report.Findings) != 3 || err == nil || !strings.Contains(err.Error(), groups[0]) {
			t.Errorf("left %v, with %d findings and %v", groups, len(report.Findings), err)
		}
	})
}

type httpFunc func(*http.Request) (*http.Response, error)

func (f httpFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

func TestAnEmptyReplyDoesNotProveThatAGroupHasGone(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		next, emptied := t.config.HTTPClient, false
		t.config.HTTPClient = httpFunc(func(r *http.Request) (*http.Response, error) {
			response, err := next.Do(r)
			if calls := t.cloud.Calls(); !emptied && len(calls) > 1 && calls[len(calls)-2].Operation == "DeleteAutoScalingGroup" {
				response.Body, emptied = http.NoBody, true
			}
			return response, err
		})
		t.finish("TERM-06")
		require.True(t, emptied)
	})
}

// Whatever the URL, the transport is the in-process fake's.
func TestEndpointThatIsNotLocalNeedsTheOptIn(t *testing.T) {
	for base, local := range map[string]bool{
		"": false, "https://cloud.test": false, "http://localhost.test": false, "http://127.0.0.1.test": false, "::": false,
		"http://127.0.0.1:1": true, "http://[::1]:1": true, "http://localhost:1": true,
	} {
		against(t, fake.Options{}, func(t *target) {
			if t.config.BaseEndpoint = &base; base == "" {
				t.config.BaseEndpoint = nil
			}
			_, err := t.run(t.Context(), "TERM-09")
			if calls := len(t.cloud.Calls()); local != (err == nil) || !local && (calls > 0 || !errors.Is(err, conformance.ErrNotLocal)) {
				t.Errorf("%q: %d calls, and %v", base, calls, err)
			}
		})
	}
	against(t, fake.Options{}, func(t *target) {
		t.config.BaseEndpoint, t.opts.AllowCharges = aws.String("https://cloud.test"), true
		t.finish("TERM-09")
	})
}

func TestResolverCannotGetRoundTheOptIn(t *testing.T) {
	against(t, fake.Options{}, func(t *target) {
		client := autoscaling.NewFromConfig(t.config, func(o *autoscaling.Options) {
			o.EndpointResolver = autoscaling.EndpointResolverFromURL("https://cloud.test") //nolint:staticcheck // users still do
		})
		_, err := conformance.Run(t.Context(), client, t.opts)
		if calls := len(t.cloud.Calls()); calls > 0 || !errors.Is(err, conformance.ErrNotLocal) {
			t.Errorf("%d calls, and %v", calls, err)
		}
	})
}

func TestBadOptions(t *testing.T) {
	client := autoscaling.NewFromConfig(fake.New(fake.Options{}).Config())
	for says, c := range map[string]struct {
		client *autoscaling.Client
		opts   conformance.Options
	}{
		"are required":        {client, conformance.Options{}},
		`no question on rule`: {client, conformance.Options{LaunchTemplate: "tiny", Subnet: "subnet-1", Rules: []string{"TERM"}}},
		"setting up a group":  {client, conformance.Options{LaunchTemplate: "missing", Subnet: "subnet-1"}},
	} {
		if report, err := conformance.Run(t.Context(), c.client, c.opts); err == nil || !strings.Contains(err.Error(), says) || report.Agrees() {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
