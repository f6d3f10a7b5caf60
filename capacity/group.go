package capacity

import (
	"iter"
	"time"

	"github.com/asgkit/asgkit/capacity/internal/tree"
	"github.com/asgkit/asgkit/internal/asg"
)

// Group is the state of one Auto Scaling group at one moment. Make one with [New]. The zero value is a group that does
// not exist, and refuses every command with [ErrNotFound].
type Group struct {
	exists    bool
	constants *constants
	now       instant

	size     Size
	settings *Settings
	ranking  *ranking
	hooks    []Hook
	pool     *WarmPool
	// suspended, hooks and the other slices are replaced, never written to: old states share them.
	suspended  []Suspension
	schedules  []asg.Schedule
	conditions Conditions

	index index
	tally tally

	// resizes are the changes of desired that the instances have yet to follow.
	resizes    []Resized
	poolChange *poolChange
	// rebalanced are the zones that the latest rebalance filled.
	rebalanced []asg.ZoneCount
	// surplusMarket is the market whose instances are being replaced to meet new shares.
	surplusMarket market
	// surplusNoted is set once a scale-in that protection blocks has been recorded.
	surplusNoted bool

	timers   [timerCount]instant
	backoff  backoff
	cooldown cooldown
	refresh  refreshRun
	tracking tracking
	deleting bool
	// drainFree is when the drain limit next lets an instance go.
	drainFree instant

	instancesMade, activitiesMade, tokensMade int
	// givenIDs is a hash of the ids that were given to the group. They may have come from a group with the same seed,
	// so each turns the stream of new ids elsewhere.
	givenIDs uint64
}

// constants are what stays the same for as long as a group exists.
type constants struct {
	epoch  time.Time
	timing Timing
	assume Assumptions
	seed   uint64
}

// draft is a group in the middle of a step. It is thrown away if the step is refused.
type draft struct {
	Group
	editor *tree.Editor
	actor  string
	events []Event
	// changes counts edits of instances, so that a pass can tell whether it got anywhere.
	changes int
	// replacements are the launches that the current pass has to make for the instances that it is replacing.
	replacements []replacement
	// batches are the latest made in this step.
	batches []*batch
}

func (g *Group) draft() *draft {
	d := &draft{Group: *g, editor: new(tree.Editor)}
	d.tally = d.tally.clone()
	return d
}

// Counts sums up a group's instances.
type Counts struct {
	// Capacity is the units that count toward desired capacity: those in service or on their way there.
	Capacity int
	// InService is the units in service.
	InService int
	// Instances is how many instances [Group.Instances] yields.
	Instances int
	// Warm is how many instances the warm pool holds.
	Warm int
}

// Exists reports whether the group has been created and is not yet gone. It is true during deletion.
func (g Group) Exists() bool { return g.exists }

// Deleting reports whether the group's deletion has begun.
func (g Group) Deleting() bool { return g.deleting }

// Size returns the group's bounds and desired capacity.
func (g Group) Size() Size { return g.size }

// Counts returns the group's totals, at no cost.
func (g Group) Counts() Counts {
	return Counts{Capacity: g.tally.capacity, InService: g.tally.inService, Instances: g.tally.listed, Warm: g.tally.warm}
}

// Settings returns a copy of the group's settings.
func (g Group) Settings() Settings {
	if g.settings == nil {
		return Settings{}
	}
	return *g.settings.clone()
}

// Instance returns the member with the given id, whether in the group or in its warm pool.
func (g Group) Instance(id string) (Instance, bool) {
	if m := g.member(id); m != nil {
		return m.Instance, true
	}
	return Instance{}, false
}

// Instances yields what DescribeAutoScalingGroups lists, in order of id: terminating and standby instances too, but not
// warm ones.
func (g Group) Instances() iter.Seq[Instance] {
	members := g.Members("")
	return func(yield func(Instance) bool) {
		members(func(i Instance) bool { return i.State.IsWarm() || yield(i) })
	}
}

// Members yields the instances of the group and of its warm pool whose ids sort after afterID, in order of id.
// Pass "" for all of them.
func (g Group) Members(afterID string) iter.Seq[Instance] {
	members := g.index.members
	return func(yield func(Instance) bool) {
		for m := range members.after(afterID) {
			if !yield(m.Instance) {
				return
			}
		}
	}
}

func (g *Group) member(id string) *member {
	return g.index.members.find(id)
}

// gap is the units by which the group is short of desired capacity, or, if negative, over it. An instance whose
// replacement has been ordered no longer fills it.
func (g *Group) gap() int {
	return g.size.Desired - (g.tally.capacity - g.tally.outgoing)
}
