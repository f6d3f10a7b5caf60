package sqs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type receiveInput struct {
	MaxNumberOfMessages, VisibilityTimeout, WaitTimeSeconds *int

	AttributeNames, MessageSystemAttributeNames, MessageAttributeNames []string

	ReceiveRequestAttemptID string // it means nothing to a standard queue
}

type receiveOutput struct {
	Messages []received `json:",omitempty" xml:"Message"`
}

type received struct {
	ID                             string `json:"MessageId" xml:"MessageId"`
	ReceiptHandle, MD5OfBody, Body string

	Attributes             pairs[string]         `json:",omitempty" xml:"Attribute"`
	MD5OfMessageAttributes string                `json:",omitempty" xml:",omitempty"`
	MessageAttributes      pairs[attributeValue] `json:",omitempty" xml:"MessageAttribute"`
}

// poll is a ReceiveMessage call. It is kept in the service's list for as long as it waits.
type poll struct {
	*call
	*receiveInput
	queue    *queue
	limit    int
	deadline time.Time
	answer   func(query.Reply, error)
}

func (c *call) receiveMessage(q *queue, in *receiveInput) (any, error) {
	p := &poll{call: c, receiveInput: in, queue: q, limit: api.ValueOr(in.MaxNumberOfMessages, 1)}
	p.deadline = c.Now.Add(q.secondsOr(in.WaitTimeSeconds, waitTime))
	wait := api.ValueOr(in.WaitTimeSeconds, 0)
	if err := cmp.Or(
		texts.SQSMaxMessages.If(p.limit < 1 || p.limit > 10, p.limit),
		texts.SQSWaitTime.If(wait < 0 || wait > maxWaitSeconds, wait),
		checkRange(visibilityTimeout, in.VisibilityTimeout, 0, maxVisibilitySeconds),
	); err != nil {
		return nil, err
	}
	out, done := p.try(c.Now)
	if !done {
		c.polls = append(c.polls, p)
		p.answer = c.Caller.Defer(func() { c.polls = api.Remove(c.polls, p) })
	}
	return out, nil
}

// try takes what there is to receive, and reports whether the poll is over: it does not wait to fill a batch (SQS-10).
func (p *poll) try(now time.Time) (out receiveOutput, done bool) {
	q := p.queue
	q.catchUp(now)
	var newestFirst bool
	if len(q.visible) > 1 {
		_, newestFirst = p.Caller.Hit(query.ReverseOrder)
	}
	for len(q.visible) > 0 && len(out.Messages) < p.limit {
		m := q.visible[0]
		if newestFirst {
			m = q.visible[len(q.visible)-1]
		}
		if !p.setsAside(m, now) {
			out.Messages = append(out.Messages, p.take(m, now))
		}
	}
	return out, len(out.Messages) > 0 || !now.Before(p.deadline)
}

// setsAside moves a message out of the way if it is a dead letter or is to be late, and reports whether it did.
func (p *poll) setsAside(m *message, now time.Time) bool {
	if target, receives := p.redrive(p.queue.attributes[redrivePolicy]); target != nil && m.receives >= receives {
		p.queue.remove(m)
		m.source = p.ARN(p.queue.name) // its count of receives goes on (SQS-18)
		p.add(target, now, 0, m)
		return true
	}
	if m.askedLate {
		return false
	}
	m.askedLate = true
	delay, late := p.Caller.Hit(query.LateMessage)
	if late {
		p.queue.hide(m, now.Add(delay))
	}
	return late
}

// take hands a message over, and hides it (SQS-11).
func (p *poll) take(m *message, now time.Time) received {
	q := p.queue
	if m.receives++; m.firstReceived.IsZero() {
		m.firstReceived = now
	}
	m.lastReceived = now
	q.hide(m, now.Add(q.secondsOr(p.VisibilityTimeout, visibilityTimeout)))
	if !m.askedDuplicate {
		m.askedDuplicate = true
		if delay, hit := p.Caller.Hit(query.DuplicateMessage); hit { // SQS-12: deleting one does not delete the other
			duplicate := *m
			p.made++
			duplicate.serial = p.made
			q.hide(&duplicate, now.Add(delay))
		}
	}
	system := map[string]string{
		"SenderId":                         m.sender,
		"SentTimestamp":                    strconv.FormatInt(m.sent.UnixMilli(), 10),
		"ApproximateReceiveCount":          strconv.Itoa(m.receives),
		"ApproximateFirstReceiveTimestamp": strconv.FormatInt(m.firstReceived.UnixMilli(), 10),
	}
	if m.source != "" {
		system["DeadLetterQueueSourceArn"] = m.source
	}
	attributes := m.attributes.only(p.wants)
	return received{
		ID: m.id, ReceiptHandle: q.handleOf(m), MD5OfBody: digest([]byte(m.body)), Body: m.body,
		MessageAttributes: attributes, MD5OfMessageAttributes: attributesDigest(attributes),
		Attributes: askedFor(system, slices.Concat(p.AttributeNames, p.MessageSystemAttributeNames)),
	}
}

// wants reports whether the poll asks for a message attribute: by name, as All or .*, or by a prefix such as bar.*.
func (p *poll) wants(name string) bool {
	return slices.ContainsFunc(p.MessageAttributeNames, func(asked string) bool {
		prefix, wild := strings.CutSuffix(asked, "*")
		return asked == name || asked == "All" || wild && strings.HasPrefix(name, strings.TrimSuffix(prefix, "."))
	})
}

// Next returns when a long poll may next end: at its deadline, or when its queue has a message to show.
func (s *Service) Next() (next time.Time, ok bool) {
	for _, p := range s.polls {
		due := p.deadline
		for _, list := range [][]*message{p.queue.visible, p.queue.hidden} {
			if len(list) > 0 && list[0].visibleAt.Before(due) {
				due = list[0].visibleAt
			}
		}
		if !ok || due.Before(next) {
			next, ok = due, true
		}
	}
	return next, ok
}

// CatchUp answers the long polls that can be answered by now, oldest first.
func (s *Service) CatchUp(now time.Time) {
	s.polls = slices.DeleteFunc(s.polls, func(p *poll) bool {
		out, done := p.try(now)
		if done {
			p.answer(p.Reply(out), nil)
		}
		return done
	})
}

// Close tells every long poll that its queue has gone.
func (s *Service) Close() { s.endPolls(func(*poll) bool { return true }) }

func (s *Service) endPolls(ends func(*poll) bool) {
	s.polls = slices.DeleteFunc(s.polls, func(p *poll) bool {
		if ends(p) {
			p.answer(nil, p.noQueue())
		}
		return ends(p)
	})
}
