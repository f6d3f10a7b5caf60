package autoscaling_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/fake"
)

func TestSundayIsAlsoDaySeven(t *testing.T) {
	a := newAccount(t, fake.Options{}) // on a Monday morning
	for days, want := range map[string]string{"7": "Sunday", "7-7": "Sunday", "6-7": "Saturday", "1-7/6": "Sunday", "fri-sun": "Friday", "SUN-TUE": "Tuesday"} {
		a.do(&sdk.PutScheduledUpdateGroupActionInput{
			AutoScalingGroupName: aws.String("web"), ScheduledActionName: aws.String("s"), MinSize: aws.Int32(0), Recurrence: aws.String("0 0 * * " + days),
		})
		if group, _ := a.Group("web"); group.Schedules()[0].Start.Weekday().String() != want {
			t.Errorf("%s first runs on %v, want %s", days, group.Schedules()[0].Start.Weekday(), want)
		}
	}
}
