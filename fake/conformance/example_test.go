package conformance_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/conformance"
)

// The endpoint here is a fake that reads an assumed rule the other way, as AWS might.
func ExampleRun() {
	cloud := fake.New(fake.Options{Assume: capacity.Assumptions{RepeatDecrements: true}})
	if err := cloud.Seed(fake.Group{Name: "tiny"}); err != nil { // brings a launch template of that name
		log.Fatal(err)
	}

	report, err := conformance.Run(context.Background(), autoscaling.NewFromConfig(cloud.Config()), conformance.Options{
		LaunchTemplate: "tiny",
		Subnet:         "subnet-0123456789abcdef0",
		Rules:          []string{"TERM-06"},
		Sleep:          func(_ context.Context, d time.Duration) error { return cloud.Advance(d) },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Findings[0])
	// Output:
	// TERM-06 (open) Terminate with decrement, repeated while the instance is leaving: different
	//   saw:  accepted; desired -1
	//   fake: accepted; size unchanged
}
