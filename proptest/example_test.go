package proptest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

func ExampleCheck() {
	var t *testing.T // the test's own

	proptest.Check(t, proptest.Spec{
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{})
			return proptest.Controller{
				Grow:    func(ctx context.Context, n int) error { return client.Grow(ctx, env.Group, n) },
				Remove:  func(ctx context.Context, id string) error { return client.TerminateAndDecrement(ctx, env.Group, id) },
				Refresh: func(ctx context.Context) error { return client.Refresh(ctx, env.Group) },
				Desired: func() capacity.Range {
					view, _ := client.View(env.Group)
					return view.Size.Desired
				},
			}, nil
		},
		Hazards: proptest.Hazards{LostReplies: true, StaleReads: true},
	})
}

func ExampleParseTrace() {
	trace, err := proptest.ParseTrace(`
		asgkit trace v1
		group 0/3/10
		remove 1           # the oldest instance
		  write 1: lost-reply 3
		wait 90s
	`)
	fmt.Println(trace.Len(), err)

	_, err = proptest.ParseTrace("asgkit trace v1\ngroup 0/3/10\ngrow")
	fmt.Println(err)
	// Output:
	// 2 <nil>
	// proptest: trace line 3, "grow": grow takes a count, such as 2
}

func ExampleWriteSVG() {
	cloud := fake.New(fake.Options{})
	if err := cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Desired: 2, Max: 5}}); err != nil {
		log.Fatal(err)
	}
	if err := cloud.Apply("workers", capacity.SetDesired{Desired: 4}); err != nil {
		log.Fatal(err)
	}
	if err := cloud.Advance(time.Minute); err != nil {
		log.Fatal(err)
	}
	if err := proptest.WriteSVG(os.Stdout, cloud, "workers"); err != nil {
		log.Fatal(err)
	}
}
