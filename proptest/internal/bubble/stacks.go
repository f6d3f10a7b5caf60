package bubble

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// goroutine is one entry of a stack dump. The runtime's text is the only view that there is into a stuck bubble.
type goroutine struct {
	id, creator   string
	state, bubble string
	stack         string
}

var (
	// goroutineHeader matches a line such as "goroutine 7 [sleep (durable), synctest bubble 2]:".
	goroutineHeader = regexp.MustCompile(`^goroutine (\d+) [^\[\n]*\[([^,\]]+)(?:[^\n]*?(synctest bubble \d+))?`)
	creatorLine     = regexp.MustCompile(`^[^\n]* in goroutine (\d+)`)
)

func parseGoroutine(stack string) goroutine {
	g := goroutine{stack: stack}
	if match := goroutineHeader.FindStringSubmatch(stack); match != nil {
		g.id, g.state, g.bubble = match[1], match[2], match[3]
	}
	_, creation, _ := strings.Cut(stack, "\ncreated by ")
	if match := creatorLine.FindStringSubmatch(creation); match != nil {
		g.creator = match[1]
	}
	return g
}

// mark is shared by all the goroutines of a bubble. Outside a bubble it is the goroutine's own.
func (g goroutine) mark() string {
	return cmp.Or(g.bubble, g.id)
}

// enlist makes the calling goroutine, or its whole bubble, the one that goroutines looks at.
func (b *Bubble) enlist() {
	if b.realTime || b.mark.Load() == nil {
		mark := currentMark()
		b.mark.Store(&mark)
	}
}

func currentMark() string {
	buf := make([]byte, 128)
	return parseGoroutine(string(buf[:runtime.Stack(buf, false)])).mark()
}

func (b *Bubble) goroutines() []goroutine {
	mark := b.mark.Load()
	if mark == nil {
		return nil
	}
	for buf := make([]byte, 1<<16); ; buf = make([]byte, 4*len(buf)) {
		if n := runtime.Stack(buf, true); n < len(buf) {
			return marked(string(buf[:n]), *mark)
		}
	}
}

// marked returns the goroutines of a dump that have a mark, in order. The runtime takes a goroutine out of its bubble
// while it helps the garbage collector, so one that shows no bubble is in its creator's.
func marked(dump, mark string) []goroutine {
	var all []goroutine
	byID := map[string]goroutine{}
	for stack := range strings.SplitSeq(dump, "\n\n") {
		g := parseGoroutine(stack)
		all, byID[g.id] = append(all, g), g
	}
	return slices.DeleteFunc(all, func(g goroutine) bool {
		for g.bubble == "" && g.creator != "" {
			creator := byID[g.creator]
			g.bubble, g.creator = creator.bubble, creator.creator
		}
		return g.mark() != mark
	})
}

// Stacks describes where the goroutines of the user's code are.
func (b *Bubble) Stacks() string {
	return describeGoroutines(b.goroutines())
}

func (g goroutine) wantsMutex() bool {
	return strings.HasPrefix(g.state, "sync.Mutex") || strings.HasPrefix(g.state, "sync.RWMutex")
}

// mayMove reports whether the goroutine can get on without the help of another in its bubble.
func (g goroutine) mayMove() bool {
	return !g.wantsMutex() && !strings.Contains(g.state, "durable") && !strings.HasPrefix(g.state, "synctest")
}

func (g goroutine) isRunning() bool {
	return strings.HasPrefix(g.state, "run") || strings.HasPrefix(g.state, "GC ") || g.state == "preempted"
}

func (g goroutine) isUsersSleeper() bool {
	return !g.wantsMutex() && usersFrames(g.stack) != ""
}

func describeGoroutines(goroutines []goroutine) string {
	const limit = 4
	var described []string
	for _, g := range goroutines {
		if frames := usersFrames(g.stack); frames != "" {
			described = append(described, "goroutine in "+strings.TrimSuffix(g.state, " (durable)")+":\n"+frames)
		}
	}
	slices.Sort(described)
	described = slices.Compact(described)
	return strings.Join(described[:min(len(described), limit)], "")
}

// plumbing is the packages whose frames say nothing about the controller.
var plumbing = regexp.MustCompile(`^(created by )?(panic$|(runtime|internal|testing|sync|time|net/http)[./]|` +
	`github\.com/aws/(smithy-go|aws-sdk-go)|` +
	regexp.QuoteMeta(module) + `/(proptest|fake|internal)[./])`)

var module = strings.TrimSuffix(reflect.TypeFor[Bubble]().PkgPath(), "/proptest/internal/bubble")

// usersFrames cuts a stack down to its first few frames outside the plumbing, without the addresses, which differ from
// run to run.
func usersFrames(stack string) string {
	const limit = 8
	var b strings.Builder
	lines := strings.Split(stack, "\n")
	for i, kept := 1, 0; i+1 < len(lines) && kept < limit; i++ {
		if !strings.HasPrefix(lines[i+1], "\t") {
			continue
		}
		function, _, _ := strings.Cut(lines[i], " in goroutine ")
		if open := strings.LastIndex(function, "("); open > 0 && strings.HasSuffix(function, ")") {
			function = function[:open]
		}
		if !plumbing.MatchString(function) {
			place, _, _ := strings.Cut(lines[i+1][1:], " +0x")
			fmt.Fprintf(&b, "  %s\n      %s\n", function, place)
			kept++
		}
	}
	return b.String()
}
