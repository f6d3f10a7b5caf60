package check

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// tally counts what a history exercised.
func tally(e *evidence) history.Tally {
	t := history.NewTally()
	for _, entry := range e.Entries {
		switch f := entry.Fact.(type) {
		case history.Begin:
			countStep(&t, f.Step)
		case history.Send:
			countCall(&t, f.Call)
		case *history.Event:
			countEvent(e, &t, f, entry.During)
		case history.Remark:
			if f.Before != nil {
				t.Fired[trace.Races]++
			}
			if h := f.Step.Verb.Hazard(); h != "" && h != trace.LaunchFailures {
				t.Fired[h]++
			}
		case history.RunChange:
			if f.Returned {
				t.Runs++
			}
			if f.Err != nil {
				t.FailedRuns++
			}
		}
	}
	if countWork(e, &t); e.HasWorkload {
		t.Service = e.service()
	}
	return t
}

func countStep(t *history.Tally, s *history.Step) {
	for _, belief := range s.Desired {
		if t.Beliefs++; belief.Lo != belief.Hi {
			t.Vague++
		}
	}
	if s.Number == 0 {
		return
	}
	t.Steps++
	if s.Verb.Resizes() && s.Method != "" && !s.Skipped {
		t.Requests++
	}
	if h := s.Verb.Hazard(); h != "" && h != trace.LaunchFailures && !s.Skipped {
		t.Fired[h]++
	}
}

func countCall(t *history.Tally, call *history.Call) {
	t.Calls++
	if call.During.Verb != trace.Restart {
		t.Worked++
	}
	if call.Applied && call.IsWrite() {
		t.Applied++
	}
	if call.Unmodelled {
		t.Unmodelled[call.Operation] = true
	}
	if call.Fallback && !call.Faulted() && call.Service != history.Outside {
		t.NoteFallback(call.Operation, call.Status)
	}
	for _, fault := range call.Faults {
		if h := fault.Hazard(); h != "" {
			t.Fired[h]++
		}
	}
}

func countEvent(e *evidence, t *history.Tally, event *history.Event, during *history.Step) {
	if during == nil || during.Settling {
		return
	}
	switch change := event.Event.(type) {
	case capacity.InstanceChanged:
		if e.Trace.Layout.SlowTerminations && beginsToTerminate(change) {
			t.Fired[trace.SlowTerminations]++
		}
		if e.Trace.Layout.SlowBoots && change.From == capacity.Gone {
			t.Fired[trace.SlowBoots]++
		}
	case capacity.Activity:
		if change.Failure != nil && during.Shortage {
			t.Fired[trace.LaunchFailures]++
		}
	}
}
