package history

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Step is a step as it played out, or one that the harness took of its own accord.
type Step struct {
	trace.Step
	// Number is its place in the trace, from 1, or zero for the harness's own. Label names such a step.
	Number int
	Label  string
	// Settling is set once faults have stopped, and Overdue on a refresh whose cache has had all its time to expire.
	Settling, Overdue bool
	// Shortage is set if launches were made to fail at any time during it.
	Shortage bool
	// Lasting are the other hazards that were in force at any time during it.
	Lasting []trace.Hazard

	// Method is the controller's function that it called, or "". Unfit is set if the controller has none for it.
	Method    string
	Place     Place // of that function
	Unfit     bool
	GroupName string
	// Targets are the ids behind its picks, and Hits how often each injection struck.
	Targets []string
	Hits    []int
	// Overlaps is the step that another caller took at the same time, and Second is set on the later of the two.
	Overlaps *Step
	Second   bool

	// From and To are positions. To is zero until it has ended.
	From, To     int
	Began, Ended time.Time
	// Calls are those that its method made, in any goroutine.
	Calls []*Call

	Err error
	// Skipped is set if it did nothing: the group refused it, or the controller's adapter passed.
	Skipped, Crashed bool

	// Desired and Members are what the controller believed afterwards, by group, and Groups the groups that it knew.
	// Each is nil if it was not asked. Of two steps that overlap, the second holds them.
	Desired map[string]capacity.Range
	Members map[string][]string
	Groups  []string
}

// Title is the step's text with the instances that it chose in place of its picks.
func (s *Step) Title() string {
	if s.Settling && s.Verb == trace.Wait {
		return "time passes"
	}
	return cmp.Or(s.Label, Title(s.Step, s.Targets))
}

// Title is a step's text with the instances that it chose in place of its picks, and without the number of its group.
func Title(s trace.Step, targets []string) string {
	s.Group = 0
	switch {
	case len(s.Picks) == 0:
		return s.String()
	case len(targets) == 0:
		return string(s.Verb) + " (none)"
	case len(targets) > 4:
		return fmt.Sprintf("%s %d instances", s.Verb, len(targets))
	}
	return string(s.Verb) + " " + strings.Join(targets, " ")
}

// Played returns the step without the injections that missed.
func (s *Step) Played() trace.Step {
	played := s.Step
	played.Injections = nil
	for i, in := range s.Injections {
		if s.Hits[i] > 0 {
			played.Injections = append(played.Injections, in)
		}
	}
	return played
}

// Faulted reports whether a fault failed one of the step's calls, or made a read stale.
func (s *Step) Faulted() bool {
	return s.Crashed || slices.ContainsFunc(s.Calls, (*Call).Faulted)
}

// Succeeded reports whether the step's method ran and returned nil.
func (s *Step) Succeeded() bool {
	return s.Method != "" && s.Err == nil && !s.Crashed && !s.Skipped
}

// Refreshes reports whether the step is one in which a controller is expected to take in what it reads.
func (s *Step) Refreshes() bool {
	return s.Verb == trace.Refresh || s.Verb == trace.Reconcile || s.Verb == trace.Restart
}

// OffBy returns how far above the truth a belief is, or below it if negative.
func OffBy(belief capacity.Range, truth int) int {
	return max(belief.Lo-truth, 0) + min(belief.Hi-truth, 0)
}

// Call is one of the controller's calls, to AWS or elsewhere, with its reply. Each of an SDK's attempts is one.
type Call struct {
	trace.Call
	// SecondActor is set if the background made it under credentials that no method uses, as an agent on an instance
	// would. Its reply does not pass through the controller's cache.
	SecondActor bool
	// Groups are those that it names, directly or through their instances.
	Groups, Instances []string
	Params            url.Values

	Position int
	// Issued is when the controller made it, and At when it arrived, which is later if the harness held it up.
	Issued, At time.Time
	// Owner is the step whose method made it. If that is nil, it came from Run or from the background.
	Owner   *Step
	FromRun bool
	// During is the step that was under way, and Nth counts the calls of its operation in that step.
	During *Step
	Nth    int
	// Process counts the times that the controller has been started.
	Process int
	// Place is the line that made it. Stack tells apart all the ways to that line, and means nothing in another binary.
	Place Place
	Stack uint64
	// Root is the outermost function of the user's on that stack.
	Root string
	// Repeats is the call that this one sends again, after a fault and from the same place. BySDK is set if the SDK's
	// retry loop sent it, which it also does after a timeout.
	Repeats *Call
	BySDK   bool
	// InHotLoop is set on a call beyond AWS that follows hundreds of others, with no pause and no change in the world.
	InHotLoop bool

	Faults        []trace.Verb
	Status        int
	Code, Message string
	Applied       bool
	Unmodelled    bool
	// Shown holds what its reply said of the driven groups.
	Shown []Shown
	// Serving are the instances that it names which were taking traffic from a load balancer.
	Serving []string
}

// Outside is the service of a call that goes through Env.Call.
const Outside = "outside"

// Shown is a group as a reply described it. Its instances are those that the history has for the same time.
type Shown struct {
	Group string
	Size  capacity.Size
	At    time.Time
}

// Caller names the controller's function that made the call.
func (c *Call) Caller() string {
	switch {
	case c.Owner != nil:
		return c.Owner.Method
	case c.FromRun:
		return "Run"
	}
	return "the background"
}

// IsWrite reports whether the call may change a group or an instance. Polling a queue is no write, and what the user's
// own handler does is unknown.
func (c *Call) IsWrite() bool {
	return !c.ReadOnly && !c.Fallback && c.Service != "sqs"
}

// Met reports whether a fault hit the call.
func (c *Call) Met(fault trace.Verb) bool {
	return slices.Contains(c.Faults, fault)
}

// Faulted reports whether a fault failed the call, or made its answer stale or partial.
func (c *Call) Faulted() bool {
	return slices.ContainsFunc(c.Faults, func(v trace.Verb) bool { return !v.OnlyRearranges() })
}

// Unanswered reports whether the caller was left in doubt about the outcome.
func (c *Call) Unanswered() bool {
	return c.Met(trace.LostReply) || c.Met(trace.LateWrite) || c.Met(trace.CrashAfter)
}

// Accepted reports whether the call was carried out, whatever its caller heard.
func (c *Call) Accepted() bool {
	return c.Status >= http.StatusOK && c.Status < http.StatusBadRequest
}

// Succeeded reports whether the caller got a successful reply.
func (c *Call) Succeeded() bool {
	return c.Accepted() && !c.Unanswered()
}

// Shows returns the state in which the reply showed a group, or false if it did not.
func (c *Call) Shows(group string) (Shown, bool) {
	for _, shown := range c.Shown {
		if shown.Group == group && c.Succeeded() {
			return shown, true
		}
	}
	return Shown{}, false
}

// Sent reports whether the request held a field, or any part of one.
func (c *Call) Sent(field string) bool {
	for key := range c.Params {
		if rest, ok := strings.CutPrefix(key, field); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}

// Plural counts something in words.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// InWords lists a few items, and counts the rest.
func InWords(items []string) string {
	const limit = 4
	switch n := len(items); {
	case n > limit:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit-1], ", "), n-limit+1)
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}
