package autoscaling_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/smithy-go"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

var start = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// account is a cloud on a manual clock, with a client.
type account struct {
	*fake.Cloud
	t      tester
	client *sdk.Client
}

// newAccount has a group "web" of size 1/3/10 in two zones, and its template of the same name.
func newAccount(t tester, options fake.Options) account {
	t.Helper()
	options.Now = func() time.Time { return start }
	cloud := fake.New(options)
	a := account{cloud, t, sdk.NewFromConfig(cloud.Config())}
	a.must(cloud.Seed(fake.Group{
		Name: "web", Size: capacity.Size{Min: 1, Desired: 3, Max: 10}, Zones: []string{"us-east-1a", "us-east-1b"},
	}))
	return a
}

func (a account) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatalf("%v", err)
	}
}

// call sends an input struct to the operation that it belongs to.
func (a account) call(input any) (any, error) {
	operation := strings.TrimSuffix(reflect.TypeOf(input).Elem().Name(), "Input")
	results := reflect.ValueOf(a.client).MethodByName(operation).
		Call([]reflect.Value{reflect.ValueOf(context.Background()), reflect.ValueOf(input)})
	err, _ := results[1].Interface().(error)
	return results[0].Interface(), err
}

func (a account) do(inputs ...any) {
	a.t.Helper()
	for _, input := range inputs {
		_, err := a.call(input)
		a.must(err)
	}
}

func read[Out any](a account, input any) *Out {
	a.t.Helper()
	out, err := a.call(input)
	a.must(err)
	return out.(*Out)
}

func (a account) groups(names ...string) []types.AutoScalingGroup {
	a.t.Helper()
	return read[sdk.DescribeAutoScalingGroupsOutput](a, &sdk.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: names}).AutoScalingGroups
}

func (a account) activities(group string) []types.Activity {
	a.t.Helper()
	return read[sdk.DescribeScalingActivitiesOutput](a, &sdk.DescribeScalingActivitiesInput{AutoScalingGroupName: &group}).Activities
}

// ec2 posts a request to EC2, whose SDK this module doesn't have.
func (a account) ec2(form string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("Version=2016-11-15&"+form))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	recorder := httptest.NewRecorder()
	a.ServeHTTP(recorder, request)
	return recorder
}

func (a account) mustEC2(form string) {
	a.t.Helper()
	if reply := a.ec2(form); reply.Code != http.StatusOK {
		a.t.Fatalf("%s: %s", form, reply.Body)
	}
}

func webTemplate(version string) *types.LaunchTemplateSpecification {
	return &types.LaunchTemplateSpecification{LaunchTemplateName: aws.String("web"), Version: &version}
}

func newGroup(name string, desired int32) *sdk.CreateAutoScalingGroupInput {
	return &sdk.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &name, MinSize: aws.Int32(0), DesiredCapacity: &desired, MaxSize: aws.Int32(max(desired, 10)),
		AvailabilityZones: []string{"us-east-1a"}, LaunchTemplate: webTemplate("$Latest"),
	}
}

// refusal returns the code and message of an API error.
func refusal(err error) string {
	var api smithy.APIError
	if !errors.As(err, &api) {
		return ""
	}
	return api.ErrorCode() + ": " + api.ErrorMessage()
}

func wantMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got %q, want a match for %q", got, pattern)
	}
}

// inputTypes returns the input struct of each of the SDK's operations, in order of name.
func inputTypes() (inputs []reflect.Type) {
	client := reflect.TypeFor[*sdk.Client]()
	for i := range client.NumMethod() {
		if method := client.Method(i); method.Type.NumIn() == 4 {
			inputs = append(inputs, method.Type.In(2).Elem())
		}
	}
	return inputs
}

func operationOf(input reflect.Type) string { return strings.TrimSuffix(input.Name(), "Input") }

func (a account) inService(name string) int {
	group, _ := a.Group(name)
	return group.Counts().InService
}

func (a account) inject(f fake.Fault) {
	a.t.Helper()
	_, err := a.Inject(f)
	a.must(err)
}
