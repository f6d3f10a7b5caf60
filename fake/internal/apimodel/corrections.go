package apimodel

import "github.com/aws/aws-sdk-go-v2/aws"

// correction replaces a shape of the published model.
type correction struct {
	name string
	shape
}

func (c correction) apply(m *model) { m.Shapes[c.name] = &c.shape }

var autoScalingCorrections = []correction{
	// A refusal lists an enum's values in an order of AWS's own, which is known for these.
	{"WarmPoolState", enum("Stopped", "Hibernated", "Running")},                            // WARM-51
	{"DeletionProtection", enum("prevent-force-deletion", "prevent-all-deletion", "none")}, // MODEL-03
	{"ScaleInProtectedInstances", enum("Ignore", "Wait", "Refresh")},                       // MODEL-02

	// The Go SDK's service/autoscaling v1.82.2 is newer than the newest botocore that was at hand, and has the last of these.
	{"MetricType", enum("ASGAverageCPUUtilization", "ASGAverageNetworkIn", "ASGAverageNetworkOut", "ALBRequestCountPerTarget",
		"ASGAverageCPUUtilizationHighResolution")},

	// AWS has this bound, though it publishes none (MODEL-04).
	{"Cooldown", shape{Type: "integer", Min: aws.Float64(0)}},

	// Bounds of our own: on numbers below which nothing has a meaning, and on lists whose cost multiplies.
	{"MaxRecords", shape{Type: "integer", Min: aws.Float64(1)}},
	{"DefaultInstanceWarmup", shape{Type: "integer", Min: aws.Float64(-1)}},
	{"BlockDeviceMappings", shape{Type: "list", Item: "BlockDeviceMapping", Max: aws.Float64(128)}},
	{"Filters", shape{Type: "list", Item: "Filter", Max: aws.Float64(1000)}},
}

func enum(values ...string) shape { return shape{Type: "string", Enum: values} }
