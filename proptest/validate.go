package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/apitable"
	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// validate expects the defaults to be filled in.
func (s *Spec) validate() error {
	rules := s.Invariants
	problems := []error{
		within("Spec.Groups.Largest", s.Groups.Largest, 1, trace.MaxUnits/2),
		within("Spec.Groups.Driven", s.Groups.Driven, 0, trace.MaxDriven),
		within("Spec.Groups.Zones", s.Groups.Zones, 0, trace.MaxZones),
		within("Spec.Groups.Neighbours", s.Groups.Neighbours, 0, trace.MaxNeighbours),
		within("Spec.Hazards.Lag", s.Hazards.Lag, time.Second, trace.MaxLag),
		within("Spec.Invariants.Budget", rules.Budget, 0, 1<<30),
		within("Spec.Patience", s.Patience, time.Minute, trace.MaxWait),
		within("Spec.Watchdog", s.Watchdog, time.Millisecond, trace.MaxWait),
		within("Spec.Invariants.Cooldown", rules.Cooldown, 0, trace.MaxWait), s.validateWorkload(),
		unless(s.New != nil, "Spec.New is nil"),
		unless(!s.Groups.Untagged || len(s.Groups.Tags) > 0, "Spec.Groups.Untagged needs Spec.Groups.Tags, to tell the group apart"),
		unless(s.Cloud.Now == nil && s.Cloud.Seed == 0, "Spec.Cloud sets Now or Seed: use Spec.ManualClock or Spec.Seed"),
		unless(s.Cloud.Fallback == nil, "Spec.Cloud sets Fallback: use Spec.Fallback"),
	}
	for i, limit := range []*int{rules.MaxSurge, rules.MaxUnavailable, rules.MaxDrained} {
		if name := []Invariant{MaxSurge, MaxUnavailable, MaxDrained}[i]; limit != nil {
			problems = append(problems, within("Spec.Invariants."+string(name), *limit, 0, trace.MaxUnits))
		}
	}
	for _, field := range rules.HandsOff {
		problems = append(problems, checkField(field))
	}
	for name, rule := range rules.Always {
		problems = append(problems, checkRule("Spec.Invariants.Always", name, rule))
	}
	return errors.Join(problems...)
}

// validateSearch adds what only a search needs, since a stored trace brings its own faults.
func (s *Spec) validateSearch(space *trace.Space) error {
	hasFaults := slices.ContainsFunc(space.Strikes(), func(s *trace.Strike) bool { return s.Verb.IsFault() })
	return unless(!s.Invariants.Recovers || hasFaults,
		"Invariants.Recovers has nothing to judge without a hazard that hits calls, such as Throttling or Restarts")
}

func (c Controller) validate(spec *Spec, groups int) error {
	rules := spec.Invariants
	resizes := c.Grow != nil || c.Shrink != nil || c.Remove != nil || c.RemoveBatch != nil
	requests := resizes || c.Refresh != nil || c.Reconcile != nil || len(c.Actions) > 0
	judges := func(rule string, on, possible bool, needs string) error {
		return unless(!on || possible, "%s has nothing to judge without Controller.%s", rule, needs)
	}
	problems := []error{
		unless(c.Run == nil || !spec.ManualClock, "Controller.Run needs virtual time, so it cannot be used with Spec.ManualClock"),
		unless(!c.Concurrent || !spec.ManualClock,
			"Controller.Concurrent needs virtual time, so it cannot be used with Spec.ManualClock"),
		unless(c.ForGroup != nil || max(groups, spec.Groups.Driven) <= 1 || !resizes && c.Desired == nil && c.Members == nil,
			"driving several groups needs Controller.ForGroup"),
		judges("Invariants.StrictSize", rules.StrictSize, c.Desired != nil, "Desired"),
		judges("Invariants.MembersAgree", rules.MembersAgree, c.Members != nil, "Members"),
		judges("Invariants.AsAsked", rules.AsAsked, resizes, "Grow, Shrink or Remove"),
		judges("Invariants.Progress", rules.Progress, resizes || c.Refresh != nil, "Grow, Shrink, Remove or Refresh"),
		judges("Invariants.Recovers", rules.Recovers, c.Reconcile != nil || c.Run != nil, "Reconcile or Run"),
		judges("Invariants.MaxDrained", rules.MaxDrained != nil, c.Drains || spec.Workload != nil, "Drains"),
		unless(!c.Concurrent || requests, "Controller.Concurrent is set, but there is no method to overlap"),
	}
	for name, action := range c.Actions {
		problems = append(problems, unless(action != nil && trace.IsName(name),
			"Controller.Actions[%q] needs a function, and a name of letters, digits, '-' and '_'", name))
	}
	for name, rule := range c.Invariants {
		problems = append(problems, checkRule("Controller.Invariants", name, rule))
	}
	return errors.Join(problems...)
}

// checkRule holds a rule's name to what fits on the first line of a saved trace.
func checkRule(field string, name Invariant, rule func(State) error) error {
	return errors.Join(unless(rule != nil, "%s[%q] is nil", field, name),
		unless(name != "" && strings.TrimSpace(string(name)) == string(name) && !strings.ContainsFunc(string(name), unicode.IsControl),
			"%s has %q, but a rule's name must be one line of text, with no space at either end", field, name))
}

// invariantNames returns the name of every invariant that a trace can break, given those of the controller's own rules.
func (s *Spec) invariantNames(own []string) []string {
	names := slices.Concat(check.Invariants(), own, []string{history.Panic, history.Hang, history.Leak, history.NoStart})
	for name := range s.Invariants.Always {
		names = append(names, string(name))
	}
	return names
}

// checkFit returns an error if a trace has a step that the controller cannot take.
func checkFit(h *history.History) error {
	if i := slices.IndexFunc(h.Steps, func(s *history.Step) bool { return s.Unfit }); i >= 0 && h.Steps[i].Verb.NeedsWorkload() {
		return fmt.Errorf("the step %q needs Spec.Workload", h.Steps[i].Step)
	} else if i >= 0 {
		return fmt.Errorf("the controller has no method for %q", h.Steps[i].Step)
	}
	return nil
}

// checkAims returns an error if a line of a trace is aimed at a call that the controller never made, and that no service
// has. A fix may rightly do away with a call that there is.
func checkAims(h *history.History) error {
	names := []string{trace.AnyCall, trace.AnyWrite}
	for _, call := range h.Calls {
		names = append(names, call.Operation)
	}
	for _, s := range h.Trace.Steps {
		for _, in := range s.Injections {
			if !slices.Contains(names, in.At) && !isOperation(in.At) {
				return fmt.Errorf("the trace has the line %q, but the controller makes no call of that name: the nearest is %q",
					in, nearest(in.At, slices.AppendSeq(names, maps.Keys(apitable.Inputs()))))
			}
		}
	}
	return nil
}

// isOperation reports whether one of the fake's services has an operation, as it must for a fault to be aimed there.
func isOperation(name string) bool {
	_, err := fake.New(fake.Options{}).Inject(fake.Fault{Kind: fake.Refusal, Operation: name})
	return err == nil
}

var apiName = regexp.MustCompile(`^\w+(\.\w+)*$`)

// checkField returns an error unless an entry of HandsOff is a request's field, or an operation and then one of its.
func checkField(entry string) error {
	if !apiName.MatchString(entry) {
		return fmt.Errorf("Spec.Invariants.HandsOff has %q, which is not spelt as the API would", entry)
	}
	inputs := apitable.Inputs()
	first, rest, dotted := strings.Cut(entry, ".")
	var names []string
	if fields, isOperation := inputs[first]; isOperation && dotted {
		for _, field := range fields {
			names = append(names, first+"."+field)
		}
		field, _, _ := strings.Cut(rest, ".")
		first += "." + field
	} else {
		names = slices.Concat(slices.Collect(maps.Values(inputs))...)
	}
	if slices.Contains(names, first) {
		return nil
	}
	if dotted && !strings.Contains(first, ".") {
		names = slices.AppendSeq(names, maps.Keys(inputs))
	}
	return fmt.Errorf("Spec.Invariants.HandsOff has %q, which no request to Auto Scaling or EC2 has: the nearest is %q",
		entry, nearest(first, names))
}

// nearest returns the name that takes the fewest edits to reach, whatever the case.
func nearest(word string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	distance := func(name string) int { return editDistance(strings.ToLower(word), strings.ToLower(name)) }
	return slices.MinFunc(names, func(a, b string) int { return cmp.Or(distance(a)-distance(b), strings.Compare(a, b)) })
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func within[T cmp.Ordered](name string, value, lo, hi T) error {
	return unless(lo <= value && value <= hi, "%s is %v, and must be from %v to %v", name, value, lo, hi)
}
