package sqs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// coolOff is how long a deleted queue's name, or a second purge, is refused.
const coolOff = time.Minute

// plainName is the form of a queue's name, and of the id of an entry in a batch.
var plainName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,80}$`)

type urlOutput struct {
	QueueURL string `json:"QueueUrl" xml:"QueueUrl"`
}

type createInput struct {
	QueueName        string
	Attributes, Tags map[string]string
}

func (c *call) createQueue(in *createInput) (any, error) {
	err := c.create(c.Now, in.QueueName, in.Attributes, in.Tags)
	return urlOutput{c.URL(c.Caller.Endpoint(), in.QueueName)}, err
}

// Seed adds a queue as CreateQueue does. A visibility timeout of zero means the default.
func (s *Service) Seed(now time.Time, name string, timeout time.Duration) error {
	attributes := map[string]string{}
	if timeout != 0 {
		attributes[visibilityTimeout] = strconv.FormatFloat(timeout.Seconds(), 'f', -1, 64)
	}
	return s.create(now, name, attributes, nil)
}

// create makes a queue, unless one with that name and those attributes exists (SQS-04).
func (s *Service) create(now time.Time, name string, attributes, sentTags map[string]string) error {
	switch {
	case name == "":
		return texts.SQSMissing.Err("QueueName")
	case strings.EqualFold(attributes["FifoQueue"], "true"):
		return query.Unmodelled("FIFO queues")
	case !plainName.MatchString(name):
		return texts.SQSQueueName.Err(query.Quote(name))
	}
	tags, err := addTags(nil, sentTags)
	if err := cmp.Or(s.checkAttributes(name, attributes), err); err != nil {
		return err
	}
	if q := s.queues[name]; q != nil {
		for attribute, value := range api.Sorted(attributes, nil) {
			err = cmp.Or(err, texts.SQSQueueExists.If(q.attributes[attribute] != value, attribute))
		}
		return err
	}
	if at, ok := s.deleted[name]; ok && now.Sub(at) < coolOff {
		return texts.SQSDeletedRecently.Err()
	}
	s.made++
	q := &queue{
		name: name, serial: s.made, created: now, attributes: defaultAttributes(), tags: tags, messages: map[int]*message{},
	}
	q.set(now, attributes)
	api.Put(&s.queues, name, q)
	delete(s.deleted, name)
	return nil
}

func (c *call) getQueueURL(in *struct{ QueueName, QueueOwnerAWSAccountID string }) (any, error) {
	switch {
	case in.QueueName == "":
		return nil, texts.SQSMissing.Err("QueueName")
	case c.queues[in.QueueName] == nil || cmp.Or(in.QueueOwnerAWSAccountID, c.account.ID) != c.account.ID:
		return nil, c.noQueue()
	}
	return urlOutput{c.URL(c.Caller.Endpoint(), in.QueueName)}, nil
}

func (c *call) listQueues(in *struct {
	QueueNamePrefix, NextToken string
	MaxResults                 *int
},
) (any, error) {
	const maxResults = 1000
	pager, err := c.Pager(in.NextToken, api.ValueOr(in.MaxResults, maxResults), texts.SQSNextToken)
	if err := cmp.Or(checkRange("MaxResults", in.MaxResults, 1, maxResults), err); err != nil {
		return nil, err
	}
	named := func(q *queue) bool { return strings.HasPrefix(q.name, in.QueueNamePrefix) }
	queues, token := api.Page(pager, api.Sorted(c.queues, named))
	if in.MaxResults == nil { // SQS-06
		token = ""
	}
	return struct {
		QueueURLs []string `json:"QueueUrls,omitempty" xml:"QueueUrl"`
		NextToken string   `json:",omitempty" xml:",omitempty"`
	}{api.Each(queues, func(q *queue) string { return c.URL(c.Caller.Endpoint(), q.name) }), token}, nil
}

func (c *call) deleteQueue(q *queue, _ *api.None) (any, error) {
	delete(c.queues, q.name)
	api.Put(&c.deleted, q.name, c.Now)
	c.endPolls(func(p *poll) bool { return p.queue == q })
	return nil, nil
}

func (c *call) purgeQueue(q *queue, _ *api.None) (any, error) {
	if c.Now.Sub(q.purged) < coolOff {
		return nil, texts.SQSPurgedRecently.Err(q.name)
	}
	q.messages, q.visible, q.hidden, q.bytes, q.purged = map[int]*message{}, nil, nil, 0, c.Now
	return nil, nil
}

// addTags returns the tags that a queue has after a caller has added some, or its own if that is refused.
func addTags(tags api.Tags, sent map[string]string) (api.Tags, error) {
	if _, blank := sent[""]; blank {
		return tags, texts.SQSMissing.Err("Tag.Key")
	}
	return tags.Add(api.TagsOf(sent), texts.SQSTooManyTags)
}

func (*call) tagQueue(q *queue, in *struct{ Tags map[string]string }) (_ any, err error) {
	q.tags, err = addTags(q.tags, in.Tags)
	return nil, cmp.Or(texts.SQSMissing.If(len(in.Tags) == 0, "Tags"), err)
}

func (*call) untagQueue(q *queue, in *struct{ TagKeys []string }) (any, error) {
	q.tags = q.tags.Without(in.TagKeys...)
	return nil, texts.SQSMissing.If(len(in.TagKeys) == 0, "TagKeys")
}

func (*call) listTags(q *queue, _ *api.None) (any, error) {
	tags := pairs[string]{}
	for _, tag := range q.tags {
		tags[tag.Key] = tag.Value
	}
	return struct {
		Tags pairs[string] `json:",omitempty" xml:"Tag"`
	}{tags}, nil
}
