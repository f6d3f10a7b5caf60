package sqs

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
)

type queue struct {
	name       string
	serial     int // tells it from earlier queues of its name
	attributes map[string]string
	tags       api.Tags

	created, modified, purged time.Time

	// Each message is in messages, and in one of the two lists.
	messages map[int]*message // by serial
	visible  []*message       // oldest first
	hidden   []*message       // soonest to be visible first
	bytes    int              // that the messages count for
}

type message struct {
	serial           int
	id, body, sender string
	source           string // the ARN of the queue that it left as a dead letter
	attributes       pairs[attributeValue]
	sent, visibleAt  time.Time

	receives                    int
	firstReceived, lastReceived time.Time
	// Each fault has one chance at a message, so that a fault with no end still lets it through.
	askedLate, askedDuplicate bool
}

// bytes estimates the memory that the message takes.
func (m *message) bytes() int {
	const perMessage, perAttribute = 300, 100
	size := perMessage + len(m.body)
	for name, a := range m.attributes {
		size += perAttribute + len(name) + len(a.DataType) + len(a.StringValue) + len(a.BinaryValue)
	}
	return size
}

// maxStored is the most bytes of messages that senders can leave on all queues together. AWS has no such limit.
const maxStored = 256 << 20

func (s *Service) hasRoom(now time.Time, m *message) bool {
	stored := m.bytes()
	for _, q := range s.queues {
		stored += q.bytes
	}
	if stored > maxStored { // some may have expired since their queue was last used
		for _, q := range s.queues {
			before := q.bytes
			q.catchUp(now)
			stored -= before - q.bytes
		}
	}
	return stored <= maxStored
}

func byAge(a, b *message) int { return cmp.Or(a.sent.Compare(b.sent), a.serial-b.serial) }

func byVisibleAt(a, b *message) int {
	return cmp.Or(a.visibleAt.Compare(b.visibleAt), a.serial-b.serial)
}

// add puts a message on a queue, to be visible after a delay. A copy keeps the id and time of its original.
func (s *Service) add(q *queue, now time.Time, delay time.Duration, m *message) {
	s.made++
	m.serial = s.made
	if m.id == "" {
		m.id, m.sent = s.account.UUID("message", m.serial), now
	}
	q.hide(m, now.Add(delay))
	q.catchUp(now)
}

// hide moves a message, wherever it is, to the hidden ones.
func (q *queue) hide(m *message, until time.Time) {
	q.remove(m)
	m.visibleAt = until
	q.bytes += m.bytes()
	q.messages[m.serial], q.hidden = m, insert(q.hidden, m, byVisibleAt)
}

func (q *queue) remove(m *message) {
	if q.messages[m.serial] != nil {
		q.bytes -= m.bytes()
	}
	delete(q.messages, m.serial)
	q.visible, q.hidden = without(q.visible, m, byAge), without(q.hidden, m, byVisibleAt)
}

// catchUp shows the messages whose time has come, and drops the visible ones that have been kept long enough.
func (q *queue) catchUp(now time.Time) {
	for len(q.hidden) > 0 && !q.hidden[0].visibleAt.After(now) {
		m := q.hidden[0]
		q.visible, q.hidden = insert(q.visible, m, byAge), without(q.hidden, m, byVisibleAt)
	}
	for len(q.visible) > 0 && q.expired(q.visible[0], now) {
		q.remove(q.visible[0])
	}
}

func (q *queue) expired(m *message, now time.Time) bool {
	return now.Sub(m.sent) >= q.seconds(retentionPeriod)
}

func insert(list []*message, m *message, order func(a, b *message) int) []*message {
	at, _ := slices.BinarySearchFunc(list, m, order)
	return slices.Insert(list, at, m)
}

func without(list []*message, m *message, order func(a, b *message) int) []*message {
	switch at, found := slices.BinarySearchFunc(list, m, order); {
	case !found:
		return list
	case at == 0: // the usual case, which must not move all the others
		list[0] = nil
		return list[1:]
	default:
		return slices.Delete(list, at, at+1)
	}
}
