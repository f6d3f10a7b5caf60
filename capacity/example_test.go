package capacity_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

func ExampleSize() {
	size := capacity.Size{Min: 1, Desired: 3, Max: 10}
	fmt.Println(size.Removable(), "may go")

	size, err := size.Terminate(2, true)
	fmt.Println(size, err)

	size, err = size.Terminate(1, true)
	fmt.Println(size, errors.Is(err, capacity.ErrBelowMin), err)
	// Output:
	// 2 may go
	// 1/1/10 <nil>
	// 1/1/10 true desired 0 would be below min 1
}

// New bounds move desired only if the request leaves desired out.
func ExampleSize_Update() {
	size := capacity.Size{Min: 1, Desired: 3, Max: 10}
	five := 5
	fmt.Println(size.Update(capacity.SizeUpdate{Min: &five}))
	fmt.Println(size.Update(capacity.SizeUpdate{Min: &five, Desired: &size.Desired}))
	// Output:
	// 5/5/10 <nil>
	// 1/3/10 desired 3 would be below min 5
}

// Terminating an instance without decrement brings a replacement, which does not wait for the old one to go.
func ExampleGroup() {
	start := time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC)
	group, _, err := capacity.New(start, capacity.Options{
		Size:      capacity.Size{Min: 0, Desired: 1, Max: 1},
		Instances: []capacity.Instance{{ID: "i-old", Zone: "zone-a", State: capacity.InService}},
	})
	if err != nil {
		log.Fatal(err)
	}

	leaving, _, err := group.Apply(capacity.Terminate{InstanceIDs: []string{"i-old"}})
	if err != nil {
		log.Fatal(err)
	}
	replaced, events := leaving.Advance(start.Add(time.Minute))
	for _, event := range events {
		if e, ok := event.(capacity.InstanceChanged); ok {
			fmt.Printf("%v: #%d %q (%s)\n", e.At.Sub(start), e.Instance.Serial, e.Instance.State, e.Cause.Reason)
		}
	}
	fmt.Println(group.Counts().InService, leaving.Counts().InService, replaced.Counts().InService)
	// Output:
	// 10s: #2 "Pending" (scale-out)
	// 15s: #2 "InService" (scale-out)
	// 30s: #1 "" (request)
	// 1 0 1
}

// How long does a refresh of 100 instances take, and how far does capacity dip?
func ExampleGroup_Next() {
	start := time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC)
	group, _, err := capacity.New(start, capacity.Options{Size: capacity.Size{Desired: 100, Max: 100}, Settled: true})
	if err != nil {
		log.Fatal(err)
	}
	if group, _, err = group.Apply(capacity.StartRefresh{}); err != nil {
		log.Fatal(err)
	}

	fewest := group.Counts().InService
	for next, busy := group.Next(); busy; next, busy = group.Next() {
		group, _ = group.Advance(next)
		fewest = min(fewest, group.Counts().InService)
	}
	refresh, _ := group.Refresh()
	fmt.Println(refresh.Status, refresh.End.Sub(start), fewest)
	// Output: Successful 12m36s 90
}
