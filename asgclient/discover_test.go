package asgclient_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/fake"
)

func TestDiscoverNeedsEveryTag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t,
			fake.Group{Name: "b", Tags: map[string]string{"cluster": "prod", "scaled": "yes"}},
			fake.Group{Name: "a", Tags: map[string]string{"cluster": "prod", "scaled": ""}},
			fake.Group{Name: "c", Tags: map[string]string{"cluster": "prod"}},
			fake.Group{Name: "d", Tags: map[string]string{"cluster": "test", "scaled": "yes"}},
		)
		views, err := w.client.Discover(t.Context(), map[string]string{"cluster": "prod", "scaled": ""})
		require.NoError(t, err)
		want(t, "groups", fmt.Sprint(views), "[a 0/0/0, 0 in service, 0 listed b 0/0/0, 0 in service, 0 listed]")
		want(t, "tag", views[1].Tags()["scaled"], "yes")
	})
}

func TestDiscoverForgetsGroupsThatHaveGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		prod := map[string]string{"cluster": "prod"}
		w := newWorld(t,
			fake.Group{Name: "deleted", Tags: prod}, fake.Group{Name: "kept", Tags: prod},
			fake.Group{Name: "untagged", Tags: prod}, fake.Group{Name: "unrelated"},
		)
		discover := func(found, known string, calls int) {
			t.Helper()
			time.Sleep(time.Minute)
			before := w.count(describeAction)
			views, err := w.client.Discover(t.Context(), prod)
			require.NoError(t, err)
			want(t, "found", namesOf(views), found)
			want(t, "known", namesOf(w.client.Views()), known)
			want(t, "calls", w.count(describeAction)-before, calls)
		}
		remove := func(name string) {
			t.Helper()
			_, err := w.api.DeleteAutoScalingGroup(t.Context(), &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: &name})
			require.NoError(t, err)
		}
		require.NoError(t, w.client.Refresh(t.Context(), "unrelated"))
		discover("deleted kept untagged", "deleted kept unrelated untagged", 1)

		remove("deleted")
		_, err := w.api.DeleteTags(t.Context(), &autoscaling.DeleteTagsInput{Tags: []types.Tag{{
			ResourceId: aws.String("untagged"), ResourceType: aws.String("auto-scaling-group"), Key: aws.String("cluster"),
		}}})
		require.NoError(t, err)
		discover("kept", "kept unrelated untagged", 2)

		remove("untagged")
		discover("kept", "kept unrelated", 2)
		discover("kept", "kept unrelated", 1)
	})
}

func namesOf(views []asgclient.View) string {
	var names []string
	for _, v := range views {
		names = append(names, v.Name)
	}
	return strings.Join(names, " ")
}
