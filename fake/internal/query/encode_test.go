package query_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/query"
)

func TestAppendResult(t *testing.T) {
	got := query.AppendResult([]byte("kept"), "Describe", "r-1", &types.AutoScalingGroup{
		AutoScalingGroupName: aws.String("<a>&\x00\xff\r"),
		CreatedTime:          aws.Time(time.Date(2026, 1, 2, 4, 4, 5, 678_999_999, time.FixedZone("", 3600))),
		MinSize:              aws.Int32(0),
		Instances:            []types.Instance{},
		VPCZoneIdentifier:    aws.String(""),
	})
	want := `kept<DescribeResponse xmlns="http://autoscaling.amazonaws.com/doc/2011-01-01/"><DescribeResult>` +
		"<AutoScalingGroupName>&lt;a&gt;&amp;\uFFFD\uFFFD&#xD;</AutoScalingGroupName>" +
		"<CreatedTime>2026-01-02T03:04:05.678Z</CreatedTime><MinSize>0</MinSize><Instances></Instances>" +
		"<VPCZoneIdentifier></VPCZoneIdentifier></DescribeResult>" +
		"<ResponseMetadata><RequestId>r-1</RequestId></ResponseMetadata></DescribeResponse>"
	require.Equal(t, want, string(got))
}

func TestAppendEC2Result(t *testing.T) {
	got := query.AppendEC2Result(nil, "Describe", "r-1", &struct {
		VpcID, Empty string
		Never        time.Time
		Count        int
		Names        []string `wire:"nameSet"`
		Raw          query.XML
		NewKind      map[string]string
	}{VpcID: "vpc-1", Names: []string{"a"}, Raw: "<x/>", NewKind: map[string]string{"left": "out"}})
	want := `<DescribeResponse xmlns="http://ec2.amazonaws.com/doc/2016-11-15/"><requestId>r-1</requestId>` +
		"<vpcId>vpc-1</vpcId><count>0</count><nameSet><item>a</item></nameSet><raw><x/></raw></DescribeResponse>"
	require.Equal(t, want, string(got))
}

func TestTheSDKReadsErrors(t *testing.T) {
	reply := query.AppendError(nil, query.Errorf(http.StatusInternalServerError, "ResourceContention", "a <%s>", "b"), "r-1")
	client := newClient(func([]byte) (int, []byte) { return http.StatusInternalServerError, reply })
	_, err := client.DescribeAccountLimits(t.Context(), nil)
	var fault *types.ResourceContentionFault
	require.ErrorAs(t, err, &fault)
	require.Equal(t, "a <b>", fault.ErrorMessage())
	require.ErrorContains(t, err, "RequestID: r-1")
	require.Contains(t, string(reply), "<Type>Receiver</Type>")
}

func describedGroup(instances int) *autoscaling.DescribeAutoScalingGroupsOutput {
	group := types.AutoScalingGroup{AutoScalingGroupName: aws.String("nodes"), CreatedTime: aws.Time(time.Unix(1e9, 0))}
	for i := range instances {
		group.Instances = append(group.Instances, types.Instance{
			InstanceId:           aws.String(fmt.Sprintf("i-%017x", i)),
			InstanceType:         aws.String("m5.large"),
			AvailabilityZone:     aws.String("us-east-1a"),
			AvailabilityZoneId:   aws.String("use1-az1"),
			LifecycleState:       types.LifecycleStateInService,
			HealthStatus:         aws.String("Healthy"),
			ProtectedFromScaleIn: aws.Bool(false),
			LaunchTemplate: &types.LaunchTemplateSpecification{
				LaunchTemplateId:   aws.String("lt-0123456789abcdef0"),
				LaunchTemplateName: aws.String("nodes"),
				Version:            aws.String("1"),
			},
		})
	}
	return &autoscaling.DescribeAutoScalingGroupsOutput{AutoScalingGroups: []types.AutoScalingGroup{group}}
}

func TestEncodingAllocatesNothing(t *testing.T) {
	output := describedGroup(100)
	var buf []byte
	if n := testing.AllocsPerRun(10, func() { buf = query.AppendResult(buf[:0], "Describe", "id", output) }); n != 0 {
		t.Errorf("%v allocations for each reply, want 0", n)
	}
}

func BenchmarkAppendResult(b *testing.B) {
	const instances = 1000
	output := describedGroup(instances)
	var buf []byte
	b.ReportAllocs()
	for b.Loop() {
		buf = query.AppendResult(buf[:0], "DescribeAutoScalingGroups", "id", output)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instances), "ns/instance")
}

func BenchmarkDecode(b *testing.B) {
	const body = "Action=SetDesiredCapacity&AutoScalingGroupName=nodes&DesiredCapacity=100&Version=2011-01-01"
	b.ReportAllocs()
	for b.Loop() {
		if err := decode(body, &autoscaling.SetDesiredCapacityInput{}); err != nil {
			b.Fatal(err)
		}
	}
}
