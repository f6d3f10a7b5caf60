package autoscaling_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/internal/apitable"
)

var accounts = flag.Int("accounts", 6, "how many accounts TestRandomRequests plays")

// TestRandomRequests sends every operation with members drawn from plausible and awkward values. No request may cause
// a server error, a refused one may change nothing, and EC2 must agree with the groups throughout.
func TestRandomRequests(t *testing.T) {
	inputs := slices.DeleteFunc(inputTypes(), func(input reflect.Type) bool {
		return !autoscaling.Answers(operationOf(input))
	})
	model := apitable.AutoScaling()
	accepted := map[string]int{}
	for seed := range uint64(*accounts) {
		options := fake.Options{Seed: seed, InstanceQuota: 60}
		if seed%3 == 0 {
			options.Timing = &capacity.Timing{}
		}
		r := requester{newAccount(t, options), model, rand.New(rand.NewPCG(seed, 0))}
		for step := range 400 {
			r.changeFromOutside()
			input := reflect.New(pick(r, inputs...))
			r.fill(input.Elem())
			name := operationOf(input.Type().Elem())
			if err := r.try(input.Interface(), accepted, name); err != nil {
				sent, _ := json.Marshal(input.Interface())
				t.Fatalf("seed %d, step %d, %s %s: %v", seed, step, name, sent, err)
			}
		}
	}
	if len(accepted) < len(inputs)*3/4 {
		t.Errorf("only %d of %d operations were ever accepted: %v", len(accepted), len(inputs), accepted)
	}
}

type requester struct {
	account
	model  apitable.Table
	random *rand.Rand
}

func pick[T any](r requester, choices ...T) T { return choices[r.random.IntN(len(choices))] }

func (r requester) try(input any, accepted map[string]int, name string) error {
	var before string
	if !strings.HasPrefix(name, "Describe") {
		before = r.everything()
	}
	_, err := r.call(input)
	var reply *awshttp.ResponseError
	switch {
	case err == nil:
		accepted[name]++
		return errors.Join(r.viewsAgree(), r.listingsAgree())
	case !errors.As(err, &reply) || reply.HTTPStatusCode()/100 != 4:
		return err
	case before != "" && before != r.everything():
		return fmt.Errorf("%w, but it changed things:\n%s", err, cmp.Diff(before, r.everything()))
	}
	return nil
}

// everything returns what a write could have changed.
func (r requester) everything() string {
	parts := []any{r.groups(), r.Instances(), r.ec2("Action=DescribeSubnets").Body.Len()}
	for _, input := range []any{
		&sdk.DescribePoliciesInput{}, &sdk.DescribeScheduledActionsInput{}, &sdk.DescribeLaunchConfigurationsInput{},
		&sdk.DescribeNotificationConfigurationsInput{},
	} {
		out, err := r.call(input)
		r.must(err)
		parts = append(parts, out)
	}
	for _, name := range r.Groups() {
		group, _ := r.Group(name)
		refresh, _ := group.Refresh()
		parts = append(parts, group.Hooks(), refresh)
	}
	text, err := json.MarshalIndent(parts, "", " ")
	r.must(err)
	return string(text)
}

func (r requester) viewsAgree() error {
	machines := map[string]fake.Instance{}
	for _, m := range r.Instances() {
		machines[m.ID] = m
	}
	for _, name := range r.Groups() {
		group, _ := r.Group(name)
		for i := range group.Members("") {
			m, listed := machines[i.ID]
			ended := i.Machine == capacity.MachineTerminated && (!listed || m.Machine == "shutting-down")
			if !ended && (m.Group != name || m.Zone != i.Zone || m.Machine != i.Machine) {
				return fmt.Errorf("%s has %+v, but EC2 has %+v", name, i, m)
			}
			delete(machines, i.ID)
		}
	}
	for _, m := range machines {
		if m.Group != "" && m.Machine != "terminated" && m.Machine != "shutting-down" {
			return fmt.Errorf("EC2 has %+v, but the group doesn't", m)
		}
	}
	return nil
}

// listingsAgree compares the listings that groups keep between calls with their instances, which are described afresh.
func (r requester) listingsAgree() error {
	kept, fresh := map[string][]types.Instance{}, map[string][]types.Instance{}
	for _, g := range r.groups() {
		for _, i := range g.Instances {
			i.HealthStatus = aws.String(strings.ToUpper(*i.HealthStatus))
			kept[*g.AutoScalingGroupName] = append(kept[*g.AutoScalingGroupName], i)
		}
	}
	pages := sdk.NewDescribeAutoScalingInstancesPaginator(r.client, &sdk.DescribeAutoScalingInstancesInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(context.Background())
		r.must(err)
		for _, i := range page.AutoScalingInstances {
			if capacity.State(*i.LifecycleState).IsWarm() {
				continue
			}
			fresh[*i.AutoScalingGroupName] = append(fresh[*i.AutoScalingGroupName], types.Instance{
				InstanceId: i.InstanceId, InstanceType: i.InstanceType, WeightedCapacity: i.WeightedCapacity,
				AvailabilityZone: i.AvailabilityZone, AvailabilityZoneId: i.AvailabilityZoneId,
				LifecycleState: types.LifecycleState(*i.LifecycleState), HealthStatus: i.HealthStatus,
				ProtectedFromScaleIn: i.ProtectedFromScaleIn, LaunchTemplate: i.LaunchTemplate,
				LaunchConfigurationName: i.LaunchConfigurationName,
			})
		}
	}
	if reflect.DeepEqual(fresh, kept) {
		return nil
	}
	ignored := cmpopts.IgnoreUnexported(types.Instance{}, types.LaunchTemplateSpecification{})
	return fmt.Errorf("the groups list other instances than they have:\n%s", cmp.Diff(fresh, kept, ignored))
}

// changeFromOutside lets time pass, or changes things through EC2.
func (r requester) changeFromOutside() {
	switch r.random.IntN(40) {
	case 0, 1, 2, 3, 4, 5:
		r.must(r.Advance(pick(r, time.Second, 7*time.Second, time.Minute, 20*time.Minute)))
	case 6:
		r.ec2("Action=TerminateInstances&InstanceId.1=" + r.text("InstanceId"))
	case 7:
		r.ec2("Action=CreateLaunchTemplateVersion&LaunchTemplateName=web&SourceVersion=1&LaunchTemplateData.InstanceType=c5.large")
	case 8:
		r.ec2("Action=RunInstances&MinCount=1&MaxCount=1&ImageId=ami-12345678&Placement.AvailabilityZone=us-east-1a")
	case 9:
		_ = r.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 2, Max: 8}}) // in case it was deleted
	}
}

// usuallySent are optional members without which most requests are refused.
var usuallySent = strings.Fields(`AutoScalingGroupName InstanceIds LaunchTemplateName LaunchTemplateSpecification
	LifecycleTransition AdjustmentType ScalingAdjustment ResourceId ImageId InstanceType Recurrence`)

func (r requester) required(t reflect.Type, member string) bool {
	shape := r.model[t.Name()]
	return shape != nil && slices.ContainsFunc(shape.Members, func(m apitable.Member) bool { return m.Name == member && m.Required })
}

func (r requester) fill(v reflect.Value) {
	for i := range v.NumField() {
		member := v.Type().Field(i)
		chance := min(0.4, 3/float64(v.NumField()))
		if r.required(v.Type(), member.Name) {
			chance = 1
		} else if slices.Contains(usuallySent, member.Name) {
			chance = 0.9
		}
		if member.IsExported() && member.Name != "Operator" && r.random.Float64() < chance {
			r.set(v.Field(i), member.Name)
		}
	}
}

func (r requester) set(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		r.set(v.Elem(), name)
	case reflect.Slice:
		n := pick(r, 0, 1, 1, 1, 1, 2)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			r.set(v.Index(i), strings.TrimSuffix(name, "s"))
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(r.Now().Add(pick(r, -time.Hour, time.Minute, time.Hour, math.MaxInt64))))
		} else {
			r.fill(v)
		}
	case reflect.Bool:
		v.SetBool(r.random.IntN(2) == 0)
	case reflect.Int32:
		v.SetInt(pick[int64](r, 0, 1, 1, 2, 3, 5, 30, 100, 100, -1, 86400, math.MaxInt32, math.MinInt32))
	case reflect.Float64:
		v.SetFloat(pick(r, 0, 10, -10, 1e300))
	default:
		if values := v.MethodByName("Values"); values.IsValid() {
			list := values.Call(nil)[0]
			v.Set(list.Index(r.random.IntN(list.Len())))
		} else {
			v.SetString(r.text(name))
		}
	}
}

var plausible = map[string]string{
	"AutoScalingGroupName": "web web web web api", "ResourceId": "web api", "LaunchTemplateName": "web",
	"Version": "1 2 $Latest $Default", "AvailabilityZone": "us-east-1a us-east-1b us-east-1c", "AvailabilityZoneId": "use1-az1",
	"VPCZoneIdentifier": "subnet-1 subnet-1,subnet-2", "SubnetId": "subnet-1", "InstanceType": "m5.large c5.xlarge",
	"WeightedCapacity": "1 2 4", "DesiredCapacityType": "units vcpu memory-mib", "HealthCheckType": "EC2 ELB",
	"LifecycleTransition": "autoscaling:EC2_INSTANCE_LAUNCHING autoscaling:EC2_INSTANCE_TERMINATING",
	"DefaultResult":       "CONTINUE ABANDON", "LifecycleActionResult": "CONTINUE ABANDON", "HealthStatus": "Healthy Unhealthy",
	"ScalingProcesse": "Launch Terminate AZRebalance HealthCheck", "TerminationPolicie": "OldestInstance Default",
	"PolicyType": "SimpleScaling StepScaling TargetTrackingScaling", "ResourceType": "auto-scaling-group",
	"AdjustmentType": "ChangeInCapacity ExactCapacity PercentChangeInCapacity", "TimeZone": "UTC Europe/Paris",
	"Granularity": "1Minute", "UserData": "aGk=", "Metric": "GroupMinSize", "NotificationType": "autoscaling:TEST_NOTIFICATION",
	"Name": "tag-key key Status tag:a", "Type": "elb elbv2", "TopicARN": "arn:aws:sns:us-east-1:123456789012:news",
}

func (r requester) text(name string) string {
	switch machines := r.Instances(); {
	case r.random.IntN(25) == 0:
		return pick(r, "", " ", "<&>", "%s", "lt-", "arn:", strings.Repeat("x", 300))
	case name == "InstanceId" && len(machines) > 0:
		return pick(r, machines[max(len(machines)-6, 0):]...).ID
	case name == "Recurrence":
		return pick(r, "*/7 * * * *", "0 10 * * 1-7", "0 0 31 2 *", "TZ= * * * *")
	case plausible[name] != "":
		return pick(r, strings.Fields(plausible[name])...)
	}
	return pick(r, "a", "b")
}
