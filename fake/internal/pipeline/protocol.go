package pipeline

import (
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go/encoding/cbor"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// The types of content in which the cloud replies.
const (
	inXML      = "text/xml"
	inJSON10   = "application/x-amz-json-1.0"
	inJSON11   = "application/x-amz-json-1.1"
	inRESTJSON = "application/json"
	inCBOR     = "application/cbor"
)

// replyType works out what the caller expects from the request itself, so that it is right for services that the cloud
// lacks.
func (x *Exchange) replyType() string {
	switch r, sent := x.Request, mediaType(x.Request); {
	case sent == inJSON10:
		return inJSON10
	case sent == inJSON11 || r.Header["X-Amz-Target"] != nil:
		return inJSON11
	case sent == formType || x.sent.Has("Action"),
		slices.Contains([]string{"", world.AutoScaling, world.EC2, "s3", "route53", "cloudfront"}, x.Service):
		return inXML
	case r.Header.Get("Smithy-Protocol") == "rpc-v2-cbor":
		return inCBOR
	}
	return inRESTJSON
}

const formType = "application/x-www-form-urlencoded"

func mediaType(r *http.Request) string {
	name, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// refusalBody returns the body of the exchange's refusal, and sets the headers that go with it.
func (x *Exchange) refusalBody(header http.Header) []byte {
	e, requestID := x.refusal, x.describe(header)
	switch replyType := x.replyType(); {
	case replyType == inXML && x.Service == world.EC2:
		return ec2.AppendError(nil, e, requestID)
	case replyType == inXML && x.Service == "s3":
		buf := query.AppendElement([]byte("<Error>"), "Code", e.Code)
		buf = query.AppendElement(query.AppendElement(buf, "Message", e.Message), "RequestId", requestID)
		return append(buf, "</Error>"...)
	case replyType == inXML:
		return query.AppendError(nil, e, requestID)
	case replyType == inCBOR:
		header.Set("Smithy-Protocol", "rpc-v2-cbor")
		return cbor.Encode(cbor.Map{"__type": cbor.String(e.Code), "message": cbor.String(e.Message)})
	case x.API != nil && x.API.ErrorType != nil: // SQS-03
		header.Set("X-Amzn-Query-Error", e.Code+";"+e.Blame())
		return awsjson.AppendError(nil, x.API.ErrorType(e.Code), e.Message)
	}
	header.Set("X-Amzn-Errortype", e.Code)
	return awsjson.AppendError(nil, e.Code, e.Message)
}
