package asg

import "time"

// Schedule is a scheduled action: an update of the size at set times. It ignores cooldown. One that the bounds refuse
// when it runs fails with an activity, and changes nothing; that is assumed (SCHD-03).
type Schedule struct {
	Name string
	// Size is assignable to and from a capacity.SizeUpdate.
	Size struct{ Min, Desired, Max *int }
	// Start is when the action next runs. It may be zero if there is a Recurrence.
	Start time.Time
	// End, if not zero, is when a recurring action is dropped.
	End time.Time
	// Recurrence is nil for an action that runs once.
	Recurrence Recurrence
}

// FirstRun returns when an action that is put now first runs, or the zero time if it never does.
func (s Schedule) FirstRun(now time.Time) time.Time {
	if s.Start.IsZero() && s.Recurrence != nil {
		return s.Recurrence.Next(now)
	}
	return s.Start
}

// Recurrence gives the times at which a [Schedule] runs. It must be a pure function of its argument.
type Recurrence interface {
	// Next returns the first time after the given one, or the zero time if there is none.
	Next(after time.Time) time.Time
}
