package proptest

import (
	"math/rand/v2"
	"testing"
)

// Check searches for a trace that breaks an invariant. If it finds one, it fails the test with the story of the shrunk
// trace; if not, it logs what it exercised.
//
// Like rapid, it saves a failed trace under testdata/rapid, unless -rapid.nofailfile is given, and tries the traces
// that it finds there first. With [Spec.KeepGoing] it does neither, since one failure is not to hide the rest.
func Check(t *testing.T, spec Spec) {
	t.Helper()
	if spec.Known != "" && updatingKnown() {
		conclude(t, spec, updateKnown(t, spec))
		return
	}
	if spec.withDefaults().KeepGoing {
		conclude(t, spec, Search(t, spec))
		return
	}
	for _, file := range failFiles(t) {
		trace, _, err := readTrace(file)
		if err != nil {
			t.Fatal(err)
		}
		// A saved trace that no longer suits the controller is of no more interest.
		if result := Play(t, spec, trace); result.Failure != nil && result.Failure.Invariant != Misuse {
			result.Failure.origin = "This trace was saved in " + file + "."
			conclude(t, spec, result)
		}
	}
	result := Search(t, spec)
	if f := result.Failure; f != nil && f.replayable() {
		if file, err := saveFailFile(t, f.Trace); err != nil {
			t.Log(err)
		} else if file != "" {
			f.origin += "\nIt is saved in " + file + ", and will be tried first."
		}
	}
	conclude(t, spec, result)
}

// Search is [Check] for a test that expects a failure, or wants the figures. It does not fail the test, and writes no
// file. It needs t only to start synctest bubbles, so it cannot be called inside one.
func Search(t *testing.T, spec Spec) Result {
	t.Helper()
	h, err := newHarness(t, spec)
	if err != nil {
		return misuse(err)
	}
	return h.searchFor(tracesToTry(), 0)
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
	spec.Hazards = Hazards{Lag: spec.Hazards.Lag}
	h, err := newHarness(t, spec)
	if err != nil {
		return misuse(err)
	}
	return h.replay(trace.trace)
}

// Fuzz makes a fuzz target that generates its traces from the fuzzer's input, so that coverage guides the search.
// A failure is shrunk and told as by [Check], so pass -fuzzminimizetime=0: the fuzzer's own minimizing only takes time.
func Fuzz(f *testing.F, spec Spec) {
	f.Helper()
	random := rand.NewChaCha8([32]byte{})
	for size := 32; size <= 256; size += 32 {
		input := make([]byte, size)
		_, _ = random.Read(input) // it never fails
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		h, err := newHarness(t, spec)
		if err != nil {
			conclude(t, spec, misuse(err))
		}
		if result := h.fuzz(input); result.Failure != nil {
			conclude(t, spec, result)
		}
	})
}

// conclude is the one place where a result meets package testing.
func conclude(t *testing.T, spec Spec, result Result) {
	t.Helper()
	if result.Failure == nil {
		t.Log(result)
		return
	}
	if spec.Timeline != "" && result.shown != nil {
		if err := writeFile(spec.Timeline, result.WriteSVG); err != nil {
			t.Log(err)
		} else {
			result.Failure.origin += "\nIts timeline is in " + spec.Timeline + "."
		}
	}
	t.Fatal(result.report())
}
