package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/trace"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// These give meaning to stored traces, so they must not change.
const (
	hookTimeout  = 5 * time.Minute
	slowShutdown = 3 * time.Minute
	slowDrain    = 30 * time.Second
	slowBoot     = 4 * time.Minute
	drainDelay   = time.Minute
	spotEvents   = `{"detail-type":["EC2 Spot Instance Interruption Warning","EC2 Instance Rebalance Recommendation"]}`
)

func drivenNames(first string, l trace.Layout) []string {
	names := []string{first}
	for i := 1; i < l.Driven; i++ {
		names = append(names, fmt.Sprintf("%s-%c", first, 'a'+i))
	}
	return names
}

func (r *run) setUp() bool {
	h := r.history
	layout := h.Trace.Layout
	var fallback http.Handler
	r.cloud = fake.New(r.cloudOptions(layout, &fallback))
	r.cloud.Intercept(r.intercept)
	layout.Size = r.constrain(layout.Size)
	groups := r.groups(layout)
	r.env = Env{Config: r.awsConfig(nil), Group: h.Group(), Driven: len(h.Driven), Lag: h.Lag, Cloud: r.cloud}
	r.env.Drain, r.env.Call = r.drainFor(nil), r.callFor(nil)
	if h.HasWorkload = r.config.Slots > 0; h.HasWorkload {
		r.cluster = &clusterState{Cluster: workload.New(r.cloud.Now(), r.config.Slots)}
		r.env.Cluster = r.clusterFor(nil)
	}
	for _, g := range groups {
		r.env.Groups = append(r.env.Groups, g.Name)
	}
	neighbours := slices.Clone(r.env.Groups[len(h.Driven):])
	slices.Sort(r.env.Groups)
	if layout.Untagged {
		h.Untagged = h.Group() + "-untagged"
		groups, neighbours = append(groups, fake.Group{Name: h.Untagged, Size: capacity.Size{Max: 1}}), append(neighbours, h.Untagged)
	}

	create := func() (err error) {
		if layout.Queue {
			queue := fake.Queue{Name: h.Group()}
			if layout.Spot {
				queue.EventPatterns = []string{spotEvents}
			}
			if r.env.Queue, err = r.cloud.SeedQueue(queue); err != nil {
				return err
			}
		}
		if r.config.Fallback != nil {
			if fallback = r.config.Fallback(r.env); fallback == nil {
				return errors.New("Spec.Fallback returned nil")
			}
		}
		if err := r.create(groups); err != nil {
			return err
		}
		return r.surround(layout)
	}
	if err := r.invoke("Spec.Setup", noCaller, create); err != nil {
		r.misuse(fmt.Errorf("the group could not be set up: %w", err))
	}
	if r.stopped() {
		return false
	}
	// No stale read may reach back to before the group was there.
	r.await(h.Lag+time.Minute+r.options.Delay, nil)
	if layout.SlowTerminations {
		r.impose(&r.world.drain, fake.Fault{Kind: fake.SlowDrain, Delay: slowDrain})
	}
	r.openHistory(layout.Size, neighbours)
	r.cloud.Follow(r.follow)
	return true
}

func (r *run) cloudOptions(l trace.Layout, fallback *http.Handler) fake.Options {
	options := r.config.Cloud
	options.Seed = uint64(l.Seed)
	if r.options.Flip != nil {
		r.options.Flip(&options.Assume)
	}
	if r.config.ManualClock {
		options.Now = func() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }
	}
	if r.config.Fallback != nil { // the handler is made from the Env, which holds the cloud
		options.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*fallback).ServeHTTP(w, r) })
	}
	timing := capacity.DefaultTiming()
	if options.Timing != nil {
		timing = *options.Timing
	}
	if l.SlowTerminations {
		timing.Shutdown += slowShutdown
		timing.ProtectedShutdown += slowShutdown
	}
	if l.SlowBoots {
		timing.Boot += slowBoot
	}
	options.Timing = &timing
	return options
}

// constrain returns a generated size as the user's own API would take it.
func (r *run) constrain(size capacity.Size) capacity.Size {
	if r.config.Constrain == nil {
		return size
	}
	allowed := size
	r.guard("Groups.Constrain", func() { allowed = r.config.Constrain(size) })
	if err := allowed.Validate(); err != nil {
		r.misuse(fmt.Errorf("Groups.Constrain turned %v into %v: %w", size, allowed, err))
		return size
	}
	return allowed
}

// groups returns the driven groups, and then the neighbours.
func (r *run) groups(l trace.Layout) (groups []fake.Group) {
	for i, name := range r.history.Driven {
		g := r.drivenGroup(name, l)
		if i > 0 { // sizes that differ show up a cache that mixes its groups up
			g.Size.Desired, g.Size.Max = g.Size.Desired+i, g.Size.Max+i
			g.Size = r.constrain(g.Size)
		}
		groups = append(groups, g)
	}
	for i := range l.Neighbours {
		// Half sort before the group and half after, so that it is not always on the first page.
		name := fmt.Sprintf("%s-%03d", r.config.Group, i+1)
		if i%2 == 1 {
			name = fmt.Sprintf("%03d-%s", i+1, r.config.Group)
		}
		groups = append(groups, fake.Group{Name: name, Size: capacity.Size{Max: 1}, Tags: r.config.Tags})
	}
	return groups
}

func (r *run) drivenGroup(name string, l trace.Layout) fake.Group {
	g := fake.Group{Name: name, Size: l.Size, Tags: maps.Clone(r.config.Tags), Protected: l.Protected, Spot: l.Spot}
	for _, letter := range "abc"[:max(l.Zones, 1)] {
		g.Zones = append(g.Zones, cmp.Or(r.config.Cloud.Region, "us-east-1")+string(letter))
	}
	if l.Weight > 0 {
		g.Weights = map[string]int{"c5.xlarge": l.Weight, "m5.large": 1}
	}
	hook := func(wanted bool, name string, on capacity.Transition) {
		if wanted {
			g.Hooks = append(g.Hooks, capacity.Hook{Name: name, On: on, Timeout: hookTimeout, Default: capacity.Continue})
		}
	}
	hook(l.LaunchHook, "launch", capacity.OnLaunch)
	hook(l.TerminationHook, "terminate", capacity.OnTerminate)
	if l.Queue && len(g.Hooks) > 0 {
		g.HookQueue = r.config.Group
	}
	if l.WarmPool > 0 {
		g.WarmPool = &capacity.WarmPool{Min: l.WarmPool, MaxPrepared: new(int)}
	}
	return g
}

// create makes the groups. Setup may make the first in the harness's place.
func (r *run) create(groups []fake.Group) error {
	for _, g := range groups[1:] {
		if err := r.cloud.Seed(g); err != nil {
			return err
		}
	}
	if r.config.Setup == nil {
		return r.cloud.Seed(groups[0])
	}
	ctx, cancel := context.WithCancel(r.fenced(context.Background()))
	defer cancel()
	return r.config.Setup(ctx, r.env, groups[0])
}

// surround gives the driven groups that exist the services that the layout asks for.
func (r *run) surround(l trace.Layout) error {
	for i, name := range r.history.Driven {
		if _, exists := r.cloud.Group(name); !exists {
			continue
		}
		if l.TargetGroup {
			balancer := fake.LoadBalancer{
				Name: fmt.Sprint("front-", i+1), Groups: []string{name}, DeregistrationDelay: aws.Duration(drainDelay),
			}
			if _, err := r.cloud.SeedLoadBalancer(balancer); err != nil {
				return err
			}
		}
		if l.Tracking {
			policy := capacity.TrackingPolicy{Name: "tracking", Target: trace.TrackingTarget}
			if err := r.cloud.Apply(name, capacity.PutTrackingPolicy{Policy: policy}); err != nil {
				return err
			}
		}
	}
	return nil
}

// openHistory records the world as set-up has left it.
func (r *run) openHistory(target capacity.Size, neighbours []string) {
	h := r.history
	names := slices.Concat(h.Driven, slices.DeleteFunc(r.cloud.Groups(), func(name string) bool {
		return slices.Contains(h.Driven, name)
	}))
	for _, name := range names {
		if group, exists := r.cloud.Group(name); exists {
			r.locked(func() { h.Open(name, group.Size(), oldestFirst(group.Members(""))) })
		}
	}
	r.start, _ = r.cloud.Group(h.Group())
	preexisting, now := r.outsideGroups(), r.cloud.Now()
	r.locked(func() {
		h.Began, h.Neighbours = now, neighbours
		r.openCluster(now)
		r.world.preexisting, r.target.Size, r.open = preexisting, target, true
	})
}

// outsideGroups returns the ids of the instances that are in no group, and of the volumes that are not on a member of
// the group under test. Only Setup can have made any.
func (r *run) outsideGroups() map[string]bool {
	if r.config.Setup == nil {
		return nil
	}
	outside := map[string]bool{}
	for _, instance := range r.cloud.Instances() {
		outside[instance.ID] = instance.Group == ""
	}
	for _, volume := range r.cloud.Volumes() {
		_, member := r.start.Instance(volume.InstanceID)
		outside[volume.ID] = !member
	}
	return outside
}

func oldestFirst(instances iter.Seq[capacity.Instance]) []capacity.Instance {
	return slices.SortedFunc(instances, func(a, b capacity.Instance) int { return cmp.Compare(a.Serial, b.Serial) })
}
