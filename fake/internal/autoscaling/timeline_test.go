package autoscaling_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/asg"
)

func TestAStaleReadShowsTheGroupThatHadTheNameThen(t *testing.T) {
	a := newAccount(t, fake.Options{Timing: &capacity.Timing{}})
	old := *a.groups("web")[0].AutoScalingGroupARN
	a.must(a.Advance(time.Minute))
	a.must(a.Apply("web", asg.Delete{Force: true}))
	a.must(a.Advance(10 * time.Second))
	a.do(newGroup("web", 1))
	arns := func(staleness time.Duration) (arns []string) {
		a.inject(fake.Fault{Kind: fake.StaleRead, Delay: staleness, Times: 1})
		for _, group := range a.groups() {
			arns = append(arns, *group.AutoScalingGroupARN)
		}
		return arns
	}
	require.Empty(t, arns(5*time.Second), "between the two groups")
	require.Equal(t, []string{old}, arns(20*time.Second), "before the deletion")
	require.NotEqual(t, old, *a.groups()[0].AutoScalingGroupARN)
}

func TestAStaleReadOfABusyGroupIsAsStaleAsAsked(t *testing.T) {
	a, web := newAccount(t, fake.Options{}), aws.String("web")
	for i := range 2000 {
		a.must(a.Advance(100 * time.Millisecond))
		a.must(a.Apply("web", capacity.Update{Size: capacity.SizeUpdate{Max: aws.Int(1000 + i)}}))
	}
	a.must(a.Apply("web", asg.Put[capacity.Hook]{Value: capacity.Hook{Name: "new", On: capacity.OnLaunch}}))
	a.must(a.Apply("web", capacity.StartRefresh{}))
	a.inject(fake.Fault{Kind: fake.StaleRead, Delay: 100 * time.Second})
	if got := *a.groups("web")[0].MaxSize; got < 1999 || got > 2004 {
		t.Errorf("max reads %d, want 1999, or up to half a second later", got)
	}
	hooks := read[sdk.DescribeLifecycleHooksOutput](a, &sdk.DescribeLifecycleHooksInput{AutoScalingGroupName: web}).LifecycleHooks
	refreshes := read[sdk.DescribeInstanceRefreshesOutput](a, &sdk.DescribeInstanceRefreshesInput{AutoScalingGroupName: web}).InstanceRefreshes
	if len(hooks)+len(refreshes) > 0 {
		t.Errorf("a stale read lists %d hooks and %d refreshes from its future", len(hooks), len(refreshes))
	}
}
