package sqs

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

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

func (c *call) createQueue(in *struct {
	QueueName  string
	Attributes pairs[string] `wire:"Attribute"`
	Tags       pairs[string] `wire:"Tag"`
},
) (any, error) {
	err := c.create(c.Now, in.QueueName, in.Attributes.toMap(), in.Tags.toMap())
	return urlOutput{c.URL(c.Caller.Endpoint(), in.QueueName)}, err
}

// Seed adds a queue as CreateQueue does. A visibility timeout of zero means the default.
func (s *Service) Seed(now time.Time, name string, timeout time.Duration) error {
	attributes := map[string]string{}
	if timeout != 0 {
		attributes[visibilityTimeout] = strconv.FormatFloat(timeout.Seconds(), 'f', -1, 64)
	}
	return s.create(now, name, attributes, map[string]string{})
}

// create makes a queue, unless one with that name and those attributes exists (SQS-04).
func (s *Service) create(now time.Time, name string, attributes, tags map[string]string) error {
	switch {
	case name == "":
		return texts.SQSMissing.Err("QueueName")
	case strings.EqualFold(attributes["FifoQueue"], "true"):
		return query.Unmodelled("FIFO queues")
	case !plainName.MatchString(name):
		return texts.SQSQueueName.Err(query.Quote(name))
	}
	if err := cmp.Or(s.checkAttributes(name, attributes), checkTags(tags)); err != nil {
		return err
	}
	if q := s.queues[name]; q != nil {
		for _, sent := range pairsOf(attributes) {
			if q.attributes[sent.Name] != sent.Value {
				return texts.SQSQueueExists.Err(sent.Name)
			}
		}
		return nil
	}
	if at, ok := s.deleted[name]; ok && now.Sub(at) < coolOff {
		return texts.SQSDeletedRecently.Err()
	}
	if s.queues == nil {
		s.queues, s.deleted = map[string]*queue{}, map[string]time.Time{}
	}
	s.made++
	q := &queue{
		name: name, serial: s.made, created: now, attributes: defaultAttributes(), tags: tags, messages: map[int]*message{},
	}
	q.set(now, attributes)
	s.queues[name] = q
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
	if err := checkRange("MaxResults", in.MaxResults, 1, maxResults); err != nil {
		return nil, err
	}
	after, err := base64.StdEncoding.DecodeString(in.NextToken)
	if err != nil || in.NextToken != "" && !plainName.Match(after) {
		return nil, texts.SQSNextToken.Err(query.Quote(in.NextToken))
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.queues)), func(name string) bool {
		return name <= string(after) || !strings.HasPrefix(name, in.QueueNamePrefix)
	})
	var out struct {
		QueueURLs []string `json:"QueueUrls,omitempty" xml:"QueueUrl"`
		NextToken string   `json:",omitempty" xml:",omitempty"`
	}
	if in.MaxResults != nil && len(names) > *in.MaxResults { // SQS-06
		names = names[:*in.MaxResults]
		out.NextToken = base64.StdEncoding.EncodeToString([]byte(names[len(names)-1]))
	}
	for _, name := range names[:min(len(names), maxResults)] {
		out.QueueURLs = append(out.QueueURLs, c.URL(c.Caller.Endpoint(), name))
	}
	return out, nil
}

func (c *call) deleteQueue(q *queue, _ *queueInput) (any, error) {
	delete(c.queues, q.name)
	c.deleted[q.name] = c.Now
	c.endPolls(func(p *poll) bool { return p.queue == q })
	return nil, nil
}

func (c *call) purgeQueue(q *queue, _ *queueInput) (any, error) {
	if c.Now.Sub(q.purged) < coolOff {
		return nil, texts.SQSPurgedRecently.Err(q.name)
	}
	q.messages, q.visible, q.hidden, q.purged = map[int]*message{}, nil, nil, c.Now
	return nil, nil
}

func checkTags(tags map[string]string) error {
	const maxTags = 50
	if _, blank := tags[""]; blank {
		return texts.SQSMissing.Err("Tag.Key")
	}
	if len(tags) > maxTags {
		return texts.SQSTooManyTags.Err(maxTags)
	}
	return nil
}

func (*call) tagQueue(q *queue, in *struct {
	queueInput
	Tags pairs[string] `wire:"Tag"`
},
) (any, error) {
	if len(in.Tags) == 0 {
		return nil, texts.SQSMissing.Err("Tags")
	}
	tags := maps.Clone(q.tags)
	maps.Copy(tags, in.Tags.toMap())
	if err := checkTags(tags); err != nil {
		return nil, err
	}
	q.tags = tags
	return nil, nil
}

func (*call) untagQueue(q *queue, in *struct {
	queueInput
	TagKeys []string `wire:"TagKey"`
},
) (any, error) {
	if len(in.TagKeys) == 0 {
		return nil, texts.SQSMissing.Err("TagKeys")
	}
	for _, key := range in.TagKeys {
		delete(q.tags, key)
	}
	return nil, nil
}

func (*call) listTags(q *queue, _ *queueInput) (any, error) {
	var out struct {
		Tags pairs[string] `json:",omitempty" xml:"Tag"`
	}
	for _, tag := range pairsOf(q.tags) {
		out.Tags = append(out.Tags, pair[string]{Key: tag.Name, Value: tag.Value})
	}
	return out, nil
}
