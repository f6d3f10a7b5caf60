package capacity

import (
	"slices"
	"time"
)

const maxSchedules = 125

// Schedule is a scheduled action: an update of the size at set times. It ignores cooldown. One that the bounds refuse
// when it runs fails with an activity, and changes nothing; that is assumed (SCHD-03).
type Schedule struct {
	Name string
	Size SizeUpdate
	// Start is when the action next runs. It may be zero if there is a Recurrence.
	Start time.Time
	// End, if not zero, is when a recurring action is dropped.
	End time.Time
	// Recurrence is nil for an action that runs once.
	Recurrence Recurrence

	_ struct{}
}

// Recurrence gives the times at which a [Schedule] runs. It must be a pure function of its argument.
type Recurrence interface {
	// Next returns the first time after the given one, or the zero time if there is none.
	Next(after time.Time) time.Time
}

// Schedules returns the actions that have yet to run, soonest first, each with its next time as Start.
func (g Group) Schedules() []Schedule {
	schedules := slices.Clone(g.schedules)
	for i := range schedules {
		schedules[i].Size = schedules[i].Size.clone()
	}
	return schedules
}

// PutSchedule is PutScheduledUpdateGroupAction. It replaces an action of the same name.
type PutSchedule struct {
	Schedule Schedule

	_ struct{}
}

func (c PutSchedule) apply(d *draft) error {
	if err := d.checkNotDeleting(); err != nil {
		return err
	}
	s := c.Schedule
	s.Size = s.Size.clone()
	if s.Start.IsZero() && s.Recurrence != nil {
		s.Start = s.Recurrence.Next(d.time())
	}
	if err := s.validate(d.time()); err != nil {
		return err
	}
	others := d.schedulesBut(s.Name)
	switch {
	case slices.ContainsFunc(others, func(other Schedule) bool { return other.Start.Equal(s.Start) }):
		return refuse(ErrConflict, "SCHD-02", "another scheduled action starts at %s", s.Start.UTC().Format(time.RFC3339))
	case len(others) >= maxSchedules:
		return refuse(ErrLimit, "WIRE-21", "a group can have at most %d scheduled actions", maxSchedules)
	}
	d.setSchedules(append(others, s))
	return nil
}

func (s *Schedule) validate(now time.Time) error {
	switch {
	case s.Name == "":
		return invalid("a scheduled action has no name")
	case s.Size == (SizeUpdate{}):
		return invalid("scheduled action %s sets none of min, desired and max", s.Name)
	case s.Start.IsZero():
		return invalid("scheduled action %s needs a start time, or a recurrence that comes round", s.Name)
	case s.Start.Before(now):
		return refuse(ErrInvalid, "SCHD-04", "the start time is in the past").named("start")
	case !s.End.IsZero() && !s.End.After(s.Start):
		return refuse(ErrInvalid, "SCHD-04", "the end time is not after the start time").named("end")
	}
	// The sizes must agree with each other, but not yet with the group's.
	_, err := Size{Max: largest}.Update(s.Size)
	return err
}

// DeleteSchedule is DeleteScheduledAction.
type DeleteSchedule struct {
	Name string

	_ struct{}
}

func (c DeleteSchedule) apply(d *draft) error {
	others := d.schedulesBut(c.Name)
	if len(others) == len(d.schedules) {
		return refuse(ErrNotFound, "SCHD-05", "the group has no scheduled action %s", c.Name).named(c.Name)
	}
	d.setSchedules(others)
	return nil
}

func (g *Group) schedulesBut(name string) []Schedule {
	return slices.DeleteFunc(slices.Clone(g.schedules), func(s Schedule) bool { return s.Name == name })
}

// setSchedules takes over the slice.
func (d *draft) setSchedules(schedules []Schedule) {
	slices.SortStableFunc(schedules, func(a, b Schedule) int { return a.Start.Compare(b.Start) })
	d.schedules, d.timers[timerSchedule] = schedules, never
	if len(schedules) > 0 {
		d.timers[timerSchedule] = d.instantOf(schedules[0].Start)
	}
}

// runSchedule runs the action that is due. One that is skipped is not made up later (PROC-11).
func (d *draft) runSchedule() {
	s := d.schedules[0]
	record := Activity{Kind: ActivitySchedule, Status: StatusSuccessful, Cause: d.cause(ReasonSchedule)}
	record.Cause.Name = s.Name
	switch next, err := d.size.Update(s.Size); {
	case d.isSuspended(ProcessScheduledActions):
		record.Status = StatusCancelled
	case err != nil:
		record.Status, record.Problem = StatusFailed, &Problem{Refusal: err}
	default:
		record.Cause.Resizes = []Resized{{At: d.time(), From: d.size, To: next, Reason: ReasonSchedule, Name: s.Name}}
		d.resize(Resized{To: next, Reason: ReasonSchedule, Name: s.Name})
	}
	d.note(record)

	rest := d.schedulesBut(s.Name)
	if s.Recurrence != nil {
		s.Start = s.Recurrence.Next(d.time())
		if d.instantOf(s.Start) > d.now && (s.End.IsZero() || !s.Start.After(s.End)) {
			rest = append(rest, s)
		}
	}
	d.setSchedules(rest)
}

func (u SizeUpdate) clone() SizeUpdate {
	return SizeUpdate{Min: clonePointer(u.Min), Desired: clonePointer(u.Desired), Max: clonePointer(u.Max)}
}
