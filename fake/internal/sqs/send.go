package sqs

import (
	"cmp"
	"crypto/md5" //nolint:gosec // it is the digest that SQS returns
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type attributeValue struct {
	DataType    string
	StringValue string `json:",omitempty" xml:",omitempty"`
	BinaryValue string `json:",omitempty" xml:",omitempty"` // in base64
}

// content returns the value's bytes and the byte that stands for their kind in a digest, or 0 if it is not valid.
func (v attributeValue) content() (kind byte, content []byte) {
	dataType, _, _ := strings.Cut(v.DataType, ".")
	raw, err := base64.StdEncoding.DecodeString(v.BinaryValue)
	_, notNumber := strconv.ParseFloat(v.StringValue, 64)
	switch {
	case dataType == "String" && v.StringValue != "", dataType == "Number" && notNumber == nil:
		return 1, []byte(v.StringValue)
	case dataType == "Binary" && err == nil && len(raw) > 0:
		return 2, raw
	}
	return 0, nil
}

func digest(content []byte) string {
	sum := md5.Sum(content) //nolint:gosec // as above
	return hex.EncodeToString(sum[:])
}

// attributesDigest is MD5OfMessageAttributes, of attributes in order of name (SQS-16).
func attributesDigest(attributes pairs[attributeValue]) string {
	if len(attributes) == 0 {
		return ""
	}
	sized := func(buf, part []byte) []byte {
		return append(binary.BigEndian.AppendUint32(buf, uint32(len(part))), part...)
	}
	var buf []byte
	for name, a := range api.Sorted(attributes, nil) {
		kind, content := a.content()
		buf = sized(append(sized(sized(buf, []byte(name)), []byte(a.DataType)), kind), content)
	}
	return digest(buf)
}

// outgoing is a message as it is sent.
type outgoing struct {
	MessageBody       string
	DelaySeconds      *int
	MessageAttributes pairs[attributeValue]
}

func (o *outgoing) size() int {
	size := len(o.MessageBody)
	for name, a := range o.MessageAttributes {
		_, content := a.content()
		size += len(name) + len(a.DataType) + len(content)
	}
	return size
}

func (o *outgoing) check(q *queue) error { // SQS-08
	const maxAttributes, maxNameLength = 10, 256
	err := cmp.Or(
		texts.SQSMissing.If(o.MessageBody == "", "MessageBody"),
		texts.SQSTooLong.If(o.size() > q.number(maximumSize), q.number(maximumSize)),
		texts.SQSTooManyAttributes.If(len(o.MessageAttributes) > maxAttributes, maxAttributes))
	for name, a := range api.Sorted(o.MessageAttributes, nil) {
		kind, _ := a.content()
		invalid := kind == 0 || !attributeName.MatchString(name) || reservedName.MatchString(name) ||
			max(utf8.RuneCountInString(name), len(a.DataType)) > maxNameLength
		err = cmp.Or(err, texts.SQSMessageAttribute.If(invalid, query.Quote(name)), checkText(a.DataType+a.StringValue))
	}
	return cmp.Or(err, checkText(o.MessageBody), checkRange("DelaySeconds", o.DelaySeconds, 0, maxDelaySeconds))
}

var (
	attributeName = regexp.MustCompile(`^[\pL\pN_-]+(\.[\pL\pN_-]+)*$`)
	reservedName  = regexp.MustCompile(`(?i)^(aws|amazon)\.`)
)

func checkText(text string) error {
	for _, r := range text {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return texts.SQSContents.Err(r)
		}
	}
	return nil
}

// receipt is what a send returns. In the batch operations that send nothing, it holds only the entry's id.
type receipt struct {
	EntryID                string `json:"Id,omitempty" xml:"Id,omitempty"`
	MessageID              string `json:"MessageId,omitempty" xml:"MessageId,omitempty"`
	MD5OfMessageBody       string `json:",omitempty" xml:",omitempty"`
	MD5OfMessageAttributes string `json:",omitempty" xml:",omitempty"`
}

func (c *call) sendMessage(q *queue, o *outgoing) (receipt, error) {
	if err := o.check(q); err != nil {
		return receipt{}, err
	}
	m := &message{body: o.MessageBody, sender: c.Actor, attributes: o.MessageAttributes}
	if !c.hasRoom(c.Now, m) {
		return receipt{}, query.Unmodelled("queues that hold more than %d MiB of messages in all; delete some, or purge a queue",
			maxStored>>20)
	}
	c.add(q, c.Now, q.secondsOr(o.DelaySeconds, delaySeconds), m)
	return receipt{
		MessageID: m.id, MD5OfMessageBody: digest([]byte(m.body)),
		MD5OfMessageAttributes: attributesDigest(m.attributes),
	}, nil
}
