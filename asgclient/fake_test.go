package asgclient_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// fakeServer runs traces against package fake.
type fakeServer struct {
	http.RoundTripper
	cloud  *fake.Cloud
	arming sync.Mutex
}

func newFakeServer(s setup) server {
	again := s.Dialect.RepeatDecrements
	cloud := fake.New(fake.Options{Assume: capacity.Assumptions{
		RepeatDecrements: again, LateDecrements: again, TerminatePending: again,
	}})
	group := fake.Group{
		Name:  groupName,
		Size:  capacity.Size{Min: s.Min, Desired: s.Desired, Max: s.Max},
		Zones: []string{"us-east-1a"},
	}
	if s.Spread {
		group.Zones = append(group.Zones, "us-east-1b")
	}
	if s.Weighted {
		group.Weights = map[string]int{"m5.large": 2, "m5.xlarge": 3}
	}
	if s.Hooked {
		group.Hooks = []capacity.Hook{
			{Name: "boot", On: capacity.OnLaunch, Timeout: 30 * time.Second, Default: capacity.Continue},
			{Name: "drain", On: capacity.OnTerminate, Timeout: time.Minute},
		}
	}
	if s.Pooled {
		group.WarmPool = &capacity.WarmPool{Reuse: true}
	}
	for _, g := range []fake.Group{group, {Name: "another"}} {
		if err := cloud.Seed(g); err != nil {
			panic(err)
		}
	}
	return &fakeServer{RoundTripper: cloud.Transport(), cloud: cloud}
}

func (s *fakeServer) arm(f faults) {
	isWrite := func(c fake.Call) bool { return !c.ReadOnly }
	isRead := func(c fake.Call) bool { return c.ReadOnly }
	writes := map[string]fake.Fault{
		"lost":      {Kind: fake.LostReply, Match: isWrite, Times: 1},
		"garbled":   {Kind: fake.LostReply, Match: isWrite, Times: 1}, // the nearest that the fake has
		"late":      {Kind: fake.LateWrite, Times: 1, Delay: f.Delay},
		"slow":      {Kind: fake.Latency, Match: isWrite, Times: 1, Delay: f.Delay},
		"throttled": {Kind: fake.Refusal, Match: isWrite, Times: 2},
		"drained":   {Kind: fake.Throttle, Burst: 1, PerSecond: 0.5},
		"denied":    {Kind: fake.Refusal, Match: isWrite, Times: 1, Code: "AccessDenied"},
		"contended": {Kind: fake.Refusal, Match: isWrite, Times: 1, Code: "ResourceContention"},
	}
	reads := map[string]fake.Fault{
		"stale": {Kind: fake.StaleRead, Delay: f.Staleness},
		"lost":  {Kind: fake.LostReply, Match: isRead, Times: 1},
		"short": {Kind: fake.ShortPages},
	}
	groups := map[string]fake.Fault{
		"no-capacity": {Kind: fake.LaunchFailure},
		"slow-drain":  {Kind: fake.SlowDrain, Delay: 20 * time.Second},
	}
	s.arming.Lock()
	defer s.arming.Unlock()
	s.cloud.ClearFaults()
	for _, fault := range []fake.Fault{writes[f.Write], reads[f.Read], groups[f.Group]} {
		if fault.Kind == "" {
			continue
		}
		if _, err := s.cloud.Inject(fault); err != nil {
			panic(err)
		}
	}
}

func (s *fakeServer) truth() truth {
	group, exists := s.cloud.Group(groupName)
	size := group.Size()
	g := truth{exists: exists, deleting: group.Deleting(), min: size.Min, desired: size.Desired, max: size.Max}
	for in := range group.Members("") {
		g.members = append(g.members, member{in.ID, string(in.State), in.Weight})
	}
	return g
}

func (s *fakeServer) isProtected(id string) bool {
	group, _ := s.cloud.Group(groupName)
	in, _ := group.Instance(id)
	return in.Protected
}

func (s *fakeServer) terminations() map[string]int {
	counts := map[string]int{}
	for _, call := range s.cloud.Calls() {
		if call.Operation == terminateAction && call.Applied {
			for _, id := range instancesIn(call.Params) {
				counts[id]++
			}
		}
	}
	return counts
}

// world is a fake cloud and a client of it.
type world struct {
	*fake.Cloud
	t      *testing.T
	api    *autoscaling.Client
	client *asgclient.Client
}

func newWorld(t *testing.T, groups ...fake.Group) world {
	t.Helper()
	return newWorldWith(t, fake.Options{}, groups...)
}

func newWorldWith(t *testing.T, options fake.Options, groups ...fake.Group) world {
	t.Helper()
	w := world{Cloud: fake.New(options), t: t}
	for _, g := range groups {
		require.NoError(t, w.Seed(g))
	}
	w.api = autoscaling.NewFromConfig(w.Config())
	w.client = asgclient.New(w.api, asgclient.Options{})
	t.Cleanup(func() { require.NoError(t, w.Unmodelled()) })
	return w
}

func workers(desired int) fake.Group {
	return fake.Group{Name: groupName, Size: capacity.Size{Desired: desired, Max: 1000}}
}

func (w world) inject(f fake.Fault) (remove func()) {
	w.t.Helper()
	remove, err := w.Inject(f)
	require.NoError(w.t, err)
	return remove
}

func (w world) ids(name string) (ids []string) {
	group, _ := w.Group(name)
	for in := range group.Members("") {
		ids = append(ids, in.ID)
	}
	return ids
}

func (w world) count(operation string) (n int) {
	for _, call := range w.Calls() {
		if call.Operation == operation {
			n++
		}
	}
	return n
}

func (w world) desired() int {
	group, _ := w.Group(groupName)
	return group.Size().Desired
}

// otherSets sets desired capacity behind the client's back.
func (w world) otherSets(desired int32) {
	w.t.Helper()
	_, err := w.api.SetDesiredCapacity(w.t.Context(), &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: aws.String(groupName), DesiredCapacity: &desired,
	})
	require.NoError(w.t, err)
}
