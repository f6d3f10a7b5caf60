package capacity

import (
	"fmt"
	"strconv"
)

// Range is the values from Lo to Hi, both included. It is what a cache knows of desired capacity, which is more than one
// value while the outcome of a write is unknown.
type Range struct {
	Lo, Hi int
}

// Exactly returns the range that holds only n.
func Exactly(n int) Range {
	return Range{Lo: n, Hi: n}
}

// Exact returns the range's value and true if it has just one.
func (r Range) Exact() (int, bool) {
	return r.Lo, r.Lo == r.Hi
}

// Contains reports whether n lies in the range.
func (r Range) Contains(n int) bool {
	return r.Lo <= n && n <= r.Hi
}

// Union returns the narrowest range that holds both r and other.
func (r Range) Union(other Range) Range {
	return Range{Lo: min(r.Lo, other.Lo), Hi: max(r.Hi, other.Hi)}
}

// String formats r as "3" or "2..3".
func (r Range) String() string {
	if n, ok := r.Exact(); ok {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%d..%d", r.Lo, r.Hi)
}
