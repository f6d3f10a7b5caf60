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
	// Launch is what the group launches. Package fake works it out from the launch template or configuration.
	Launch asg.LaunchSpec
	// TerminationPolicies choose, in order, among the instances of the fullest zone. The values are the API's, such as
	// "OldestInstance"; empty means "Default". Ties that are left follow [Options.Seed].
	TerminationPolicies []string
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
	// Maintenance is the instance maintenance policy, or nil: the capacity in service during replacements, as
	// percentages of desired capacity.
	Maintenance *Range
	// CapacityRebalance replaces a Spot instance when EC2 warns about it.
	CapacityRebalance bool

	// DeletionProtection is empty, or one of the API's values, such as "prevent-all-deletion".
	DeletionProtection asg.DeletionProtection
	// RetainAbandoned keeps an instance whose termination hook is abandoned, in the group or in its warm pool.
	RetainAbandoned bool

	_ struct{}
}

// configure checks and stores new settings. It leaves reindexing to the caller.
func (d *draft) configure(s Settings) error {
	if err := s.validate(); err != nil {
		return err
	}
	if d.pool != nil {
		if err := checkSuitsPool(&s.Launch); err != nil {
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
		if err := checkHealthyRange(*s.Maintenance); err != nil {
			return err
		}
	}
	for _, policy := range s.TerminationPolicies {
		if !slices.Contains(terminationPolicies, policy) {
			return refuse(ErrInvalid, "PICK-12", "no such termination policy: %s", policy).named(policy)
		}
	}
	return cmp.Or(checkOneOf("deletion protection", s.DeletionProtection,
		asg.PreventNoDeletion, asg.PreventForceDeletion, asg.PreventAllDeletion), checkLaunchSpec(&s.Launch))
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

func checkHealthyRange(r Range) error {
	switch {
	case r.Lo < 0 || r.Lo > 100:
		return refuse(ErrInvalid, "HLTH-07", "the minimum healthy percentage must be from 0 to 100, not %d", r.Lo)
	case r.Hi < 100 || r.Hi > 200:
		return refuse(ErrInvalid, "HLTH-07", "the maximum healthy percentage must be from 100 to 200, not %d", r.Hi)
	case r.Hi-r.Lo > 100:
		return refuse(ErrInvalid, "HLTH-09", "healthy percentages %d and %d are more than 100 apart", r.Lo, r.Hi)
	}
	return nil
}

func checkLaunchSpec(l *asg.LaunchSpec) error {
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
		case l.IndexOf(t.Name) < i:
			return refuse(ErrInvalid, "WT-05", "instance type %s is listed twice", t.Name).named(t.Name)
		}
	}
	return nil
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
