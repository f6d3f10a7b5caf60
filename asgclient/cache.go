package asgclient

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// retention is how long the client remembers a group or an instance that has gone.
const retention = time.Hour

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
	settled     View                  // as of the last full read that showed every write
	readEnd     time.Time             // when the read behind known.ReadAt returned
	departures  map[string]departure  // by instance ID
	protections map[string]protection // those that a read may not show yet, by instance ID

	inFlight  *capacity.SizeRange // the size if the write in flight takes effect
	inDoubt   bool                // no write may be sent until a full read has shown every write
	disputed  bool                // a read has disagreed with the size since one last showed every write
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

// reasonToSettle returns why no write may be sent until a read has shown every write, or "" if one may (rules 4 and 6).
func (g *cache) reasonToSettle() string {
	if g.inDoubt {
		return forOutcome
	} else if !g.skippedAt.IsZero() && g.window.passed(g.skippedAt, time.Now()) {
		return forCurrentRead
	}
	return ""
}

// observe takes in a read that began at start. If the group was not listed, read is zero.
func (g *cache) observe(start moment, read View, withInstances bool) {
	latest := g.inFlight == nil && max(g.lastWrite, g.lastAccepted) < start.seq // nothing has overtaken it
	trusted := latest && !start.at.Before(g.trustAt)                            // it shows every write so far
	absent := read.Name == "" || !g.exists && read.ARN == g.goneARN && !g.window.passed(g.goneAt, start.at)
	replaced := g.exists && !absent && read.ARN != g.known.ARN
	// A stale read may show the time before a new group was created. This compares our clock with AWS's, so it is no part of
	// the guarantee.
	isNew := g.exists && g.window > 0 && start.at.Sub(g.known.created).Abs() <= time.Duration(g.window)
	g.disputed = !trusted && (g.disputed || latest && read.Size != g.known.Size)
	switch {
	case start.seq < g.lastRead, !g.exists && !trusted, isNew && (absent || replaced && read.created.Before(g.known.created)):
		return
	case !withInstances && !absent && (replaced || !g.exists): // only a full read can sort that out
		g.inDoubt = true
		return
	case trusted, latest && !g.inDoubt && !absent && !replaced && read.Size == g.known.Size: // rule 5
		g.known.Size, g.known.SizeReadAt, g.lastAccepted, g.skippedAt = read.Size, start.at, start.seq, time.Time{}
	case replaced: // our last write may have reached either group
		g.known.Size, g.inDoubt = read.Size.Union(g.known.Size), true
	case g.skippedAt.IsZero() && g.lastAccepted < start.seq:
		g.skippedAt = start.at
	}
	end := time.Now()
	switch {
	case absent && trusted:
		g.markGone(moment{at: end, seq: start.seq})
	case absent, !withInstances:
		return
	default:
		read.Size, read.SizeReadAt, read.ReadAt = g.known.Size, g.known.SizeReadAt, start.at
		read.Deleting = read.Deleting || g.exists && !replaced && g.known.Deleting
		g.reviewNotes(start, end, read)
		g.known, g.exists, g.lastRead, g.readEnd = read, true, start.seq, end
		g.applyNotes()
	}
	if trusted {
		g.settled, g.lastSettled, g.inDoubt = g.known, start.seq, false
	}
}

// markGone records that the group had gone by the given moment.
func (g *cache) markGone(by moment) {
	if g.exists {
		g.goneARN, g.goneAt = g.known.ARN, by.at
	}
	g.exists, g.known, g.discoveredBy, g.lastRead = false, unknownView(g.name), nil, by.seq
	clear(g.departures)
}
