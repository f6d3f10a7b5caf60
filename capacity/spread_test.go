package capacity_test

import (
	"strings"
	"testing"

	"github.com/asgkit/asgkit/capacity"
)

func TestSpreadChoosesFromTheFullestZones(t *testing.T) {
	for name, tc := range map[string]struct {
		spread           capacity.Spread
		candidates, want string // an ID begins with its zone; "+" weighs 3, "?" has no weight, "s" is on standby
		units            int
	}{
		"level zones take turns":         {capacity.Spread{"a": 2, "b": 2}, "a1 a2 b1 b2", "a1 b1 a2 b2", 9},
		"one zone cannot be emptied":     {capacity.Spread{"a": 3, "b": 3}, "a1 a2 a3", "a1", 9},
		"an emptier zone waits its turn": {capacity.Spread{"a": 1, "b": 3}, "a1 b1 b2", "b1 b2 a1", 9},
		"room runs out":                  {capacity.Spread{"a": 2, "b": 2}, "b1 a1 a2 b2", "b1 a1 a2", 3},
		"a heavy one gives way":          {capacity.Spread{"a": 4}, "a+ a1", "a1", 2},
		"a heavy one counts in full":     {capacity.Spread{"a": 4, "b": 4}, "a+ a1 b1", "a+ b1", 9},
		"a zone that is not balanced":    {capacity.Spread{"a": 5}, "c1 c2", "c1 c2", 9},
		"standby needs no room":          {capacity.Spread{"a": 1, "b": 2}, "a1 as", "as", 0},
		"no weight":                      {nil, "a? a1", "a1", 9},
	} {
		var candidates []capacity.Instance
		for _, id := range strings.Fields(tc.candidates) {
			in := capacity.Instance{ID: id, Zone: id[:1], State: capacity.InService, Weight: 1}
			switch id[1] {
			case '+':
				in.Weight = 3
			case '?':
				in.Weight = 0
			case 's':
				in.State = capacity.Standby
			}
			candidates = append(candidates, in)
		}
		if got := strings.Join(tc.spread.Choose(candidates, tc.units), " "); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
