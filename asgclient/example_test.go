package asgclient_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// exampleCloud returns a cloud with one group, and a client for it that has no lag to wait out.
func exampleCloud(timing *capacity.Timing) (*fake.Cloud, *asgclient.Client) {
	cloud := fake.New(fake.Options{Timing: timing})
	if err := cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Min: 2, Desired: 3, Max: 10}}); err != nil {
		log.Fatal(err)
	}
	return cloud, asgclient.New(autoscaling.NewFromConfig(cloud.Config()), asgclient.Options{Window: -1})
}

// Remove as many idle instances as the group's min allows.
func Example() {
	ctx := context.Background()
	_, client := exampleCloud(nil)

	if err := client.Refresh(ctx, "workers"); err != nil {
		log.Fatal(err)
	}
	view, _ := client.View("workers")

	var idle []string
	for _, instance := range view.Instances() {
		if instance.State == capacity.InService {
			idle = append(idle, instance.ID)
		}
	}
	ids := view.Removable(idle...) // drain these
	if err := client.TerminateAndDecrement(ctx, "workers", ids...); err != nil {
		log.Fatal(err)
	}

	fmt.Println(view)
	fmt.Println(client.Views())
	// Output:
	// workers 2/3/10, 3 in service, 3 listed
	// [workers 2/2/10, 2 in service, 3 listed]
}

// After a lost reply the client reads to find out what happened, so a Grow counts once.
func ExampleClient_Grow() {
	ctx := context.Background()
	cloud, client := exampleCloud(nil)
	if _, err := cloud.Inject(fake.Fault{Kind: fake.LostReply, Operation: "SetDesiredCapacity", Times: 1}); err != nil {
		log.Fatal(err)
	}

	err := client.Grow(ctx, "workers", 2) // AWS applies it, but the reply is lost
	view, _ := client.View("workers")
	fmt.Println(err, view.Size.Desired)
	// Output: <nil> 5
}

// Take back capacity that AWS cannot launch, at no risk to the instances in service.
func ExampleClient_CancelUnlaunched() {
	ctx := context.Background()
	cloud, client := exampleCloud(&capacity.Timing{})
	_, err := cloud.Inject(fake.Fault{Kind: fake.LaunchFailure, Message: "No capacity."})
	if err = errors.Join(err, client.Grow(ctx, "workers", 2)); err != nil {
		log.Fatal(err)
	}
	view, _ := client.View("workers")
	var running []string
	for _, instance := range view.Instances() {
		running = append(running, instance.ID)
	}
	failure, err := client.FailedLaunch(ctx, "workers")
	fmt.Println(failure != nil, err)

	if err := client.Protect(ctx, "workers", running...); err != nil {
		log.Fatal(err)
	}
	cancelled, err := client.CancelUnlaunched(ctx, "workers", view.Unlaunched())
	fmt.Println(cancelled, err)
	// Output:
	// true <nil>
	// 2 <nil>
}

// An instance that cannot be ended yet does not stop the others.
func ExampleClient_Terminate() {
	ctx := context.Background()
	_, client := exampleCloud(&capacity.Timing{Boot: time.Hour})
	if err := errors.Join(client.Grow(ctx, "workers", 1), client.Refresh(ctx)); err != nil {
		log.Fatal(err)
	}
	view, _ := client.View("workers")
	byState := map[capacity.State]string{}
	for _, instance := range view.Instances() {
		byState[instance.State] = instance.ID
	}
	ids := []string{byState[capacity.Pending], byState[capacity.InService], "i-0123456789abcdef0"}

	results, err := client.Terminate(ctx, "workers", ids, asgclient.TerminateOptions{Decrement: true})
	for _, result := range results {
		switch {
		case result.Err != nil:
			fmt.Println("try again")
		case result.Ended:
			fmt.Println("ended")
		default:
			fmt.Println("done already")
		}
	}
	fmt.Println(errors.Is(err, asgclient.ErrBusy))
	// Output:
	// try again
	// ended
	// done already
	// true
}

func ExampleClient_WaitDeleted() {
	ctx := context.Background()
	cloud, client := exampleCloud(&capacity.Timing{})

	if err := client.Delete(ctx, "workers", asgclient.DeleteOptions{Force: true}); err != nil {
		log.Fatal(err)
	}
	err := client.WaitDeleted(ctx, "workers", asgclient.WaitOptions{
		Progress: func(p asgclient.Progress) { log.Print(p.View) },
	})
	fmt.Println(err, cloud.Groups())
	// Output: <nil> []
}
