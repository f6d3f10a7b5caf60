package autoscaling_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/asg"
)

func TestABypassCannotPutAGroupAtOddsWithEC2(t *testing.T) {
	a := newAccount(t, fake.Options{})
	for _, command := range []capacity.Command{
		capacity.Update{Settings: &capacity.Settings{}},
		capacity.By{Actor: "x", Command: &capacity.Update{Settings: &capacity.Settings{}}},
		capacity.StartRefresh{Launch: &asg.LaunchSpec{}},
	} {
		if err := a.Apply("web", command); !errors.Is(err, capacity.ErrInvalid) || !strings.Contains(err.Error(), "through the API") {
			t.Errorf("%T: got %v, want to be sent to the API", command, err)
		}
	}
}

func TestAGroupsFirstLaunchesNameItsCreator(t *testing.T) {
	a := newAccount(t, fake.Options{})
	a.client = sdk.NewFromConfig(a.ConfigFor("operator"))
	a.do(newGroup("api", 1))
	a.must(a.Advance(time.Minute))
	events := a.Events()
	if last := events[len(events)-1].Event.(capacity.InstanceChanged); last.Cause.Actor != "operator" {
		t.Errorf("the launch was caused by %q, want operator", last.Cause.Actor)
	}
}
