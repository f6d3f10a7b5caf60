package report

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// WriteSVG draws the story, under a title. Steps that take no time still take room, so its time axis is not to scale.
func (s *Story) WriteSVG(w io.Writer, title, subtitle string) error {
	if len(s.steps) == 0 {
		return errors.New("proptest: no trace was run, so there is nothing to draw")
	}
	line := &timeline{title: title, subtitle: subtitle, failed: subtitle != "", names: s.names, stride: unevenStride}
	line.open(s.h)
	for _, step := range s.steps {
		line.addStep(s, step)
	}
	line.x += 0.7 // room to see how things ended
	return line.draw(w)
}

// WriteSVG draws a history that has no steps, with time to scale, up to a moment.
func WriteSVG(w io.Writer, h *history.History, until time.Time) error {
	line := &timeline{
		title: h.Group(), subtitle: "From " + h.Began.Format(time.RFC3339) + ".",
		names: strings.NewReplacer(), stride: time.Duration.Seconds,
	}
	line.open(h)
	for _, entry := range h.Entries {
		line.reach(entry.At)
		line.add(entry.Fact)
	}
	line.reach(until)
	return line.draw(w)
}

// timeline is a history laid out from left to right. Positions are in units of its own, which draw scales to fit.
type timeline struct {
	title, subtitle string
	group           string
	failed          bool
	names           *strings.Replacer

	began, now time.Time
	x          float64
	stride     func(time.Duration) float64 // the room that a stretch of time takes

	desired, inService, cached []mark
	steps, faults, ticks       []mark
	lanes                      []*lane
	laneOf                     map[string]*lane
	jobs                       jobCounts
	loads                      map[string][]mark // by the keys of jobs
}

// mark is a label or a value at x. In a series, it holds until the next.
type mark struct {
	x     float64
	label string
	capacity.Range
}

func (t *timeline) level(n int) mark { return mark{x: t.x, Range: capacity.Exactly(n)} }

func (t *timeline) label(text string) mark { return mark{x: t.x, label: text} }

// lane is the states of one instance.
type lane struct {
	id     string
	states []mark
	units  int // in service now
}

func unevenStride(d time.Duration) float64 {
	return 0.2 * math.Log1p(d.Seconds())
}

func (t *timeline) open(h *history.History) {
	t.group, t.began, t.now = h.Group(), h.Began, h.Began
	t.laneOf, t.ticks = map[string]*lane{}, []mark{t.label("0s")}
	t.desired, t.inService = []mark{t.level(h.GroupAt(t.group, history.BeforeStart).Size.Desired)}, []mark{t.level(0)}
	for instance := range h.EverIn(t.group, history.BeforeStart) {
		t.move(instance.Instance)
	}
}

func (t *timeline) addStep(s *Story, step *history.Step) {
	const margin, perCall = 0.2, 0.25
	from, title := t.x, step.Title()+inGroup(s.h, step.Step)
	t.steps = append(t.steps, t.label(title))
	t.x += margin
	if step.Verb.IsWorld() && step.Verb.Hazard() != "" || step.Verb == trace.Load {
		t.addFault(title)
	}
	for _, entry := range s.entries(step) {
		t.reach(entry.At)
		if _, ok := entry.Fact.(history.Send); ok {
			t.x += perCall
		}
		t.add(entry.Fact)
		if remark, ok := entry.Fact.(history.Remark); ok {
			if text := tellInjection(s.h, remark); text != "" {
				t.addFault("between calls: " + text)
			}
		}
	}
	if belief, ok := step.Desired[t.group]; ok {
		t.cached = append(t.cached, mark{x: t.x, Range: belief})
	}
	t.x = max(t.x+margin, from+1)
}

func (t *timeline) reach(at time.Time) {
	if at.After(t.now) {
		t.x += t.stride(at.Sub(t.now))
		t.now = at
		if label := trace.Brief(at.Sub(t.began).Round(time.Second)); label != t.ticks[len(t.ticks)-1].label {
			t.ticks = append(t.ticks, t.label(label))
		}
	}
}

func (t *timeline) add(fact history.Fact) {
	switch f := fact.(type) {
	case *history.Event:
		if f.Group == t.group {
			t.addEvent(f.Event)
		}
	case *history.Work:
		t.addWork(f)
	case history.Send:
		if len(f.Faults) > 0 {
			t.addFault(cmp.Or(f.Faults[0].Words(), f.Code))
		}
	}
}

func (t *timeline) addFault(words string) {
	if words != "" {
		t.faults = append(t.faults, t.label(words))
	}
}

func (t *timeline) addEvent(event capacity.Event) {
	switch e := event.(type) {
	case capacity.Resized:
		t.desired = append(t.desired, t.level(e.To.Desired))
	case capacity.InstanceChanged:
		t.move(e.Instance)
	default:
		t.addFault(tellEvent(e))
	}
}

func (t *timeline) move(instance capacity.Instance) {
	l := t.laneOf[instance.ID]
	if l == nil {
		l = &lane{id: instance.ID}
		t.laneOf[instance.ID], t.lanes = l, append(t.lanes, l)
	}
	if n := len(l.states); n == 0 || l.states[n-1].label != string(instance.State) {
		l.states = append(l.states, t.label(string(instance.State)))
	}
	units := 0
	if instance.State == capacity.InService {
		units = instance.Weight
	}
	if units != l.units {
		total := t.inService[len(t.inService)-1].Lo + units - l.units
		t.inService, l.units = append(t.inService, t.level(total)), units
	}
}
