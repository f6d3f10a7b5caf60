package asgclient

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// departure is what the client knows of an instance that has left its group, or is leaving.
type departure struct {
	at         time.Time
	terminated bool // for good; otherwise it may only have been detached, and may come back
	unlisted   bool // a read has since left it out
}

// departures keeps stale reads from bringing instances back. It is keyed by instance ID.
type departures map[string]departure

func (ds *departures) note(id string, d departure) {
	if *ds == nil {
		*ds = departures{}
	}
	(*ds)[id] = d
}

// noteMissing records the instances of before that a later read, too late to predate them, does not list.
func (ds *departures) noteMissing(before, read View, now time.Time) {
	for _, in := range before.instances {
		_, listed := read.Instance(in.ID)
		if _, noted := (*ds)[in.ID]; !listed && !noted {
			ds.note(in.ID, departure{at: now})
		}
	}
}

// correct learns from a new read, and returns its instances with the departures applied.
func (ds departures) correct(read View, w window) []Instance {
	for id, d := range ds {
		in, listed := read.Instance(id)
		switch {
		case !listed && read.ReadAt.Sub(d.at) > retention:
			delete(ds, id)
		case !listed:
			d.unlisted = true
			ds[id] = d
		case w.passed(d.at, read.ReadAt) && (!d.terminated || in.State.IsRetained()):
			delete(ds, id) // attached again, or kept by a lifecycle hook: either can be terminated anew
		}
	}
	return ds.apply(read)
}

// apply returns v's instances without those that have gone, and with the terminated ones shown as terminating.
func (ds departures) apply(v View) []Instance {
	if len(ds) == 0 {
		return v.instances
	}
	instances := make([]Instance, 0, len(v.instances))
	for _, in := range v.instances {
		if d, departed := ds[in.ID]; departed {
			if d.unlisted || !d.terminated {
				continue
			}
			if !isLeaving(in.State) {
				in.State = capacity.Terminating
			}
		}
		instances = append(instances, in)
	}
	return instances
}

// isLeaving reports whether an instance will end with no further terminate call.
func isLeaving(s capacity.State) bool {
	return s.IsKnown() && s.IsTerminating() && !s.IsRetained()
}
