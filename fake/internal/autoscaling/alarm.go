package autoscaling

import (
	"fmt"
	"math"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// FireAlarm runs a group's stored policy as an alarm would. Its refusals are package capacity's.
func (s *Service) FireAlarm(now time.Time, groupName, policyName, alarm string, breach float64) error {
	g := s.groups[groupName]
	if g == nil {
		return capacity.ErrNotFound
	}
	switch policy, ok := g.policies[policyName]; {
	case !ok:
		return fmt.Errorf("%w: it has no policy %q", capacity.ErrNotFound, policyName)
	case *policy.PolicyType != simpleScaling && *policy.PolicyType != stepScaling:
		return fmt.Errorf("%w: %s is a %s policy, which follows a metric", capacity.ErrInvalid, policyName, *policy.PolicyType)
	case math.IsNaN(breach):
		return fmt.Errorf("%w: the breach is not a number", capacity.ErrInvalid)
	case !*policy.Enabled:
		return nil
	default:
		return s.apply(now, g, nil, capacity.ExecutePolicy{Policy: toPolicy(&policy), Breach: breach, Alarm: alarm})
	}
}
