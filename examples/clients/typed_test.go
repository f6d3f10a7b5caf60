package clients

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// The newest SDK has other deserializers than the oldest, with which the main module tests every operation.
func TestTypedRepliesEqualWhatTheNewestSDKDecodes(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 123456789, time.UTC)
	read := func(op reflect.Method, change func(*aws.Config)) any {
		cloud := fake.New(fake.Options{Now: func() time.Time { return now }})
		check(t, cloud.Seed(fake.Group{
			Name: "web", Size: capacity.Size{Desired: 3, Max: 9}, Tags: map[string]string{"empty": "", "odd": "<é>\r\n"},
			WarmPool: &capacity.WarmPool{},
		}))
		check(t, cloud.Apply("web", capacity.SetDesired{Desired: 5}))
		check(t, cloud.Advance(time.Minute))
		config := cloud.Config()
		change(&config)
		input := reflect.New(op.Type.In(2).Elem())
		if name := input.Elem().FieldByName("AutoScalingGroupName"); name.IsValid() {
			name.Set(reflect.ValueOf(aws.String("web")))
		}
		results := op.Func.Call([]reflect.Value{reflect.ValueOf(autoscaling.NewFromConfig(config)), reflect.ValueOf(t.Context()), input})
		if results[0].IsNil() {
			return fmt.Sprint(results[1])
		}
		results[0].Elem().FieldByName("ResultMetadata").SetZero()
		return results[0].Interface()
	}
	for _, op := range operationsOf[*autoscaling.Client]() {
		if strings.HasPrefix(op.Name, "Describe") {
			require.Equal(t, read(op, func(c *aws.Config) { c.ServiceOptions = nil }), read(op, func(*aws.Config) {}), op.Name)
		}
	}
}
