package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// describeEnd returns what is left in the cloud, as far as an invariant that is on needs it.
func (r *run) describeEnd() *history.End {
	end := &history.End{}
	if r.config.Owes == nil && !r.config.DescribesEnd {
		return end
	}
	for _, name := range r.history.Driven {
		group, _ := r.cloud.Group(name)
		for _, suspension := range group.Suspensions() {
			if !suspension.Automatic {
				end.Suspended = with(end.Suspended, name, append(end.Suspended[name], suspension.Process))
			}
		}
		launch := group.Settings().Launch
		for instance := range group.Members("") {
			current := func(t asg.InstanceType) bool { return t.Source == instance.Source }
			if instance.Source != launch.Source && !slices.ContainsFunc(launch.Types, current) {
				end.Outdated = append(end.Outdated, instance.Launched.Add(-r.options.Delay))
			}
		}
	}
	end.Nodes = r.leftoverNodes()
	for _, volume := range r.cloud.Volumes() {
		if volume.InstanceID == "" && !r.world.preexisting[volume.ID] {
			end.LooseVolumes = append(end.LooseVolumes, volume.ID)
		}
	}
	return end
}

// lastResizeByOthers needs the run's lock.
func (r *run) lastResizeByOthers() time.Time {
	for _, entry := range slices.Backward(r.history.Entries) {
		if event, ok := entry.Fact.(*history.Event); ok && event.By == nil && slices.Contains(r.history.Driven, event.Group) {
			if _, resized := event.Event.(capacity.Resized); resized {
				return entry.At.Add(-r.options.Delay)
			}
		}
	}
	return time.Time{}
}

// facts describes the cloud in terms that hold no ids, so that two runs can be compared. What is absent is left out,
// and so are tags: one may tell, truthfully, of the way that a run went.
func (r *run) facts() map[string]string {
	facts, counts := map[string]string{}, map[string]int{}
	for _, instance := range r.cloud.Instances() {
		if instance.Group == "" && instance.Machine != capacity.MachineTerminated && instance.Machine != capacity.MachineShuttingDown {
			counts[fmt.Sprint("the number of ", instance.Machine, " instances in no group")]++
		}
	}
	for _, volume := range r.cloud.Volumes() {
		if volume.InstanceID == "" {
			counts["the number of volumes on no instance"]++
		}
	}
	names := slices.DeleteFunc(r.cloud.Groups(), func(name string) bool { return slices.Contains(r.history.Neighbours, name) })
	for _, name := range names {
		group, _ := r.cloud.Group(name)
		of := " of " + name
		facts["the size"+of] = group.Size().String()
		for instance := range group.Instances() { // AWS refills a warm pool in its own time
			counts[fmt.Sprint("the ", instance.State, " capacity", of)] += instance.Weight
		}
		for _, hook := range group.Hooks() {
			facts[fmt.Sprintf("the hook %q%s", hook.Name, of)] = fmt.Sprint(hook.On, " for ", hook.Timeout, ", then ", hook.Default)
		}
		for _, suspension := range group.Suspensions() {
			facts[fmt.Sprint("the process ", suspension.Process, of)] = "suspended"
		}
		// One that succeeded or was called off shows in the instances, if it matters.
		if refresh, ok := group.Refresh(); ok && refresh.Status != capacity.RefreshSuccessful &&
			refresh.Status != capacity.RefreshCancelled {
			facts["the last instance refresh"+of] = string(refresh.Status)
		}
		if pool, ok := group.WarmPool(); ok {
			facts["the warm pool"+of] = fmt.Sprintf("there, with min %d, max prepared %d, state %s and reuse %t",
				pool.Min, *cmp.Or(pool.MaxPrepared, aws.Int(-1)), cmp.Or(pool.State, capacity.WarmedStopped), pool.Reuse)
		}
	}
	for fact, n := range counts {
		facts[fact] = strconv.Itoa(n)
	}
	return facts
}
