package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// knowledge follows what the controller has been in a position to know of one group, going by the replies that it got,
// and opens and closes excuses as it goes. proptest.SizeAgrees says in words what this file does.
type knowledge struct {
	*history.History
	rules  Rules
	group  string
	actors map[string]bool
	found  *excuses

	position int
	now      time.Time
	process  int
	open     []excuse
	step     stepNews
	// oldBounds is set while it may hold a min or max that someone else has changed. Only a read puts that right.
	oldBounds bool

	resizedAt time.Time // the last change of size
	hiddenAt  time.Time // the last that the controller was not told of
	foreignAt time.Time // the last that was not its own
	boundsAt  time.Time // the last of min or max that was not its own
	wroteAt   time.Time
	listedAt  time.Time // the moment that its list of instances is sure to be newer than

	leaving map[string]time.Time // when each instance began to terminate
	removed map[string]bool      // instances whose termination was acknowledged to this process
	writes  map[*history.Call]write
}

// stepNews is what one step, or two that overlap, told the controller or kept from it.
type stepNews struct {
	read       *history.Call // a fresh read that nothing has overtaken since
	readAny    bool          // there was a fresh read, even if too soon after a write to be trusted
	hidden     excuse        // for what happened behind its back
	hiddenFrom int           // the position of the latest such thing
	held       time.Duration // how long the harness kept its calls waiting
	wrote      bool
	faulted    bool
	moved      bool // its own write changed the size
	set        bool // an absolute size was acknowledged, and nothing has overtaken it
	terminated bool // a termination was acknowledged
	inDoubt    bool // the last write got no answer

	ended []string // the instances that its own calls began to terminate
}

// write is what the controller knew as it sent a call.
type write struct {
	excuse excuse
	// surprised is set if it names an instance that had begun to leave without the controller's knowledge.
	surprised bool
}

const terminateInGroup = "TerminateInstanceInAutoScalingGroup"

func (k *knowledge) take(fact history.Fact) {
	switch f := fact.(type) {
	case history.Begin:
		k.step = stepNews{}
		if f.Verb == trace.Restart {
			k.restart()
		}
	case history.Remark:
		k.step.held += f.Took
	case history.Send:
		if f.IsWrite() {
			k.send(f.Call)
		}
	case history.Reply:
		k.step.faulted = k.step.faulted || f.Faulted()
		if k.actors[f.Actor] && f.IsWrite() {
			k.wrote(f.Call)
		} else if k.actors[f.Actor] && f.Lists(k.group) && f.Succeeded() {
			k.read(f.Call)
		}
	case *history.Event:
		if f.Group == k.group {
			k.observe(f)
		}
	case history.Finish:
		k.finish(f.Step)
	}
}

// restart is the start of a new process, to which all that the last one did is someone else's doing.
func (k *knowledge) restart() {
	k.open = []excuse{notYetRead}
	k.hiddenAt, k.foreignAt = k.resizedAt, k.resizedAt
	k.wroteAt, k.listedAt = time.Time{}, time.Time{}
	k.process++
	k.removed = map[string]bool{}
}

func (k *knowledge) begin(x excuse) {
	if !slices.Contains(k.open, x) {
		k.open = append(k.open, x)
	}
}

func (k *knowledge) end(x excuse) {
	k.open = slices.DeleteFunc(k.open, func(open excuse) bool { return open == x })
}

// inform ends every excuse for not knowing.
func (k *knowledge) inform() {
	k.open = slices.DeleteFunc(k.open, func(x excuse) bool { return x != alreadyWrong })
}

// first returns the first open excuse that holds under the rules and applies.
func (k *knowledge) first(applies func(excuse) bool) excuse {
	for _, x := range k.open {
		if (!k.rules.StrictSize || x.holdsForStrict()) && applies(x) {
			return x
		}
	}
	return ""
}

// hide takes in something that the controller has no way to suspect.
func (k *knowledge) hide(x excuse) {
	k.begin(x)
	k.step.hidden, k.step.hiddenFrom, k.step.set, k.step.read = x, k.position, false, nil
}

func (k *knowledge) observe(event *history.Event) {
	switch e := event.Event.(type) {
	case capacity.InstanceChanged:
		if beginsToTerminate(e) {
			if k.leaving == nil {
				k.leaving = map[string]time.Time{}
			}
			k.leaving[e.Instance.ID] = k.now
			if by := event.By; by != nil && by.Operation == terminateInGroup && slices.Contains(by.Instances, e.Instance.ID) {
				k.step.ended = append(k.step.ended, e.Instance.ID)
			}
		}
	case capacity.Resized:
		if event.By != nil {
			k.found.forLowering[event] = k.excuseForLowering(event.By, e)
		}
		k.resizedAt = k.now
		switch call := event.By; {
		case call == nil || !k.actors[call.Actor] || call.Process != k.process:
			k.hide(otherWriter)
			k.hiddenAt, k.foreignAt = k.now, k.now
			if e.From.Min != e.To.Min || e.From.Max != e.To.Max {
				k.boundsAt, k.oldBounds = k.now, true
			}
		case call.Met(trace.LateWrite):
			// A controller that saw the error should read again, but one that has done so cannot know that it was too soon.
			if read, _ := k.LastRead(k.group, k.position); call.Owner != nil && call.Owner.Err != nil && read < call.Position {
				k.hide(lateAfterError)
			} else {
				k.hide(lateWrite)
			}
			k.hiddenAt = k.now
		default:
			k.step.moved = true
		}
	}
}

func (k *knowledge) excuseForLowering(call *history.Call, e capacity.Resized) excuse {
	w, late := k.writes[call], call.Met(trace.LateWrite)
	switch {
	case e.Reason == capacity.ReasonDelete:
		return ""
	case e.Reason != capacity.ReasonRequest && late && !k.foreignAt.Before(call.At):
		return otherWriter // it could not have seen a change that came after it was sent
	case e.Reason != capacity.ReasonRequest:
		return w.excuse
	case !w.surprised && !late || k.namedBefore(call):
		return ""
	}
	return alreadyLeaving
}

// namedBefore reports whether another such write, which may have taken effect, has named one of a call's instances.
func (k *knowledge) namedBefore(call *history.Call) bool {
	for other := range k.writes {
		if other != call && other.Operation == call.Operation && (other.Applied || other.Met(trace.LateWrite)) &&
			slices.ContainsFunc(other.Instances, func(id string) bool { return slices.Contains(call.Instances, id) }) {
			return true
		}
	}
	return false
}

func (k *knowledge) read(call *history.Call) {
	if !call.Met(trace.StaleRead) {
		k.step.readAny = true
		// A careful controller distrusts a read that soon after a write, and a later page may not hold the group. Of
		// two callers, the one that writes need not be the one that read.
		if call.At.Add(-k.step.held).Sub(k.wroteAt) > 2*k.Lag && call.During.Overlaps == nil &&
			!call.Sent("NextToken") && k.now.Equal(call.At) {
			k.step.read = call
		}
		return
	}
	asOf := call.At.Add(-k.Lag)
	k.oldBounds = k.oldBounds || !k.boundsAt.Before(asOf)
	if !k.foreignAt.Before(asOf) {
		k.hide(otherWriter)
	} else if !k.hiddenAt.Before(asOf) {
		k.hide(staleRead)
	}
	if k.listedAt.After(asOf) {
		k.listedAt = asOf
	}
}

// excuseForWrite returns what would cover a write that is sent now. A fresh read in the same step leaves nothing.
func (k *knowledge) excuseForWrite() excuse {
	if k.step.read != nil {
		return ""
	}
	return k.first(excuse.coversWrites)
}

func (k *knowledge) send(call *history.Call) {
	leftUnseen := func(id string) bool {
		since, leaving := k.leaving[id]
		return leaving && !k.removed[id] && !since.Before(k.listedAt)
	}
	w := write{excuse: k.excuseForWrite(), surprised: slices.ContainsFunc(call.Instances, leftUnseen)}
	// A removal that sets the size counts each of its instances, though the write names none.
	if s := call.Owner; s != nil && call.Sent("DesiredCapacity") && !k.step.readAny && slices.ContainsFunc(s.Targets, leftUnseen) {
		w.excuse = cmp.Or(w.excuse, alreadyLeaving)
	}
	k.writes[call], k.step.wrote = w, true
}

func (k *knowledge) wrote(call *history.Call) {
	k.wroteAt, k.step.inDoubt = call.At, call.Unanswered()
	if !call.Succeeded() || !slices.Contains(call.Groups, k.group) {
		return
	}
	k.step.set = k.step.set || call.Sent("DesiredCapacity") && k.step.hiddenFrom < call.Position
	if call.Operation != terminateInGroup {
		return
	}
	k.step.terminated = true
	for _, id := range call.Instances {
		k.removed[id] = true
	}
	// When an SDK's retry finds the instance leaving by the first attempt, the controller has still counted right.
	retried := k.step.moved && k.step.faulted && len(call.Instances) == 1 && slices.Contains(k.step.ended, call.Instances[0])
	if k.writes[call].surprised && !retried {
		k.hide(alreadyLeaving)
	}
}

func (k *knowledge) finish(s *history.Step) {
	if s.Verb.Resizes() && s.GroupName == k.group {
		k.found.forRequest[s] = k.excuseForRequest(s)
		if k.oldBounds && (k.Able.Refresh || k.step.read == nil) {
			k.found.forRequest[s] = otherBounds
		}
	}
	if s.Overlaps != nil && !s.Second {
		return
	}
	k.conclude(s)
	belief, ok := s.Desired[k.group]
	if !ok {
		return
	}
	desired := k.GroupAt(k.group, k.position).Size.Desired
	// A controller with no refresh has only its other methods' reads to go by.
	readLazily := k.step.read != nil && s.Succeeded() && !k.Able.Refresh && !k.Able.Reconcile
	if (belief == capacity.Exactly(desired) || readLazily) && k.step.hidden == "" {
		k.end(notYetRead)
	}
	if belief.Contains(desired) {
		k.end(alreadyWrong)
	}
	x := k.first(func(x excuse) bool { return x != alreadyWrong })
	// A goroutine that has just written may be about to update the cache.
	if background := k.Able.Run || s.Verb.PassesTime() && k.step.wrote; x == "" && background && k.now.Sub(k.wroteAt) <= k.Lag {
		x = writeUnderWay
	}
	k.found.forBelief[stepAndGroup{s, k.group}] = x
	if x == "" && !belief.Contains(desired) && k.rules.KeepGoing {
		k.begin(alreadyWrong)
	}
}

// excuseForRequest goes by the step's writes or, if it has none, by what it would have had for one.
func (k *knowledge) excuseForRequest(s *history.Step) excuse {
	found, wrote := k.step.hidden, false
	for _, call := range s.Calls {
		w, ok := k.writes[call]
		found, wrote = cmp.Or(found, w.excuse), wrote || ok
	}
	switch {
	case found != "" || wrote:
		return found
	case k.Able.Refresh && !k.step.readAny && slices.Contains(k.open, notYetRead):
		return notYetRead // it may decline until its first refresh
	}
	return k.excuseForWrite()
}

// conclude opens and closes excuses by how a step has ended.
func (k *knowledge) conclude(s *history.Step) {
	news, able := k.step, k.Able
	failed := s.Err != nil || s.Crashed || s.Overlaps != nil && s.Overlaps.Err != nil
	// No error reaches the harness from a goroutine of the controller's own, so there the last write speaks for it.
	unattended := able.Run || s.Verb.PassesTime()
	refreshes := s.Refreshes() && s.Overlaps == nil || able.Run && !able.Refresh && !able.Reconcile && s.Verb.PassesTime()
	switch {
	case failed || news.inDoubt && unattended:
		if news.moved {
			k.begin(failedWrite)
			k.hiddenAt = k.resizedAt
		}
	case refreshes && news.read != nil && !news.faulted && news.hidden == "":
		k.inform()
		k.oldBounds = false
		k.listedAt, k.found.trustedRead[stepAndGroup{s, k.group}] = news.read.At, news.read.Position
	case s.Overdue && !news.faulted && k.resizedAt.Before(k.waitBefore(s).Began):
		k.inform()
		k.oldBounds = false
		k.found.trustedRead[stepAndGroup{s, k.group}] = k.waitBefore(s).From
	case news.set:
		k.inform()
	case news.terminated || news.moved && !news.faulted:
		k.end(failedWrite)
	}
}

// waitBefore returns the step in which an overdue refresh's cache had its time to expire.
func (k *knowledge) waitBefore(s *history.Step) *history.Step {
	return k.Entries[s.From-1].During
}
