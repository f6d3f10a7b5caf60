package sqs

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// The attributes that bear on what a queue does. The others are stored and read back.
const (
	visibilityTimeout = "VisibilityTimeout"
	waitTime          = "ReceiveMessageWaitTimeSeconds"
	delaySeconds      = "DelaySeconds"
	retentionPeriod   = "MessageRetentionPeriod"
	maximumSize       = "MaximumMessageSize"
	redrivePolicy     = "RedrivePolicy"

	managedEncryption = "SqsManagedSseEnabled"
	encryptionKey     = "KmsMasterKeyId"
	keyReusePeriod    = "KmsDataKeyReusePeriodSeconds"
)

// Limits that both a queue's attribute and a call's parameter have (SQS-07).
const (
	maxVisibilitySeconds = 43_200
	maxWaitSeconds       = 20
	maxDelaySeconds      = 900
	maxMessageBytes      = 1 << 20
)

func defaultAttributes() map[string]string {
	return map[string]string{
		visibilityTimeout: "30", waitTime: "0", delaySeconds: "0", retentionPeriod: "345600", maximumSize: "1048576",
		managedEncryption: "true",
	}
}

// settable says which values each attribute that can be set takes. An empty value removes one that has no default.
var settable = map[string]func(value string) bool{
	visibilityTimeout:    between(0, maxVisibilitySeconds),
	waitTime:             between(0, maxWaitSeconds),
	delaySeconds:         between(0, maxDelaySeconds),
	retentionPeriod:      between(60, 1_209_600),
	maximumSize:          between(1024, maxMessageBytes),
	keyReusePeriod:       between(60, 86_400),
	managedEncryption:    func(value string) bool { return value == "true" || value == "false" },
	encryptionKey:        func(string) bool { return true },
	"Policy":             isDocument,
	redrivePolicy:        isDocument,
	"RedriveAllowPolicy": isDocument,
}

func between(lowest, highest int) func(string) bool {
	return func(value string) bool {
		n, err := strconv.Atoi(value)
		return err == nil && n >= lowest && n <= highest
	}
}

func isDocument(value string) bool {
	return value == "" || strings.HasPrefix(strings.TrimSpace(value), "{") && json.Valid([]byte(value))
}

func (s *Service) checkAttributes(queueName string, attributes map[string]string) (err error) {
	for name, value := range api.Sorted(attributes, nil) {
		valid, known := settable[name]
		err = cmp.Or(err, texts.SQSAttributeName.If(!known, name), texts.SQSAttributeValue.If(known && !valid(value), name))
	}
	target, receives := s.redrive(attributes[redrivePolicy])
	badPolicy := target == nil || target.name == queueName || receives < 1 || receives > 1000
	return cmp.Or(err, texts.SQSRedrivePolicy.If(attributes[redrivePolicy] != "" && badPolicy))
}

// redrive returns the dead-letter queue of a policy, or nil, and how often a message is received before it goes there.
func (s *Service) redrive(policy string) (target *queue, receives int) {
	fields := struct {
		DeadLetterTargetARN string
		MaxReceiveCount     json.Number // a number, or text
	}{MaxReceiveCount: "10"}
	if policy == "" || json.Unmarshal([]byte(policy), &fields) != nil {
		return nil, 0
	}
	receives, _ = strconv.Atoi(fields.MaxReceiveCount.String())
	return s.queues[s.nameIn(fields.DeadLetterTargetARN)], receives
}

// set stores attributes that have been checked.
func (q *queue) set(now time.Time, attributes map[string]string) {
	for name, value := range attributes {
		if q.attributes[name] = value; value == "" {
			delete(q.attributes, name)
		}
	}
	if attributes[encryptionKey] != "" { // a queue has one kind of encryption
		q.attributes[managedEncryption] = "false"
	}
	q.modified = now
}

func (q *queue) number(attribute string) int {
	n, _ := strconv.Atoi(q.attributes[attribute]) // it was checked when it was set
	return n
}

func (q *queue) seconds(attribute string) time.Duration {
	return time.Duration(q.number(attribute)) * time.Second
}

// secondsOr returns the seconds that a call sent or, if it sent none, the queue's.
func (q *queue) secondsOr(sent *int, attribute string) time.Duration {
	if sent != nil {
		return time.Duration(*sent) * time.Second
	}
	return q.seconds(attribute)
}

func (c *call) setAttributes(q *queue, in *struct{ Attributes map[string]string }) (any, error) {
	if len(in.Attributes) == 0 {
		return nil, texts.SQSMissing.Err("Attribute.Name")
	}
	if err := c.checkAttributes(q.name, in.Attributes); err != nil {
		return nil, err
	}
	q.set(c.Now, in.Attributes)
	return nil, nil
}

func (c *call) getAttributes(q *queue, in *struct{ AttributeNames []string }) (any, error) {
	var inFlight, delayed int
	for _, m := range q.hidden {
		switch {
		case q.expired(m, c.Now):
		case m.receives > 0:
			inFlight++
		default:
			delayed++
		}
	}
	all := map[string]string{
		"QueueArn":                              c.ARN(q.name),
		"CreatedTimestamp":                      strconv.FormatInt(q.created.Unix(), 10),
		"LastModifiedTimestamp":                 strconv.FormatInt(q.modified.Unix(), 10),
		"ApproximateNumberOfMessages":           strconv.Itoa(len(q.visible)),
		"ApproximateNumberOfMessagesNotVisible": strconv.Itoa(inFlight),
		"ApproximateNumberOfMessagesDelayed":    strconv.Itoa(delayed),
	}
	maps.Copy(all, q.attributes)
	for _, name := range in.AttributeNames {
		if name != "All" && all[name] == "" && settable[name] == nil {
			return nil, texts.SQSAttributeName.Err(name)
		}
	}
	return struct {
		Attributes pairs[string] `json:",omitempty" xml:"Attribute"`
	}{askedFor(all, in.AttributeNames)}, nil
}

// askedFor returns the attributes that a list of names asks for: by name, or as All.
func askedFor(attributes pairs[string], names []string) pairs[string] {
	return attributes.only(func(name string) bool { return slices.Contains(names, name) || slices.Contains(names, "All") })
}
