package proptest

import (
	"bytes"
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/baseline"
)

// Check searches for a trace that breaks an invariant. If it finds one, it fails the test with the story of the shrunk
// trace. It passes only if the search was done, and then logs what it exercised. With [Spec.Known] it checks the
// controller against that baseline, or writes one.
//
// Like rapid, it saves a failed trace under testdata/rapid, unless -rapid.nofailfile is given, and tries the traces
// that it finds there first. With [Spec.KeepGoing] it does neither, since one failure is not to hide the rest.
func Check(t *testing.T, spec Spec) {
	t.Helper()
	conclude(t, spec, withHarness(t, spec, func(h *harness) Result {
		t.Helper()
		switch {
		case spec.Known != "" && switchedOn(updateSwitch):
			return h.update()
		case h.spec.KeepGoing:
			return h.check()
		}
		return h.checkWithFailFiles()
	}))
}

// Search is [Check] for a test that expects a failure, or wants the figures. It does not fail the test, and writes no
// file. It needs t to start synctest bubbles, so it cannot be called inside one.
func Search(t *testing.T, spec Spec) Result {
	t.Helper()
	return withHarness(t, spec, (*harness).check)
}

// Replay runs one trace, from its text, and fails the test if an invariant breaks. Nothing is generated: the trace
// carries its own group and faults, whatever [Spec.Groups] and [Spec.Hazards] switch on.
func Replay(t *testing.T, spec Spec, text string) {
	t.Helper()
	trace, err := ParseTrace(text)
	if err != nil {
		t.Fatal(err)
	}
	conclude(t, spec, Play(t, spec, trace))
}

// Play is [Replay] with the verdict as a value. It does not fail the test.
func Play(t *testing.T, spec Spec, trace Trace) Result {
	t.Helper()
	spec.Hazards = Hazards{Lag: spec.Hazards.Lag, chosen: true}
	return withHarness(t, spec, func(h *harness) Result { return h.replay(trace.trace) })
}

// conclude is the one place where a result fails a test.
func conclude(t *testing.T, spec Spec, result Result) {
	t.Helper()
	if result.Failure == nil {
		t.Log(result)
		return
	}
	if spec.Timeline != "" && result.shown != nil {
		var picture bytes.Buffer
		err := result.WriteSVG(&picture)
		if err == nil {
			err = baseline.WriteFile(spec.Timeline, picture.Bytes())
		}
		if err != nil {
			t.Log(err)
		} else {
			result.Failure.origin += "\nIts timeline is in " + spec.Timeline + "."
		}
	}
	t.Fatal(result.report())
}
