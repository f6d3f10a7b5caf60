package sqs

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

var operations = map[string]operation{
	"CreateQueue":        serve((*call).createQueue),
	"GetQueueUrl":        serve((*call).getQueueURL),
	"ListQueues":         serve((*call).listQueues),
	"DeleteQueue":        onQueue((*call).deleteQueue),
	"PurgeQueue":         onQueue((*call).purgeQueue),
	"GetQueueAttributes": onQueue((*call).getAttributes),
	"SetQueueAttributes": onQueue((*call).setAttributes),
	"TagQueue":           onQueue((*call).tagQueue),
	"UntagQueue":         onQueue((*call).untagQueue),
	"ListQueueTags":      onQueue((*call).listTags),

	"SendMessage":                  onQueue((*call).sendMessage),
	"SendMessageBatch":             onQueue((*call).sendBatch),
	"ReceiveMessage":               onQueue((*call).receiveMessage),
	"DeleteMessage":                onQueue((*call).deleteMessage),
	"DeleteMessageBatch":           onQueue((*call).deleteBatch),
	"ChangeMessageVisibility":      onQueue((*call).changeVisibility),
	"ChangeMessageVisibilityBatch": onQueue((*call).changeVisibilityBatch),
}

// call is one request being carried out.
type call struct {
	*Service
	query.Env
	action string
	isJSON bool
}

// operation decodes its input, and returns what carries it out. An output of nil is a reply with no result.
//
// One struct serves both protocols. An input's `wire` tags give the singular names of the Query protocol's lists, and
// an output's `xml` tags do the same.
type operation func(decode func(input any) error) (run func(*call) (output any, err error), err error)

func serve[In any](run func(*call, *In) (any, error)) operation {
	return func(decode func(any) error) (func(*call) (any, error), error) {
		in := new(In)
		return func(c *call) (any, error) { return run(c, in) }, decode(in)
	}
}

// queueInput is embedded in the input of every operation on one queue.
type queueInput struct {
	QueueURL string `wire:"QueueUrl"`
}

func (in queueInput) queueURL() string { return in.QueueURL }

// onQueue finds the queue by the end of its URL, or of the request's path if no URL is sent (SQS-02).
func onQueue[In interface{ queueURL() string }](run func(*call, *queue, *In) (any, error)) operation {
	return serve(func(c *call, in *In) (any, error) {
		path := strings.Trim(cmp.Or((*in).queueURL(), c.Caller.Path()), "/")
		if path == "" {
			return nil, texts.SQSMissing.Err("QueueUrl")
		}
		name := path[strings.LastIndexByte(path, '/')+1:]
		q := c.queues[name]
		if q == nil || path != name && !strings.HasSuffix("/"+path, c.URL("", name)) {
			return nil, c.noQueue()
		}
		q.catchUp(c.Now)
		return run(c, q, in)
	})
}

func (c *call) noQueue() error {
	if c.isJSON {
		return texts.SQSNoQueue.Err()
	}
	return texts.SQSNoQueueQuery.Err()
}

// Prepare decodes a request in the Query protocol, whose lists are spelled as in EC2's. It needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	return s.prepare(action, false, func(input any) error { return query.DecodeEC2(params, input) })
}

// PrepareJSON decodes a request in the JSON protocol. It needs no lock.
func (s *Service) PrepareJSON(action string, body []byte) (query.Operation, error) {
	return s.prepare(action, true, func(input any) error { return awsjson.Decode(body, input) })
}

func (s *Service) prepare(action string, isJSON bool, decode func(any) error) (query.Operation, error) {
	op, ok := operations[action]
	if !ok {
		return query.Operation{}, query.Unmodelled("the SQS operation %s", query.Quote(action))
	}
	run, err := op(decode)
	return query.Operation{
		ReadOnly: strings.HasPrefix(action, "Get") || strings.HasPrefix(action, "List"),
		Run: func(env query.Env) (query.Reply, error) {
			c := &call{s, env, action, isJSON}
			output, err := run(c)
			return c.reply(output), err
		},
	}, err
}

func (c *call) reply(output any) query.Reply {
	if c.isJSON {
		if output == nil {
			output = struct{}{}
		}
		return awsjson.Reply(output)
	}
	return func(buf []byte, requestID string) []byte {
		const namespace = "http://queue.amazonaws.com/doc/" + Version + "/"
		body, _ := xml.Marshal(struct { // the outputs hold nothing that XML cannot
			XMLName   xml.Name
			Result    *result
			RequestID string `xml:"ResponseMetadata>RequestId"`
		}{xml.Name{Space: namespace, Local: c.action + "Response"}, &result{c.action, output}, requestID})
		return append(buf, body...)
	}
}

// result is an output in an element that is named after its action.
type result struct {
	action string
	output any
}

func (r *result) MarshalXML(e *xml.Encoder, _ xml.StartElement) error {
	return e.EncodeElement(r.output, xml.StartElement{Name: xml.Name{Local: r.action + "Result"}})
}

// pairs is a map as it travels: an object in JSON, and a list of entries in the Query protocol.
type pairs[V any] []pair[V]

// pair has a Key in a map of tags, and a Name in any other.
type pair[V any] struct {
	Name  string `xml:",omitempty"`
	Key   string `xml:",omitempty"`
	Value V
}

func pairsOf[V any](m map[string]V) (list pairs[V]) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		list = append(list, pair[V]{Name: name, Value: m[name]})
	}
	return list
}

func (p pairs[V]) toMap() map[string]V {
	m := make(map[string]V, len(p))
	for _, entry := range p {
		m[cmp.Or(entry.Name, entry.Key)] = entry.Value
	}
	return m
}

func (p pairs[V]) MarshalJSON() ([]byte, error) { return awsjson.Append(nil, p.toMap()), nil }

func (p *pairs[V]) UnmarshalJSON(data []byte) error {
	var m map[string]V
	err := json.Unmarshal(data, &m)
	*p = pairsOf(m)
	return err
}

// checkRange refuses a number that was sent and is out of range.
func checkRange(name string, value *int, lowest, highest int) error {
	if value != nil && (*value < lowest || *value > highest) {
		return texts.SQSRange.Err(*value, name, lowest, highest)
	}
	return nil
}
