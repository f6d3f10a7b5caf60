package proptest_test

import (
	"context"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/asgkit/asgkit/proptest"
)

var update = flag.Bool("update", false, "rewrite the golden files, and docs/timeline.svg")

func golden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, file), got); diff != "" {
		t.Errorf("%s differs; if that is meant, run with -update (-want +got):\n%s", file, diff)
	}
}

func read(tb testing.TB, file string) string {
	tb.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// These stand for the traces in people's tests. They are never to be edited.
func TestVersion1OpensAndMeansTheSame(t *testing.T) {
	replayStored(t, "testdata/v1")
	replayStored(t, "testdata/v1-warm")
}

func replayStored(t *testing.T, name string) {
	t.Helper()
	text := read(t, name+".trace")
	trace, err := proptest.ParseTrace(text)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(text, trace.String()); diff != "" {
		t.Errorf("it prints differently (-stored +printed):\n%s", diff)
	}

	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{
			Grow: a.shift, Remove: a.terminate, Refresh: a.look,
			Reconcile: func(ctx context.Context, target proptest.Target) error {
				return a.set(ctx, target.Size.Desired+target.Revision)
			},
			Actions: map[string]func(context.Context, int) error{"set-to": a.set},
			Goal:    func(proptest.State) error { return os.ErrInvalid }, // to have the story told
		}
	})
	spec.Patience = 10 * time.Minute
	result := proptest.Play(t, spec, trace)
	wantVerdict(t, result, proptest.Converges)
	golden(t, name+".story", result.Failure.Story)
}

func TestLayoutOfTheTextDoesNotMatter(t *testing.T) {
	const want = "asgkit trace v1\ngroup 0/2/5 zones=2\nremove 1\n  call 1: throttle 2\nwait 1m30s\n"
	for name, text := range map[string]string{
		"CRLF":        strings.ReplaceAll(want, "\n", "\r\n"),
		"indentation": "\n\t\t" + strings.ReplaceAll(want, "\n", "\n\n\t\t"),
		"flush left":  strings.ReplaceAll(want, "  ", ""),
		"spaces":      strings.ReplaceAll(want, " ", " \t "),
		"BOM":         "\uFEFF" + want,
		"comments":    "# why\n" + strings.ReplaceAll(want, "\n", " # so\n"),
		"no newline":  strings.Replace(strings.TrimSpace(want), "1m30s", "90s", 1),
	} {
		if trace, err := proptest.ParseTrace(text); err != nil || trace.String() != want || trace.Len() != 2 {
			t.Errorf("%s: got %q, %v", name, trace, err)
		}
	}
}

func TestDamageNamesTheLine(t *testing.T) {
	const head = "asgkit trace v1\ngroup 0/2/5\n"
	for text, want := range map[string]string{
		" \n":                                          "the trace is empty",
		"group 0/2/5":                                  `line 1, "group 0/2/5": a trace begins with "asgkit trace v1"`,
		"asgkit trace v2\n":                            "line 1, \"asgkit trace v2\": this asgkit reads traces up to version 1",
		"asgkit trace v1\n":                            "line 1: the trace ends before its group",
		"asgkit trace v1\ngrow 1":                      `line 2, "grow 1": expected the group`,
		"asgkit trace v1\ngroup 3/2/5":                 `line 2, "group 3/2/5": `,
		"asgkit trace v1\ngroup 0/2":                   "min/desired/max",
		"asgkit trace v1\ngroup 0/0/2000000000":        "from 0 to 10000",
		"asgkit trace v1\ngroup 0/2/5 zones=4":         "from 0 to 3",
		"asgkit trace v1\ngroup 0/2/5 spare":           `no option "spare"`,
		"asgkit trace v1\ngroup 0/0/0 seed=1 seed=2":   "seed is given twice",
		head + "\r\ngorw 1":                            `line 4, "gorw 1": unknown step "gorw"`,
		"# Quiet: why\rasgkit trace v1\rgroup 0/2/5\r": "line 1 ends in a lone CR",
		head + "grow 1 # why\rgrow 2\n":                "line 3 ends in a lone CR",
		head + "grow":                                  "grow takes a count",
		head + "grow 0":                                "from 1 to 10000",
		head + "refresh now":                           "refresh takes no arguments",
		head + "remove 0":                              "positions count from 1",
		head + "interrupt 1 2":                         "interrupt takes a position",
		head + "wait -1s":                              "above zero",
		head + "wait 30":                               "not a duration",
		head + "do a/b 1":                              "do takes a name",
		head + "throttle 1":                            `needs "call N:"`,
		head + "call 1: throttle 1":                    "no step above",
		head + "refresh\ncall 1 throttle 1":            `line 4, "call 1 throttle 1": expected something like`,
		head + "refresh\nwrite 1: grow 1":              "cannot happen inside",
		head + "wait 1s\nmeanwhile grow 1":             "only two calls of the controller's methods can overlap",
		head + "grow 1\norder 1 2":                     `may follow a "meanwhile"`,
		head + "grow 1\nmeanwhile grow 1\norder 3":     "from 1 to 2",
		head + "grow 1 in 6":                           "from 1 to 5",
		head + "refresh in 2":                          "refresh takes no arguments",
		head + "refresh\nDeleteVolume 1 throttle 1":    `expected something like "DeleteVolume 1: throttle 1"`,
		head + "refresh\ncall 1: stale-read 10m":       "up to 5m",
	} {
		if _, err := proptest.ParseTrace(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParseTrace(f *testing.F) {
	f.Add(read(f, "testdata/v1.trace"))
	f.Add("asgkit trace v1\r\ngroup 0/0/0 # empty\r\nwait 1h0m0.5s")
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := proptest.ParseTrace(text)
		if err != nil {
			if message := err.Error(); len(message) > 1500 || !strings.Contains(message, "trace") {
				t.Errorf("a poor error: %s", message)
			}
			return
		}
		again, err := proptest.ParseTrace(trace.String())
		if err != nil || again.String() != trace.String() {
			t.Errorf("%q came back as %q, %v", trace, again, err)
		}
	})
}
