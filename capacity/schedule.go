package capacity

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

const maxSchedules = 125

// Schedules returns the actions that have yet to run, soonest first, each with its next time as Start.
func (g Group) Schedules() []asg.Schedule {
	schedules := slices.Clone(g.schedules)
	for i := range schedules {
		schedules[i].Size = SizeUpdate(schedules[i].Size).clone()
	}
	return schedules
}

func (d *draft) putSchedule(s asg.Schedule) error {
	if err := d.checkNotDeleting(); err != nil {
		return err
	}
	if err := checkSchedule(s, d.time()); err != nil {
		return err
	}
	s.Start, s.Size = s.FirstRun(d.time()), SizeUpdate(s.Size).clone()
	others := d.schedulesBut(s.Name)
	switch {
	case slices.ContainsFunc(others, func(other asg.Schedule) bool { return other.Start.Equal(s.Start) }):
		return refuse(ErrConflict, "SCHD-02", "another scheduled action starts at %s", s.Start.UTC().Format(time.RFC3339))
	case len(others) >= maxSchedules:
		return refuse(ErrLimit, "WIRE-21", "a group can have at most %d scheduled actions", maxSchedules).as("many schedules")
	}
	d.setSchedules(append(others, s))
	return nil
}

func checkSchedule(s asg.Schedule, now time.Time) error {
	switch start := s.FirstRun(now); {
	case s.Size == (SizeUpdate{}):
		return invalid("scheduled action %s sets none of min, desired and max", s.Name)
	case start.IsZero() && s.Recurrence == nil:
		return invalid("scheduled action %s needs a start time", s.Name).as("no start")
	case start.IsZero():
		return invalid("scheduled action %s needs a start time, or a recurrence that comes round", s.Name)
	case start.Before(now):
		return refuse(ErrInvalid, "SCHD-04", "the start time is in the past").as("past start")
	case !s.End.IsZero() && s.Start.IsZero() && s.End.Before(now):
		return refuse(ErrInvalid, "SCHD-04", "the end time is in the past").as("past end")
	case !s.End.IsZero() && !s.End.After(start):
		return refuse(ErrInvalid, "SCHD-04", "the end time is not after the start time")
	}
	// The sizes must agree with each other, but not yet with the group's.
	_, err := Size{Max: largest}.Update(s.Size)
	return err
}

func (d *draft) deleteSchedule(c asg.Remove[asg.Schedule]) error {
	others := d.schedulesBut(c.Name)
	if len(others) == len(d.schedules) {
		return refuse(ErrNotFound, "SCHD-05", "the group has no scheduled action %s", c.Name).named(c.Name)
	}
	d.setSchedules(others)
	return nil
}

func (g *Group) schedulesBut(name string) []asg.Schedule {
	return slices.DeleteFunc(slices.Clone(g.schedules), func(s asg.Schedule) bool { return s.Name == name })
}

// setSchedules takes over the slice.
func (d *draft) setSchedules(schedules []asg.Schedule) {
	slices.SortStableFunc(schedules, func(a, b asg.Schedule) int { return a.Start.Compare(b.Start) })
	d.schedules, d.timers[timerSchedule] = schedules, never
	if len(schedules) > 0 {
		d.timers[timerSchedule] = d.instantOf(schedules[0].Start)
	}
}

// runSchedule runs the action that is due. One that is skipped is not made up later (PROC-11).
func (d *draft) runSchedule() {
	s := d.schedules[0]
	record := Activity{Kind: asg.ActivitySchedule, Status: asg.StatusSuccessful, Cause: d.cause(ReasonSchedule)}
	record.Cause.Name = s.Name
	switch next, err := d.size.Update(s.Size); {
	case d.isSuspended(ProcessScheduledActions):
		record.Status = asg.StatusCancelled
	case err != nil:
		record.Status, record.Problem = asg.StatusFailed, &asg.Problem{Refusal: err}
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
