package asgclient

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// errUnseen sends a call out of the queue to look for instances that the client has never seen, so that its wait holds
// up no other caller.
var errUnseen = fmt.Errorf("%w: the group does not list the instance yet", ErrBusy)

var instanceID = regexp.MustCompile(`^i-([0-9a-f]{8}|[0-9a-f]{17})$`)

// writeEach submits a write for each distinct instance. The error wraps the cause of every failure.
func (c *Client) writeEach(group string, by call, ids []string) ([]TerminateResult, error) {
	began, ids := time.Now(), distinct(ids)
	err := c.checkIDs(by.ctx, ids, group)
	byID := map[string]*write{}
	for todo := ids; len(todo) > 0; {
		var writes []*write
		for _, id := range todo {
			byID[id] = &write{id: id, err: err}
			writes = append(writes, byID[id])
		}
		if err != nil {
			break
		}
		c.submit(group, by, writes...)
		todo = filter(todo, func(id string) bool { return errors.Is(byID[id].err, errUnseen) && !by.searched })
		by.searched, err = c.findUnseen(by.ctx, group, todo, began)
	}
	results, errs, seen := make([]TerminateResult, len(ids)), []error{err}, map[string]bool{}
	for i, id := range ids {
		w := byID[id]
		results[i] = TerminateResult{ID: id, Ended: w.applied && w.err == nil, Err: w.err}
		if w.err != nil && !errors.Is(w.err, err) && isNew(seen, w.err.Error()) {
			errs = append(errs, fmt.Errorf("%s: %w", id, w.err))
		}
	}
	err = errors.Join(errs...)
	c.report(by.ctx, EventOutcome, group, by.method, time.Since(began), err)
	return results, err
}

// findUnseen asks where instances belong. One that existed when the caller named it has gone if a read a window later
// finds it nowhere. Before then it may have launched a moment ago, so findUnseen waits, and is not conclusive.
func (c *Client) findUnseen(ctx context.Context, group string, ids []string, namedAt time.Time) (conclusive bool, _ error) {
	c.locked(func() { ids = filter(ids, c.cacheOf(group).isUnseen) })
	conclusive = c.window.passed(namedAt, time.Now())
	places, err := c.locate(ctx, ids)
	for _, id := range ids {
		if p, found := places[id]; found && (p.group != group || !isMember(p.state)) {
			return false, fmt.Errorf("%w: %s is %s in %q", ErrNotMember, id, p.state, p.group)
		}
	}
	if err != nil || len(ids) == 0 {
		return false, err
	} else if !conclusive {
		return false, c.sleep(ctx, time.Until(c.window.after(namedAt)), forNewMember, group)
	}
	gone := filter(ids, func(id string) bool { return places[id].group == "" || isLeaving(places[id].state) })
	c.locked(func() { c.cacheOf(group).depart(gone, false) })
	return true, nil
}

// members reads the group, and finishes the writes that can have no request, with ifLeft for an instance that has left
// or is leaving. It marks those that AWS is likely to refuse to go alone, so that they cannot fail the others.
func (t *turn) members(ctx context.Context, n need, ifLeft error) (v View, err error) {
	if _, err = t.view(ctx, n); err != nil {
		return v, err
	}
	t.locked(func() {
		g := t.group
		v = g.view()
		stopped := map[*call]error{}
		var leaving []string
		for _, w := range filter(t.writes, isOpen) {
			switch in, listed := v.Instance(w.id); {
			case g.isUnseen(w.id) && !instanceID.MatchString(w.id):
				g.finish(w, fmt.Errorf("%w: %q is not an instance ID", ErrInvalid, w.id))
			case g.isUnseen(w.id) && w.call.searched:
				g.finish(w, errUnseen)
			case g.isUnseen(w.id):
				stopped[w.call] = errUnseen
			case !listed:
				g.finish(w, ifLeft)
			case isLeaving(in.State):
				leaving = append(leaving, w.id) // the caller hears that it is leaving, so it must stay so
				g.finish(w, ifLeft)
			case !isMember(in.State):
				stopped[w.call] = fmt.Errorf("%w: %s is %s", ErrNotMember, w.id, in.State)
			default:
				w.alone = w.alone || !isAtRest(in.State)
			}
		}
		g.depart(leaving, true)
		for _, w := range filter(t.writes, func(w *write) bool { return stopped[w.call] != nil }) {
			g.finish(w, stopped[w.call])
		}
		seen := map[string]bool{} // a second caller for an instance waits, and finds it done
		t.writes = filter(t.writes, func(w *write) bool { return isOpen(w) && isNew(seen, w.id) })
	})
	return v, nil
}

// sendEach is sendShared for writes to instances.
func (t *turn) sendEach(ctx context.Context, limit, room int, build func(units int) request) error {
	err := t.sendShared(ctx, limit, room, build)
	if errors.Is(err, errGone) {
		t.locked(func() { t.group.depart(idsOf(t.writes), false) })
		return errPlanAgain
	}
	return err
}

func idsOf(writes []*write) (ids []string) {
	for _, w := range writes {
		ids = append(ids, w.id)
	}
	return ids
}

// isMember reports whether AWS takes calls for an instance that it lists under a group.
func isMember(s capacity.State) bool {
	return willEnd(s) && !s.IsWarm()
}

// isAtRest reports whether a member has no activity under way, for which AWS would refuse to terminate it.
func isAtRest(s capacity.State) bool {
	return s == capacity.InService || s == capacity.Standby || s == capacity.TerminatingRetained
}
