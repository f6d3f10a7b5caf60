package clients

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	classic "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	classics "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func targetGroupInput(name string, kind types.TargetTypeEnum) *elb.CreateTargetGroupInput {
	return &elb.CreateTargetGroupInput{
		Name: &name, TargetType: kind, Protocol: "HTTP", Port: aws.Int32(80), VpcId: aws.String("vpc-0123456789abcdef0"),
	}
}

func (b *balanced) createTargetGroup(name string, kind types.TargetTypeEnum) *string {
	return must(b.balancer.CreateTargetGroup(b.Context(), targetGroupInput(name, kind)))(b.T).TargetGroups[0].TargetGroupArn
}

// subnetsIn returns the default subnets of us-east-1's zones with the given letters.
func (b *balanced) subnetsIn(letters ...string) (ids []string) {
	for _, letter := range letters {
		in := &ec2.DescribeSubnetsInput{Filters: filter("availability-zone", "us-east-1"+letter)}
		ids = append(ids, *must(ec2.NewFromConfig(b.cloud.Config()).DescribeSubnets(b.Context(), in))(b.T).Subnets[0].SubnetId)
	}
	return ids
}

func (b *balanced) createLoadBalancer(name string, zones ...string) *string {
	in := &elb.CreateLoadBalancerInput{Name: &name, Subnets: b.subnetsIn(zones...)}
	return must(b.balancer.CreateLoadBalancer(b.Context(), in))(b.T).LoadBalancers[0].LoadBalancerArn
}

func (b *balanced) listen(balancer *string, port int32, targetGroup *string) (*elb.CreateListenerOutput, error) {
	return b.balancer.CreateListener(b.Context(), &elb.CreateListenerInput{
		LoadBalancerArn: balancer, Protocol: "HTTP", Port: &port,
		DefaultActions: []types.Action{{Type: "forward", TargetGroupArn: targetGroup}},
	})
}

// requireEveryOperation checks that the test has called each operation that the manual lists for an API.
func requireEveryOperation(t *testing.T, cloud *fake.Cloud, api string) {
	manual := string(must(os.ReadFile("../../docs/balancers.md"))(t))
	rows := regexp.MustCompile(`(?m)^\| `+api+` \|[^|]+\| (.+) \|\r?$`).FindAllStringSubmatch(manual, -1)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		for operation := range strings.SplitSeq(row[1], ", ") {
			require.True(t, slices.ContainsFunc(cloud.Calls(), func(c fake.Call) bool {
				return c.Service == "elasticloadbalancing" && c.Operation == operation && c.Code == ""
			}), "no call of %s has succeeded", operation)
		}
	}
	check(t, cloud.Unmodelled())
}

func TestEveryOperationOfELBv2(t *testing.T) {
	b, ctx := newBalanced(t), t.Context()
	client := b.balancer
	b.arn = b.createTargetGroup("api", types.TargetTypeEnumInstance)
	require.Regexp(t, `^arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/api/[0-9a-f]{16}$`, *b.arn)
	require.Equal(t, b.arn, b.createTargetGroup("api", types.TargetTypeEnumInstance), "a repeat finds the first")
	has(t, must(client.ModifyTargetGroup(ctx, &elb.ModifyTargetGroupInput{
		TargetGroupArn: b.arn, HealthCheckIntervalSeconds: aws.Int32(10),
	}))(t),
		`{"TargetGroups": [{"HealthCheckIntervalSeconds": 10, "HealthyThresholdCount": 5, "Matcher": {"HttpCode": "200"}}]}`)
	delay := types.TargetGroupAttribute{Key: aws.String("deregistration_delay.timeout_seconds"), Value: aws.String("300")}
	require.Contains(t, must(client.DescribeTargetGroupAttributes(ctx, &elb.DescribeTargetGroupAttributesInput{
		TargetGroupArn: b.arn,
	}))(t).Attributes, delay)
	delay.Value = aws.String("20")
	must(client.ModifyTargetGroupAttributes(ctx, &elb.ModifyTargetGroupAttributesInput{
		TargetGroupArn: b.arn, Attributes: []types.TargetGroupAttribute{delay},
	}))(t)

	balancer := b.createLoadBalancer("api", "a", "b")
	must(client.SetSecurityGroups(ctx, &elb.SetSecurityGroupsInput{
		LoadBalancerArn: balancer, SecurityGroups: []string{"sg-12345678"},
	}))(t)
	has(t, must(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{Names: []string{"api"}}))(t), `{"LoadBalancers": [{
		"State": {"Code": "active"}, "Type": "application", "SecurityGroups": ["sg-12345678"],
		"AvailabilityZones": [{"ZoneName": "us-east-1a"}, {"ZoneName": "us-east-1b"}]}]}`)
	require.Empty(t, must(client.DescribeCapacityReservation(ctx, &elb.DescribeCapacityReservationInput{
		LoadBalancerArn: balancer,
	}))(t).CapacityReservationState)

	must(client.RegisterTargets(ctx, &elb.RegisterTargetsInput{TargetGroupArn: b.arn, Targets: targets(b.first)}))(t)
	b.after(time.Hour, b.first, "InService unused")
	listener := must(b.listen(balancer, 80, b.arn))(t).Listeners[0].ListenerArn
	b.after(9*time.Second, b.first, "InService initial")
	b.after(time.Second, b.first, "InService healthy")
	b.deregister(b.first)
	b.after(19*time.Second, b.first, "InService draining")
	b.after(time.Second, b.first, "InService unused")

	must(client.ModifyListener(ctx, &elb.ModifyListenerInput{ListenerArn: listener, Port: aws.Int32(81)}))(t)
	has(t, must(client.DescribeListeners(ctx, &elb.DescribeListenersInput{LoadBalancerArn: balancer}))(t),
		`{"Listeners": [{"Port": 81, "DefaultActions": [{"TargetGroupArn": "`+*b.arn+`"}]}]}`)
	has(t, must(client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{LoadBalancerArn: balancer}))(t),
		`{"TargetGroups": [{"TargetGroupName": "api", "LoadBalancerArns": ["`+*balancer+`"]}]}`)
	attributes := []types.ListenerAttribute{{Key: aws.String("routing.http.response.server.enabled"), Value: aws.String("false")}}
	must(client.ModifyListenerAttributes(ctx, &elb.ModifyListenerAttributesInput{
		ListenerArn: listener, Attributes: attributes,
	}))(t)
	require.Equal(t, attributes, must(client.DescribeListenerAttributes(ctx, &elb.DescribeListenerAttributesInput{
		ListenerArn: listener,
	}))(t).Attributes)

	arns := []string{*b.arn, *balancer, *listener}
	for _, arn := range arns {
		must(client.AddTags(ctx, &elb.AddTagsInput{
			ResourceArns: []string{arn}, Tags: []types.Tag{{Key: aws.String("a")}, {Key: aws.String("b")}},
		}))(t)
	}
	must(client.RemoveTags(ctx, &elb.RemoveTagsInput{ResourceArns: arns[:1], TagKeys: []string{"a"}}))(t)
	has(t, must(client.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: arns}))(t),
		`{"TagDescriptions": [{"Tags": [{"Key": "b"}]}, {"Tags": [{"Key": "a"}, {"Key": "b"}]}, {}]}`)

	protect := func(on string) {
		attribute := types.LoadBalancerAttribute{Key: aws.String("deletion_protection.enabled"), Value: &on}
		must(client.ModifyLoadBalancerAttributes(ctx, &elb.ModifyLoadBalancerAttributesInput{
			LoadBalancerArn: balancer, Attributes: []types.LoadBalancerAttribute{attribute},
		}))(t)
		require.Contains(t, must(client.DescribeLoadBalancerAttributes(ctx, &elb.DescribeLoadBalancerAttributesInput{
			LoadBalancerArn: balancer,
		}))(t).Attributes, attribute)
	}
	protect("true")
	require.Equal(t, "OperationNotPermitted", codeOf(client.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{
		LoadBalancerArn: balancer,
	})))
	protect("false")
	require.Equal(t, "ResourceInUse", codeOf(client.DeleteTargetGroup(ctx, &elb.DeleteTargetGroupInput{TargetGroupArn: b.arn})))
	must(client.DeleteListener(ctx, &elb.DeleteListenerInput{ListenerArn: listener}))(t)
	for range 2 {
		must(client.DeleteTargetGroup(ctx, &elb.DeleteTargetGroupInput{TargetGroupArn: b.arn}))(t)
		must(client.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerArn: balancer}))(t)
	}

	// LB-15
	require.Equal(t, "TargetGroupNotFound One or more target groups not found",
		refusalOf(client.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{Names: []string{"front", "api"}})))
	require.Equal(t, "TargetGroupNotFound Target groups '"+*b.arn+"' not found",
		refusalOf(client.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: b.arn})))
	require.Equal(t, "LoadBalancerNotFound One or more load balancers not found",
		refusalOf(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{LoadBalancerArns: arns[1:2]})))
	require.Equal(t, "LoadBalancerNotFound Load balancers '[api]' not found",
		refusalOf(client.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{Names: []string{"api"}})))
	requireEveryOperation(t, b.cloud, "v2")
}

func TestWhatELBv2Refuses(t *testing.T) {
	b, ctx := newBalanced(t), t.Context()
	create := func(edit func(*elb.CreateTargetGroupInput)) string {
		in := targetGroupInput("api", "")
		edit(in)
		return refusalOf(b.balancer.CreateTargetGroup(ctx, in))
	}
	balance := func(subnets ...string) string {
		return refusalOf(b.balancer.CreateLoadBalancer(ctx, &elb.CreateLoadBalancerInput{
			Name: aws.String("x"), Subnets: subnets,
		}))
	}
	balancer, spare := b.createLoadBalancer("other", "b", "c"), b.createTargetGroup("spare", "")
	must(b.listen(balancer, 80, spare))(t)
	for want, got := range map[string]string{
		"ValidationError The name 'a_b'":        create(func(in *elb.CreateTargetGroupInput) { in.Name = aws.String("a_b") }),
		"ValidationError A target group needs":  create(func(in *elb.CreateTargetGroupInput) { in.VpcId = nil }),
		"Value '1' at 'healthyThresholdCount'":  create(func(in *elb.CreateTargetGroupInput) { in.HealthyThresholdCount = aws.Int32(1) }),
		"DuplicateTargetGroupName":              create(func(in *elb.CreateTargetGroupInput) { in.Name = aws.String("front") }),
		"model target groups of the type alb":   create(func(in *elb.CreateTargetGroupInput) { in.TargetType = "alb" }),
		"model the parameter TargetControlPort": create(func(in *elb.CreateTargetGroupInput) { in.TargetControlPort = aws.Int32(1) }),
		"at least two Availability Zones":       balance(b.subnetsIn("a")...),
		"one subnet in each Availability Zone":  balance(b.subnetsIn("a", "a")...),
		"TargetGroupAssociationLimit":           refusalOf(b.listen(balancer, 81, b.arn)),
		"DuplicateListener":                     refusalOf(b.listen(balancer, 80, b.createTargetGroup("third", ""))),
		`operation "DescribeRules"`:             refusalOf(b.balancer.DescribeRules(ctx, &elb.DescribeRulesInput{})),
		"must be from 0 to 3600": refusalOf(b.balancer.ModifyTargetGroupAttributes(ctx, &elb.ModifyTargetGroupAttributesInput{
			TargetGroupArn: b.arn,
			Attributes:     []types.TargetGroupAttribute{{Key: aws.String("deregistration_delay.timeout_seconds"), Value: aws.String("3601")}},
		})),
	} {
		require.Contains(t, got, want)
	}

	b.arn = spare
	must(b.attach(*spare))(t)
	has(t, b.health(b.first), `{"State": "unused",
		"Description": "Target is in an Availability Zone that is not enabled for the load balancer"}`)
}

func TestLB16ListingsPageByMarker(t *testing.T) {
	b := newBalanced(t)
	for n := range 4 {
		b.createTargetGroup(fmt.Sprint("t", n), "")
	}
	var pages []string
	for p := elb.NewDescribeTargetGroupsPaginator(b.balancer, &elb.DescribeTargetGroupsInput{PageSize: aws.Int32(2)}); p.HasMorePages(); {
		page := ""
		for _, g := range must(p.NextPage(t.Context()))(t).TargetGroups {
			page += *g.TargetGroupName + " "
		}
		pages = append(pages, page)
		b.createTargetGroup(fmt.Sprint("early", len(pages)), "")
	}
	require.Equal(t, []string{"front t0 ", "t1 t2 ", "t3 "}, pages)
	require.Equal(t, "ValidationError", codeOf(b.balancer.DescribeTargetGroups(t.Context(), &elb.DescribeTargetGroupsInput{
		Marker: aws.String("made-up"),
	})))
}

func TestEveryOperationOfClassicELB(t *testing.T) {
	b, ctx := newBalanced(t), t.Context()
	client, name := classic.NewFromConfig(b.cloud.Config()), aws.String("legacy")
	listeners := func(port int32) []classics.Listener {
		return []classics.Listener{{Protocol: aws.String("http"), LoadBalancerPort: port, InstancePort: aws.Int32(8080)}}
	}
	must(client.CreateLoadBalancer(ctx, &classic.CreateLoadBalancerInput{
		LoadBalancerName: name, Listeners: listeners(80), AvailabilityZones: []string{"us-east-1b"},
	}))(t)
	must(client.AttachLoadBalancerToSubnets(ctx, &classic.AttachLoadBalancerToSubnetsInput{
		LoadBalancerName: name, Subnets: b.subnetsIn("b", "c"),
	}))(t)
	must(client.EnableAvailabilityZonesForLoadBalancer(ctx, &classic.EnableAvailabilityZonesForLoadBalancerInput{
		LoadBalancerName: name, AvailabilityZones: []string{"us-east-1a"},
	}))(t)
	must(client.ApplySecurityGroupsToLoadBalancer(ctx, &classic.ApplySecurityGroupsToLoadBalancerInput{
		LoadBalancerName: name, SecurityGroups: []string{"sg-12345678"},
	}))(t)
	must(client.CreateLoadBalancerListeners(ctx, &classic.CreateLoadBalancerListenersInput{
		LoadBalancerName: name, Listeners: listeners(81),
	}))(t)
	must(client.DeleteLoadBalancerListeners(ctx, &classic.DeleteLoadBalancerListenersInput{
		LoadBalancerName: name, LoadBalancerPorts: []int32{80},
	}))(t)
	must(client.ConfigureHealthCheck(ctx, &classic.ConfigureHealthCheckInput{LoadBalancerName: name, HealthCheck: &classics.HealthCheck{
		Target: aws.String("TCP:8080"), Interval: aws.Int32(10), Timeout: aws.Int32(2), HealthyThreshold: aws.Int32(2), UnhealthyThreshold: aws.Int32(2),
	}}))(t)
	must(client.ModifyLoadBalancerAttributes(ctx, &classic.ModifyLoadBalancerAttributesInput{
		LoadBalancerName: name, LoadBalancerAttributes: &classics.LoadBalancerAttributes{ConnectionDraining: &classics.ConnectionDraining{Enabled: true}},
	}))(t)
	has(t, must(client.DescribeLoadBalancerAttributes(ctx, &classic.DescribeLoadBalancerAttributesInput{
		LoadBalancerName: name,
	}))(t),
		`{"LoadBalancerAttributes": {"ConnectionDraining": {"Enabled": true, "Timeout": 300}, "ConnectionSettings": {"IdleTimeout": 60}}}`)
	names := []string{*name}
	must(client.AddTags(ctx, &classic.AddTagsInput{
		LoadBalancerNames: names, Tags: []classics.Tag{{Key: aws.String("a")}, {Key: aws.String("b")}},
	}))(t)
	must(client.RemoveTags(ctx, &classic.RemoveTagsInput{
		LoadBalancerNames: names, Tags: []classics.TagKeyOnly{{Key: aws.String("a")}},
	}))(t)
	has(t, must(client.DescribeTags(ctx, &classic.DescribeTagsInput{LoadBalancerNames: names}))(t),
		`{"TagDescriptions": [{"LoadBalancerName": "legacy", "Tags": [{"Key": "b"}]}]}`)

	first, stranger := []classics.Instance{{InstanceId: &b.first}}, classics.Instance{InstanceId: aws.String("i-12345678")}
	health := func(instances []classics.Instance) (*classic.DescribeInstanceHealthOutput, error) {
		return client.DescribeInstanceHealth(ctx, &classic.DescribeInstanceHealthInput{
			LoadBalancerName: name, Instances: instances,
		})
	}
	deregister := func(instances ...classics.Instance) (any, error) {
		return client.DeregisterInstancesFromLoadBalancer(ctx, &classic.DeregisterInstancesFromLoadBalancerInput{
			LoadBalancerName: name, Instances: instances,
		})
	}
	after := func(d time.Duration, state, description string) {
		t.Helper()
		b.wait(d)
		has(t, must(health(first))(t), fmt.Sprintf(`{"InstanceStates": [{"State": %q, "Description": %q}]}`, state, description))
	}
	require.Equal(t, "InvalidInstance Could not find EC2 instance "+b.first+".", refusalOf(health(first)), "LB-18")
	must(client.RegisterInstancesWithLoadBalancer(ctx, &classic.RegisterInstancesWithLoadBalancerInput{
		LoadBalancerName: name, Instances: first,
	}))(t)
	after(9*time.Second, "OutOfService", "Instance registration is still in progress.")
	require.Equal(t, "InvalidInstance Could not find EC2 instance i-12345678.", refusalOf(deregister(first[0], stranger)), "LB-19")
	after(time.Second, "InService", "N/A")
	has(t, must(client.DescribeLoadBalancers(ctx, &classic.DescribeLoadBalancersInput{}))(t), `{"LoadBalancerDescriptions": [{
		"Instances": [{"InstanceId": "`+b.first+`"}], "HealthCheck": {"Interval": 10},
		"AvailabilityZones": ["us-east-1b", "us-east-1c", "us-east-1a"], "SecurityGroups": ["sg-12345678"],
		"ListenerDescriptions": [{"Listener": {"Protocol": "HTTP", "LoadBalancerPort": 81, "InstanceProtocol": "HTTP"}}]}]}`)

	must(deregister(first...))(t)
	after(299*time.Second, "InService", "Instance deregistration currently in progress.") // LB-17
	after(time.Second, "OutOfService", "Instance is not currently registered with the LoadBalancer.")
	require.Empty(t, must(health(nil))(t).InstanceStates)

	attach := &autoscaling.AttachLoadBalancersInput{AutoScalingGroupName: b.web, LoadBalancerNames: names}
	must(b.groups.AttachLoadBalancers(ctx, attach))(t)
	after(10*time.Second, "InService", "N/A")
	b.apply(capacity.SetDesired{Desired: 0})
	b.wait(10 * time.Minute)
	require.Empty(t, must(health(first))(t).InstanceStates, "LB-18")

	must(client.DeleteLoadBalancer(ctx, &classic.DeleteLoadBalancerInput{LoadBalancerName: name}))(t)
	require.Equal(t, "LoadBalancerNotFound There is no ACTIVE Load Balancer named 'legacy'", refusalOf(health(nil)), "LB-20")
	require.Contains(t, refusalOf(b.groups.AttachLoadBalancers(ctx, attach)), "Provided Load Balancers may not be valid.", "LB-08")
	b.apply(capacity.SetDesired{Desired: 1})
	b.wait(time.Minute)
	require.Equal(t, "Cannot find Load Balancer legacy. Validating load balancer configuration failed.", *b.latestActivity().StatusMessage, "LB-09")
	requireEveryOperation(t, b.cloud, "classic")
}

func TestELBWaitersOfSDKv2(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud, ctx := fake.New(fake.Options{}), t.Context()
		check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Max: 1}}))
		arn := must(cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}}))(t)
		check(t, cloud.Apply("web", capacity.SetDesired{Desired: 1}))
		time.Sleep(10 * time.Second)
		id, client := cloud.Instances()[0].ID, elb.NewFromConfig(cloud.Config())
		health := &elb.DescribeTargetHealthInput{TargetGroupArn: &arn, Targets: targets(id)}

		check(t, elb.NewTargetInServiceWaiter(client).Wait(ctx, health, time.Hour))
		require.True(t, cloud.TakesTraffic(id))
		must(client.DeregisterTargets(ctx, &elb.DeregisterTargetsInput{TargetGroupArn: &arn, Targets: targets(id)}))(t)
		check(t, elb.NewTargetDeregisteredWaiter(client).Wait(ctx, health, time.Hour))
		require.False(t, cloud.TakesTraffic(id))

		front := &elb.DescribeLoadBalancersInput{Names: []string{"front"}}
		check(t, elb.NewLoadBalancerAvailableWaiter(client).Wait(ctx, front, time.Hour))
		check(t, cloud.DeleteLoadBalancer("front"))
		check(t, elb.NewLoadBalancersDeletedWaiter(client).Wait(ctx, front, time.Hour))
	})
}

func TestALoadBalancerHoldsItsNetworkAndKeepsToItsVPC(t *testing.T) {
	b, ctx := newBalanced(t), t.Context()
	network := ec2.NewFromConfig(b.cloud.Config())
	vpc := must(network.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: aws.String("10.0.0.0/16")}))(t).Vpc.VpcId
	subnet := must(network.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: aws.String("10.0.0.0/24")}))(t).Subnet.SubnetId
	create := &elb.CreateLoadBalancerInput{Name: aws.String("edge"), Type: "network", Subnets: []string{*subnet}}
	balancer := must(b.balancer.CreateLoadBalancer(ctx, create))(t).LoadBalancers[0]
	require.Equal(t, vpc, balancer.VpcId)

	in := targetGroupInput("edge", "")
	in.VpcId = vpc
	arn := must(b.balancer.CreateTargetGroup(ctx, in))(t).TargetGroups[0].TargetGroupArn
	require.Contains(t, refusalOf(b.attach(*arn)), "must be in the group's VPC", "LB-08")
	require.Equal(t, "InvalidTarget",
		codeOf(b.balancer.RegisterTargets(ctx, &elb.RegisterTargetsInput{TargetGroupArn: arn, Targets: targets(b.first)})))
	require.Equal(t, "InvalidConfigurationRequest", codeOf(b.listen(b.createLoadBalancer("other", "a", "b"), 80, arn)))

	require.Equal(t, "DependencyViolation", codeOf(network.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: subnet})))
	must(b.balancer.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerArn: balancer.LoadBalancerArn}))(t)
	must(network.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: subnet}))(t)
	require.Equal(t, "SubnetNotFound", codeOf(b.balancer.CreateLoadBalancer(ctx, create)))
}
