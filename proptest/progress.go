package proptest

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
	"github.com/asgkit/asgkit/proptest/internal/search"
)

// progressLog tells of a search as it goes, if the test is verbose.
type progressLog struct {
	t       *testing.T
	verbose bool

	mu     sync.Mutex
	said   time.Time
	runs   int
	status string
}

func newProgressLog(t *testing.T) *progressLog {
	return &progressLog{t: t, verbose: t.Name() != "" && testing.Verbose(), said: time.Now()}
}

// seed comes before the controller first runs. A goroutine of its own may end the binary, and take what is logged with it.
func (l *progressLog) seed(seed uint64, random bool) {
	l.t.Helper()
	if l.verbose {
		l.t.Logf("searching with -rapid.seed=%d", seed)
	} else if random {
		fmt.Fprintf(os.Stderr, "%s: searching with -rapid.seed=%d\n", l.t.Name(), seed)
	}
}

// ran takes in a run that the search has counted.
func (l *progressLog) ran(s *search.Search, o history.Outcome) {
	if rapidFlag("v", false) {
		l.t.Logf("run %d:\n%s", s.Generated+s.Variations+s.Replayed, report.New(o.History, nil))
	}
	if l.verbose {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.status = fmt.Sprintf(", %s, %s", history.Plural(s.Generated+s.Replayed, "trace"), history.Plural(len(s.Bugs), "finding"))
	}
}

// tick takes in a run of any kind, those for shrinking included.
func (l *progressLog) tick() {
	const interval = 3 * time.Second
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.runs++; l.verbose && time.Since(l.said) >= interval {
		l.said = time.Now()
		fmt.Fprintf(l.t.Output(), "so far: %s%s\n", history.Plural(l.runs, "run"), l.status)
	}
}

func (l *progressLog) found(bug *search.Bug) {
	if l.verbose && bug.Shrunk {
		message := report.OneLine(report.New(bug.History, &bug.Finding).Message())
		fmt.Fprintf(l.t.Output(), "found %s at %v: %s\n", bug.Finding.Invariant, bug.Finding.Place, message)
	}
}
