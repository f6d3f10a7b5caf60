package capacity

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// Settings are the parts of a group's configuration, besides its size, that bear on capacity. The zero value is one
// zone, one unweighted On-Demand instance type, and AWS's defaults but for Cooldown.
type Settings struct {
	// Zones are where instances launch.
	Zones []string
	// BalancedOnly keeps a launch that fails in one zone from being tried in another.
	BalancedOnly bool
	Launch       LaunchSpec
	// TerminationPolicies choose, in order, among the instances of the fullest zone. Empty means [PolicyDefault].
	TerminationPolicies []TerminationPolicy
	// ProtectNew protects arriving instances from scale-in.
	ProtectNew bool

	// GracePeriod is how long after entering service an instance is spared health checks.
	GracePeriod time.Duration
	// LoadBalancerChecks is the health check type ELB: the group heeds a [DisturbLoadBalancer].
	LoadBalancerChecks bool
	// Cooldown is how long after a launch or a termination the requests that honor cooldown are refused. AWS's default
	// is 5 minutes.
	Cooldown time.Duration
	// Warmup is how long after entering service an instance is not yet ready. Nil means that none is set.
	Warmup *time.Duration
	// MaxLifetime is the age at which instances are replaced: zero for never, or from a day to 365 days.
	MaxLifetime time.Duration
	// Maintenance is the instance maintenance policy, or nil.
	Maintenance *HealthyRange
	// CapacityRebalance replaces a Spot instance when EC2 warns about it.
	CapacityRebalance bool

	// DeletionProtection is empty, or one of the API's values, such as "prevent-all-deletion".
	DeletionProtection asg.DeletionProtection
	// RetainAbandoned keeps an instance whose termination hook is abandoned, in the group or in its warm pool.
	RetainAbandoned bool

	_ struct{}
}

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
	// Mixed is set for a mixed instances policy. When an [Update] brings one, or changes its shares of Spot and
	// On-Demand, running instances are gradually replaced to match.
	Mixed bool

	_ struct{}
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
	// [Timing.ProtectedShutdown].
	TerminationProtected bool

	_ struct{}
}

// InstanceType is one kind of instance that a group may launch.
type InstanceType struct {
	Name string
	// Weight is the units that one instance provides. Zero means unweighted, which counts as 1.
	Weight int
	// Source, if not zero, stands in for the [LaunchSpec]'s.
	Source Source

	_ struct{}
}

// HealthyRange bounds the capacity in service during replacements, as percentages of desired capacity.
type HealthyRange struct {
	Min, Max int
}

// configure checks and stores new settings. It leaves reindexing to the caller.
func (d *draft) configure(s Settings) error {
	if err := s.validate(); err != nil {
		return err
	}
	if d.pool != nil {
		if err := s.Launch.suitsPool(); err != nil {
			return err
		}
	}
	d.settings = s.clone()
	if len(s.Zones) == 0 {
		d.settings.Zones = []string{"zone-a"}
	}
	return nil
}

func (s *Settings) validate() error {
	switch {
	case slices.Contains(s.Zones, ""):
		return invalid("a zone has no name")
	case hasDuplicate(s.Zones):
		return invalid("a zone is listed twice in %v", s.Zones)
	case s.GracePeriod < 0:
		return invalid("the health check grace period is negative: %v", s.GracePeriod)
	case s.Cooldown < 0:
		return invalid("the cooldown is negative: %v", s.Cooldown)
	case valueOr(s.Warmup, 0) < 0:
		return invalid("the instance warm-up is negative: %v", *s.Warmup)
	case s.MaxLifetime != 0 && (s.MaxLifetime < minLifetime || s.MaxLifetime > maxLifetime):
		return refuse(ErrInvalid, "LIFE-01",
			"the maximum instance lifetime must be 0 or from 86400 to 31536000 seconds, not %.0f", s.MaxLifetime.Seconds())
	}
	if s.Maintenance != nil {
		if err := s.Maintenance.validate(); err != nil {
			return err
		}
	}
	for _, policy := range s.TerminationPolicies {
		if err := policy.validate(); err != nil {
			return err
		}
	}
	return cmp.Or(checkOneOf("deletion protection", s.DeletionProtection,
		asg.PreventNoDeletion, asg.PreventForceDeletion, asg.PreventAllDeletion), s.Launch.validate())
}

// indexesLike reports whether instances are indexed the same way under s and other.
func (s *Settings) indexesLike(other *Settings) bool {
	return reflect.DeepEqual(s.Launch, other.Launch) && slices.Equal(s.Zones, other.Zones) &&
		slices.Equal(s.TerminationPolicies, other.TerminationPolicies) && s.GracePeriod == other.GracePeriod &&
		s.MaxLifetime == other.MaxLifetime && s.CapacityRebalance == other.CapacityRebalance &&
		s.LoadBalancerChecks == other.LoadBalancerChecks
}

func (s Settings) clone() *Settings {
	s.Zones = slices.Clone(s.Zones)
	s.Launch.Types = slices.Clone(s.Launch.Types)
	s.TerminationPolicies = slices.Clone(s.TerminationPolicies)
	s.Warmup = clonePointer(s.Warmup)
	s.Maintenance = clonePointer(s.Maintenance)
	return &s
}

func (r HealthyRange) validate() error {
	switch {
	case r.Min < 0 || r.Min > 100:
		return refuse(ErrInvalid, "HLTH-07", "the minimum healthy percentage must be from 0 to 100, not %d", r.Min)
	case r.Max < 100 || r.Max > 200:
		return refuse(ErrInvalid, "HLTH-07", "the maximum healthy percentage must be from 100 to 200, not %d", r.Max)
	case r.Max-r.Min > 100:
		return refuse(ErrInvalid, "HLTH-09", "healthy percentages %d and %d are more than 100 apart", r.Min, r.Max)
	}
	return nil
}

func (l *LaunchSpec) validate() error {
	switch {
	case l.OnDemandBase < 0:
		return invalid("the On-Demand base capacity is negative: %d", l.OnDemandBase)
	case l.SpotPercent < 0 || l.SpotPercent > 100:
		return invalid("the shares of Spot and On-Demand must be from 0 to 100 percent, not %d and %d",
			l.SpotPercent, 100-l.SpotPercent)
	}
	for i, t := range l.Types {
		switch {
		case t.Weight < 0 || t.Weight > largest:
			return refuse(ErrInvalid, "WT-01", "instance type %s has weight %d", t.Name, t.Weight)
		case (t.Weight == 0) != (l.Types[0].Weight == 0):
			return refuse(ErrInvalid, "WT-01", "either every instance type has a weight or none has")
		case l.indexOf(t.Name) < i:
			return refuse(ErrInvalid, "WT-05", "instance type %s is listed twice", t.Name).named(t.Name)
		}
	}
	return nil
}

// types returns the types to try, each with its weight and source filled in.
func (l *LaunchSpec) types() []InstanceType {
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

func (l *LaunchSpec) indexOf(typeName string) int {
	return slices.IndexFunc(l.Types, func(t InstanceType) bool { return t.Name == typeName })
}

func (l *LaunchSpec) weighted() bool {
	return len(l.Types) > 0 && l.Types[0].Weight > 0
}

// weigh returns the units that an instance provides. One whose type has been removed keeps its last weight (WT-02).
func (l *LaunchSpec) weigh(i *Instance) int {
	if !l.weighted() {
		return 1
	}
	if at := l.indexOf(i.Type); at >= 0 {
		return l.Types[at].Weight
	}
	return max(i.Weight, 1)
}

// spotShare returns how many of the desired units should be Spot. A fraction goes to On-Demand.
func (l *LaunchSpec) spotShare(desired int) int {
	return percentDown(max(desired-l.OnDemandBase, 0), l.SpotPercent)
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	copied := *p
	return &copied
}

func hasDuplicate(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}
