package asgclient

import (
	"maps"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// moment is a time, with its place among the client's reads and writes.
type moment struct {
	at  time.Time
	seq uint64
}

// window is the bound on lag.
type window time.Duration

// after returns the first time at which what happened at t is sure to be visible, or what was sent at t to have landed.
func (w window) after(t time.Time) time.Time {
	return t.Add(time.Duration(w)).Add(min(time.Duration(w), time.Nanosecond)) // a lag of exactly w is allowed
}

// passed reports whether a read that begins at start is sure to show what happened at t.
func (w window) passed(t, start time.Time) bool {
	return !start.Before(w.after(t))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// cache is what the client knows of one group name. Its methods do no I/O, and are called under Client.mu.
type cache struct {
	queue
	name   string
	window window

	exists      bool
	known       View
	settled     View      // as of the last full read that showed every write
	readEnd     time.Time // when the read behind known.ReadAt returned
	departures  departures
	protections map[string]protection // those that a read may not show yet, by instance ID

	inFlight  *capacity.SizeRange // the size if the write in flight takes effect
	inDoubt   bool                // no write may be sent until a full read has shown every write
	trustAt   time.Time           // reads that begin from here on show every write sent so far
	skippedAt time.Time           // when the first read since the last accepted one began, if there was one

	discoveredBy []string // the tag filters that have matched the group

	lastRead, lastAccepted, lastSettled, lastWrite uint64 // by moment.seq

	goneARN string // the last group of this name to be seen to go
	goneAt  time.Time
}

func (g *cache) view() View {
	v := g.known
	if g.inFlight != nil {
		v.Size = v.Size.Union(*g.inFlight) // rule 2
	}
	return v
}

// outcome is what a write's reply, or the lack of one, says of its effect.
type outcome string

const (
	unsent  outcome = ""
	applied outcome = "applied" // as predicted
	refused outcome = "refused" // no effect
	partial outcome = "partial" // finished, but for any part of the prediction
	unknown outcome = "unknown" // may take effect until the window has passed
)

func appliedIf(shown bool) outcome {
	if shown {
		return applied
	}
	return refused
}

// endWrite records the outcome of a write. One that cannot change the size has set no inFlight.
func (g *cache) endWrite(now moment, result outcome) {
	after := g.known.Size
	if g.inFlight != nil {
		after = *g.inFlight
	} else if result == applied || result == refused {
		return // reads stay as good as they were
	}
	g.inFlight, g.lastWrite = nil, now.seq
	visible := g.window.after(now.at)
	switch result {
	case refused:
		return
	case applied:
		g.known.Size = after
	case unknown:
		visible = g.window.after(visible) // a window to land, and another to show
		fallthrough
	case partial:
		g.known.Size = g.known.Size.Union(after)
		g.inDoubt = true // rule 4
	}
	g.trustAt = later(g.trustAt, visible)
}

// isLatest reports whether no write, and no accepted read, has overtaken the read that began at start.
func (g *cache) isLatest(start moment) bool {
	return g.inFlight == nil && max(g.lastWrite, g.lastAccepted) < start.seq
}

// trusts reports whether a read that began at start shows every write so far.
func (g *cache) trusts(start moment) bool {
	return g.isLatest(start) && !start.at.Before(g.trustAt)
}

// observeSize takes in the size from a read, if that can be believed (rule 5).
func (g *cache) observeSize(start moment, read View) {
	switch {
	case read.ARN != g.known.ARN: // only a full read can sort that out
		g.inDoubt = g.exists
	case g.trusts(start), g.isLatest(start) && !g.inDoubt && read.Size == g.known.Size:
		g.known.Size, g.known.SizeReadAt = read.Size, start.at
		g.lastAccepted, g.skippedAt = start.seq, time.Time{}
	case g.skippedAt.IsZero() && g.lastAccepted < start.seq:
		g.skippedAt = start.at
	}
}

// settle records that the cache is as a full read, which began at start and showed every write, left it.
func (g *cache) settle(start moment) {
	g.settled, g.inDoubt, g.skippedAt, g.lastAccepted, g.lastSettled = g.known, false, time.Time{}, start.seq, start.seq
}

// reasonToSettle returns why no write may be sent until a read has shown every write, or "" if one may (rules 4 and 6).
func (g *cache) reasonToSettle(now time.Time) string {
	switch {
	case g.inDoubt:
		return forOutcome
	case !g.skippedAt.IsZero() && g.window.passed(g.skippedAt, now):
		return forCurrentRead
	}
	return ""
}

// observe takes in a read that listed the group. It keeps read's instances.
func (g *cache) observe(start moment, end time.Time, read View) {
	if read.ARN == g.goneARN && !g.window.passed(g.goneAt, start.at) && !g.exists {
		g.observeAbsence(start, end)
		return
	}
	trusted := g.trusts(start)
	replaced := g.exists && read.ARN != g.known.ARN
	if start.seq < g.lastRead || !g.exists && !trusted ||
		replaced && read.created.Before(g.known.created) && g.mayPredateGroup(start) {
		return
	}
	if g.exists && !replaced {
		read.Deleting = read.Deleting || g.known.Deleting
	}
	if trusted {
		read.SizeReadAt = start.at
		defer g.settle(start)
	} else if replaced { // our last write may have reached either group
		read.Size, read.SizeReadAt, g.inDoubt = read.Size.Union(g.known.Size), g.known.SizeReadAt, true
	} else {
		g.observeSize(start, read)
		read.Size, read.SizeReadAt = g.known.Size, g.known.SizeReadAt
	}
	if g.window.passed(g.readEnd, start.at) && !read.pooled { // an instance that is missing may be in the pool
		g.departures.noteMissing(g.known, read, end)
	}
	read.ReadAt = start.at
	read.instances = g.departures.correct(read, g.window)
	g.known, g.exists, g.lastRead, g.readEnd = read, true, start.seq, end
	maps.DeleteFunc(g.protections, func(_ string, p protection) bool { return p.seq < start.seq && g.window.passed(p.at, start.at) })
	g.showProtections()
}

// observeAbsence takes in a read that asked for the group and did not list it.
func (g *cache) observeAbsence(start moment, end time.Time) {
	switch {
	case start.seq < g.lastRead, g.exists && g.mayPredateGroup(start):
	case g.trusts(start):
		g.markGone(moment{at: end, seq: start.seq})
		g.settle(start)
	case g.skippedAt.IsZero():
		g.skippedAt = start.at
	}
}

// mayPredateGroup reports whether a stale read could show the time before the known group was created. It compares our
// clock with AWS's, so it only helps with new groups, and is no part of the guarantee.
func (g *cache) mayPredateGroup(start moment) bool {
	return g.window > 0 && start.at.Sub(g.known.created).Abs() <= time.Duration(g.window)
}

// markGone records that the group had gone by the given moment.
func (g *cache) markGone(by moment) {
	if g.exists {
		g.goneARN, g.goneAt = g.known.ARN, by.at
	}
	g.exists, g.known, g.departures, g.lastRead = false, unknownView(g.name), nil, by.seq
	g.discoveredBy = nil
}

// depart records that instances are terminating, or were found to be in no group.
func (g *cache) depart(ids []string, terminated bool) {
	if len(ids) == 0 {
		return
	}
	now := time.Now()
	for _, id := range ids {
		g.departures.note(id, departure{at: now, terminated: terminated})
	}
	g.known.instances = g.departures.apply(g.known)
}

// isUnseen reports whether an instance is neither listed nor known to have gone.
func (g *cache) isUnseen(id string) bool {
	_, listed := g.known.Instance(id)
	_, departed := g.departures[id]
	return !listed && !departed
}

// forgettable reports whether a new cache would do as well as this one.
func (g *cache) forgettable(now time.Time) bool {
	return !g.exists && g.interrupt == nil && now.Sub(later(g.trustAt, g.goneAt)) > retention
}
