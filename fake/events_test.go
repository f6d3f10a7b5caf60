package fake_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestFollowersHearOfEachEventAtItsTime(t *testing.T) {
	r := manualRig(t)
	var seen []string
	stop := r.Follow(func(e fake.Event) {
		equal(t, "the cloud's time", r.Now(), e.When())
		at := e.When().Sub(epoch())
		switch event := e.Event.(type) {
		case capacity.Resized:
			seen = append(seen, fmt.Sprint(at, " ", event.Actor, " resized ", e.Group, " to ", event.To))
		case capacity.InstanceChanged:
			if event.From != event.Instance.State {
				seen = append(seen, fmt.Sprint(at, " ", event.Instance.State))
			}
		}
	})
	r.Follow(nil)()

	must(t, setDesired(t.Context(), r.as("scaler"), "web", 4))
	equal(t, "events heard when the call returns", len(seen), 1)
	r.advance(time.Hour)
	stop()
	must(t, r.set(5))
	equal(t, "seen", seen, []string{"0s scaler resized web to 0/4/10", "10s Pending", "15s InService"})
	equal(t, "time", r.Now(), epoch().Add(time.Hour))
}

func TestWithNoDelaysFollowersHearEverythingBeforeTheCallReturns(t *testing.T) {
	r := newRig(t, fake.Options{Timing: &capacity.Timing{}})
	var last capacity.State
	r.Follow(func(e fake.Event) {
		if changed, ok := e.Event.(capacity.InstanceChanged); ok {
			last = changed.Instance.State
		}
	})
	must(t, r.set(4))
	equal(t, "the last state heard of", last, capacity.InService)
}

func TestAFollowerCanAnswerAHook(t *testing.T) {
	r := manualRig(t)
	must(t, r.Seed(fake.Group{
		Name: "hooked", Size: capacity.Size{Max: 5}, Hooks: []capacity.Hook{{Name: "boot", On: capacity.OnLaunch}},
	}))
	var heard []int
	r.Follow(func(e fake.Event) {
		if called, ok := e.Event.(capacity.HookCalled); ok {
			_, err := r.client.CompleteLifecycleAction(t.Context(), &autoscaling.CompleteLifecycleActionInput{
				AutoScalingGroupName: &e.Group, LifecycleHookName: &called.Action.Hook,
				LifecycleActionToken: &called.Action.Token, LifecycleActionResult: ptr("CONTINUE"),
			})
			must(t, err)
		}
		heard = append(heard, e.Seq)
	})
	must(t, setDesired(t.Context(), r.client, "hooked", 2))
	r.advance(2 * time.Hour)

	group, _ := r.Group("hooked")
	equal(t, "in service", group.Counts().InService, 2)
	var kept []int
	for _, e := range r.Events()[heard[0]-1:] {
		kept = append(kept, e.Seq)
	}
	equal(t, "events heard", heard, kept)
}

func TestAFollowerThatStopsHearsNoMoreOfTheBatch(t *testing.T) {
	r := newRig(t, fake.Options{Timing: &capacity.Timing{}})
	var heard int
	var stop func()
	stop = r.Follow(func(fake.Event) { heard++; stop() })
	must(t, r.set(9))
	equal(t, "events heard", heard, 1)
}

func TestAPanickingFollowerLeavesTheCloudUsable(t *testing.T) {
	r := manualRig(t)
	var heard int
	r.Follow(func(fake.Event) {
		if heard++; heard == 1 {
			panic("oops")
		}
	})
	func() {
		defer func() { equal(t, "the panic", recover(), any("oops")) }()
		_ = r.set(4)
	}()
	must(t, r.set(5))
	equal(t, "events heard", heard, 2)
}

func TestTheFeedIsBoundedButFollowersMissNothing(t *testing.T) {
	r := newRig(t, fake.Options{Timing: &capacity.Timing{}})
	must(t, r.Seed(fake.Group{Name: "big", Size: capacity.Size{Max: 6000}}))
	before, heard := len(r.Events()), 0
	r.Follow(func(fake.Event) { heard++ })
	must(t, setDesired(t.Context(), r.client, "big", 6000))

	events := r.Events()
	equal(t, "events kept", len(events), 10_000)
	equal(t, "the last Seq", events[len(events)-1].Seq, before+heard)
	if heard < 12_000 {
		t.Errorf("%d events were heard of 6,000 launches", heard)
	}
}

func TestFollowersHearWhatBecomesOfADetachedInstance(t *testing.T) {
	r := manualRig(t)
	id := r.member("web")
	var heard []string
	r.Follow(func(e fake.Event) {
		if changed, ok := e.Event.(fake.MachineChanged); ok && changed.InstanceID == id {
			equal(t, "time", e.When(), r.Now())
			heard = append(heard, fmt.Sprint(e.Group, " ", changed.Machine, " by call ", e.Call))
		}
	})
	detach := asgAPI + "DetachInstances&AutoScalingGroupName=web&ShouldDecrementDesiredCapacity=true&InstanceIds.member.1="
	attach := asgAPI + "AttachInstances&AutoScalingGroupName=web&InstanceIds.member.1="
	for _, form := range []string{
		detach, ec2API + "StopInstances&InstanceId.1=", ec2API + "StartInstances&InstanceId.1=", attach, detach,
		ec2API + "TerminateInstances&InstanceId.1=",
	} {
		r.call(form + id)
		r.advance(10 * time.Minute)
	}
	equal(t, "heard", heard, []string{
		"web stopping by call 2", "web stopped by call 2", "web pending by call 3", "web running by call 3",
		"web shutting-down by call 6", "web terminated by call 6",
	})
}
