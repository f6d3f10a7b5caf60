package query_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/query"
)

func decode(body string, input any) error {
	params, err := query.Parse([]byte(body))
	if err != nil {
		return err
	}
	tree, err := query.Plain.Tree(params)
	if err != nil {
		return err
	}
	return query.Plain.Decode(tree, input)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	const (
		group, policy, action = "CreateAutoScalingGroup", "PutScalingPolicy", "PutScheduledUpdateGroupAction"
		invalid, malformed    = "ValidationError", "MalformedQueryString"
		unmodelled            = "UnsupportedOperation"
	)
	tests := []struct{ action, body, code, mention string }{
		{group, "MinSize=2147483648", invalid, `"2147483648" for MinSize`},
		{group, "MinSize=-2147483649", invalid, "32 bits"},
		{group, "MinSize=1.5", invalid, "MinSize"},
		{group, "MinSize=", invalid, "MinSize"},
		{group, "MinSize=" + strings.Repeat("9", 1<<20), invalid, "MinSize"},
		{group, "MinSize=1&MinSize=2", invalid, "MinSize must be given once"},
		{group, "MinSize.x=1", invalid, "MinSize.x"},
		{group, "CapacityRebalance=1", invalid, "true or false"},
		{group, "LaunchTemplate=lt-1", invalid, "a structure"},
		{group, "AvailabilityZones=a", invalid, "AvailabilityZones.member.1"},
		{group, "AvailabilityZones.1=a", invalid, "AvailabilityZones.1 is not valid"},
		{group, "AvailabilityZones.member=a", invalid, "AvailabilityZones.member is not valid"},
		{group, "AvailabilityZones.member.x=a", invalid, "AvailabilityZones.member.x"},
		{group, "AvailabilityZones.member.0=a", malformed, "from 1 to 10000"},
		{group, "AvailabilityZones.member.01=a", malformed, "from 1 to 10000"},
		{group, "AvailabilityZones.member.-1=a", malformed, "member.-1"},
		{group, "AvailabilityZones.member.10001=a", malformed, "from 1 to 10000"},
		{group, "AvailabilityZones.member.99999999999999999999=a", malformed, "from 1 to 10000"},
		{group, strings.Repeat("A.", 16) + "A=1", malformed, "more than 16 deep"},
		{group, strings.Repeat("A", 513) + "=1", malformed, "longer than 512"},
		{group, strings.Repeat("A=1&", 20_001), malformed, "at most 20000 parameters"},
		{group, "Tags..Key=a", malformed, "Tags..Key"},
		{group, "AutoScalingGroupName=%zz", malformed, "AutoScalingGroupName"},
		{group, "%zz=1", malformed, "%zz"},
		{group, "AutoScalingGroupName=a%00", invalid, "XML cannot carry"},
		{group, "AutoScalingGroupName=a%ff", invalid, "XML cannot carry"},
		{group, "AutoScalingGroupName=%EF%BF%BF", invalid, "XML cannot carry"},
		{group, "Colour=red", unmodelled, "asgkit does not model the parameter Colour"},
		{group, "Tags.member.1.Colour=red", unmodelled, "Tags.member.1.Colour"},
		{policy, "TargetTrackingConfiguration.TargetValue=NaN", invalid, "finite"},
		{policy, "TargetTrackingConfiguration.TargetValue=-Inf", invalid, "finite"},
		{policy, "TargetTrackingConfiguration.TargetValue=1e999", invalid, "finite"},
		{action, "StartTime=2026-01-02T15:04:05", invalid, "with a zone"},
		{action, "StartTime=9999-12-31T23:59:59-01:00", invalid, "StartTime"},
	}
	ops := operations()
	for _, tt := range tests {
		t.Run(fmt.Sprintf("%.50s", tt.body), func(t *testing.T) {
			op := ops[slices.IndexFunc(ops, func(op operation) bool { return op.name == tt.action })]
			var e *query.Error
			if err := decode(tt.body, reflect.New(op.input).Interface()); !errors.As(err, &e) {
				t.Fatalf("got %v, want a *query.Error", err)
			}
			if e.Status != http.StatusBadRequest || e.Code != tt.code || e.Unmodelled != (tt.code == unmodelled) ||
				!strings.Contains(e.Message, tt.mention) || len(e.Message) > 1000 {
				t.Errorf("got %d %.1000v, want 400 %s, a short message and a mention of %q", e.Status, e, tt.code, tt.mention)
			}
		})
	}
}

func TestParseSalvagesTheServiceOfABadRequest(t *testing.T) {
	params, err := query.Parse([]byte("Action=RunInstances&Bad=%zz&Version=2016-11-15"))
	if err == nil || params.Get("Action") != "RunInstances" || params.Get("Version") != "2016-11-15" {
		t.Errorf("got %v, %v; want the action, the version and an error", params, err)
	}
}

func TestListsGoByIndexAndCloseTheirGaps(t *testing.T) {
	var in autoscaling.DescribeAutoScalingInstancesInput
	body := "InstanceIds.member.10000=d&InstanceIds.member.2=b&InstanceIds.member.10=c&InstanceIds.member.1=a"
	require.NoError(t, decode(body+"&Action=A&Version=V&X-Amz-Date=D", &in))
	if diff := cmp.Diff([]string{"a", "b", "c", "d"}, in.InstanceIds); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeEC2(t *testing.T) {
	type common struct{ DryRun bool }
	var in struct {
		common
		IDs  []string `wire:"InstanceId"`
		Data *query.Node
	}
	params, _ := query.Parse([]byte("DryRun=true&InstanceId.2=b&InstanceId.1=a&Data.ImageId=ami&Data.Other.1=x"))
	tree, _ := query.EC2.Tree(params)
	require.NoError(t, query.EC2.Decode(tree, &in))
	var data struct{ ImageID string }
	require.NoError(t, query.DecodeEC2Node(in.Data, &data))
	if !in.DryRun || !slices.Equal(in.IDs, []string{"a", "b"}) || data.ImageID != "ami" ||
		!in.Data.Child("Other").IsList() {
		t.Errorf("got %+v and %+v", in, data)
	}
}

// Whatever comes in is refused with a 400 or decoded, and either way can be written back as well-formed XML.
func FuzzDecode(f *testing.F) {
	ops := operations()
	for i, op := range ops {
		client := newClient(func(request []byte) (int, []byte) {
			f.Add(uint8(i), string(request))
			return http.StatusOK, nil
		})
		reflect.ValueOf(client).MethodByName(op.name).Call([]reflect.Value{reflect.ValueOf(f.Context()), filled(op.input, 1)})
	}
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		op := ops[int(which)%len(ops)]
		input := reflect.New(op.input).Interface()
		var reply []byte
		var e *query.Error
		switch err := decode(body, input); {
		case err == nil:
			reply = query.AppendResult(nil, op.name, "id", input)
		case errors.As(err, &e) && e.Status == http.StatusBadRequest:
			reply = query.AppendError(nil, e, "id")
		default:
			t.Fatalf("got %#v, want a *query.Error with status 400", err)
		}
		if err := xml.Unmarshal(reply, &struct{}{}); err != nil {
			t.Fatalf("%v in %s", err, reply)
		}
	})
}
