package fake_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func Example() {
	cloud := fake.New(fake.Options{})
	check(cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Min: 0, Desired: 2, Max: 10}}))

	client := autoscaling.NewFromConfig(cloud.Config()) // the real SDK client, with no socket
	_, err := client.SetDesiredCapacity(context.Background(), &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: aws.String("workers"),
		DesiredCapacity:      aws.Int32(5),
	})
	check(err)
	check(cloud.Advance(time.Minute)) // instances launch on the fake's clock

	group, _ := cloud.Group("workers")
	fmt.Println(group.Size(), "with", group.Counts().InService, "in service")
	// Output: 0/5/10 with 5 in service
}

// The SDK sends a write again when its reply is lost, so the cloud applies it twice.
func ExampleCloud_Inject() {
	cloud := fake.New(fake.Options{})
	check(cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Desired: 2, Max: 10}}))
	client := autoscaling.NewFromConfig(cloud.Config())

	_, err := cloud.Inject(fake.Fault{Kind: fake.LostReply, Operation: "SetDesiredCapacity", Times: 1})
	check(err)

	check(setDesired(context.Background(), client, "workers", 3))
	for _, call := range cloud.Calls() {
		fmt.Println(call)
	}
	// Output:
	// SetDesiredCapacity workers -> applied [lost-reply]
	// SetDesiredCapacity workers -> applied
}

// A controller reads a group and then writes what it worked out. Someone else gets in between.
func ExampleCloud_Intercept() {
	cloud := fake.New(fake.Options{})
	check(cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Desired: 2, Max: 10}}))
	controller := autoscaling.NewFromConfig(cloud.ConfigFor("controller"))
	operator := autoscaling.NewFromConfig(cloud.ConfigFor("operator"))

	cloud.Intercept(func(ctx context.Context, call fake.Call, proceed func() fake.Call) {
		if call.Actor == "controller" && call.Operation == "DescribeAutoScalingGroups" {
			proceed()
			check(setDesired(ctx, operator, "workers", 8))
		}
	})

	ctx := context.Background()
	out, err := controller.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})
	check(err)
	check(setDesired(ctx, controller, "workers", int(*out.AutoScalingGroups[0].DesiredCapacity)+1))

	for _, call := range cloud.Calls() {
		if call.Applied && call.Sent("DesiredCapacity") {
			fmt.Println(call.Actor, "set", call.Params.Get("DesiredCapacity"))
		}
	}
	// Output:
	// operator set 8
	// controller set 3
}

func ExampleCloud_Load() {
	const listing = `{"AutoScalingGroups": [{
		"AutoScalingGroupName": "incident", "MinSize": 1, "DesiredCapacity": 2, "MaxSize": 4,
		"AvailabilityZones": ["eu-west-1a"], "LaunchConfigurationName": "nodes",
		"Instances": [{"InstanceId": "i-0123456789abcdef0", "AvailabilityZone": "eu-west-1a",
			"LifecycleState": "InService", "HealthStatus": "Healthy"}]
	}]}`
	cloud := fake.New(fake.Options{})
	check(cloud.Load("incident.json", strings.NewReader(listing)))
	fmt.Println(len(cloud.Instances()), "instance at first")

	check(cloud.Advance(time.Minute))
	fmt.Println(len(cloud.Instances()), "a minute later")
	// Output:
	// 1 instance at first
	// 2 a minute later
}

// Code that needs real sockets cannot run in a synctest bubble. Serve the cloud, and step its clock by hand.
func ExampleCloud_ServeHTTP() {
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	cloud := fake.New(fake.Options{Now: func() time.Time { return start }})
	server := httptest.NewServer(cloud)
	defer server.Close()

	client := autoscaling.New(autoscaling.Options{Region: "us-east-1", BaseEndpoint: &server.URL})
	_, err := client.DescribeAutoScalingGroups(context.Background(), &autoscaling.DescribeAutoScalingGroupsInput{})
	check(err)

	check(cloud.Advance(90 * time.Second))
	fmt.Println(cloud.Calls()[0].At.Format(time.TimeOnly), cloud.Now().Format(time.TimeOnly))
	// Output: 00:00:00 00:01:30
}

func ExampleOptions_fallback() {
	cloud := fake.New(fake.Options{
		Fallback: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Println("the fallback got", r.FormValue("Action"))
			fmt.Fprint(w, "<ListRolesResponse><ListRolesResult/></ListRolesResponse>")
		}),
	})

	request := httptest.NewRequest(http.MethodGet, "/?Action=ListRoles&Version=2010-05-08", nil)
	cloud.ServeHTTP(httptest.NewRecorder(), request)
	// Output: the fallback got ListRoles
}

func ExampleEC2Throttles() {
	cloud := fake.New(fake.Options{})
	for _, throttle := range fake.EC2Throttles() {
		_, err := cloud.Inject(throttle)
		check(err)
	}
	first := cloud.Faults()[0]
	fmt.Println(first.Operation, "takes", first.Burst, "calls at once and", first.PerSecond, "a second")
	// Output: TerminateInstances takes 100 calls at once and 5 a second
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleCloud_KeepTime() {
	cloud := fake.New(fake.Options{Timing: &capacity.Timing{ScaleOut: 10 * time.Millisecond}})
	check(cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Max: 1}}))
	ready := make(chan string, 1)

	defer cloud.KeepTime()()
	cloud.Follow(func(e fake.Event) {
		if changed, ok := e.Event.(capacity.InstanceChanged); ok && changed.Instance.State == capacity.InService {
			ready <- e.Group
		}
	})

	check(cloud.Apply("workers", capacity.SetDesired{Desired: 1}))
	fmt.Println(<-ready, "has an instance in service")
	// Output: workers has an instance in service
}
