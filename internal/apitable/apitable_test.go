package apitable_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/internal/apitable"
)

func TestInputsHaveEveryMemberByItsNameOnTheWire(t *testing.T) {
	inputs := apitable.Inputs()
	require.Equal(t, []string{"AutoScalingGroupName", "DesiredCapacity", "HonorCooldown"}, inputs["SetDesiredCapacity"])
	require.Subset(t, inputs["TerminateInstances"], []string{"InstanceId", "DryRun"})
	require.Subset(t, inputs["DeleteTags"], []string{"Tags", "Tag", "ResourceId"})
	require.Contains(t, inputs, "DescribeAccountLimits")
}
