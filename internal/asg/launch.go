package asg

import "slices"

// LaunchSpec says what a group launches.
type LaunchSpec struct {
	Source Source
	// Floating is set if the source follows $Latest or $Default, which rules out a rollback.
	Floating bool
	// Types are tried in order. Empty means one type with no name and weight 1.
	Types []InstanceType
	// OnDemandBase is the units that are On-Demand whatever SpotPercent says.
	OnDemandBase int
	// SpotPercent is the share of Spot above the base, from 0 to 100.
	SpotPercent int
	// Mixed is set for a mixed instances policy. When an update brings one, or changes its shares of Spot and
	// On-Demand, running instances are gradually replaced to match.
	Mixed bool
}

// Source identifies a launch template version or a launch configuration.
type Source struct {
	// ID is the template's id or the configuration's name.
	ID string
	// Version is the template's version. For a configuration, a greater number means a newer one.
	Version int
	// IsConfiguration tells a launch configuration from a template.
	IsConfiguration bool
	// TerminationProtected is EC2's DisableApiTermination. It stops no termination by the group, and only selects
	// capacity's Timing.ProtectedShutdown.
	TerminationProtected bool
}

// InstanceType is one kind of instance that a group may launch.
type InstanceType struct {
	Name string
	// Weight is the units that one instance provides. Zero means unweighted, which counts as 1.
	Weight int
	// Source, if not zero, stands in for the [LaunchSpec]'s.
	Source Source
}

// Choices returns the types to try, each with its weight and source filled in.
func (l *LaunchSpec) Choices() []InstanceType {
	types := slices.Clone(l.Types)
	if len(types) == 0 {
		types = []InstanceType{{}}
	}
	for i := range types {
		types[i].Weight = max(types[i].Weight, 1)
		if types[i].Source == (Source{}) {
			types[i].Source = l.Source
		}
	}
	return types
}

// IndexOf returns the place of a type in Types, or -1.
func (l *LaunchSpec) IndexOf(typeName string) int {
	return slices.IndexFunc(l.Types, func(t InstanceType) bool { return t.Name == typeName })
}

// Weighted reports whether the types have weights.
func (l *LaunchSpec) Weighted() bool {
	return len(l.Types) > 0 && l.Types[0].Weight > 0
}

// Weigh returns the units that an instance provides. One whose type has been removed keeps its last weight (WT-02).
func (l *LaunchSpec) Weigh(typeName string, last int) int {
	if !l.Weighted() {
		return 1
	}
	if at := l.IndexOf(typeName); at >= 0 {
		return l.Types[at].Weight
	}
	return max(last, 1)
}

// The termination policies, by their names in the API.
const (
	// PolicyDefault applies the allocation strategy, the oldest configuration, the oldest template and the closest to
	// the next hour, in that order. It is not oldest first.
	PolicyDefault = "Default"
	// PolicyAllocationStrategy ends the instance types that come latest in [LaunchSpec.Types], or not at all.
	PolicyAllocationStrategy        = "AllocationStrategy"
	PolicyClosestToNextInstanceHour = "ClosestToNextInstanceHour"
	PolicyNewestInstance            = "NewestInstance"
	PolicyOldestInstance            = "OldestInstance"
	PolicyOldestLaunchConfiguration = "OldestLaunchConfiguration"
	PolicyOldestLaunchTemplate      = "OldestLaunchTemplate"
)
