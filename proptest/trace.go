package proptest

import "github.com/asgkit/asgkit/proptest/internal/trace"

// Trace is one test case: a group, and the steps that happen to it. It is an immutable value, and the zero Trace is a
// group of size 0/0/0 with no steps.
//
// Its text, from [Trace.String], begins with a format version. Every later version of [ParseTrace] will read it.
type Trace struct {
	trace trace.Trace
}

// Len returns the number of steps.
func (t Trace) Len() int {
	return t.trace.Len()
}

// String returns the text that [ParseTrace] and [Replay] read.
func (t Trace) String() string {
	return t.trace.String()
}

// ParseTrace reads the text of a [Trace]. Indentation, blank lines, CRLF, a byte order mark and comments from '#' on
// make no difference. An error names the line, counting from the first line of text. docs/traces.md gives the format.
func ParseTrace(text string) (Trace, error) {
	parsed, err := trace.Parse(text)
	return Trace{parsed}, err
}
