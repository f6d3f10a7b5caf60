package apitable

import (
	"cmp"
	"slices"
	"strings"
)

// A correction is for a shape, or for one member of a structure, as in "DeleteTagsInput.Tag". It replaces the bounds or
// the enum. One with a Type adds a shape or a member, and nil removes a member.

var autoScalingCorrections = map[string]*Shape{
	// A refusal lists an enum's values in an order of AWS's own, which is known for these.
	"WarmPoolState":             enum("Stopped", "Hibernated", "Running"),                       // WARM-51
	"DeletionProtection":        enum("prevent-force-deletion", "prevent-all-deletion", "none"), // API-03
	"ScaleInProtectedInstances": enum("Ignore", "Wait", "Refresh"),                              // API-02

	// The Go SDK's service/autoscaling v1.82.2 is newer than botocore, and has these (WIRE-30).
	"MetricType": enum("ASGAverageCPUUtilization", "ASGAverageNetworkIn", "ASGAverageNetworkOut", "ALBRequestCountPerTarget",
		"ASGAverageCPUUtilizationHighResolution"),
	"DescribeAutoScalingGroupsInput.IncludeManagedResources":          {Type: "boolean"},
	"DescribeAutoScalingInstancesInput.IncludeManagedResources":       {Type: "boolean"},
	"DescribeNotificationConfigurationsInput.IncludeManagedResources": {Type: "boolean"},
	"DescribePoliciesInput.IncludeManagedResources":                   {Type: "boolean"},
	"DescribeScalingActivitiesInput.IncludeManagedResources":          {Type: "boolean"},
	"DescribeScheduledActionsInput.IncludeManagedResources":           {Type: "boolean"},
	"DescribeTagsInput.IncludeManagedResources":                       {Type: "boolean"},
	"DescribeAccountSettingsInput": {Type: "structure", Members: []Member{
		{Name: "Name", Shape: "XmlStringMaxLen255"}, {Name: "NextToken", Shape: "XmlString"}, {Name: "MaxRecords", Shape: "MaxRecords"},
	}},
	"PutAccountSettingInput": {Type: "structure", Members: []Member{
		{Name: "Name", Shape: "XmlStringMaxLen255", Required: true}, {Name: "Value", Shape: "XmlStringMaxLen255", Required: true},
	}},

	// The fake has the members of the oldest SDK that the module allows. It decodes into whichever SDK a consumer's build
	// picks, so a newer member that stayed in the table would be accepted in silence.
	"InstancesDistribution.DistributionSegments": nil,

	// AWS has these bounds, though it publishes none (API-04). Only the upper one of the percentage has been seen.
	"Cooldown":                            atLeast(0),
	"OnDemandPercentageAboveBaseCapacity": between(0, 100),

	// The model gives these bounds in prose. AWS's texts for them are not known (API-05).
	"SpotInstancePools":                    between(1, 20),
	"AlarmList":                            atMost(10),
	"PerformanceFactorReferenceSetRequest": atMost(1),

	// Bounds of our own: on numbers below which nothing has a meaning, and on lists whose cost multiplies.
	"MaxRecords":            atLeast(1),
	"DefaultInstanceWarmup": atLeast(-1),
	"BlockDeviceMappings":   atMost(128),
	"Filters":               atMost(1000),
}

const (
	multiZone          = "LaunchTemplateEbsBlockDeviceRequest.MultiAvailabilityZoneConfiguration"
	secondaryInterface = "LaunchTemplateInstanceSecondaryInterfaceSpecificationRequest"
)

var ec2Corrections = map[string]*Shape{
	// The Go SDK's service/ec2 v1.356.1 is newer than botocore, and has these in launch template data.
	multiZone:                                           {Type: "structure"},
	multiZone + ".ConfigurationType":                    {Type: "string"},
	multiZone + ".StandbyAvailabilityZone":              {Type: "list", Item: "StandbyZone"},
	"StandbyZone":                                       {Type: "structure"},
	"StandbyZone.AvailabilityZone":                      {Type: "string"},
	"StandbyZone.AvailabilityZoneId":                    {Type: "string"},
	secondaryInterface + ".EnaQueueCount":               {Type: "integer"},
	secondaryInterface + ".Ipv6Address":                 {Type: "list", Item: "InstanceIpv6AddressRequest"},
	secondaryInterface + ".Ipv6AddressCount":            {Type: "integer"},
	secondaryInterface + ".VlanMode":                    {Type: "string"},
	"LaunchTemplatesMonitoringRequest.MetricCategoryId": {Type: "list", Item: "String"},

	// The model gives these bounds in prose.
	"TerminateInstancesInput.InstanceId":                      between(1, 1000),
	"CreateTagsInput.ResourceId":                              between(1, 1000),
	"DeleteTagsInput.ResourceId":                              between(1, 1000),
	"DeleteTagsInput.Tag":                                     atMost(1000),
	"DeleteFleetsInput.FleetId":                               between(1, 25),
	"DeleteLaunchTemplateVersionsInput.LaunchTemplateVersion": between(1, 200),
	"OnDemandOptionsRequest.MinTargetCapacity":                between(0, 1000),
	"SpotOptionsRequest.MinTargetCapacity":                    between(0, 1000),
	"RegisterImageInput.VirtualizationType":                   enum("hvm", "paravirtual"),

	// Bounds of our own.
	"StartInstancesInput.InstanceId": between(1, 1000),
	"StopInstancesInput.InstanceId":  between(1, 1000),
	"CreateTagsInput.Tag":            atLeast(1),
}

// The models of load balancing give these bounds in prose.
var (
	elbV2Corrections = map[string]*Shape{
		"DescribeTagsInput.ResourceArns":              atMost(20),
		"DescribeLoadBalancersInput.LoadBalancerArns": atMost(20),
		"CreateListenerInput.Certificates":            atMost(1),
		"ModifyListenerInput.Certificates":            atMost(1),
		"AlpnPolicyName":                              atMost(1),
		"AlpnPolicyValue":                             enum("HTTP1Only", "HTTP2Only", "HTTP2Optional", "HTTP2Preferred", "None"),
		"TargetGroupWeight":                           between(0, 999),
	}
	classicELBCorrections = map[string]*Shape{
		"AddTagsInput.LoadBalancerNames":    atMost(1),
		"RemoveTagsInput.LoadBalancerNames": atMost(1),
		"Listener.LoadBalancerPort":         between(1, 65535),
		"HealthCheckTarget":                 atMost(1024),
	}
)

func enum(values ...string) *Shape           { return &Shape{Enum: values} }
func atLeast(lowest float64) *Shape          { return &Shape{Min: &lowest} }
func atMost(highest float64) *Shape          { return &Shape{Max: &highest} }
func between(lowest, highest float64) *Shape { return &Shape{Min: &lowest, Max: &highest} }

func (t Table) correct(name string, correction *Shape) {
	dot := strings.LastIndexByte(name, '.')
	parent, member := t[name[:max(dot, 0)]], name[dot+1:]
	switch {
	case correction == nil:
		parent.Members = slices.DeleteFunc(parent.Members, func(m Member) bool { return m.Name == member })
	case correction.Type != "":
		if t[name] = correction; parent != nil {
			added := Member{Name: member, Shape: name, Reply: strings.ToLower(member[:1]) + member[1:]}
			if correction.Type == "list" {
				added.Reply, added.ReplyItem = added.Reply+"Set", "item"
			}
			parent.Members = append(parent.Members, added)
		}
	default:
		if parent != nil { // other members share the published shape
			own := *t[parent.Member(member).Shape]
			t[name], parent.Member(member).Shape = &own, name
		}
		s := t[name]
		if s.Min, s.Max = cmp.Or(correction.Min, s.Min), cmp.Or(correction.Max, s.Max); correction.Enum != nil {
			s.Enum = correction.Enum
		}
	}
}
