package capacity_test

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

// script is a group and what is done to it.
type script struct {
	opts  capacity.Options
	moves []move
}

// GoString is what rapid prints of a script. The moves are logged as they are played.
func (s script) GoString() string { return render(s.opts) }

// Each script keeps to about half the kinds of move, so that it goes deep into their mix.
var scripts = rapid.Custom(func(t *rapid.T) script {
	opts, kinds := drawOptions(t), append(someOf(t, moveKinds...), wait)
	moves := rapid.Custom(func(t *rapid.T) move {
		if oneIn(t, 3) {
			return wait(t)
		}
		return sentBy(maybe(t, 4, "someone"), pick(t, kinds...)(t))
	})
	// rapid's slices are short, so nest them for about sixty moves.
	nested := rapid.SliceOf(rapid.SliceOf(rapid.SliceOfN(moves, 1, 4))).Draw(t, "moves")
	return script{opts, slices.Concat(slices.Concat(nested...)...)}
})

func sentBy(actor string, m move) move {
	return func(g capacity.Group) any {
		input := m(g)
		if c, ok := input.(capacity.Command); ok && actor != "" {
			return capacity.By{Actor: actor, Command: c}
		}
		return input
	}
}

// step is one transition of a history. The input of the first is the Options.
type step struct {
	before, after capacity.Group
	input         any
	events        []capacity.Event
	err           error
}

func take(g capacity.Group, input any) step {
	s := step{before: g, input: input}
	switch input := input.(type) {
	case capacity.Options:
		s.after, s.events, s.err = capacity.New(epoch, input)
	case capacity.Command:
		s.after, s.events, s.err = g.Apply(input)
	case capacity.Conditions:
		s.after, s.err = g.Under(input)
	case time.Time:
		s.after, s.events = g.Advance(input)
	}
	return s
}

// command returns the step's command without its sender, or nil.
func (s step) command() capacity.Command {
	if by, ok := s.input.(capacity.By); ok {
		return by.Command
	}
	c, _ := s.input.(capacity.Command)
	return c
}

// play runs the script, shows visit each step, and returns the last state. A wait is taken one timer at a time, so
// that visit sees every state, and is cut short if too much happens in it.
func (s script) play(t fataler, visit func(step)) capacity.Group {
	var g capacity.Group
	record := func(s step) {
		if logger, ok := t.(*rapid.T); ok {
			logger.Log(s)
		}
		g = s.after
		visit(s)
	}
	first := take(g, s.opts)
	if first.err != nil {
		t.Fatalf("New: %v", first.err)
	}
	record(first)
	for _, m := range s.moves {
		input := m(g)
		if until, ok := input.(time.Time); ok {
			input = fireUntil(t, g, until, record)
		}
		record(take(g, input))
	}
	return g
}

// fireUntil returns how far it got. It fails if the group acts for ever without time passing.
func fireUntil(t fataler, g capacity.Group, until time.Time, visit func(step)) time.Time {
	const maxInstants, maxAtOnce = 30, 5000
	for range maxInstants {
		at, busy := g.Next()
		if !busy || at.After(until) {
			return until
		}
		for fired, next := 0, at; busy && next.Equal(at); next, busy = g.Next() {
			if fired++; fired > maxAtOnce {
				t.Fatalf("time stands still: %s", describe(g))
			}
			s := step{before: g}
			s.after, s.events = capacity.FireNext(g)
			visit(s)
			g = s.after
		}
	}
	return g.Now()
}

// forEveryStep checks a law at each step of generated histories.
func forEveryStep(t *testing.T, law func(*rapid.T, step)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		scripts.Draw(t, "group").play(t, func(s step) { law(t, s) })
	})
}

func (s step) String() string {
	switch input := s.input.(type) {
	case nil, time.Time, capacity.Options:
		return describe(s.after)
	case capacity.By:
		s.input = input.Command
	}
	if s.err != nil {
		return fmt.Sprintf("%s: %v", render(s.input), s.err)
	}
	return render(s.input) + "\n" + describe(s.after)
}

func render(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		return fmt.Sprintf("%T%+v", v, v)
	}
	return fmt.Sprintf("%T%s", v, text)
}

func describe(g capacity.Group) string {
	var b strings.Builder
	fmt.Fprintf(&b, "+%v %v", g.Now().Sub(epoch), g.Size())
	if r, ok := g.Refresh(); ok {
		fmt.Fprintf(&b, " refresh(%s %d%% %s)", r.Status, r.Percent, r.Waiting)
	}
	for i := range g.Members("") {
		fmt.Fprintf(&b, " [#%d %s %s ×%d]", i.Serial, i.State, i.Zone, i.Weight)
	}
	return b.String()
}

var hashSeed = maphash.MakeSeed()

// fingerprint hashes everything that can be reached from the values, unexported or not.
func fingerprint(values ...any) uint64 {
	return hasher{seen: map[any]uint64{}}.sum(reflect.ValueOf(values))
}

type hasher struct {
	skip reflect.Type
	seen map[any]uint64
}

func (h hasher) sum(v reflect.Value) (sum uint64) {
	add := func(part uint64) { sum = maphash.Comparable(hashSeed, [2]uint64{sum, part}) }
	switch kind := v.Kind(); {
	case kind == reflect.Pointer && !v.IsNil() && v.Type() != h.skip:
		key := [2]any{v.Type(), v.UnsafePointer()}
		if _, ok := h.seen[key]; !ok {
			h.seen[key] = 1 + h.sum(v.Elem())
		}
		return h.seen[key]
	case kind == reflect.Interface && !v.IsNil():
		return h.sum(v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			add(h.sum(v.Field(i)))
		}
	case kind == reflect.Slice, kind == reflect.Array:
		for i := range v.Len() {
			add(h.sum(v.Index(i)))
		}
	case kind == reflect.String:
		return maphash.String(hashSeed, v.String())
	case kind == reflect.Bool && v.Bool():
		return 1
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	}
	return sum
}

func eventsOf[E capacity.Event](events []capacity.Event) (found []E) {
	for _, e := range events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}
