package proptest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// lines returns what goes under a scene's row: its calls, what AWS did by itself, and its error.
func (o *outcome) lines(s *scene) []string {
	var lines []string
	last, repeats := "", 0
	for _, n := range s.notes {
		switch text := o.tell(n); text {
		case "":
		case last:
			repeats++
			lines[len(lines)-1] = fmt.Sprintf("%s (x%d)", text, repeats)
		default:
			lines, last, repeats = append(lines, text), text, 1
		}
	}
	const head, tail = 7, 5
	if cut := len(lines) - head - tail; cut > 1 {
		lines = slices.Replace(lines, head, head+cut, fmt.Sprintf("... %d more", cut))
	}
	if s.err != nil {
		lines = append(lines, o.tellError(s))
	}
	return lines
}

func (o *outcome) tellError(s *scene) string {
	for _, n := range slices.Backward(s.notes) {
		if n.call == nil {
			continue
		}
		if n.call.Message != "" && strings.Contains(s.err.Error(), n.call.Message) ||
			unanswered(*n.call) && errors.Is(s.err, io.EOF) {
			return "returned that error"
		}
		break
	}
	return o.tidy("returned an error: " + s.err.Error())
}

// sdkNoise is the parts of an SDK's error that the line of the call has said better.
var sdkNoise = regexp.MustCompile(
	`operation error [^:]+: |https response error StatusCode: \d+, RequestID: [^,]*, |api error `)

// tidy makes someone else's text fit on a line.
func (o *outcome) tidy(text string) string {
	const most = 120
	runes := []rune(strings.Join(strings.Fields(o.names.Replace(sdkNoise.ReplaceAllString(text, ""))), " "))
	if len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return string(runes)
}

// tell returns a note's line, or "" for an event that the table shows well enough.
func (o *outcome) tell(n note) string {
	switch {
	case n.call != nil:
		return o.tellCall(*n.call)
	case n.event != nil:
		return tellEvent(n.event)
	}
	return o.tidy(n.text)
}

func tellEvent(event capacity.Event) string {
	switch e := event.(type) {
	case capacity.InstanceChanged:
		chosen := e.Cause != nil && e.Cause.Reason != capacity.ReasonRequest
		switch {
		case chosen && e.From == capacity.Gone:
			return fmt.Sprintf("AWS launches %s", e.Instance.ID)
		case chosen && e.Instance.State.IsTerminating() && !e.From.IsTerminating():
			return fmt.Sprintf("AWS terminates %s (%s)", e.Instance.ID, e.Cause.Reason)
		}
	case capacity.ActivityChanged:
		if problem := e.Activity.Problem; problem != nil && problem.Launch != nil {
			return "a launch fails"
		}
	case capacity.HookEnded:
		if e.TimedOut {
			return fmt.Sprintf("the hook %q times out for %s", e.Action.Hook, e.Action.InstanceID)
		}
	}
	return ""
}

func (o *outcome) tellCall(call fake.Call) string {
	text := strings.Join(append([]string{call.Operation}, o.arguments(call)...), " ")
	var results []string
	for _, kind := range call.Faults {
		if words := faultWords[kind]; words != "" {
			results = append(results, words)
		}
	}
	switch {
	case call.Message == refusalOfTheDead.Message:
		results = append(results, "the controller crashes first")
	case slices.Contains(call.Faults, fake.Refusal):
		results = append(results, call.Code)
	case call.Code != "":
		results = append(results, o.tidy(call.Code+": "+call.Message))
	}
	if len(results) > 0 {
		text += " -> " + strings.Join(results, ", ")
	}
	return text
}

var faultWords = map[fake.FaultKind]string{
	fake.LostReply: "reply lost", fake.LateWrite: "no reply, and lands later", fake.StaleRead: "stale",
	fake.ShortPages: "short page", fake.Latency: "slow",
}

// listIndex matches what the Query protocol adds to the name of a list for each item.
var listIndex = regexp.MustCompile(`(\.member)?\.\d+`)

// arguments returns the parameters of a call that a reader will want: those of a write, and the length of a read's
// long list.
func (o *outcome) arguments(call fake.Call) []string {
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(call.Params)) {
		name := listIndex.ReplaceAllString(key, "")
		values[name] = append(values[name], call.Params.Get(key))
	}
	var ids, words []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch list, value := values[name], strings.Join(values[name], ","); {
		case len(list) > 4:
			words = append(words, fmt.Sprintf("%s=(%d)", name, len(list)))
		case strings.HasPrefix(name, "InstanceId"):
			ids = list
		case call.ReadOnly, name == "Action", name == "Version", strings.HasSuffix(name, "Token"),
			value == o.group, name == "HonorCooldown" && value == "false":
		case name == "ShouldDecrementDesiredCapacity":
			words = append(words, "decrement="+value)
		default:
			words = append(words, name+"="+o.tidy(value))
		}
	}
	const most = 6
	if len(words) > most {
		words = append(words[:most], "...")
	}
	return slices.Concat(ids, words)
}
