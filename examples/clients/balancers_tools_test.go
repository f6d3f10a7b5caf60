package clients

//nolint:staticcheck // SDK v1 is deprecated, but hook daemons still use it.
import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go/service/elb"
	"github.com/aws/aws-sdk-go/service/elbv2"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// A hook daemon scans every load balancer for its instance, deregisters it, and waits.
func TestDeregisteringWithSDKv1(t *testing.T) {
	clearAWSEnvironment(t)
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 1, Max: 1}}))
		must(cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}}))(t)
		must(cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "legacy", Groups: []string{"web"}, Classic: true}))(t)
		sess, id, began := must(newSession(cloud))(t), cloud.Instances()[0].ID, time.Now()

		v2 := elbv2.New(sess)
		check(t, v2.DescribeTargetGroupsPages(nil, func(page *elbv2.DescribeTargetGroupsOutput, _ bool) bool {
			health := &elbv2.DescribeTargetHealthInput{TargetGroupArn: page.TargetGroups[0].TargetGroupArn}
			health.Targets = []*elbv2.TargetDescription{must(v2.DescribeTargetHealth(health))(t).TargetHealthDescriptions[0].Target}
			must(v2.DeregisterTargets(&elbv2.DeregisterTargetsInput{
				TargetGroupArn: health.TargetGroupArn, Targets: health.Targets,
			}))(t)
			check(t, v2.WaitUntilTargetDeregistered(health))
			return true
		}))
		require.True(t, cloud.TakesTraffic(id), "from the classic load balancer")

		classic := elb.New(sess)
		check(t, classic.DescribeLoadBalancersPages(nil, func(page *elb.DescribeLoadBalancersOutput, _ bool) bool {
			name, instances := page.LoadBalancerDescriptions[0].LoadBalancerName, page.LoadBalancerDescriptions[0].Instances
			must(classic.DeregisterInstancesFromLoadBalancer(
				&elb.DeregisterInstancesFromLoadBalancerInput{LoadBalancerName: name, Instances: instances}))(t)
			check(t, classic.WaitUntilInstanceDeregistered(&elb.DescribeInstanceHealthInput{
				LoadBalancerName: name, Instances: instances,
			}))
			return true
		}))
		require.False(t, cloud.TakesTraffic(id))
		require.Equal(t, 10*time.Minute, time.Since(began))
		require.Equal(t, elb.ErrCodeAccessPointNotFoundException,
			v1CodeOf(classic.DescribeInstanceHealth(&elb.DescribeInstanceHealthInput{LoadBalancerName: &id})))
	})
}

func TestLoadBalancersAndTrackingWithTheCLI(t *testing.T) {
	t.Parallel()
	cloud := fake.New(fake.Options{Now: manualClock})
	check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 1, Max: 4}}))
	must(cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "legacy", Groups: []string{"web"}, Classic: true}))(t)
	aws := newCLI(t, cloud)

	arn := aws.run(t, `elbv2 create-target-group --name front --protocol TCP --port 80 --vpc-id vpc-12345678
		--query TargetGroups[0].TargetGroupArn`)
	balancer := aws.run(t, `elbv2 create-load-balancer --name front --type network --subnets subnet-12345678
		--query LoadBalancers[0].LoadBalancerArn`)
	aws.run(t, "elbv2 create-listener --protocol TCP --port 80 --load-balancer-arn "+balancer+
		" --default-actions Type=forward,TargetGroupArn="+arn)
	aws.run(t, "autoscaling attach-traffic-sources --auto-scaling-group-name web --traffic-sources Identifier="+arn)
	aws.run(t, `autoscaling put-scaling-policy --auto-scaling-group-name web --policy-name cpu --policy-type TargetTrackingScaling
		--target-tracking-configuration TargetValue=50,PredefinedMetricSpecification={PredefinedMetricType=ASGAverageCPUUtilization}`)
	check(t, cloud.Apply("web", capacity.SetLoad{Total: 100}))
	check(t, cloud.Advance(5*time.Minute))

	require.Equal(t, "healthy\thealthy",
		aws.run(t, "elbv2 describe-target-health --query TargetHealthDescriptions[].TargetHealth.State --target-group-arn "+arn))
	require.Equal(t, "InService\tInService",
		aws.run(t, "elb describe-instance-health --load-balancer-name legacy --query InstanceStates[].State"))
	check(t, cloud.Unmodelled())
}
