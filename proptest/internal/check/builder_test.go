package check_test

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// builder records the facts that lines of text state, in the order in which the runner would. It knows no rule of AWS:
// a call has only the effects that are written after it. It panics at a word that it does not know.
//
// These lines set the world up, wherever they stand:
//
//	group 0/4/5 a b c*2 d:Standby  the group "workers": its size and instances, with any weight or state
//	absent 0/3/5                   it has been generated, but left for the controller to create
//	driven NAME 0/1/5 x            another driven group; "neighbour" adds a neighbour
//	able Refresh Drains            fields of trace.Abilities; "rules" sets check.Rules, and "layout" trace.Layout
//
// Any other is a step as in a trace, but with ids for picks, and then its clauses, each after a semicolon. The first step
// is "start", which may be left out. "settle" stops the faults, "end" is the last minute of the run, and "faultless" the
// end of a run without faults. The lag is 5s, and time passes only in a wait or by "after".
type builder struct {
	*history.History
	rules check.Rules

	now               time.Time
	held              time.Duration // for how long the step's calls have been held up
	steps             int
	process           int
	settling, running bool
	end               *history.End
	// unfollowed are the changes of size, by group, that its instances have yet to follow.
	unfollowed map[string][]capacity.Resized
}

const workers = "workers"

var errFailed = errors.New("it failed")

func newBuilder(lines []string) *builder {
	b := &builder{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), unfollowed: map[string][]capacity.Resized{}}
	b.History = &history.History{Driven: []string{workers}, Lag: 5 * time.Second, Began: b.now, Started: true}
	group := strings.Fields("0/3/5 a b c")
	for _, line := range lines {
		switch word, args := firstWord(line); word {
		case "group":
			group = args
		case "absent":
			group, b.Trace.Layout.Size = nil, parseSize(args[0])
		case "driven":
			b.Driven = append(b.Driven, args[0])
			b.open(args[0], args[1:])
		case "neighbour":
			b.Neighbours = append(b.Neighbours, args[0])
			b.open(args[0], args[1:])
		case "able":
			setFields(&b.Able, args)
		case "rules":
			setFields(&b.rules, args)
		case "layout":
			setFields(&b.Trace.Layout, args)
		}
	}
	if group != nil {
		b.open(workers, group)
	}
	return b
}

func (b *builder) open(group string, args []string) {
	var instances []capacity.Instance
	for _, arg := range args[1:] {
		arg, state, _ := strings.Cut(arg, ":")
		id, weight, _ := strings.Cut(arg, "*")
		instances = append(instances, capacity.Instance{
			ID: id, State: cmp.Or(capacity.State(state), capacity.InService), Machine: capacity.MachineRunning,
			Weight: number(cmp.Or(weight, "1")),
		})
	}
	b.Open(group, parseSize(args[0]), instances)
}

// setFields takes "Field" for true, and otherwise "Field=value".
func setFields(target any, args []string) {
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		switch field := reflect.ValueOf(target).Elem().FieldByName(name).Addr().Interface().(type) {
		case *bool:
			*field = value != "false"
		case *int:
			*field = number(value)
		case **int:
			n := number(value)
			*field = &n
		case *[]string:
			*field = append(*field, value)
		}
	}
}

func (b *builder) addLine(line string) {
	clauses := split(line, ";")
	word, _ := firstWord(clauses[0])
	switch word {
	case "group", "absent", "driven", "neighbour", "able", "rules", "layout":
		return
	case "settle":
		b.settling = true
		return
	case "faultless":
		b.end = &history.End{AtRest: true, Facts: map[string]string{}}
		for _, clause := range clauses[1:] {
			b.addToEnd(firstWord(clause))
		}
		b.Faultless = append(b.Faultless, b.end)
		return
	case "end":
		b.end = &history.End{AtRest: true, Facts: map[string]string{}, Calm: 2*time.Hour + time.Second}
		b.settling, clauses[0] = true, "wait 1m"
	}
	if len(b.Steps) == 0 && word != "start" {
		b.addLine("start")
	}
	calls, s := len(b.Calls), b.begin(clauses[0], nil)
	for _, clause := range clauses[1:] {
		if clause == "hangs" {
			return
		}
		b.addClause(s, clause)
	}
	if until := s.Began.Add(s.D); s.Verb == trace.Wait && until.After(b.now) {
		b.now = until
	}
	b.Add(b.now, history.Finish{Step: s})
	if s.Overlaps != nil {
		s.Overlaps.Crashed = s.Crashed
		b.Add(b.now, history.Finish{Step: s.Overlaps})
	}
	if word == "end" {
		b.End = b.end
		b.End.LastWrites = slices.DeleteFunc(slices.Clone(b.Calls[calls:]), func(c *history.Call) bool { return !c.IsWrite() })
	}
}

var methods = map[trace.Verb]string{
	trace.Grow: "Grow", trace.Shrink: "Shrink", trace.Remove: "Remove", trace.Refresh: "Refresh",
	trace.Reconcile: "Reconcile", trace.Do: "action", trace.Restart: "New",
}

func (b *builder) begin(text string, beside *history.Step) *history.Step {
	word, args := firstWord(text)
	args, group := cutGroup(args, workers)
	s := &history.Step{GroupName: group, Settling: b.settling, Overlaps: beside, Second: beside != nil}
	if word == "start" {
		s.Verb = trace.Restart
	} else if s.Step, s.Targets = parseStep(word, args); !b.settling {
		b.steps++
		s.Number = b.steps
	}
	s.Method, s.Place = methods[s.Verb], placeOf(string(s.Verb))
	if s.Verb == trace.Restart {
		b.process, b.running = b.process+1, false
	}
	b.held = 0
	b.Add(b.now, history.Begin{Step: s})
	b.disturb(s.Step, s.Targets, group)
	return s
}

func parseStep(word string, args []string) (s trace.Step, targets []string) {
	switch s.Verb = trace.Verb(word); s.Verb {
	case trace.Grow, trace.Shrink, trace.OtherGrow, trace.OtherShrink, trace.Load:
		s.N = number(args[0])
	case trace.Remove, trace.OtherRemove, trace.Interrupt:
		s.Picks, targets = make([]int, len(args)), args
	case trace.Wait:
		s.D = duration(args[0])
	case trace.Target:
		s.Size = parseSize(args[0])
	case trace.Refresh, trace.Reconcile, trace.Do, trace.Restart, trace.Revise, trace.FailLaunches:
	default:
		panic("unknown step: " + word)
	}
	return s, targets
}

// addClause takes one of these, a call or effects (see addCall), or what addToEnd takes:
//
//	meanwhile STEP             a second caller's step; "second CLAUSE" is then about that one
//	fails, skipped, unfit      it returned an error, or ErrSkip; the controller has no such method
//	overdue, launches-fail     the fields Overdue and Shortage
//	hangs                      the step never ends
//	believes 2, believes 1..2  Desired afterwards; "members" and "knows" give Members and Groups
//	drain a, undrain a         Env.Drain and Env.Undrain
//	run starts|returns|fails   Run; after "run fails" it is started again
//	after 30s                  time passes; "held 30s" says that the harness has held a call for so long
//	other-grow 1, interrupt a  a step of the world that is injected
//	problem Panic              what only the runner can see
//
// The word "in=NAME" in a step or a clause makes it about another group.
func (b *builder) addClause(s *history.Step, clause string) {
	word, args := firstWord(clause)
	args, group := cutGroup(args, s.GroupName)
	last := b.Steps[len(b.Steps)-1]
	switch word {
	case "meanwhile":
		s.Overlaps = b.begin(strings.TrimPrefix(clause, word), s)
	case "second":
		b.addClause(s.Overlaps, strings.TrimPrefix(clause, word))
	case "fails":
		s.Err = errFailed
	case "skipped":
		s.Err, s.Skipped = errFailed, true
	case "unfit":
		s.Method, s.Unfit = "", true
	case "overdue":
		s.Overdue = true
	case "launches-fail":
		s.Shortage = true
	case "believes":
		lo, hi, _ := strings.Cut(args[0], "..")
		last.Desired = with(last.Desired, group, capacity.Range{Lo: number(lo), Hi: number(cmp.Or(hi, lo))})
	case "members":
		last.Members = with(last.Members, group, args)
	case "knows":
		last.Groups = append([]string{}, args...)
	case "drain", "undrain":
		b.Add(b.now, history.Drain{ID: args[0], Undo: word == "undrain", Place: placeOf(word)})
	case "run":
		b.running = args[0] == "starts"
		b.Add(b.now, runChanges[args[0]])
	case "after":
		b.now = b.now.Add(duration(args[0]))
	case "held":
		b.held += duration(args[0])
		b.inject(trace.Step{Verb: trace.Wait})
		b.Add(b.now, history.Remark{Step: trace.Step{Verb: trace.Wait}, Before: &history.Call{}, Took: duration(args[0])})
	case "other-grow", "other-shrink", "other-remove", "interrupt":
		step, targets := parseStep(word, args)
		b.inject(step)
		b.disturb(step, targets, group)
		b.Add(b.now, history.Remark{Step: step, Targets: targets, Before: &history.Call{}})
	case "problem":
		b.Add(b.now, history.Problem{Invariant: args[0], Message: "a problem", Stacks: "stacks", Fatal: true})
	case "goal", "known", "suspended", "volume", "outdated", "fact", "restless":
		b.addToEnd(word, args)
	default:
		b.addCall(s, clause)
	}
}

var runChanges = map[string]history.Fact{
	"starts":  history.RunChange{},
	"returns": history.RunChange{Returned: true},
	"fails":   history.RunChange{Returned: true, Err: errFailed},
}

// addToEnd takes "goal met|unmet", "known GROUPS", "suspended PROCESS", "volume ID", "fact NAME VALUE", "outdated D" for
// an instance launched so long after the start, "restless" if the cloud is not at rest, and "cut-short" for no end.
func (b *builder) addToEnd(word string, args []string) {
	switch end := b.end; word {
	case "goal":
		if end.HasGoal = true; args[0] == "unmet" {
			end.Unmet = errFailed
		}
	case "known":
		end.Groups = append([]string{}, args...)
	case "suspended":
		end.Suspended = with(end.Suspended, workers, append(end.Suspended[workers], capacity.Process(args[0])))
	case "volume":
		end.LooseVolumes = append(end.LooseVolumes, args[0])
	case "fact":
		end.Facts[args[0]] = args[1]
	case "outdated":
		end.Outdated = append(end.Outdated, b.Began.Add(duration(args[0])))
	case "restless":
		end.AtRest = false
	case "cut-short":
		b.end = nil
	default:
		panic("unknown word about the end: " + word)
	}
}

// inject gives the step that is under way an injection that has struck.
func (b *builder) inject(step trace.Step) {
	s := b.Current()
	s.Injections, s.Hits = append(s.Injections, trace.Injection{Step: step}), append(s.Hits, 1)
}

func firstWord(text string) (word string, rest []string) {
	words := strings.Fields(text)
	return words[0], words[1:]
}

func cutGroup(args []string, otherwise string) (rest []string, group string) {
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg, "in="); ok {
			group = name
		} else {
			rest = append(rest, arg)
		}
	}
	return rest, cmp.Or(group, otherwise)
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

func parseSize(text string) (s capacity.Size) {
	must(fmt.Sscanf(text, "%d/%d/%d", &s.Min, &s.Desired, &s.Max))
	return s
}

func number(text string) int { return must(strconv.Atoi(text)) }

func duration(text string) time.Duration { return must(time.ParseDuration(text)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// placeOf gives each kind of call and step a place of its own.
func placeOf(name string) history.Place {
	return history.Place{File: name, Line: 1}
}
