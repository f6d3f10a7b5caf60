package sqs

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

var operations = map[string]api.Handler[*call]{
	"CreateQueue":        api.Handle((*call).createQueue),
	"GetQueueUrl":        api.Handle((*call).getQueueURL),
	"ListQueues":         api.Handle((*call).listQueues),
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
	api.Call
}

// queueInput is embedded in the input of every operation on one queue.
type queueInput struct {
	QueueURL string `wire:"QueueUrl"`
}

func (in queueInput) queueURL() string { return in.QueueURL }

// onQueue finds the queue by the end of its URL, or of the request's path if no URL is sent (SQS-02).
func onQueue[In interface{ queueURL() string }](run func(*call, *queue, *In) (any, error)) api.Handler[*call] {
	return api.Handle(func(c *call, in *In) (any, error) {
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
	if c.IsJSON {
		return texts.SQSNoQueue.Err()
	}
	return texts.SQSNoQueueQuery.Err()
}

// sqsAPI has no model, since SQS publishes its bounds only in prose. One struct serves both protocols: an input's `wire`
// tags give the singular names of the Query protocol's lists, and an output's `xml` tags do the same.
var sqsAPI = api.API{Title: "SQS", FlatLists: true, AppendXML: appendXML}

// Prepare decodes a request in the Query protocol. It needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	return api.Prepare(sqsAPI.Query(action, params), operations, s.serve)
}

// PrepareJSON decodes a request in the JSON protocol. It needs no lock.
func (s *Service) PrepareJSON(action string, body []byte) (query.Operation, error) {
	return api.Prepare(sqsAPI.JSON(action, body), operations, s.serve)
}

func (s *Service) serve(c api.Call, run api.Run[*call]) (any, error) { return run(&call{s, c}) }

func appendXML(buf []byte, action, requestID string, output any) []byte {
	const namespace = "http://queue.amazonaws.com/doc/" + Version + "/"
	body, _ := xml.Marshal(struct { // the outputs hold nothing that XML cannot
		XMLName   xml.Name
		Result    *result
		RequestID string `xml:"ResponseMetadata>RequestId"`
	}{xml.Name{Space: namespace, Local: action + "Response"}, &result{action, output}, requestID})
	return append(buf, body...)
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
