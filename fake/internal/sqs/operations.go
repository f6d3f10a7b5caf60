package sqs

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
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

func onQueue[In, Out any](run func(*call, *queue, *In) (Out, error)) api.Handler[*call] {
	return api.On("QueueUrl", (*call).queueAt, run)
}

// queueAt finds a queue by the end of its URL, or of the request's path if no URL is sent (SQS-02).
func (c *call) queueAt(queueURL string) (*queue, error) {
	path := strings.Trim(cmp.Or(queueURL, c.Caller.Path()), "/")
	if path == "" {
		return nil, texts.SQSMissing.Err("QueueUrl")
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	q := c.queues[name]
	if q == nil || path != name && !strings.HasSuffix("/"+path, c.URL("", name)) {
		return nil, c.noQueue()
	}
	q.catchUp(c.Now)
	return q, nil
}

func (c *call) noQueue() error {
	if c.IsJSON {
		return texts.SQSNoQueue.Err()
	}
	return texts.SQSNoQueueQuery.Err()
}

// sqsAPI has no model, since SQS publishes its bounds only in prose. One struct serves both protocols: an output's `xml`
// tags give the singular names of the Query protocol's lists.
var sqsAPI = api.API{Title: "SQS", Dialect: query.SQS, AppendXML: appendXML}

// Prepare decodes a request in the Query protocol. It needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	return api.Prepare(sqsAPI.Query(action, params), operations, s.serve)
}

// PrepareJSON decodes a request in the JSON protocol. It needs no lock.
func (s *Service) PrepareJSON(action string, body *query.Node) (query.Operation, error) {
	return api.Prepare(sqsAPI.JSON(action, body), operations, s.serve)
}

func (s *Service) serve(c api.Call, run api.Run[*call]) (any, error) { return run(&call{s, c}) }

func appendXML(buf []byte, action, requestID string, output any) []byte {
	out := bytes.NewBuffer(buf)
	fmt.Fprintf(out, `<%sResponse xmlns="http://queue.amazonaws.com/doc/%s/">`, action, Version)
	result := xml.StartElement{Name: xml.Name{Local: action + "Result"}}
	_ = xml.NewEncoder(out).EncodeElement(output, result) // the outputs hold nothing that XML cannot
	fmt.Fprintf(out, "<ResponseMetadata><RequestId>%s</RequestId></ResponseMetadata></%sResponse>", requestID, action)
	return out.Bytes()
}

// pairs is a map in a reply: an object in JSON, and a list in the Query protocol.
type pairs[V any] map[string]V

func (p pairs[V]) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	type pair struct {
		Name, Key string `xml:",omitempty"`
		Value     V
	}
	var list []pair
	for name, value := range api.Sorted(p, nil) {
		if start.Name.Local == "Tag" {
			list = append(list, pair{Key: name, Value: value})
		} else {
			list = append(list, pair{Name: name, Value: value})
		}
	}
	return e.EncodeElement(list, start)
}

// only returns a copy that has just the names which are wanted.
func (p pairs[V]) only(wanted func(name string) bool) pairs[V] {
	kept := maps.Clone(p)
	maps.DeleteFunc(kept, func(name string, _ V) bool { return !wanted(name) })
	return kept
}

// checkRange refuses a number that was sent and is out of range.
func checkRange(name string, value *int, lowest, highest int) error {
	n := api.ValueOr(value, lowest)
	return texts.SQSRange.If(n < lowest || n > highest, n, name, lowest, highest)
}
