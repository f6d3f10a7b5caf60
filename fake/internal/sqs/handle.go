package sqs

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// handleFormat is what a receipt handle says, under its base64. So a queue need not remember the handles that it issued.
const handleFormat = "queue %d message %d receive %d."

var base64Letters = regexp.MustCompile(`^[A-Za-z0-9+/=]+$`)

func (q *queue) handleOf(m *message) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, handleFormat, q.serial, m.serial, m.receives))
}

// find returns the message that a handle was issued for, or nil if it has gone, and whether the handle is its latest.
func (q *queue) find(handle string) (m *message, latest bool, err error) {
	var queueSerial, serial, receives int
	text, _ := base64.StdEncoding.DecodeString(handle) // what does not decode does not scan
	_, err = fmt.Sscanf(string(text), handleFormat, &queueSerial, &serial, &receives)
	switch {
	case handle == "":
		return nil, false, texts.SQSMissing.Err("ReceiptHandle")
	case !base64Letters.MatchString(handle):
		return nil, false, texts.SQSHandleNotBase64.Err()
	case err != nil:
		return nil, false, texts.SQSHandleUnknown.Err(query.Quote(handle))
	case queueSerial != q.serial:
		return nil, false, texts.SQSHandleElsewhere.Err(query.Quote(handle))
	}
	m = q.messages[serial]
	return m, m != nil && m.receives == receives, nil
}

type handleInput struct{ ReceiptHandle string }

// deleteMessage succeeds with any handle that the queue issued. With an older one AWS "might not" delete, and this never
// does: of the two outcomes, that is the one that finds bugs (SQS-13).
func (*call) deleteMessage(q *queue, in *handleInput) (any, error) {
	m, latest, err := q.find(in.ReceiptHandle)
	if latest {
		q.remove(m)
	}
	return nil, err
}

type visibilityChange struct {
	ReceiptHandle     string
	VisibilityTimeout *int
}

func (c *call) changeVisibility(q *queue, v *visibilityChange) (any, error) { // SQS-14
	if v.VisibilityTimeout == nil {
		return nil, texts.SQSMissing.Err(visibilityTimeout)
	}
	if err := checkRange(visibilityTimeout, v.VisibilityTimeout, 0, maxVisibilitySeconds); err != nil {
		return nil, err
	}
	until := c.Now.Add(time.Duration(*v.VisibilityTimeout) * time.Second)
	switch m, _, err := q.find(v.ReceiptHandle); {
	case err != nil:
		return nil, err
	case m == nil || q.expired(m, c.Now):
		return nil, texts.SQSMessageGone.Err(v.ReceiptHandle)
	case until.Sub(m.lastReceived) > maxVisibilitySeconds*time.Second:
		return nil, texts.SQSHiddenTooLong.Err(*v.VisibilityTimeout)
	default:
		q.hide(m, until)
		return nil, nil
	}
}
