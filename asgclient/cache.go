package asgclient

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// cache is what the client knows of one group name. Its methods do no I/O, and are called under Client.mu.
type cache struct {
	name   string
	window window
	gate   chan struct{} // held for the whole of a write; a mutex held across a sleep would hang synctest
	users  int           // writes that hold the gate or wait for it

	exists     bool
	known      View
	readEnd    time.Time // when the read behind known.ReadAt returned
	departures departures

	inFlight *capacity.SizeRange // the size if the write in flight takes effect
	inDoubt  bool                // no write may be sent until a read's size is accepted
	trustAt  time.Time           // reads that begin from here on show every write sent so far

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
	applied outcome = iota // as predicted
	refused                // no effect
	partial                // finished, but for any part of the prediction
	unknown                // may take effect until the window has passed
)

func (o outcome) String() string {
	return [...]string{"applied", "refused", "partial", "unknown"}[o]
}

// endWrite records the outcome of the write in flight, which was to give the size after.
func (g *cache) endWrite(now moment, result outcome, after capacity.SizeRange) {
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
	switch {
	case trusted:
		g.inDoubt, g.lastAccepted = false, start.seq
	case replaced: // our last write may have reached either group
		read.Size, g.inDoubt = read.Size.Union(g.known.Size), true
	default:
		read.Size = g.known.Size
	}
	read.ReadAt = start.at
	if g.window.passed(g.readEnd, start.at) && !read.pooled { // an instance that is missing may be in the pool
		g.departures.noteMissing(g.known, read, end)
	}
	read.instances = g.departures.correct(read, g.window)
	g.known, g.exists, g.lastRead, g.readEnd = read, true, start.seq, end
}

// observeAbsence takes in a read that asked for the group and did not list it.
func (g *cache) observeAbsence(start moment, end time.Time) {
	if start.seq < g.lastRead || !g.trusts(start) || g.exists && g.mayPredateGroup(start) {
		return
	}
	g.vanish(moment{at: end, seq: start.seq})
	g.inDoubt, g.lastAccepted = false, start.seq
}

// mayPredateGroup reports whether a stale read could show the time before the known group was created. It compares our
// clock with AWS's, so it is a courtesy to new groups and no part of the guarantee.
func (g *cache) mayPredateGroup(start moment) bool {
	return g.window > 0 && start.at.Sub(g.known.created).Abs() <= time.Duration(g.window)
}

// vanish records that the group had gone by the given moment.
func (g *cache) vanish(by moment) {
	if g.exists {
		g.goneARN, g.goneAt = g.known.ARN, by.at
	}
	g.exists, g.known, g.departures, g.lastRead = false, unknownView(g.name), nil, by.seq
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
