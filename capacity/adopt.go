package capacity

// adopt makes members of instances that a listing shows.
func (d *draft) adopt(instances []Instance) error {
	cause := d.cause(ReasonCreate)
	for _, listed := range instances {
		switch {
		case listed.State == Terminated, listed.State == WarmedTerminated, listed.State == Detached:
			continue
		case listed.State.isReplacingRootVolume():
			listed.State = InService
		}
		kind, phase, known := journeyAt(listed.State)
		switch {
		case listed.ID == "":
			return invalid("an instance has no id")
		case listed.Zone == "":
			return invalid("instance %s has no zone", listed.ID)
		case listed.Weight < 0 || listed.Weight > largest:
			return invalid("instance %s has weight %d", listed.ID, listed.Weight)
		case d.member(listed.ID) != nil:
			return invalid("instance %s is listed twice", listed.ID)
		case !known:
			return invalid("instance %s is in unknown lifecycle state %q", listed.ID, listed.State)
		case listed.State.IsWarm() && d.pool == nil:
			return invalid("instance %s is %s, but the group has no warm pool", listed.ID, listed.State)
		}
		d.change(nil, cause, func(m *member) {
			d.enrol(m, listed)
			m.Machine = restingMachine(listed.State)
			if listed.Unhealthy {
				m.ailment = ReasonMarkedUnhealthy
			}
			if phase != atRest {
				d.resumeJourney(m, kind, phase, cause)
			}
		})
	}
	return nil
}

// resumeJourney lets an adopted instance carry on from the middle of an activity.
func (d *draft) resumeJourney(m *member, kind ActivityKind, phase phase, cause *Cause) {
	state := m.State
	d.depart(m, kind, cause)
	switch phase {
	case waiting:
		// A listing doesn't name the hook, so this one answers to any name.
		m.Machine = MachineRunning
		d.wait(m, []Hook{{On: routes[kind].hooks, Timeout: defaultHookTimeout, Default: Continue}})
	case finishing:
		d.lastLeg(m)
	}
	m.State = state
}

// journeyAt says which activity an instance in the given state is in the middle of, and how far along.
func journeyAt(state State) (ActivityKind, phase, bool) {
	switch state {
	case Gone:
		return "", atRest, false
	case InService, Standby, WarmedStopped, WarmedRunning, WarmedHibernated,
		TerminatingRetained, WarmedPendingRetained, WarmedTerminatingRetained:
		return "", atRest, true
	}
	for _, kind := range []ActivityKind{
		ActivityLaunch, ActivityTerminate, ActivityDetach, ActivityEnterStandby, ActivityPoolLaunch, ActivityPoolTerminate,
	} {
		switch r := routes[kind]; state {
		case r.first:
			return kind, starting, true
		case r.wait:
			return kind, waiting, true
		case r.proceed:
			return kind, finishing, true
		}
	}
	return "", atRest, false
}
