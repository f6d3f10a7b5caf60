package apimodel

import "github.com/aws/aws-sdk-go-v2/aws"

// autoScalingCorrections replace shapes of the published model.
var autoScalingCorrections = map[string]*shape{
	// A refusal lists an enum's values in an order of AWS's own, which is known for these.
	"WarmPoolState":             enum("Stopped", "Hibernated", "Running"),                       // WARM-51
	"DeletionProtection":        enum("prevent-force-deletion", "prevent-all-deletion", "none"), // API-03
	"ScaleInProtectedInstances": enum("Ignore", "Wait", "Refresh"),                              // API-02

	// The Go SDK's service/autoscaling v1.82.2 is newer than the newest botocore that was at hand, and has the last of these.
	"MetricType": enum("ASGAverageCPUUtilization", "ASGAverageNetworkIn", "ASGAverageNetworkOut", "ALBRequestCountPerTarget",
		"ASGAverageCPUUtilizationHighResolution"),

	// AWS has these bounds, though it publishes none (API-04). Only the upper one of the percentage has been seen.
	"Cooldown":                            {Type: "integer", Min: aws.Float64(0)},
	"OnDemandPercentageAboveBaseCapacity": {Type: "integer", Min: aws.Float64(0), Max: aws.Float64(100)},

	// The model gives these bounds in prose. AWS's texts for them are not known (API-05).
	"SpotInstancePools":                    {Type: "integer", Min: aws.Float64(1), Max: aws.Float64(20)},
	"AlarmList":                            {Type: "list", Item: "XmlStringMaxLen255", Max: aws.Float64(10)},
	"PerformanceFactorReferenceSetRequest": {Type: "list", Item: "PerformanceFactorReferenceRequest", Max: aws.Float64(1)},

	// Bounds of our own: on numbers below which nothing has a meaning, and on lists whose cost multiplies.
	"MaxRecords":            {Type: "integer", Min: aws.Float64(1)},
	"DefaultInstanceWarmup": {Type: "integer", Min: aws.Float64(-1)},
	"BlockDeviceMappings":   {Type: "list", Item: "BlockDeviceMapping", Max: aws.Float64(128)},
	"Filters":               {Type: "list", Item: "Filter", Max: aws.Float64(1000)},
}

// internalNames are the paths by which AWS's refusals call members that it knows by another name (API-04).
var internalNames = map[string]string{
	"MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity": "mixedInstancesPolicy.launchStrategy." +
		"onDemandCapacityOverBasePercentage",
}

func enum(values ...string) *shape { return &shape{Type: "string", Enum: values} }
