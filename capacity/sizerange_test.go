package capacity_test

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

func TestSizeRangeHoldsWhatEachOfItsSizesBecomes(t *testing.T) {
	small := rapid.IntRange(0, 9)
	sizes := rapid.Custom(func(t *rapid.T) capacity.Size {
		lo, slack, room := small.Draw(t, "min"), small.Draw(t, "slack"), small.Draw(t, "room")
		return capacity.Size{Min: lo, Desired: lo + slack, Max: lo + slack + room}
	})
	field := rapid.Ptr(rapid.IntRange(0, 20), true)
	rapid.Check(t, func(t *rapid.T) {
		size := sizes.Draw(t, "size")
		known := size.Range().Union(sizes.Draw(t, "other").Range())
		n := small.Draw(t, "n")
		u := capacity.SizeUpdate{Min: field.Draw(t, "min"), Desired: field.Draw(t, "desired"), Max: field.Draw(t, "max")}

		all := capacity.Range{Hi: math.MaxInt32}
		for _, r := range []capacity.SizeRange{known, size.Range(), {Min: all, Desired: all, Max: all}} {
			holds := func(want capacity.Size, refused error) func(capacity.SizeRange, error) {
				return func(got capacity.SizeRange, err error) {
					if refused == nil && (err != nil || !got.Contains(want)) {
						t.Fatalf("%v became %v, but %v became %v, %v", size, want, r, got, err)
					}
				}
			}
			holds(size.SetDesired(n))(r.SetDesired(n))
			holds(size.Grow(n))(r.Grow(n))
			holds(size.Update(u))(r.Update(u))
			holds(size.Terminate(n, true))(r.Terminate(n), nil)
			holds(size, nil)(r.Terminate(n), nil)
			if r.Removable() > size.Removable() {
				t.Fatalf("%v allows %d removals, more than %v does", r, r.Removable(), size)
			}
		}
	})
}

func TestSizeRangeTransitions(t *testing.T) {
	r := capacity.Size{Min: 1, Desired: 3, Max: 8}.Range().Union(capacity.Size{Min: 1, Desired: 6, Max: 8}.Range())
	zero, four, tooBig := 0, 4, math.MaxInt
	gives := func(want string, wantErr error) func(capacity.SizeRange, error) {
		return func(got capacity.SizeRange, err error) {
			t.Helper()
			if got.String() != want || !errors.Is(err, wantErr) {
				t.Errorf("got %v, %v; want %s, %v", got, err, want, wantErr)
			}
		}
	}
	gives("1/5/8", nil)(r.SetDesired(5))
	gives("1/5..8/8", nil)(r.Grow(2))
	gives("1/1..6/8", nil)(r.Terminate(2), nil)
	gives("4/4..6/8", nil)(r.Update(capacity.SizeUpdate{Min: &four}))
	gives("1/3..4/4", nil)(r.Update(capacity.SizeUpdate{Max: &four}))
	gives("0/0/0", nil)(r.Update(capacity.SizeUpdate{Max: &zero}))

	// That AWS accepted these shows a cached bound to be out of date.
	gives("1/9/9..2147483647", nil)(r.SetDesired(9))
	gives("0/0/8", nil)(r.SetDesired(0))

	gives("1/3..6/8", capacity.ErrBelowMin)(r.SetDesired(-1))
	gives("1/3..6/8", capacity.ErrInvalid)(r.Grow(-1))
	gives("1/3..6/8", capacity.ErrInvalid)(r.Update(capacity.SizeUpdate{Min: &four, Max: &zero}))
	gives("1/3..6/8", capacity.ErrInvalid)(r.Update(capacity.SizeUpdate{Max: &tooBig}))

	if _, exact := r.Exact(); exact || r.Removable() != 2 {
		t.Errorf("%v: exact is %t and Removable is %d, want false and 2", r, exact, r.Removable())
	}
}
