package capacity_test

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

func size(minSize, desired, maxSize int) capacity.Size {
	return capacity.Size{Min: minSize, Desired: desired, Max: maxSize}
}

func TestSizeValidate(t *testing.T) {
	for _, c := range []struct {
		size capacity.Size
		kind error
		rule string
	}{
		{size(0, 0, 0), nil, ""},
		{size(0, 0, 5), nil, ""},
		{size(3, 3, 3), nil, ""},
		{size(0, 2_000_000_000, math.MaxInt32), nil, ""},
		{size(-1, 0, 5), capacity.ErrInvalid, "GRP-04"},
		{size(3, 3, 2), capacity.ErrInvalid, "GRP-03"},
		{size(0, 0, -1), capacity.ErrInvalid, "GRP-03"},
		{size(0, 0, math.MaxInt), capacity.ErrInvalid, "GRP-06"},
		{size(1, 0, 5), capacity.ErrBelowMin, "GRP-02"},
		{size(0, -1, 5), capacity.ErrBelowMin, "GRP-02"},
		{size(1, 6, 5), capacity.ErrAboveMax, "GRP-02"},
	} {
		if err := c.size.Validate(); !errors.Is(err, c.kind) || ruleOf(err) != c.rule {
			t.Errorf("%v: got %v under %q, want %v under %q", c.size, err, ruleOf(err), c.kind, c.rule)
		}
	}
}

func ruleOf(err error) string {
	if refusal := (*capacity.Refusal)(nil); errors.As(err, &refusal) {
		return refusal.Rule
	}
	return ""
}

func TestSizeTransitions(t *testing.T) {
	gives := func(want string, kind error, rule string) func(capacity.Size, error) {
		return func(got capacity.Size, err error) {
			t.Helper()
			if got.String() != want || !errors.Is(err, kind) || ruleOf(err) != rule {
				t.Errorf("got %v and %v under %q, want %s and %v under %q", got, err, ruleOf(err), want, kind, rule)
			}
		}
	}
	s := size(2, 4, 6)

	gives("2/2/6", nil, "")(s.SetDesired(2))
	gives("2/6/6", nil, "")(s.SetDesired(6))
	gives("2/4/6", capacity.ErrAboveMax, "SET-02")(s.SetDesired(7))
	gives("2/4/6", capacity.ErrBelowMin, "SET-03")(s.SetDesired(1))
	gives("2/4/6", capacity.ErrBelowMin, "SET-04")(s.SetDesired(-1))

	gives("2/4/6", nil, "")(s.Grow(0))
	gives("2/6/6", nil, "")(s.Grow(2))
	gives("2/4/6", capacity.ErrAboveMax, "SET-02")(s.Grow(3))
	gives("2/4/6", capacity.ErrInvalid, "")(s.Grow(-1))
	gives("2/4/6", capacity.ErrInvalid, "")(s.Grow(math.MaxInt))

	gives("2/4/6", nil, "")(s.Update(capacity.SizeUpdate{}))
	gives("0/4/6", nil, "")(s.Update(capacity.SizeUpdate{Min: ptr(0)}))
	gives("5/5/6", nil, "")(s.Update(capacity.SizeUpdate{Min: ptr(5)}))
	gives("2/3/3", nil, "")(s.Update(capacity.SizeUpdate{Max: ptr(3)}))
	gives("0/0/0", nil, "")(s.Update(capacity.SizeUpdate{Min: ptr(0), Max: ptr(0)}))
	gives("2/9/9", nil, "")(s.Update(capacity.SizeUpdate{Desired: ptr(9), Max: ptr(9)}))
	gives("2/4/6", capacity.ErrInvalid, "GRP-03")(s.Update(capacity.SizeUpdate{Min: ptr(7)}))
	gives("2/4/6", capacity.ErrBelowMin, "GRP-02")(s.Update(capacity.SizeUpdate{Min: ptr(5), Desired: ptr(4)}))
	gives("2/4/6", capacity.ErrAboveMax, "GRP-02")(s.Update(capacity.SizeUpdate{Desired: ptr(4), Max: ptr(3)}))

	gives("2/3/6", nil, "")(s.Terminate(1, true))
	gives("2/2/6", nil, "")(s.Terminate(2, true))
	gives("2/4/6", nil, "")(s.Terminate(5, false))
	gives("0/0/1", nil, "")(size(0, 1, 1).Terminate(1, true))
	gives("2/4/6", capacity.ErrBelowMin, "TERM-03")(s.Terminate(3, true))
	gives("2/4/6", capacity.ErrInvalid, "")(s.Terminate(-1, true))
}

func TestRefusedUpdateNamesTheBoundsThatItWouldHaveSet(t *testing.T) {
	_, err := size(2, 4, 6).Update(capacity.SizeUpdate{Min: ptr(5), Desired: ptr(4)})
	var refusal *capacity.Refusal
	if !errors.As(err, &refusal) || refusal.Size != size(5, 4, 6) || refusal.Value != 4 {
		t.Errorf("got %#v", err)
	}
}

// sizeParts are mostly small, so that they often meet.
var sizeParts = rapid.OneOf(rapid.IntRange(-1, 8), rapid.IntRange(0, 8), rapid.IntRange(math.MaxInt32-2, math.MaxInt32))

var validSizes = rapid.Custom(func(t *rapid.T) capacity.Size {
	a, b, c := max(sizeParts.Draw(t, "a"), 0), max(sizeParts.Draw(t, "b"), 0), max(sizeParts.Draw(t, "c"), 0)
	return size(min(a, b, c), max(min(a, b), min(max(a, b), c)), max(a, b, c))
})

func TestSizeTransitionsEndValidOrChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, numbers := validSizes.Draw(t, "size"), rapid.OneOf(sizeParts, rapid.Int())
		n, field := numbers.Draw(t, "n"), rapid.Ptr(numbers, true)
		check := func(next capacity.Size, err error) {
			if err != nil {
				checkRefusal(t, err)
			}
			if next.Min < 0 || next.Desired < next.Min || next.Desired > next.Max || err != nil && next != s {
				t.Fatalf("%v became %v, %v", s, next, err)
			}
		}
		check(s.SetDesired(n))
		check(s.Grow(n))
		check(s.Terminate(n, true))
		check(s.Terminate(n, false))
		check(s.Update(capacity.SizeUpdate{Min: field.Draw(t, "min"), Desired: field.Draw(t, "desired"), Max: field.Draw(t, "max")}))
	})
}

func TestRemovableIsTheMostThatTerminateAccepts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validSizes.Draw(t, "size")
		if _, err := s.Terminate(s.Removable(), true); err != nil {
			t.Fatal(err)
		}
		if next, err := s.Terminate(s.Removable()+1, true); err == nil {
			t.Fatalf("one more gave %v", next)
		}
	})
}

func TestUpdateOfBoundsMovesDesiredOnlyAsFarAsItMust(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, bounds := validSizes.Draw(t, "size"), validSizes.Draw(t, "bounds")
		want := size(bounds.Min, s.Desired, bounds.Max)
		if s.Desired < bounds.Min {
			want.Desired = bounds.Min
		} else if s.Desired > bounds.Max {
			want.Desired = bounds.Max
		}
		if got, err := s.Update(capacity.SizeUpdate{Min: &bounds.Min, Max: &bounds.Max}); got != want || err != nil {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}
