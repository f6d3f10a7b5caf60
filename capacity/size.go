package capacity

import (
	"fmt"
	"math"
)

// Size is a group's bounds and desired capacity, in capacity units: instances, or their weights in a weighted group.
// Zero is a value, never "unset": 0/0/0 is a valid size.
//
// Each transition returns the size that the group has afterwards. A refusal returns the size unchanged, with a
// [*Refusal].
type Size struct {
	Min, Desired, Max int
}

// SizeUpdate names the parts of a [Size] to change. A nil field is omitted, which is not the same as zero.
type SizeUpdate struct {
	Min, Desired, Max *int
}

// largest is the greatest number that the API can carry.
const largest = math.MaxInt32

// String formats s as min/desired/max.
func (s Size) String() string {
	return fmt.Sprintf("%d/%d/%d", s.Min, s.Desired, s.Max)
}

// Validate returns nil if AWS accepts s, which is when 0 <= Min <= Desired <= Max < 2³¹.
func (s Size) Validate() error {
	switch {
	case s.Min < 0:
		return s.refuse(ErrInvalid, "GRP-04", s.Min, "min %d is negative", s.Min)
	case s.Max < s.Min:
		return s.refuse(ErrInvalid, "GRP-03", s.Max, "max %d is below min %d", s.Max, s.Min)
	case s.Max > largest:
		return s.refuse(ErrInvalid, "GRP-06", s.Max, "max %d does not fit in 32 bits", s.Max)
	}
	_, err := s.moveTo(s.Desired, "GRP-02", "GRP-02")
	return err
}

// SetDesired is SetDesiredCapacity: a value outside the bounds is refused, never clamped.
func (s Size) SetDesired(desired int) (Size, error) {
	if desired < 0 {
		return s, s.refuse(ErrBelowMin, "SET-04", desired, "desired %d is negative", desired)
	}
	return s.moveTo(desired, "SET-03", "SET-02")
}

// Grow is [Size.SetDesired] with units more than are desired now.
func (s Size) Grow(units int) (Size, error) {
	return s.raise(units, "SET-02")
}

// Update is UpdateAutoScalingGroup. When u omits Desired, raising min or lowering max moves desired with it. When u
// gives Desired, it must lie within the new bounds.
func (s Size) Update(u SizeUpdate) (Size, error) {
	next := Size{Min: valueOr(u.Min, s.Min), Max: valueOr(u.Max, s.Max)}
	next.Desired = valueOr(u.Desired, next.Clamp(s.Desired))
	if err := next.Validate(); err != nil {
		return s, err
	}
	return next, nil
}

// Terminate is TerminateInstanceInAutoScalingGroup, for instances that weigh units together and are not already
// leaving. With decrement, desired falls by units, and the call is refused if that would pass min. Without it the size
// stays, and the group launches replacements.
func (s Size) Terminate(units int, decrement bool) (Size, error) {
	if err := s.checkUnits(units); err != nil || !decrement {
		return s, err
	}
	return s.lower(units, "TERM-03")
}

// Removable returns how many units may be terminated with decrement now. Ask before draining a node.
func (s Size) Removable() int {
	return max(s.Desired-s.Min, 0)
}

// Clamp returns the value within the bounds that is nearest to desired.
func (s Size) Clamp(desired int) int {
	return max(s.Min, min(desired, s.Max))
}

// raise adds units to desired, and refuses under the given rule past max.
func (s Size) raise(units int, rule string) (Size, error) {
	if err := s.checkUnits(units); err != nil {
		return s, err
	}
	return s.moveTo(s.Desired+units, rule, rule)
}

// lower takes units from desired, and refuses under the given rule past min.
func (s Size) lower(units int, rule string) (Size, error) {
	return s.moveTo(s.Desired-units, rule, rule)
}

func (s Size) checkUnits(units int) error {
	if units < 0 || units > largest {
		return s.refuse(ErrInvalid, "", units, "%d units is not between 0 and %d", units, largest)
	}
	return nil
}

// moveTo sets desired, and refuses under one of the given rules past min or max.
func (s Size) moveTo(desired int, belowRule, aboveRule string) (Size, error) {
	switch {
	case desired < s.Min:
		return s, s.refuse(ErrBelowMin, belowRule, desired, "desired %d would be below min %d", desired, s.Min)
	case desired > s.Max:
		return s, s.refuse(ErrAboveMax, aboveRule, desired, "desired %d would be above max %d", desired, s.Max)
	}
	s.Desired = desired
	return s, nil
}

func (s Size) refuse(kind error, rule string, value int, format string, args ...any) error {
	r := refuse(kind, rule, format, args...)
	r.Size, r.Value = s, value
	return r
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
