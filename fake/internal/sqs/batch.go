package sqs

import (
	"cmp"
	"encoding/xml"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// entry is embedded in every entry of a batch.
type entry struct{ ID string }

func (e entry) entryID() string { return e.ID }

type batchOutput struct {
	Successful []succeeded
	Failed     []failed `xml:"BatchResultErrorEntry"`
}

type succeeded struct {
	XMLName xml.Name `json:"-"` // it depends on the operation
	receipt
}

type failed struct {
	ID            string `json:"Id" xml:"Id"`
	SenderFault   bool
	Code, Message string
}

// batch carries out each entry by itself, unless the batch as a whole is refused (SQS-15).
func batch[E interface{ entryID() string }](c *call, entries []E, run func(E) (any, error)) (any, error) {
	const maxEntries = 10
	err := cmp.Or(
		texts.SQSBatchEmpty.If(len(entries) == 0, c.Action),
		texts.SQSBatchTooMany.If(len(entries) > maxEntries, len(entries)))
	seen := map[string]bool{}
	for _, e := range entries {
		id := e.entryID()
		err = cmp.Or(err, texts.SQSBatchID.If(!plainName.MatchString(id)), texts.SQSBatchIDRepeated.If(seen[id], id))
		seen[id] = true
	}
	if err != nil {
		return nil, err
	}
	out := batchOutput{[]succeeded{}, []failed{}}
	for _, e := range entries {
		output, err := run(e)
		if refusal := api.RefusalIn(err); refusal != nil {
			out.Failed = append(out.Failed, failed{e.entryID(), true, refusal.Code, refusal.Message})
			continue
		}
		done, _ := output.(receipt)
		done.EntryID = e.entryID()
		out.Successful = append(out.Successful, succeeded{xml.Name{Local: c.Action + "ResultEntry"}, done})
	}
	return out, nil
}

type sendEntry struct {
	entry
	outgoing
}

func (c *call) sendBatch(q *queue, in *struct {
	Entries []sendEntry `wire:"SendMessageBatchRequestEntry"`
},
) (any, error) {
	size := 0
	for _, e := range in.Entries {
		size += e.size()
	}
	if size > maxMessageBytes {
		return nil, texts.SQSBatchTooLong.Err(maxMessageBytes)
	}
	return batch(c, in.Entries, func(e sendEntry) (any, error) { return c.sendMessage(q, &e.outgoing) })
}

type deleteEntry struct {
	entry
	handleInput
}

func (c *call) deleteBatch(q *queue, in *struct {
	Entries []deleteEntry `wire:"DeleteMessageBatchRequestEntry"`
},
) (any, error) {
	return batch(c, in.Entries, func(e deleteEntry) (any, error) { return c.deleteMessage(q, &e.handleInput) })
}

type visibilityEntry struct {
	entry
	visibilityChange
}

func (c *call) changeVisibilityBatch(q *queue, in *struct {
	Entries []visibilityEntry `wire:"ChangeMessageVisibilityBatchRequestEntry"`
},
) (any, error) {
	return batch(c, in.Entries, func(e visibilityEntry) (any, error) { return c.changeVisibility(q, &e.visibilityChange) })
}
