package fake_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// hits sends a form n times. It returns a letter for each call: the first of the fault that hit it, or a dot.
func (r *rig) hits(form string, n int) string {
	var pattern strings.Builder
	for range n {
		post(r, form)
		if faults := r.lastCall().Faults; len(faults) > 0 {
			pattern.WriteByte(faults[0][0])
		} else {
			pattern.WriteByte('.')
		}
	}
	return pattern.String()
}

func TestWhichCallsAFaultHits(t *testing.T) {
	const refusal, lost = fake.Refusal, fake.LostReply
	for want, faults := range map[string][]fake.Fault{
		"rrrrrrrr": {{Kind: refusal}},
		"rr......": {{Kind: refusal, Times: 2}},
		"...r....": {{Kind: refusal, Skip: 3, Times: 1}},
		"..r..r..": {{Kind: refusal, Every: 3}},
		"..r.r...": {{Kind: refusal, Skip: 1, Every: 2, Times: 2}},
		".r.r....": {{Kind: refusal, Skip: 1, Times: 1}, {Kind: refusal, Skip: 3, Times: 1}},
		"rll.....": {{Kind: lost, Times: 1}, {Kind: lost, Times: 1}, {Kind: refusal, Times: 1}},
		"....tt..": {{Kind: fake.Throttle, Skip: 1, Burst: 3, Times: 2}},
	} {
		r := manualRig(t)
		for _, f := range faults {
			r.inject(f)
		}
		equal(t, "hits", r.hits(setWebTo5, 8), want)
	}
}

func TestAim(t *testing.T) {
	for want, f := range map[string]fake.Fault{
		"1 2 3 4 5": {},
		"1 2":       {Operation: "SetDesiredCapacity"},
		"1 4":       {Group: "web"},
		"2":         {Actor: "other"},
		"4 5":       {Service: "ec2"},
		"3 5":       {Match: func(c fake.Call) bool { return len(c.Params) == 2 }},
		"4":         {Service: "ec2", Group: "web"},
	} {
		r := manualRig(t)
		r.seed("db", 0)
		f.Kind = fake.Refusal
		r.inject(f)
		_ = r.set(4)
		_ = setDesired(t.Context(), r.as("other"), "db", 1)
		post(r, asgAPI+"DescribeAutoScalingGroups")
		post(r, ec2API+"DescribeInstances&InstanceId.1="+r.member("web"))
		post(r, ec2API+"DescribeInstances")
		post(r, setWebTo5+"x")

		var hit []string
		for _, call := range r.Calls() {
			if len(call.Faults) > 0 {
				hit = append(hit, fmt.Sprint(call.Seq))
			}
		}
		equal(t, "calls hit", strings.Join(hit, " "), want)
	}
}

func TestFaultsAreListedUntilTheyEnd(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.Refusal, Times: 1})
	remove := r.inject(fake.Fault{Kind: fake.LostReply})
	r.inject(fake.Fault{Kind: fake.LaunchFailure})
	equal(t, "faults", len(r.Faults()), 3)
	equal(t, "hits", r.hits(setWebTo5, 2), "rl")
	remove()
	remove()
	equal(t, "hits after removal", r.hits(setWebTo5, 1), ".")
	if left := r.Faults(); len(left) != 1 || left[0].Kind != fake.LaunchFailure {
		t.Errorf("the faults left are %+v", left)
	}
	r.ClearFaults()
	r.advance(time.Minute)
	equal(t, "faults and instances", []int{len(r.Faults()), r.web().Counts().InService}, []int{0, 5})
}

func TestAFaultThatCouldNotWorkIsRefused(t *testing.T) {
	r := manualRig(t)
	for want, f := range map[string]fake.Fault{
		`fake: unnamed fault: kind ""`:   {},
		"Delay does not apply":           {Kind: fake.Refusal, Delay: time.Second},
		"Operation does not apply":       {Kind: fake.LaunchFailure, Operation: "SetDesiredCapacity"},
		"Every does not apply":           {Kind: fake.Throttle, Burst: 1, Every: 2},
		"Delay must be positive":         {Kind: fake.LateWrite},
		"at most 24h0m0s":                {Kind: fake.SlowDrain, Delay: math.MaxInt64},
		"at most 5m0s":                   {Kind: fake.StaleRead, Delay: time.Hour},
		"Times and PageSize must be":     {Kind: fake.LostReply, Times: -1},
		"between 400 and 599":            {Kind: fake.Refusal, Status: 200},
		"gremlins":                       {Kind: fake.LaunchFailure, Failure: "gremlins"},
		"Burst must be positive":         {Kind: fake.Throttle, PerSecond: 1},
		"PerSecond must be finite":       {Kind: fake.Throttle, Burst: 1, PerSecond: math.NaN()},
		`service "s3"`:                   {Kind: fake.Refusal, Service: "s3"},
		`no operation "SetDesired"`:      {Kind: fake.Refusal, Operation: "SetDesired"},
		`"DescribeVpcs" in autoscaling`:  {Kind: fake.Refusal, Service: "autoscaling", Operation: "DescribeVpcs"},
		"stale-read fault: this kind":    {Kind: fake.StaleRead, Delay: 1, Service: "sts"},
		"late-write fault: this kind":    {Kind: fake.LateWrite, Delay: 1, Operation: "DescribeTags"},
		"short-pages fault: this kind c": {Kind: fake.ShortPages, Operation: "SetDesiredCapacity"},
	} {
		remove, err := r.Inject(f)
		failsWith(t, err, want)
		remove()
	}
	equal(t, "faults in force", len(r.Faults()), 0)
}

func TestRefusal(t *testing.T) {
	for want, f := range map[string]fake.Fault{
		"400 Throttling: Rate exceeded, 3 attempts":                      {},
		"500 ResourceContention: asgkit injected this error, 3 attempts": {Code: "ResourceContention"},
		"403 AccessDenied: no, 1 attempts":                               {Code: "AccessDenied", Message: "no"},
		"503 Odd: asgkit injected this error, 3 attempts":                {Code: "Odd", Status: 503},
	} {
		r := manualRig(t)
		f.Kind = fake.Refusal
		r.inject(f)
		err := setDesired(t.Context(), autoscaling.NewFromConfig(r.Config()), "web", 5)
		call := r.lastCall()
		equal(t, "outcome", fmt.Sprintf("%d %s: %s, %d attempts", call.Status, codeOf(err), call.Message, call.Seq), want)
		equal(t, "desired", r.desired(), 3)
		var contention *types.ResourceContentionFault
		equal(t, "the SDK's own type", errors.As(err, &contention), f.Code == "ResourceContention")
	}
}

func TestALostReplyIsABrokenConnection(t *testing.T) {
	for name, start := range map[string]func(*httptest.Server){
		"in process": nil,
		"HTTP 1":     (*httptest.Server).Start,
		"HTTP 2":     func(s *httptest.Server) { s.EnableHTTP2 = true; s.StartTLS() },
	} {
		t.Run(name, func(t *testing.T) {
			r := manualRig(t)
			config := r.Config()
			if start != nil {
				server := httptest.NewUnstartedServer(r)
				start(server)
				defer server.Close()
				config.BaseEndpoint, config.HTTPClient = &server.URL, server.Client()
			}
			r.inject(fake.Fault{Kind: fake.LostReply, Times: 2})

			err := setDesired(t.Context(), autoscaling.NewFromConfig(config, noRetries), "web", 5)
			failsWith(t, err, "request send failed")
			if name != "HTTP 2" {
				failsAs(t, err, io.EOF)
			}
			equal(t, "desired", r.desired(), 5)

			must(t, setDesired(t.Context(), autoscaling.NewFromConfig(config), "web", 6))
			equal(t, "the SDK's attempts", fmt.Sprint(r.CallsAfter(1)),
				"[SetDesiredCapacity web -> applied [lost-reply] SetDesiredCapacity web -> applied]")
		})
	}
}

func TestALostReplyWithNoConnectionToBreak(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.LostReply})
	status, body := post(r, setWebTo5)
	equal(t, "reply", fmt.Sprint(status, body), "502")
}

func TestALateWriteOvertakesALaterOne(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.LateWrite, Delay: time.Hour, Times: 1})
	r.describe("web")
	failsAs(t, r.set(9), io.EOF)
	equal(t, "the log before it lands", r.lastCall().String(), "SetDesiredCapacity web [late-write]")
	next, _ := r.Next()
	equal(t, "Next", next, epoch().Add(time.Hour))

	must(t, r.set(4))
	r.ClearFaults()
	r.advance(time.Hour - 1)
	equal(t, "desired just before", r.desired(), 4)
	r.advance(1)
	equal(t, "desired when it lands", r.desired(), 9)
	equal(t, "the log afterwards", r.Calls()[1].String(), "SetDesiredCapacity web -> applied [late-write]")
}

func TestLateWritesLandInOrderAndAtTheirOwnTimes(t *testing.T) {
	r := manualRig(t)
	for _, write := range [][2]int{{30, 7}, {30, 8}, {20, 99}, {10, 5}} {
		r.inject(fake.Fault{Kind: fake.LateWrite, Delay: time.Duration(write[0]) * time.Minute, Times: 1})
		failsAs(t, r.set(write[1]), io.EOF)
	}
	r.advance(time.Hour)
	equal(t, "in service", r.web().Counts().InService, 8)
	equal(t, "the write past max", r.Calls()[2].String(), "SetDesiredCapacity web -> ValidationError [late-write]")
	launchedAt := map[int]int{}
	for _, instance := range r.Instances() {
		launchedAt[max(0, int(instance.Launched.Sub(epoch()).Minutes()))]++
	}
	equal(t, "launches by minute", launchedAt, map[int]int{0: 3, 10: 2, 30: 3})
}

func TestALateWriteLandsBeforeWhatIsDueAfterIt(t *testing.T) {
	r := manualRig(t)
	must(t, r.set(5))
	r.inject(fake.Fault{Kind: fake.LateWrite, Delay: capacity.DefaultTiming().ScaleOut / 2})
	failsAs(t, r.set(3), io.EOF)
	r.advance(time.Minute)
	equal(t, "instances ever launched", len(r.Instances()), 3)
}

func TestLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, began := newRig(t, fake.Options{}), time.Now()
		r.inject(fake.Fault{Kind: fake.Latency, Delay: time.Minute})
		must(t, r.set(4))
		equal(t, "time taken", time.Since(began), time.Minute)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		failsAs(t, setDesired(ctx, r.client, "web", 5), context.DeadlineExceeded)
		equal(t, "time taken in all", time.Since(began), 61*time.Second)
		equal(t, "desired", r.desired(), 5)
	})
}

func TestStaleReadsGoBackwards(t *testing.T) {
	r := manualRig(t)
	r.advance(time.Minute)
	r.inject(fake.Fault{Kind: fake.StaleRead, Delay: 10 * time.Second, Every: 2})
	must(t, r.set(7))
	var seen []int32
	for range 6 {
		seen = append(seen, *r.describe("web").DesiredCapacity)
		r.advance(3 * time.Second)
	}
	equal(t, "desired as read", seen, []int32{7, 3, 7, 3, 7, 7})
}

func TestStaleReadsOfEC2MissNewInstances(t *testing.T) {
	r := manualRig(t)
	r.advance(time.Hour)
	r.inject(fake.Fault{Kind: fake.StaleRead, Delay: time.Minute, Times: 1})
	r.call(ec2API + "RunInstances&ImageId=ami-1&MinCount=1&MaxCount=1")
	for _, want := range []int{3, 4} {
		equal(t, "instances", strings.Count(r.call(ec2API+"DescribeInstances"), "<instanceId>"), want)
	}
}

func TestShortPagesLoseNothing(t *testing.T) {
	r := manualRig(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		r.seed(name, 0)
	}
	r.inject(fake.Fault{Kind: fake.ShortPages, Times: 1})
	r.inject(fake.Fault{Kind: fake.ShortPages, PageSize: 2})
	var pages []string
	for p := autoscaling.NewDescribeAutoScalingGroupsPaginator(r.client, nil); p.HasMorePages(); {
		page, err := p.NextPage(t.Context())
		must(t, err)
		pages = append(pages, "")
		for _, group := range page.AutoScalingGroups {
			pages[len(pages)-1] += *group.AutoScalingGroupName
		}
	}
	equal(t, "pages", pages, []string{"a", "bc", "dweb"})
}

func TestWIRE14OneBucketForAllAutoScalingCalls(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.Throttle, Service: "autoscaling", Burst: 3, PerSecond: 1})
	equal(t, "a burst", r.hits(setWebTo5, 2)+r.hits(asgAPI+"DescribeTags", 2), "...t")
	equal(t, "code", codeOf(r.set(1)), "Throttling")
	equal(t, "EC2 meanwhile", r.hits(ec2API+"DescribeVpcs", 1), ".")

	var refilling string
	for range 11 {
		r.advance(100 * time.Millisecond)
		refilling += r.hits(setWebTo5, 1)
	}
	equal(t, "a call every tenth of a second", refilling, "ttttttttt.t")
	r.advance(time.Hour)
	equal(t, "after a long rest", r.hits(setWebTo5, 4), "...t")
}

func TestWIRE15EC2Buckets(t *testing.T) {
	terminate := func(instances int) string {
		form := ec2API + "TerminateInstances"
		for i := range instances {
			form += fmt.Sprintf("&InstanceId.%d=i-%017x", i+1, i)
		}
		return form
	}
	const run = ec2API + "RunInstances&ImageId=ami-1&MinCount=1&MaxCount="
	for name, test := range map[string]struct {
		form             string
		burst, inTwoSecs int
	}{
		"terminate requests":  {terminate(1), 100, 10},
		"terminate instances": {terminate(20), 50, 2},
		"run requests":        {run + "1", 5, 4},
		"run instances":       {run + "499", 2, 0},
		"describe":            {ec2API + "DescribeInstances&MaxResults=5", 100, 40},
		"describe everything": {ec2API + "DescribeInstances", 50, 20},
	} {
		t.Run(name, func(t *testing.T) {
			r := manualRig(t)
			for _, f := range fake.EC2Throttles() {
				r.inject(f)
			}
			passed := func() (n int) {
				for ; n < 200; n++ {
					if status, body := post(r, test.form); status == http.StatusServiceUnavailable {
						contains(t, body, "<Response><Errors>", "RequestLimitExceeded", "Request limit exceeded.")
						break
					}
				}
				return n
			}
			equal(t, "burst", passed(), test.burst)
			r.advance(2 * time.Second)
			equal(t, "two seconds later", passed(), test.inTwoSecs)
		})
	}
}

func TestARefusedCallSpendsNoTokens(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.Throttle, Burst: 3})
	remove := r.inject(fake.Fault{Kind: fake.Throttle, Burst: 1})
	equal(t, "under both buckets", r.hits(setWebTo5, 4), ".ttt")
	remove()
	equal(t, "under the larger", r.hits(setWebTo5, 3), "..t")
}

func TestLaunchFailure(t *testing.T) {
	r := manualRig(t)
	r.seed("db", 0)
	remove := r.inject(fake.Fault{Kind: fake.LaunchFailure, Group: "web", Message: "Out of tin."})
	must(t, r.set(4))
	must(t, setDesired(t.Context(), r.client, "db", 1))
	r.advance(5 * time.Minute)
	db, _ := r.Group("db")
	equal(t, "in service", []int{r.web().Counts().InService, db.Counts().InService}, []int{3, 1})
	_, activities := post(r, asgAPI+"DescribeScalingActivities&AutoScalingGroupName=web")
	contains(t, activities, "<StatusCode>Failed</StatusCode>", "Out of tin.")

	remove()
	r.advance(time.Hour)
	equal(t, "in service after recovery", r.web().Counts().InService, 4)
}

func TestLaunchFailureByCountZoneAndType(t *testing.T) {
	for want, f := range map[string]fake.Fault{
		"2 failed, 1 in service": {Times: 2},
		"0 failed, 1 in service": {InstanceType: "c5.large"},
		"3 failed, 1 in service": {Times: 3, Failure: capacity.QuotaReached},
		"1 failed, 1 in service": {Times: 1, Zone: "us-east-1a", InstanceType: "m5.large"},
	} {
		cloud := fake.New(fake.Options{Now: epoch})
		must(t, cloud.Seed(fake.Group{
			Name: "web", Size: capacity.Size{Max: 1}, Zones: []string{"us-east-1a"}, InstanceType: "m5.large",
		}))
		f.Kind = fake.LaunchFailure
		_, err := cloud.Inject(f)
		must(t, err)
		must(t, cloud.Apply("web", capacity.SetDesired{Desired: 1}))
		must(t, cloud.Advance(time.Hour))
		_, activities := post(cloud, asgAPI+"DescribeScalingActivities")
		equal(t, "outcome", fmt.Sprintf("%d failed, %d in service",
			strings.Count(activities, "<StatusCode>Failed<"), len(cloud.Instances())), want)
	}
}

func TestSlowDrain(t *testing.T) {
	r := newRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{}})
	remove := r.inject(fake.Fault{Kind: fake.SlowDrain, Delay: time.Minute})
	must(t, r.set(10))
	must(t, r.set(0))
	var left []int
	for range 3 {
		left = append(left, len(r.describe("web").Instances))
		r.advance(time.Minute)
	}
	equal(t, "instances by the minute", left, []int{9, 8, 7})
	remove()
	r.advance(time.Minute)
	equal(t, "instances once it is lifted", len(r.describe("web").Instances), 0)
}
