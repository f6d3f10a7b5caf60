package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// line is what one fact, or several alike, add under a row.
type line struct {
	text     string
	times    int
	decisive bool
}

// lines returns what goes under a step's row: its calls, what AWS did by itself, and its error. It also reports whether
// one of them decided the finding.
func (s *Story) lines(step *history.Step) (texts []string, decisive bool) {
	var lines []line
	for i, entry := range s.entries(step) {
		at, next := step.From+i, line{text: s.tell(entry.Fact), times: 1}
		if _, told := s.firstTold[next.text]; !told {
			s.firstTold[next.text] = at
		}
		next.decisive = s.decides(at, entry.Fact) || s.firstTold[next.text] == at && s.bearsOnFinding(entry.Fact)
		// A loop's polls would crowd out its writes.
		last := len(lines) - 1
		if sent, ok := entry.Fact.(history.Send); ok && sent.ReadOnly && step.Verb.PassesTime() && !next.decisive {
			last = slices.IndexFunc(lines, func(l line) bool { return l.text == next.text })
		}
		switch {
		case next.text == "":
			continue
		case last >= 0 && lines[last].text == next.text:
			lines[last].times++
			lines[last].decisive = lines[last].decisive || next.decisive
		default:
			lines = append(lines, next)
		}
		decisive = decisive || next.decisive
	}
	gap := func(n int) line { return line{text: fmt.Sprintf("... %d more", n)} }
	for _, l := range abridge(lines, 7, 5, func(l line) bool { return l.decisive }, gap) {
		if l.times > 1 {
			l.text += fmt.Sprintf(" (x%d)", l.times)
		}
		texts = append(texts, l.text)
	}
	if step.Second && step.Overlaps.Err != nil {
		texts = append(texts, fmt.Sprintf("%d: %s", step.Overlaps.Number, s.tellError(step.Overlaps)))
	}
	if step.Second && step.Err != nil {
		texts = append(texts, fmt.Sprintf("%d: %s", step.Number, s.tellError(step)))
	} else if step.Overlaps == nil && step.Err != nil {
		texts = append(texts, s.tellError(step))
	}
	return texts, decisive
}

// decides reports whether a fact is one that a story must show: a call that decided the finding, a fault, or the moment
// of failure.
func (s *Story) decides(at int, fact history.Fact) bool {
	switch f := fact.(type) {
	case history.Send:
		return slices.Contains(s.finding.Calls, f.Call) || f.Faulted()
	case history.Remark:
		return true
	}
	return at == s.finding.At
}

// bearsOnFinding reports whether a story must show a fact once, though it may be repeated for hours: a call that is not
// modelled, the return of Run, or a write or a drain of the instance in question.
func (s *Story) bearsOnFinding(fact history.Fact) bool {
	inQuestion := func(id string) bool { return strings.Contains(s.finding.Message, id) }
	switch f := fact.(type) {
	case history.Send:
		return f.Unmodelled || !f.ReadOnly && slices.ContainsFunc(f.Instances, inQuestion)
	case history.Drain:
		return inQuestion(f.ID)
	case history.RunChange:
		return true
	}
	return false
}

func (s *Story) tellError(step *history.Step) string {
	if step.Skipped {
		return "skipped"
	}
	if n := len(step.Calls); n > 0 {
		last := step.Calls[n-1]
		if last.Message != "" && strings.Contains(step.Err.Error(), last.Message) || last.Unanswered() && errors.Is(step.Err, io.EOF) {
			return "returned that error"
		}
	}
	return s.tidy("returned an error: " + step.Err.Error())
}

// sdkNoise is the parts of an SDK's error that the line of the call has said better.
var sdkNoise = regexp.MustCompile(
	`operation error [^:]+: |https response error StatusCode: \d+, RequestID: [^,]*, |api error `)

// tidy makes someone else's text fit on a line.
func (s *Story) tidy(text string) string {
	return OneLine(s.names.Replace(text))
}

// OneLine cuts a message down to a line.
func OneLine(text string) string {
	const limit = 120
	runes := []rune(strings.Join(strings.Fields(sdkNoise.ReplaceAllString(text, "")), " "))
	if len(runes) > limit {
		return string(runes[:limit-3]) + "..."
	}
	return string(runes)
}

// tell returns a fact's line, or "" for one that the table shows well enough.
func (s *Story) tell(fact history.Fact) string {
	switch f := fact.(type) {
	case history.Send:
		return s.tellCall(f.Call)
	case *history.Event:
		if e, ok := f.Event.(capacity.Resized); ok && f.By != nil && f.By.Met(trace.LateWrite) {
			return fmt.Sprintf("the late %s lands: desired is %d", f.By.Operation, e.To.Desired)
		} else if ok && e.Reason == capacity.ReasonPolicy {
			return fmt.Sprintf("a scaling policy sets desired to %d", e.To.Desired)
		}
		return tellEvent(f.Event)
	case *history.Machine:
		return fmt.Sprintf("%s, in no group, is %s", f.ID, f.State)
	case *history.Work:
		return tellWork(f)
	case history.Drain:
		if f.By != nil {
			return ""
		} else if f.Undo {
			return s.tidy("the controller puts " + f.ID + " back to work")
		}
		return s.tidy("the controller drains " + f.ID)
	case history.RunChange:
		if f.Err != nil {
			return s.tidy(fmt.Sprint("Run returned an error: ", f.Err))
		} else if f.Returned {
			return "Run is done"
		}
	case history.Remark:
		if text := tellInjection(s.h, f); text != "" {
			return "before the next call: " + text
		}
		return f.Text
	}
	return ""
}

func tellInjection(h *history.History, r history.Remark) string {
	switch {
	case r.Before == nil, r.Step.Verb.PassesTime() && r.Took == 0:
		return ""
	case r.Step.Verb.PassesTime():
		return trace.Brief(r.Took.Round(100*time.Millisecond)) + " passes"
	}
	return history.Title(r.Step, r.Targets) + inGroup(h, r.Step)
}

// inGroup names a step's group, unless it is the first.
func inGroup(h *history.History, s trace.Step) string {
	if name := h.GroupOf(s); name != h.Group() {
		return " in " + name
	}
	return ""
}

func tellEvent(event capacity.Event) string {
	switch e := event.(type) {
	case capacity.InstanceChanged:
		chosen := e.Cause != nil && e.Cause.Reason != capacity.ReasonRequest
		switch {
		case chosen && e.From == capacity.Gone && e.Cause.Reason == capacity.ReasonScaleOut:
			return fmt.Sprintf("AWS launches %s", e.Instance.ID)
		case chosen && e.From == capacity.Gone:
			return fmt.Sprintf("AWS launches %s (%s)", e.Instance.ID, e.Cause.Reason)
		case chosen && e.Instance.State.IsTerminating() && !e.From.IsTerminating():
			return fmt.Sprintf("AWS terminates %s (%s)", e.Instance.ID, e.Cause.Reason)
		}
	case capacity.Activity:
		if e.Failure != nil {
			return "a launch fails"
		}
	case capacity.HookEnded:
		if e.TimedOut {
			return fmt.Sprintf("the hook %q times out for %s", e.Action.Hook, e.Action.InstanceID)
		}
	}
	return ""
}

func (s *Story) tellCall(call *history.Call) string {
	text := s.tidy(strings.Join(append([]string{call.Operation}, s.arguments(call)...), " "))
	switch during := call.During; {
	case call.Owner != nil && call.Owner.Overlaps != nil:
		text = fmt.Sprintf("%d: %s", call.Owner.Number, text)
	case call.Owner == nil && during.Method != "":
		text = strings.TrimPrefix(call.Caller(), "the ") + ": " + text
	}
	var results []string
	for _, fault := range call.Faults {
		if words := fault.Words(); words != "" {
			results = append(results, words)
		}
	}
	switch {
	case call.Met(trace.Throttle) && call.Service == history.Outside:
		results = append(results, "refused")
	case call.Met(trace.Throttle):
		results = append(results, call.Code)
	case call.Code != "":
		results = append(results, s.tidy(call.Code+": "+call.Message))
	case call.Status >= http.StatusBadRequest:
		results = append(results, fmt.Sprint("status ", call.Status))
	}
	if len(results) > 0 {
		text += " -> " + strings.Join(results, ", ")
	}
	return text
}

// listIndex matches what the Query protocol adds to the name of a list for each item.
var listIndex = regexp.MustCompile(`(\.member)?\.\d+`)

// arguments returns the parameters of a call that a reader will want: those of a write, and the length of a read's
// long list.
func (s *Story) arguments(call *history.Call) []string {
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(call.Params)) {
		name := listIndex.ReplaceAllString(key, "")
		values[name] = append(values[name], call.Params.Get(key))
	}
	ids, words := call.Instances, []string(nil)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch list, value := values[name], strings.Join(values[name], ","); {
		case len(list) > 4:
			if words = append(words, fmt.Sprintf("%s=(%d)", name, len(list))); strings.HasPrefix(name, "InstanceId") {
				ids = nil
			}
		case strings.HasPrefix(name, "InstanceId"):
			ids = list
		case !call.IsWrite(), name == "Action", name == "Version", strings.HasSuffix(name, "Token"),
			value == s.h.Group(), name == "HonorCooldown" && value == "false":
		case name == "ShouldDecrementDesiredCapacity":
			words = append(words, "decrement="+value)
		default:
			// The end of a nested name, or of an ARN, says enough.
			if strings.HasPrefix(value, "arn:") {
				value = value[strings.LastIndex(value, ":")+1:]
			}
			parts := strings.Split(name, ".")
			words = append(words, strings.Join(parts[max(len(parts)-2, 0):], ".")+"="+s.tidy(value))
		}
	}
	const limit = 6
	if len(words) > limit {
		words = append(words[:limit], "...")
	}
	return slices.Concat(ids, words)
}
