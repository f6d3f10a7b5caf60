package fake

import (
	"errors"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// failLaunches puts a [LaunchFailure] in force: on one group, on instant fleets, or on all groups and fleets.
func (w *world) failLaunches(now time.Time, f Fault) (lift func(time.Time), err error) {
	failure := capacity.LaunchFailure{
		Kind: f.Failure, Message: f.Message, Skip: f.Skip, Times: f.Times,
		Zone: f.Zone, InstanceType: f.InstanceType, SpotOnly: f.SpotOnly,
	}
	liftGroups := func(time.Time) {}
	switch {
	case f.Operation == "":
		liftGroups, err = w.groups.FailLaunches(now, f.Group, failure)
	case f.Operation != "CreateFleet" || f.Group != "":
		err = errors.New("its Operation does not apply unless it is CreateFleet and there is no Group")
	default:
		err = failure.Validate()
	}
	if err != nil || f.Group != "" {
		return liftGroups, err
	}
	liftFleets := w.machines.FailFleets(failure)
	return func(now time.Time) {
		liftFleets()
		liftGroups(now)
	}, nil
}
