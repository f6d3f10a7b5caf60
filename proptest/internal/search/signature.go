package search

import (
	"slices"
	"strings"
	"unicode"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// signature is what makes two failures one bug. It is worked out from a run and never stored, so it can be improved.
type signature struct {
	core
	// traits are the kinds of step, fault, write and instance that were in play, in order. Sizes, positions and waits
	// are left out.
	traits []string
	// premises are what was false in the controller's picture of the group as it set about a request.
	premises []string
}

// core is the invariant, the way in which it broke and the method that broke it.
type core struct {
	invariant, kind, method string
}

// covers reports whether a failure has all that this bug takes. A long trace has much besides, which does not make it
// another bug; a failure that does without one of the traits must have another cause.
func (s signature) covers(other signature) bool {
	// Whatever a request makes of a false picture, the bug is that it trusted it.
	if len(s.premises) > 0 {
		return s.method == other.method && slices.Contains(other.premises, s.premises[0])
	}
	return s.core == other.core && !slices.ContainsFunc(s.traits, func(trait string) bool {
		_, found := slices.BinarySearch(other.traits, trait)
		return !found
	})
}

func signatureOf(h *history.History, f history.Finding) signature {
	method := strings.TrimSuffix(f.Method(), "Batch")
	// There are many ways to one state. What a method does with it depends on the steps since it last saw the group.
	since, inRequest := 0, f.Step != nil && f.Step.Verb.Resizes()
	if s := f.Step; inRequest {
		if read, ok := lastRefresh(h, s.GroupName, s.From); ok {
			since = h.Entries[read].During.From
			if h.Entries[read].During.Verb == trace.Restart && h.Able.Refresh {
				since++ // it is only another way to refresh
			}
		}
	} else if s != nil && s.Verb == trace.Refresh {
		since = s.From
	}
	var traits []string
	lastWrite, failed := "nothing", false
	for _, option := range h.Trace.Layout.Options() {
		if name, _, _ := strings.Cut(option, "="); name != "seed" && (name != "driven" || !inRequest) {
			traits = append(traits, name)
		}
	}
	for at, entry := range h.Entries[:f.At+1] {
		switch fact := entry.Fact.(type) {
		case history.Begin:
			if fact.Method != "" {
				lastWrite, failed = "nothing", false
			}
			if at >= since && (fact.Number > 0 || fact.Verb.Resizes()) && !fact.Skipped {
				traits = append(traits, stepTraits(fact.Step.Step)...)
				if inRequest && fact.Verb.Resizes() && fact.GroupName != f.Step.GroupName {
					traits = append(traits, "a request to another group")
				}
			}
		case history.Remark:
			if at >= since && fact.Before != nil {
				traits = append(append(traits, string(trace.Races)), stepTraits(fact.Step)...)
			}
		case *history.Event:
			// Any method that raises desired capacity does what Grow would.
			if e, ok := fact.Event.(capacity.Resized); ok && inRequest && at >= since && e.To.Desired > e.From.Desired {
				traits = append(traits, "grow")
			}
		case history.Send:
			for _, fault := range fact.Faults {
				traits = append(traits, faultTraits(fault, fact.Call, lastWrite)...)
			}
			if fact.Faulted() && fact.Repeats == nil && failed {
				traits = append(traits, "a fault on the error path")
			}
			failed = fact.Faulted() && !fact.Succeeded() || failed && fact.Repeats == nil
			if fact.IsWrite() && fact.Succeeded() {
				lastWrite = fact.Operation
			}
		}
	}
	for _, call := range f.Calls {
		traits = append(traits, "by "+callKind(call))
	}
	if s := f.Step; s != nil && s.Verb == trace.Remove {
		traits = append(traits, targetKinds(h, s)...)
	}
	if inRequest && missedLaunch(h, f.Step) {
		traits = append(traits, "a launch since the last read")
	}
	if f.Kind == "" {
		traits = append(traits, plainWords(f.Message)...)
	}
	slices.Sort(traits)
	return signature{core{f.Invariant, f.Kind, method}, slices.Compact(traits), premisesOf(h, f)}
}

func premisesOf(h *history.History, f history.Finding) (premises []string) {
	if f.FromWrongSize {
		premises = append(premises, "a wrong size")
	}
	if s := f.Step; f.AboutSize && s != nil && s.Verb.Resizes() && followsStaleRead(h, s) {
		premises = append(premises, "a stale read")
	}
	return premises
}

// stepTraits leaves out the steps that only let time pass or give the controller a turn. Another writer's step counts
// as the controller's own of that kind too, since either may be what brings a bug about.
func stepTraits(s trace.Step) (traits []string) {
	if hazard := s.Verb.Hazard(); hazard != "" {
		traits = append(traits, string(hazard))
	}
	if s.Meanwhile != nil {
		traits = append(traits, "meanwhile")
	}
	switch s.Verb {
	case trace.Grow, trace.OtherGrow:
		return append(traits, "grow")
	case trace.Shrink, trace.Remove, trace.OtherShrink, trace.OtherRemove, trace.Interrupt:
		return append(traits, "remove")
	case trace.OtherWiden, trace.OtherNarrow:
		return append(traits, "new bounds")
	case trace.Do, trace.Target, trace.Revise, trace.Load:
		return append(traits, string(s.Verb)+" "+s.Name)
	default:
		return traits
	}
}

// faultTraits goes by what a method had done when a fault cut it short, and not by the call that it would have made next.
// A worse fault has the traits of a milder one too: what a refusal brings about, a lost reply or a crash may.
func faultTraits(fault trace.Verb, call *history.Call, lastWrite string) []string {
	switch fault {
	case trace.Throttle:
		return []string{"cut short after " + lastWrite}
	case trace.Crash:
		return []string{"cut short after " + lastWrite, "crash"}
	case trace.LostReply:
		return []string{"cut short after " + call.Operation, "no reply"}
	case trace.LateWrite:
		return []string{"cut short after " + call.Operation, "cut short after " + lastWrite, "no reply", "late"}
	default:
		return []string{string(fault) + " " + callKind(call)}
	}
}

func callKind(call *history.Call) string {
	if call.ReadOnly {
		return "a read"
	}
	return call.Operation
}

// plainWords returns the words of a message that are not numbers, ids or the like.
func plainWords(message string) []string {
	words := strings.FieldsFunc(message, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;:()[]{}"`, r) })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	for i, word := range words {
		words[i] = "says " + strings.TrimSuffix(word, "s")
	}
	return words
}
