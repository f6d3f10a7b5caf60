package bubble

import (
	"cmp"
	"fmt"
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

// checkMark returns an error unless the mark of a goroutine in a bubble names that bubble.
func checkMark(mark string) error {
	if strings.HasPrefix(mark, "synctest") {
		return nil
	}
	return fmt.Errorf("%s prints a goroutine's stack in a way that this asgkit cannot read: upgrade asgkit", runtime.Version())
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
func (b *Bubble) Stacks() Stacks {
	return stacksOf(b.goroutines())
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
	return !g.wantsMutex() && len(parseStack(g.stack)) > 0
}

// Stacks says where the goroutines of the user's code are, by what each is waiting for.
type Stacks []waiter

type waiter struct {
	state string
	stack Stack
}

func (w waiter) String() string {
	return fmt.Sprintf("goroutine in %s:\n%v", w.state, w.stack)
}

func stacksOf(goroutines []goroutine) (stacks Stacks) {
	for _, g := range goroutines {
		if stack := parseStack(g.stack); len(stack) > 0 {
			stacks = append(stacks, waiter{strings.TrimSuffix(g.state, " (durable)"), stack})
		}
	}
	slices.SortFunc(stacks, func(a, b waiter) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(stacks, func(a, b waiter) bool { return a.String() == b.String() })
}

// First returns the stack that says most: of a goroutine that is running or wants a mutex, if there is one.
func (s Stacks) First() Stack {
	i := slices.IndexFunc(s, func(w waiter) bool {
		g := goroutine{state: w.state}
		return g.wantsMutex() || g.isRunning()
	})
	if len(s) == 0 {
		return nil
	}
	return s[max(i, 0)].stack
}

func (s Stacks) String() (text string) {
	const limit = 4
	for _, w := range s[:min(len(s), limit)] {
		text += w.String()
	}
	return text
}
