package fake_test

import (
	"fmt"
	"log"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// A termination waits for the load balancer to drain the instance.
func ExampleCloud_SeedLoadBalancer() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	cloud := fake.New(fake.Options{})
	check(cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 1, Max: 1}}))
	_, err := cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}})
	check(err)

	id := cloud.Instances()[0].ID
	check(cloud.Apply("web", capacity.Terminate{InstanceIDs: []string{id}, Decrement: true}))
	for range 2 {
		check(cloud.Advance(4 * time.Minute)) // a target drains for 5
		fmt.Println(cloud.TakesTraffic(id), cloud.Instances()[0].Machine)
	}
	// Output:
	// true running
	// false terminated
}

// A target tracking policy follows the load that the test sets.
func ExampleCloud_Apply_targetTracking() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	cloud := fake.New(fake.Options{})
	check(cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Min: 1, Desired: 2, Max: 10}}))
	check(cloud.Apply("web", capacity.PutTrackingPolicy{Policy: capacity.TrackingPolicy{Name: "cpu", Target: 50}}))

	for _, load := range []float64{300, 100} { // six instances at 50%, then two
		check(cloud.Apply("web", capacity.SetLoad{Total: load}))
		check(cloud.Advance(time.Hour))
		group, _ := cloud.Group("web")
		fmt.Println(group.Size())
	}
	// Output:
	// 1/6/10
	// 1/2/10
}
