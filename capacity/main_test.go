package capacity_test

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// TestMain seeds the properties, so that a plain run repeats. To search further:
//
//	go test ./capacity -rapid.seed=0 -rapid.checks=20000 -timeout=0
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var epoch = time.Date(2026, time.March, 1, 9, 0, 0, 0, time.UTC)

// fataler is what the helpers need of *testing.T, *testing.B and *rapid.T.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ptr[T any](v T) *T { return &v }

func create(t fataler, opts capacity.Options) capacity.Group {
	t.Helper()
	g, _, err := capacity.New(epoch, opts)
	if err != nil {
		t.Fatalf("New: %v", err)
	}
	return g
}

func apply(t fataler, g capacity.Group, commands ...capacity.Command) capacity.Group {
	t.Helper()
	for _, c := range commands {
		var err error
		if g, _, err = g.Apply(c); err != nil {
			t.Fatalf("%T: %v", c, err)
		}
	}
	return g
}

func under(t fataler, g capacity.Group, c capacity.Conditions) capacity.Group {
	t.Helper()
	g, err := g.Under(c)
	if err != nil {
		t.Fatalf("Under: %v", err)
	}
	return g
}

func advance(g capacity.Group, d time.Duration) capacity.Group {
	g, _ = g.Advance(g.Now().Add(d))
	return g
}

// settle advances a small group until nothing more is due.
func settle(t fataler, g capacity.Group) capacity.Group {
	t.Helper()
	for range 20_000 {
		next, busy := g.Next()
		if !busy {
			return g
		}
		g, _ = g.Advance(next)
	}
	t.Fatalf("the group is still busy after %v: %s", g.Now().Sub(epoch), describe(g))
	return g
}

func ids(g capacity.Group) (ids []string) {
	for i := range g.Members("") {
		ids = append(ids, i.ID)
	}
	return ids
}
