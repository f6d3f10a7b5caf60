package capacity

const mostLaunchedNow = 100

// LaunchNow is LaunchInstances: the instances are Pending when the command returns, and desired has risen by what was
// launched. A shortfall is no refusal; it shows as a failed activity.
type LaunchNow struct {
	Units int
	// Zone may be empty if the group has only one.
	Zone string
	// Retry raises desired by all of Units, so that the group makes up a shortfall later.
	Retry bool

	_ struct{}
}

func (c LaunchNow) apply(d *draft) error {
	if c.Zone == "" && len(d.settings.Zones) == 1 {
		c.Zone = d.settings.Zones[0]
	}
	if err := c.check(d); err != nil {
		return err
	}
	l, cause, before := d.newLauncher(), d.cause(ReasonRequest), d.tally.capacity
	for range mostLaunchedNow {
		if d.tally.capacity-before >= c.Units || !l.launchIn(c.Zone, d.launchSpec().SpotPercent > 0, ActivityLaunch, cause) {
			break
		}
	}
	units := min(d.tally.capacity-before, c.Units)
	if c.Retry {
		units = c.Units
	}
	*cause = *d.shiftWith(units)
	return nil
}

func (c LaunchNow) check(d *draft) error {
	if err := d.checkMayJoin(); err != nil {
		return err
	}
	spec := d.launchSpec()
	switch {
	case c.Units < 1 || c.Units > mostLaunchedNow*d.heaviest():
		return refuse(ErrInvalid, "SYNC-01", "the requested capacity must be from 1 unit to %d instances, not %d",
			mostLaunchedNow, c.Units)
	case d.pool != nil:
		return refuse(ErrConflict, "SYNC-02", "a group with a warm pool cannot launch on request")
	case spec.Source.IsConfiguration:
		return refuse(ErrInvalid, "SYNC-02", "launching on request needs a launch template")
	case spec.SpotPercent > 0 && (spec.SpotPercent < 100 || spec.OnDemandBase > 0):
		return refuse(ErrInvalid, "SYNC-02", "a group that mixes Spot with On-Demand cannot launch on request")
	case c.Zone == "":
		return refuse(ErrInvalid, "SYNC-02", "a group with several zones needs one zone or subnet to launch in")
	case !d.usesZone(c.Zone):
		return refuse(ErrInvalid, "SYNC-02", "the group lacks zone %s", c.Zone)
	}
	_, err := d.size.raise(c.Units, "SYNC-05")
	return err
}
