package proptest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/baseline"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
	"github.com/asgkit/asgkit/proptest/internal/search"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// readPassing reads the baseline's passing traces, if it has any.
func (h *harness) readPassing() (err error) {
	if h.spec.Known == "" {
		return nil
	}
	if h.passing, err = baseline.Folder(h.spec.Known).Passing(); err != nil {
		return fmt.Errorf("Spec.Known: %w", err)
	}
	return nil
}

// addedToSpec returns the hazards, options and methods that the passing traces were recorded without.
func (h *harness) addedToSpec() []string {
	return slices.DeleteFunc(h.search.Space.Words(), func(word string) bool { return slices.Contains(h.passing.Space, word) })
}

// outgrewBaseline reports whether there are any, and notes it.
func (h *harness) outgrewBaseline() bool {
	added := h.addedToSpec()
	if len(added) > 0 {
		h.notes = append(h.notes, fmt.Sprintf("the baseline was recorded without %s, so there was a search too; %s=1 records it again",
			history.InWords(added), updateSwitch))
	}
	return len(added) > 0
}

// learnKnown replays the baseline's failing traces.
func (h *harness) learnKnown(ownRules []string) error {
	if h.spec.Known == "" {
		return nil
	}
	known, err := baseline.Folder(h.spec.Known).Failures(h.spec.invariantNames(ownRules))
	if err != nil {
		return fmt.Errorf("Spec.Known: %w", err)
	}
	h.search.Learn(known)
	for _, k := range known {
		if k.Last.History == nil { // the deadline came first
			continue
		}
		if err := checkFit(k.Last.History); err != nil {
			return fmt.Errorf("%s: %w; if that is meant, delete the file", k.Name, err)
		}
	}
	return nil
}

// collectKnownRuns takes whatever else the known traces break for new.
func (h *harness) collectKnownRuns() {
	for _, k := range h.search.Known {
		if k.Last.History != nil {
			h.search.Collect(k.Last, true)
		}
	}
}

// fixed returns the known traces that no longer fail in the way that they were saved for.
func (h *harness) fixed() []*search.Known {
	return slices.DeleteFunc(slices.Clone(h.search.Known), func(k *search.Known) bool { return k.Bug != nil })
}

// addIfOutdated is for a result that has passed so far: in one that has not, a regression may be hiding a known bug.
func (h *harness) addIfOutdated(result *Result) {
	for _, k := range h.fixed() {
		if h.search.Collect(k.Last, true); len(h.search.Bugs) > 0 {
			*result = h.result()
			return
		}
		result.Fixed = append(result.Fixed, k.Name)
	}
	if len(result.Fixed) > 0 {
		result.add(&Failure{Invariant: Outdated, Message: fmt.Sprintf("a known trace no longer fails, and would let its bug come "+
			"back unseen: %s. To bring the baseline up to date, run: %s=1 %s", strings.Join(result.Fixed, ", "),
			updateSwitch, command(h.t, 0))})
	}
}

// update searches until a search shows nothing new, saves each bug as it is found, and records traces that pass. It
// deletes nothing unless all of that was done.
func (h *harness) update() Result {
	h.t.Helper()
	const fewestSearches, mostSearches = 2, 3
	s := h.search
	probe, err := h.prepare(1)
	if err != nil {
		return misuse(err)
	}
	folder, err := baseline.Folder(h.spec.Known).Update(h.t.Name(), h.passing)
	if err != nil {
		return misuse(err)
	}
	saver := &saver{harness: h, folder: folder.Folder}
	s.Recording, s.Found = true, func(bug *search.Bug) {
		h.log.found(bug)
		saver.catchUp()
	}
	s.Observe = func(o history.Outcome) {
		h.log.ran(s, o)
		saver.catchUp()
	}
	s.Collect(probe, true)
	h.collectKnownRuns()
	s.Gate(h.passing.Baseline)
	for n, found := 0, 0; n < mostSearches && (n < fewestSearches || len(s.Bugs) > found) && (n == 0 || h.whyIdle() == ""); n++ {
		found = len(s.Bugs)
		h.explore(h.seed + uint64(n))
	}
	result := h.verdictOfUpdate(saver)
	if result.Failure != nil {
		return result
	}
	passing := baseline.Passing{Test: h.t.Name(), Space: s.Space.Words()}
	passing.Baseline = s.Record(h.nearMisses(), len(h.addedToSpec()) > 0)
	if result = h.verdictOfUpdate(saver); result.Failure != nil {
		return result
	}
	var fixed []string
	for _, k := range h.fixed() {
		fixed = append(fixed, k.Name)
		result.notes = append(result.notes, fmt.Sprintf("deleted %s, which no longer fails", k.Name))
	}
	if err := folder.Finish(passing, fixed); err != nil {
		return misuse(err)
	}
	result.notes = append(result.notes, fmt.Sprintf("%s has %s and %s", h.spec.Known,
		history.Plural(len(s.Known)-len(fixed)+len(s.Bugs), "failing trace"), history.Plural(len(passing.Traces), "passing one")))
	return result
}

// verdictOfUpdate leaves out the bugs that have been saved, and logs them.
func (h *harness) verdictOfUpdate(saver *saver) Result {
	if saver.catchUp(); saver.err != nil {
		return misuse(saver.err)
	}
	s := h.search
	all, known := s.Bugs, s.Known
	s.Bugs, s.Known = slices.DeleteFunc(slices.Clone(all), saver.hasSaved), nil
	result := h.verdict()
	s.Bugs, s.Known = all, known
	result.saved = saver.rows
	return result
}

// nearMisses returns traces that are worth recording if they pass: those of bugs that have been fixed, and those of the
// others with a fault fewer. A bug that comes back, or gets worse, then breaks one.
func (h *harness) nearMisses() (traces []trace.Trace) {
	for _, k := range h.search.Known {
		traces = append(append(traces, k.Trace), k.Trace.WithFewerInjections()...)
	}
	for _, bug := range h.search.Bugs {
		traces = append(traces, bug.Trace.WithFewerInjections()...)
	}
	return traces
}

// saver writes a search's bugs to a folder, but none before the controller has been seen to work.
type saver struct {
	*harness
	folder baseline.Folder
	next   int // in the search's bugs
	rows   [][]string
	err    error
}

func (s *saver) catchUp() {
	for s.next < len(s.search.Bugs) && s.err == nil && s.whyIdle() == "" {
		bug := s.search.Bugs[s.next]
		if s.next++; s.hasSaved(bug) {
			message := report.New(bug.History, &bug.Finding).Message()
			_, s.err = s.folder.SaveFailure(bug.Finding.Invariant, message, bug.Trace)
			s.rows = append(s.rows, rowOf(bug, message))
		}
	}
}

func (s *saver) hasSaved(bug *search.Bug) bool {
	return slices.Index(s.search.Bugs, bug) < s.next && bug.Finding.Invariant != history.Misuse && bug.Replay == nil
}

// checkWithFailFiles keeps a failed trace beside rapid's own fail files, which projects already ignore or commit as they
// see fit. The folder is read and written as a baseline is, but a trace in it that fails again fails the test.
func (h *harness) checkWithFailFiles() Result {
	h.t.Helper()
	probe, err := h.prepare(0)
	if err != nil {
		return misuse(err)
	}
	folder := baseline.Folder(filepath.Join("testdata", "rapid", baseline.FileName(h.t.Name())))
	saved, err := folder.Failures(nil)
	if named := rapidFlag("failfile", ""); err == nil && strings.HasSuffix(named, baseline.Suffix) {
		var first *search.Known
		first, err = baseline.ReadFailure(named, nil)
		saved = slices.Insert(saved, 0, first)
	}
	if err != nil {
		return misuse(err)
	}
	for _, k := range saved {
		// A saved trace that no longer suits the controller is of no more interest.
		if o := h.search.Play(k.Trace, search.Mode{}); len(o.Findings) > 0 && !slices.ContainsFunc(o.Findings, breaks(Misuse)) {
			h.search.Count(o)
			h.search.Collect(o, false)
			result := h.result()
			result.Failure.origin = "This trace was saved in " + k.Name + "."
			return result
		}
	}
	result := h.checkFrom(probe)
	if f := result.Failure; f != nil && f.replayable() && !rapidFlag("nofailfile", false) {
		if file, err := folder.SaveFailure(string(f.Invariant), f.Message, f.Trace.trace); err != nil {
			h.t.Log(err)
		} else {
			f.origin += "\nIt is saved in " + file + ", and will be tried first."
		}
	}
	return result
}
