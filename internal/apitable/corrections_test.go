package apitable

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACorrectionKeepsWhatTheModelHas(t *testing.T) {
	for service, corrections := range map[string]map[string]*Shape{
		"autoscaling": autoScalingCorrections, "ec2": ec2Corrections, "elbv2": elbV2Corrections, "elb": classicELBCorrections,
	} {
		table := published(service)
		for name, correction := range corrections {
			was := table[name]
			if structure, member, ok := strings.Cut(name, "."); ok && table[structure] != nil && table[structure].Member(member) != nil {
				was = table[table[structure].Member(member).Shape]
			}
			require.Equal(t, correction != nil && correction.Type != "", was == nil, "whether %s is new", name)
			if was == nil || correction == nil {
				continue
			}
			require.Subset(t, correction.Enum, was.Enum, name)
			require.True(t, (was.Min == nil || correction.Min == nil) && (was.Max == nil || correction.Max == nil), "the model bounds %s itself", name)
		}
	}
}

func TestCorrectingAMemberLeavesOthersOfItsShapeAlone(t *testing.T) {
	bound := func(operation string) *float64 { return EC2()[EC2().Input(operation).Member("InstanceId").Shape].Max }
	require.InDelta(t, 1000, *bound("TerminateInstances"), 0)
	require.Nil(t, bound("DescribeInstances"))
}
