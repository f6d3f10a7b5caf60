package fake_test

import (
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const (
	elbAPI     = "Version=2015-12-01&Action="
	classicAPI = "Version=2012-06-01&Action="
)

func TestSeededInstancesTakeTrafficUntilDrained(t *testing.T) {
	for _, classic := range []bool{false, true} {
		r, delay := manualRig(t), time.Minute
		id := r.member("web")
		require.False(t, r.TakesTraffic(id))
		_, err := r.SeedLoadBalancer(fake.LoadBalancer{
			Name: "front", Classic: classic, Groups: []string{"web"}, DeregistrationDelay: &delay,
		})
		require.NoError(t, err)
		require.True(t, r.TakesTraffic(id))

		require.NoError(t, r.Apply("web", capacity.EnterStandby{InstanceIDs: []string{id}}))
		r.advance(delay - 1)
		require.True(t, r.TakesTraffic(id))
		r.advance(1)
		require.False(t, r.TakesTraffic(id))
	}
}

func TestADeadMachineTakesNoTraffic(t *testing.T) {
	r := manualRig(t)
	_, err := r.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}})
	require.NoError(t, err)
	id := r.member("web")
	require.NoError(t, r.Apply("web", capacity.Terminate{InstanceIDs: []string{id}}))
	r.call(ec2API + "StopInstances&InstanceId.1=" + id)
	require.False(t, r.TakesTraffic(id))
	require.False(t, r.TakesTraffic("i-stranger"))
}

func TestABadLoadBalancerSeedChangesNothing(t *testing.T) {
	r, tooLong := manualRig(t), 2*time.Hour
	_, err := r.SeedLoadBalancer(fake.LoadBalancer{Name: "taken", Classic: true})
	require.NoError(t, err)
	for want, seeds := range map[error][]fake.LoadBalancer{
		capacity.ErrInvalid:  {{}, {Name: "a_b"}, {Name: "taken"}, {Name: "front", DeregistrationDelay: &tooLong}},
		capacity.ErrNotFound: {{Name: "front", Groups: []string{"web", "missing"}}},
	} {
		for _, seed := range seeds {
			_, err := r.SeedLoadBalancer(seed)
			require.ErrorIs(t, err, want, "%+v", seed)
		}
	}
	require.NotContains(t, r.call(elbAPI+"DescribeTargetGroups"), "<member>")
	require.Empty(t, r.describe("web").TrafficSources)
	require.ErrorIs(t, r.DeleteLoadBalancer("front"), capacity.ErrNotFound)
}

func TestWhatALoadBalancerAcceptsAndRefuses(t *testing.T) {
	r := manualRig(t)
	front, err := r.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}})
	require.NoError(t, err)
	_, err = r.SeedLoadBalancer(fake.LoadBalancer{Name: "old", Classic: true})
	require.NoError(t, err)
	const (
		create = elbAPI + "CreateTargetGroup&Port=80&VpcId=vpc-12345678&Name="
		check  = classicAPI + "ConfigureHealthCheck&LoadBalancerName=old&HealthCheck.Interval=30&HealthCheck.Timeout=5&" +
			"HealthCheck.HealthyThreshold=2&HealthCheck.UnhealthyThreshold=2&HealthCheck.Target="
		listen = classicAPI + "CreateLoadBalancerListeners&LoadBalancerName=old&Listeners.member.1.LoadBalancerPort=81&" +
			"Listeners.member.1.InstancePort=81&Listeners.member.1.Protocol=HTTP&Listeners.member.1.InstanceProtocol="
		tooSoon = "Health check interval must be greater than the timeout."
	)
	byIP := element(r.call(create+"ips&Protocol=HTTP&TargetType=ip"), "TargetGroupArn")
	register := func(arn string) string {
		return elbAPI + "RegisterTargets&TargetGroupArn=" + arn + "&Targets.member.1.Id="
	}
	many := func(member string, n int) (form string) {
		for i := range n {
			form += fmt.Sprintf("&%s.member.%d=%s", member, i+1, front)
		}
		return form
	}
	_, label, _ := strings.Cut(byIP, ":targetgroup/")
	track := asgAPI + "PutScalingPolicy&AutoScalingGroupName=web&PolicyName=p&PolicyType=TargetTrackingScaling&" +
		"TargetTrackingConfiguration.TargetValue=1&" +
		"TargetTrackingConfiguration.PredefinedMetricSpecification.PredefinedMetricType=ALBRequestCountPerTarget&" +
		"TargetTrackingConfiguration.PredefinedMetricSpecification.ResourceLabel=app/a/1/targetgroup/"

	for form, want := range map[string]string{
		create + "a&Protocol=HTTP&HealthCheckIntervalSeconds=5":                                                         tooSoon, // LB-21
		elbAPI + "ModifyTargetGroup&HealthCheckIntervalSeconds=10&HealthCheckTimeoutSeconds=10&TargetGroupArn=" + front: tooSoon,
		create + "a&Protocol=HTTP&Matcher.HttpCode=200-599":                                                             "from 200 to 499", // LB-24
		create + "a&Protocol=TCP&HealthCheckPath=/":                                                                     "over HTTP or HTTPS",
		create + "a&Protocol=TCP&ProtocolVersion=GRPC":                                                                  "ProtocolVersion",
		create + "a&Protocol=TCP&HealthCheckPort=web":                                                                   "HealthCheckPort",
		elbAPI + "AddTags&Tags.member.1.Key=a" + many("ResourceArns", 2):                                                "Only one resource can be tagged at a time", // LB-22
		elbAPI + "DescribeTags" + many("ResourceArns", 21):                                                              "20",
		elbAPI + "DescribeLoadBalancers" + many("LoadBalancerArns", 21):                                                 "less than or equal to 20",
		register(byIP) + "192.0.2.1":                                                                                    "not a private ipv4 address", // LB-23
		register(front) + r.member("web") + "&Targets.member.1.AvailabilityZone=all":                                    "AvailabilityZone",
		elbAPI + "DescribeTargetGroups&Names.member.1=front" + many("TargetGroupArns", 1):                               "Only one of Names and TargetGroupArns", // LB-16
		elbAPI + "DescribeTargetGroups&Names.member.1=" + front:                                                         "One or more target groups not found",   // LB-15
		elbAPI + "DescribeLoadBalancers&Names.member.1=front&Names.member.2=old":                                        "Load balancers '[old]' not found",
		elbAPI + "DescribeListeners&LoadBalancerArn=" + front:                                                           "is not the ARN of a loadbalancer",
		classicAPI + "DescribeLoadBalancers&LoadBalancerNames.member.1=front":                                           "no ACTIVE Load Balancer named",
		check + "HTTP:80": "with a path",
		check + "TCP:80/": "with a path",
		listen + "TCP":    "does not suit",
		track + label:     "Target group not attached to the Auto Scaling group", // TRACK-12
	} {
		require.Contains(t, r.refusal(form), want)
	}
	_, label, _ = strings.Cut(front, ":targetgroup/")
	for form, want := range map[string]string{
		create + "b&Protocol=TCP&HealthCheckProtocol=HTTP&HealthCheckIntervalSeconds=10&HealthCheckTimeoutSeconds=10": "<HttpCode>200-399<",
		create + "c&Protocol=HTTP&ProtocolVersion=GRPC":                                                               "<GrpcCode>12<",
		create + "d&Protocol=HTTPS&ProtocolVersion=GRPC":                                                              "/AWS.ALB/healthcheck",
		register(byIP) + "100.64.0.1":                                                                                 "",
		check + "HTTP:80/":                                                                                            "",
		listen + "HTTPS":                                                                                              "",
		track + label:                                                                                                 "",
	} {
		require.Contains(t, r.call(form), want)
	}
}

func TestASeededTrackingPolicyIsTheAPIsToo(t *testing.T) {
	r := manualRig(t)
	put := capacity.PutTrackingPolicy{Policy: capacity.TrackingPolicy{Name: "backlog", Metric: "Backlog", Target: 10}}
	require.NoError(t, r.Apply("web", put))
	contains(t, r.call(asgAPI+"DescribePolicies"), "<MetricName>Backlog<", "<TargetValue>10<", "TargetTracking-web-AlarmLow-")

	require.NoError(t, r.Apply("web", capacity.SetLoad{Metric: "Backlog", Total: 50}))
	r.advance(10 * time.Minute)
	require.Regexp(t, `a monitor alarm TargetTracking-web-AlarmHigh-[-0-9a-f]{36} in state ALARM triggered policy backlog `+
		`changing the desired capacity from 3 to 5\.`, r.call(asgAPI+"DescribeScalingActivities"), "TRACK-11")

	r.call(asgAPI + "DeletePolicy&AutoScalingGroupName=web&PolicyName=backlog")
	require.Empty(t, r.web().TrackingPolicies())
	require.NotContains(t, r.call(asgAPI+"DescribePolicies"), "backlog")
}

func TestOnlyAnEnabledTrackingPolicyActs(t *testing.T) {
	const put = asgAPI + "PutScalingPolicy&AutoScalingGroupName=web&PolicyName=p&"
	const tracking = put + "PolicyType=TargetTrackingScaling&TargetTrackingConfiguration.TargetValue=50&" +
		"TargetTrackingConfiguration.PredefinedMetricSpecification.PredefinedMetricType=ASGAverageCPUUtilization"
	for next, want := range map[string]int{
		tracking: 6, tracking + "&Enabled=false": 3, put + "AdjustmentType=ExactCapacity&ScalingAdjustment=1": 3,
	} {
		r := manualRig(t)
		r.call(tracking)
		r.call(next)
		require.NoError(t, r.Apply("web", capacity.SetLoad{Metric: "ASGAverageCPUUtilization", Total: 300}))
		r.advance(time.Hour)
		require.Equal(t, want, r.desired(), next)
	}
}

// behindATargetGroup launches a group behind a target group, lists its targets, halves it and deletes it.
func behindATargetGroup(t testing.TB, instances int) {
	r := &rig{Cloud: fake.New(fake.Options{Now: epoch}), t: t}
	require.NoError(t, r.Seed(fake.Group{Name: "web", Size: capacity.Size{Max: instances}}))
	arn, err := r.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}})
	require.NoError(t, err)
	count := func(state string) int {
		return strings.Count(r.call(elbAPI+"DescribeTargetHealth&TargetGroupArn="+url.QueryEscape(arn)), "<State>"+state+"<")
	}
	resize := func(desired int) {
		r.call(fmt.Sprint(asgAPI, "SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=", desired))
		r.advance(time.Minute)
	}
	resize(instances)
	require.Equal(t, instances, count("healthy"))
	resize(instances / 2)
	require.Equal(t, instances/2, count("draining"))
	r.call(asgAPI + "DeleteAutoScalingGroup&AutoScalingGroupName=web&ForceDelete=true")
	r.advance(10 * time.Minute)
	require.Empty(t, r.Groups())
}

// Past 64 targets, a target group begins to forget those that have left.
func TestManyInstancesBehindATargetGroup(t *testing.T) { behindATargetGroup(t, 300) }

// The target is a ratio of at most 12. As in BenchmarkWholeLife, each run starts from a collected heap, and the small one
// runs ten times.
func BenchmarkBehindATargetGroup(b *testing.B) {
	const small, large = 1_000, 10_000
	took := map[int]float64{}
	for b.Loop() {
		for _, instances := range append(slices.Repeat([]int{small}, large/small), large) {
			runtime.GC()
			began := time.Now()
			behindATargetGroup(b, instances)
			took[instances] += time.Since(began).Seconds() * 1e3 * float64(instances) / large
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[small]/float64(b.N), "ms-1,000")
	b.ReportMetric(took[large]/float64(b.N), "ms-10,000")
	b.ReportMetric(took[large]/took[small], "ratio")
}
