package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// WriteSVG draws the trace that failed or, if none did, the last one: desired, in-service and cached size, the faults,
// a lane for each instance, and the moment of failure. The picture is self-contained. Steps that take no time still
// take room, so its time axis is not to scale.
func (r Result) WriteSVG(w io.Writer) error {
	o := r.shown
	if o == nil || len(o.scenes) == 0 {
		return errors.New("proptest: no trace was run, so there is nothing to draw")
	}
	line := &timeline{title: "Passed", began: o.began, now: o.began, names: o.names, stride: unevenStride}
	if f := r.Failure; f != nil {
		line.title, line.subtitle, line.failed = string(f.Invariant), f.Message+".", true
	}
	line.open(o.scenes[0].before.Size(), oldestFirst(o.scenes[0].before.Members("")))
	for _, s := range o.scenes {
		line.addScene(s)
	}
	line.x += 0.7 // room to see how things ended
	line.steps[len(line.steps)-1].to = line.x
	return line.draw(w)
}

// WriteSVG draws the history of one of a cloud's groups, as [Result.WriteSVG] draws a trace, but with time to scale.
// It reaches back as far as the cloud's log of events does. The group may since have been deleted.
func WriteSVG(w io.Writer, cloud *fake.Cloud, group string) error {
	if cloud == nil {
		return errors.New("proptest: there is no cloud to draw")
	}
	var notes []note
	for _, e := range cloud.Events() {
		if e.Group == group {
			notes = append(notes, note{at: e.When(), event: e.Event})
		}
	}
	current, exists := cloud.Group(group)
	if !exists && len(notes) == 0 {
		return fmt.Errorf("proptest: the cloud has no history of a group named %q", group)
	}
	size, instances := rewind(current, notes)
	for _, call := range cloud.Calls() {
		if len(call.Faults) > 0 && (len(call.Groups) == 0 || slices.Contains(call.Groups, group)) {
			notes = append(notes, note{at: call.At, call: &call})
		}
	}
	slices.SortStableFunc(notes, func(a, b note) int { return a.at.Compare(b.at) })
	notes = append(notes, note{at: cloud.Now()})

	line := &timeline{
		title: group, subtitle: "From " + notes[0].at.Format(time.RFC3339) + ".",
		began: notes[0].at, now: notes[0].at, names: strings.NewReplacer(), stride: time.Duration.Seconds,
	}
	line.open(size, instances)
	for _, n := range notes {
		line.add(n)
	}
	return line.draw(w)
}

// rewind works out what a group was before its events.
func rewind(current capacity.Group, notes []note) (capacity.Size, []capacity.Instance) {
	size, byID := current.Size(), map[string]capacity.Instance{}
	for instance := range current.Members("") {
		byID[instance.ID] = instance
	}
	for _, n := range slices.Backward(notes) {
		switch e := n.event.(type) {
		case capacity.Resized:
			size = e.From
		case capacity.InstanceChanged:
			e.Instance.State = e.From
			byID[e.Instance.ID] = e.Instance
		}
	}
	return size, oldestFirst(func(yield func(capacity.Instance) bool) {
		for _, instance := range byID {
			if instance.State != capacity.Gone && !yield(instance) {
				return
			}
		}
	})
}

// timeline is a history laid out from left to right. Positions are in units of its own, which draw scales to fit.
type timeline struct {
	title, subtitle string
	failed          bool
	names           *strings.Replacer

	began, now time.Time
	x          float64
	stride     func(time.Duration) float64 // the room that a stretch of time takes

	desired, inService, cached []level
	lanes                      []*lane
	laneOf                     map[string]*lane
	steps                      []span
	faults, ticks              []mark
}

// level is a value from x on.
type level struct {
	x float64
	capacity.Range
}

type span struct {
	from, to float64
	label    string
}

type mark struct {
	x     float64
	label string
}

// lane is the states of one instance, each from its mark to the next.
type lane struct {
	id     string
	states []mark
	units  int // in service now
}

func unevenStride(d time.Duration) float64 {
	return 0.2 * math.Log1p(d.Seconds())
}

func (t *timeline) open(size capacity.Size, instances []capacity.Instance) {
	t.laneOf, t.ticks = map[string]*lane{}, []mark{{0, "0s"}}
	t.desired, t.inService = []level{{0, capacity.Exactly(size.Desired)}}, []level{{}}
	for _, instance := range instances {
		t.move(instance)
	}
}

func (t *timeline) addScene(s *scene) {
	const margin, perCall = 0.2, 0.25
	from := t.x
	t.x += margin
	if forms[s.verb].role == roleWorld && !s.verb.passesTime() && s.verb != verbAllowLaunches {
		t.faults = append(t.faults, mark{t.x, s.title()})
	}
	for _, n := range s.notes {
		t.reach(n.at)
		if n.call != nil {
			t.x += perCall
		}
		t.add(n)
	}
	t.reach(s.ended)
	if s.belief != nil {
		t.cached = append(t.cached, level{t.x, *s.belief})
	}
	t.x = max(t.x+margin, from+1)
	t.steps = append(t.steps, span{from, t.x, s.title()})
}

func (t *timeline) reach(at time.Time) {
	if at.After(t.now) {
		t.x += t.stride(at.Sub(t.now))
		t.now = at
		if label := brief(at.Sub(t.began).Round(time.Second)); label != t.ticks[len(t.ticks)-1].label {
			t.ticks = append(t.ticks, mark{t.x, label})
		}
	}
}

func (t *timeline) add(n note) {
	t.reach(n.at)
	fault := ""
	switch e := n.event.(type) {
	case capacity.Resized:
		t.desired = append(t.desired, level{t.x, capacity.Exactly(e.To.Desired)})
	case capacity.InstanceChanged:
		t.move(e.Instance)
	case capacity.ActivityChanged, capacity.HookEnded:
		fault = tellEvent(e)
	}
	if n.call != nil && len(n.call.Faults) > 0 {
		fault = cmp.Or(faultWords[n.call.Faults[0]], n.call.Code)
	} else if race, ok := strings.CutPrefix(n.text, racePrefix); ok {
		fault = "between calls: " + race
	}
	if fault != "" {
		t.faults = append(t.faults, mark{t.x, fault})
	}
}

func (t *timeline) move(instance capacity.Instance) {
	l := t.laneOf[instance.ID]
	if l == nil {
		l = &lane{id: instance.ID}
		t.laneOf[instance.ID], t.lanes = l, append(t.lanes, l)
	}
	if n := len(l.states); n == 0 || l.states[n-1].label != string(instance.State) {
		l.states = append(l.states, mark{t.x, string(instance.State)})
	}
	units := 0
	if instance.State == capacity.InService {
		units = instance.Weight
	}
	if units != l.units {
		total := t.inService[len(t.inService)-1].Lo + units - l.units
		t.inService, l.units = append(t.inService, level{t.x, capacity.Exactly(total)}), units
	}
}
