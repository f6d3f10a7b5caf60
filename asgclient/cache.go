package asgclient

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// cache is what the client knows of one group name. Its methods do no I/O, and are called under Client.mu.
type cache struct {
	name   string
	window window
	gate   chan struct{} // held for each attempt at a write; a mutex held across a sleep would hang synctest
	users  int           // writes that hold the gate or wait for it

	exists     bool
	known      View
	readEnd    time.Time // when the read behind known.ReadAt returned
	departures departures

	inFlight *capacity.SizeRange // the size if the write in flight takes effect
	inDoubt  bool                // no write may be sent until a read's size is accepted
	trustAt  time.Time           // reads that begin from here on show every write sent so far

	// Since the last accepted read:
	ownSizes    capacity.SizeRange // every size that this client's writes may have given the group
	otherWriter bool               // a read has shown a size outside ownSizes
	skippedAt   time.Time          // when the first read that was not accepted began, if there was one

	discoveredBy []string // the tag filters that have matched the group

	lastRead, lastAccepted, lastWrite uint64 // by moment.seq

	goneARN string // the last group of this name to be seen to go
	goneAt  time.Time
}

func newCache(name string, w window, trustAt time.Time) *cache {
	return &cache{name: name, window: w, gate: make(chan struct{}, 1), known: unknownView(name), trustAt: trustAt}
}

func (g *cache) view() View {
	v := g.known
	if g.inFlight != nil {
		v.Size = v.Size.Union(*g.inFlight) // rule 2
	}
	return v
}

// outcome is what a write's reply, or the lack of one, says of its effect.
type outcome int

const (
	unsent  outcome = iota // the attempt ended before it had a request to send
	applied                // as predicted
	refused                // no effect
	partial                // finished, but for any part of the prediction
	unknown                // may take effect until the window has passed
)

func (o outcome) String() string {
	return [...]string{"unsent", "applied", "refused", "partial", "unknown"}[o]
}

// beginWrite records that a write which is to give the size after is about to be sent.
func (g *cache) beginWrite(after capacity.SizeRange) {
	g.inFlight, g.ownSizes = &after, g.ownSizes.Union(g.known.Size).Union(after)
}

// endWrite records the outcome of a write. One that cannot change the size has had no beginWrite.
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

// trusts reports whether a read that began at start shows every write so far (rule 5).
func (g *cache) trusts(start moment) bool {
	return g.inFlight == nil && g.lastWrite < start.seq && !start.at.Before(g.trustAt)
}

// accept records that the size of the read that began at start is believed.
func (g *cache) accept(start moment, size capacity.SizeRange) {
	g.inDoubt, g.lastAccepted = false, start.seq
	g.ownSizes, g.otherWriter, g.skippedAt = size, false, time.Time{}
}

// skip records that the size of the read that began at start is not believed.
func (g *cache) skip(start moment) {
	if g.skippedAt.IsZero() {
		g.skippedAt = start.at
	}
}

// Why writes wait for an accepted read.
const (
	forOutcome     = "to learn the outcome of an earlier write"
	forOtherWriter = "to confirm another writer's change"
	forCurrentSize = "for a read that shows the current size"
)

// reasonToSettle returns why no write may be sent until a read is accepted, or "" if one may (rules 4 and 6).
func (g *cache) reasonToSettle(now time.Time) string {
	switch {
	case g.inDoubt:
		return forOutcome
	case g.otherWriter:
		return forOtherWriter
	case !g.skippedAt.IsZero() && g.window.passed(g.skippedAt, now):
		return forCurrentSize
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
	read.ReadAt, read.SizeReadAt = start.at, g.known.SizeReadAt
	switch {
	case trusted:
		g.accept(start, read.Size)
		read.SizeReadAt = start.at
	case replaced: // our last write may have reached either group
		read.Size, g.inDoubt = read.Size.Union(g.known.Size), true
	default:
		g.skip(start)
		own := g.ownSizes.Union(g.known.Size)
		g.otherWriter = g.otherWriter || own.Union(read.Size) != own
		read.Size = g.known.Size
	}
	if g.window.passed(g.readEnd, start.at) && !read.pooled { // an instance that is missing may be in the pool
		g.departures.noteMissing(g.known, read, end)
	}
	read.instances = g.departures.correct(read, g.window)
	g.known, g.exists, g.lastRead, g.readEnd = read, true, start.seq, end
}

// observeAbsence takes in a read that asked for the group and did not list it.
func (g *cache) observeAbsence(start moment, end time.Time) {
	switch {
	case start.seq < g.lastRead, g.exists && g.mayPredateGroup(start):
	case g.trusts(start):
		g.markGone(moment{at: end, seq: start.seq})
		g.accept(start, capacity.AnySize())
	default:
		g.skip(start)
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

// forgettable reports whether a new cache would do as well as this one.
func (g *cache) forgettable(now time.Time) bool {
	return !g.exists && g.users == 0 && now.Sub(later(g.trustAt, g.goneAt)) > retention
}
