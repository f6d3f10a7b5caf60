package runner

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"net/url"
	"regexp"
	"slices"
)

// callQueue puts calls that are made at one instant into an order that the trace decides, and not Go's scheduler. They
// wait until every goroutine has stopped, and then go one at a time. The run's lock guards it.
type callQueue struct {
	// Those that arrive while a batch is going wait for the next, so that a goroutine that polls starves no other.
	batch, arrived []queuedCall
}

type queuedCall struct {
	operation string
	params    url.Values
	stack     uint64
	admit     chan struct{}
	rank      uint64
}

// awaitOrder holds a call until the driver admits it.
func (r *run) awaitOrder(c passage) {
	var admit chan struct{}
	r.locked(func() {
		q := &r.calls.queue
		if c.isDrivers() || !r.open || r.over || r.turns != nil || !r.ordersCalls {
			return
		}
		admit = make(chan struct{})
		q.arrived = append(q.arrived, queuedCall{operation: c.Operation, params: c.Params, stack: c.Stack, admit: admit})
	})
	if admit != nil {
		r.bubble.Wake()
		r.bubble.Hold(admit)
	}
}

// listIndex matches the position in a parameter's name, as in Tags.member.2.Key.
var listIndex = regexp.MustCompile(`\.\d+`)

// rankFor depends on the trace's seed, so that other traces try other orders. It does not depend on the order of a list,
// which is often a map's.
func (c queuedCall) rankFor(seed int) uint64 {
	var params []string
	for name, values := range c.params {
		if name != "ClientToken" { // the SDK makes it up
			params = append(params, fmt.Sprint(listIndex.ReplaceAllString(name, ""), values))
		}
	}
	slices.Sort(params)
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, seed, c.operation, params, seed)
	return hash.Sum64()
}

func sortCalls(calls []queuedCall, seed int) {
	if len(calls) < 2 { // most calls come alone, and ranking is costly
		return
	}
	for i := range calls {
		calls[i].rank = calls[i].rankFor(seed)
	}
	slices.SortFunc(calls, func(a, b queuedCall) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.stack, b.stack)) })
}

// admitCall lets the next waiting call go ahead, and reports whether there was one.
func (r *run) admitCall() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	q := &r.calls.queue
	if r.calls.hold != nil && !r.over {
		return false
	}
	if len(q.batch) == 0 {
		q.batch, q.arrived = q.arrived, nil
		sortCalls(q.batch, r.history.Trace.Layout.Seed)
	}
	if len(q.batch) == 0 {
		return false
	}
	close(q.batch[0].admit)
	q.batch = q.batch[1:]
	return true
}

// yield lets the controller get as far as it can with no time passing.
func (r *run) yield() {
	r.bubble.Progress()
	for r.bubble.Yield(); r.admitCall(); {
		r.bubble.Yield()
	}
}
