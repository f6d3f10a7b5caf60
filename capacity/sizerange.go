package capacity

import "fmt"

// SizeRange is what a cache knows of a whole [Size].
//
// Its transitions give the sizes that a group may have once AWS has accepted a request. Cached bounds can be out of
// date, so they refuse only what every group would refuse, and give up a bound that the request proves wrong.
type SizeRange struct {
	Min, Desired, Max Range
}

// Range returns the SizeRange that holds only s.
func (s Size) Range() SizeRange {
	return SizeRange{Min: Exactly(s.Min), Desired: Exactly(s.Desired), Max: Exactly(s.Max)}
}

// Exact returns the size and true if r holds just one.
func (r SizeRange) Exact() (Size, bool) {
	s := Size{Min: r.Min.Lo, Desired: r.Desired.Lo, Max: r.Max.Lo}
	return s, r == s.Range()
}

// Contains reports whether each part of s lies in its range.
func (r SizeRange) Contains(s Size) bool {
	return r.Min.Contains(s.Min) && r.Desired.Contains(s.Desired) && r.Max.Contains(s.Max)
}

// Union returns the narrowest SizeRange that holds both r and other.
func (r SizeRange) Union(other SizeRange) SizeRange {
	return SizeRange{Min: r.Min.Union(other.Min), Desired: r.Desired.Union(other.Desired), Max: r.Max.Union(other.Max)}
}

// String formats r as min/desired/max, such as "0/2..3/10".
func (r SizeRange) String() string {
	return fmt.Sprintf("%v/%v/%v", r.Min, r.Desired, r.Max)
}

// Removable returns how many units may be terminated with decrement, whichever size in r is the true one.
func (r SizeRange) Removable() int {
	return Size{Min: r.Min.Hi, Desired: r.Desired.Lo}.Removable()
}

// SetDesired is [Size.SetDesired], accepted.
func (r SizeRange) SetDesired(desired int) (SizeRange, error) {
	return r.move(func(s Size) (Size, error) { return s.SetDesired(desired) })
}

// Grow is [Size.Grow], accepted.
func (r SizeRange) Grow(units int) (SizeRange, error) {
	return r.move(func(s Size) (Size, error) { return s.Grow(units) })
}

// Update is [Size.Update], accepted.
func (r SizeRange) Update(u SizeUpdate) (SizeRange, error) {
	next, err := r.move(func(s Size) (Size, error) { return s.Update(u) })
	if err != nil {
		return r, err
	}
	if u.Min != nil {
		next.Min = Exactly(*u.Min)
	}
	if u.Max != nil {
		next.Max = Exactly(*u.Max)
	}
	return next, nil
}

// Terminate is [Size.Terminate] with decrement, accepted. Any of the instances may have been leaving already, so
// desired falls by anything from nothing to units.
func (r SizeRange) Terminate(units int) SizeRange {
	r.Desired.Lo = unbounded(0).Clamp(r.Desired.Lo - max(units, 0))
	return r
}

// move applies a transition to both ends of desired, which is enough because every transition keeps their order.
func (r SizeRange) move(transition func(Size) (Size, error)) (SizeRange, error) {
	lo, err := transition(unbounded(r.Desired.Lo))
	if err != nil {
		return r, err
	}
	hi, err := transition(unbounded(r.Desired.Hi))
	if err != nil {
		hi = unbounded(largest)
	}
	r.Desired = Range{Lo: lo.Desired, Hi: hi.Desired}
	if r.Min.Lo > r.Desired.Hi {
		r.Min = Range{Hi: r.Desired.Hi}
	}
	if r.Max.Hi < r.Desired.Lo {
		r.Max = Range{Lo: r.Desired.Lo, Hi: largest}
	}
	return r, nil
}

func unbounded(desired int) Size {
	return Size{Desired: desired, Max: largest}
}
