package fake

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Apply gives a command straight to a group: as a second writer ([capacity.By]), or as something that befalls an
// instance ([capacity.Disturb]). It is not logged, intercepted or hit by faults. Its refusals match package capacity's
// errors.
func (c *Cloud) Apply(group string, command capacity.Command) error {
	return c.try("group %q", group, func(w *world.World, now time.Time) error {
		if err := w.Groups.Apply(now, group, command); err != nil {
			return err
		}
		w.PublishSpotNotice(now, command)
		return nil
	})
}

// Alarm is a CloudWatch alarm going off, for [Cloud.FireAlarm]. Group and Policy are required.
type Alarm struct {
	// Group and Policy name the simple or step scaling policy that the alarm triggers.
	Group, Policy string
	// Name appears in the causes of activities. The default is the policy's.
	Name string
	// Breach is the metric's value less the alarm's threshold, and chooses a step policy's step.
	Breach float64

	_ struct{}
}

// FireAlarm runs a policy that PutScalingPolicy has stored, as its alarm would. Unlike ExecutePolicy, it does nothing if
// the policy is disabled or cooling down, or while AlarmNotification is suspended. It is not logged, and its refusals
// match package capacity's errors.
func (c *Cloud) FireAlarm(a Alarm) error {
	return c.try("group %q", a.Group, func(w *world.World, now time.Time) error {
		return w.Groups.FireAlarm(now, a.Group, a.Policy, cmp.Or(a.Name, a.Policy), a.Breach)
	})
}
