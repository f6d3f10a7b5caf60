package fake_test

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/fake"
)

func TestTimeIsTheBubblesPlusWhatWasAdvanced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fake.Options{})
		must(t, r.set(5))
		equal(t, "in service at once", r.web().Counts().InService, 3)
		time.Sleep(time.Minute)
		equal(t, "in service after a sleep", r.web().Counts().InService, 5)

		r.advance(time.Hour)
		equal(t, "lead over time.Now", time.Until(r.Now()), time.Hour)
	})
}

func TestTheClockNeverRunsBackwards(t *testing.T) {
	base := epoch()
	r := newRig(t, fake.Options{Now: func() time.Time { return base }})
	base = epoch().Add(-time.Hour)
	equal(t, "time", r.Now(), epoch())
	r.advance(time.Second)
	equal(t, "time after an advance", r.Now(), epoch().Add(time.Second))
	base = epoch().Add(time.Minute)
	equal(t, "time once the base is ahead", r.Now(), epoch().Add(61*time.Second))
}

func TestARefusedAdvanceChangesNothing(t *testing.T) {
	r := manualRig(t)
	failsWith(t, r.Advance(-time.Nanosecond), "backwards")
	failsWith(t, r.Advance(math.MaxInt64), "2199")

	_, err := r.client.PutScheduledUpdateGroupAction(t.Context(), &autoscaling.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: ptr("web"), ScheduledActionName: ptr("tick"), Recurrence: ptr("* * * * *"),
		DesiredCapacity: ptr[int32](4),
	})
	must(t, err)
	failsWith(t, r.Advance(100*365*24*time.Hour), "cannot advance by")
	equal(t, "time", r.Now(), epoch())
	equal(t, "desired", r.desired(), 3)
}

func TestNextLeadsToASettledCloud(t *testing.T) {
	r := manualRig(t)
	must(t, r.set(5))
	for steps := 0; ; steps++ {
		next, ok := r.Next()
		if !ok {
			break
		}
		if !next.After(r.Now()) || steps > 100 {
			t.Fatalf("after %d steps it is %v, and the next change is at %v", steps, r.Now(), next)
		}
		r.advance(next.Sub(r.Now()))
	}
	equal(t, "in service", r.web().Counts().InService, 5)
}

func TestBackOffIsTheSameOnEitherClock(t *testing.T) {
	for name, test := range map[string]struct {
		now   func() time.Time
		slept time.Duration
	}{"real": {nil, 200 * time.Millisecond}, "manual": {epoch, 0}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, began := newRig(t, fake.Options{Now: test.now}), time.Now()
				r.inject(fake.Fault{Kind: fake.Throttle, Burst: 1, PerSecond: 5})
				client := autoscaling.NewFromConfig(r.Config())
				must(t, setDesired(t.Context(), client, "web", 4))
				must(t, setDesired(t.Context(), client, "web", 5))

				var log []string
				calls := r.Calls()
				for _, call := range calls {
					log = append(log, call.At.Sub(calls[0].At).String()+" "+call.Code)
				}
				equal(t, "attempts", log, []string{"0s ", "0s Throttling", "100ms Throttling", "200ms "})
				equal(t, "time slept", time.Since(began), test.slept)
			})
		})
	}
}

// The SDK's own quota would allow only about 100 retries.
func TestThereIsNoRetryQuota(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.Refusal})
	client := autoscaling.NewFromConfig(r.Config())
	for range 150 {
		failsWith(t, setDesired(t.Context(), client, "web", 4), "exceeded maximum number of attempts, 3")
	}
}

func ptr[T any](v T) *T { return &v }
