package pipeline

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/smithy-go/encoding/cbor"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// protocol is how a caller expects to be answered. The cloud serves the first four, and refuses in all of them.
type protocol uint8

const (
	protocolQuery protocol = iota
	protocolEC2
	protocolJSON10
	protocolJSON11
	protocolRESTJSON
	protocolS3
	protocolCBOR
)

// protocolOf works out the protocol from the request itself, so that it is right for services that the cloud lacks.
func protocolOf(r *http.Request, service string, params url.Values) protocol {
	switch contentType := mediaType(r); {
	case contentType == "application/x-amz-json-1.0":
		return protocolJSON10
	case contentType == "application/x-amz-json-1.1" || r.Header["X-Amz-Target"] != nil:
		return protocolJSON11
	case service == world.EC2:
		return protocolEC2
	case service == "s3":
		return protocolS3
	case service == "" || service == world.AutoScaling || params.Has("Action") || contentType == formType,
		service == "route53", service == "cloudfront": // REST services whose errors are the Query protocol's
		return protocolQuery
	case r.Header.Get("Smithy-Protocol") == "rpc-v2-cbor":
		return protocolCBOR
	}
	return protocolRESTJSON
}

const formType = "application/x-www-form-urlencoded"

func mediaType(r *http.Request) string {
	name, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(name))
}

var contentTypes = [...]string{
	protocolQuery: "text/xml", protocolEC2: "text/xml", protocolS3: "text/xml",
	protocolJSON10: "application/x-amz-json-1.0", protocolJSON11: "application/x-amz-json-1.1",
	protocolRESTJSON: "application/json", protocolCBOR: "application/cbor",
}

// refusalBody returns the body of the exchange's refusal, and sets the headers that go with it.
func (x *Exchange) refusalBody(header http.Header) []byte {
	e, requestID := x.refusal, x.describe(header)
	switch x.protocol {
	case protocolQuery:
		return query.AppendError(nil, e, requestID)
	case protocolEC2:
		return ec2.AppendError(nil, e, requestID)
	case protocolS3:
		buf := query.AppendElement([]byte("<Error>"), "Code", e.Code)
		buf = query.AppendElement(query.AppendElement(buf, "Message", e.Message), "RequestId", requestID)
		return append(buf, "</Error>"...)
	case protocolCBOR:
		header.Set("Smithy-Protocol", "rpc-v2-cbor")
		return cbor.Encode(cbor.Map{"__type": cbor.String(e.Code), "message": cbor.String(e.Message)})
	default:
	}
	errorType := e.Code
	if x.API != nil && x.API.ErrorType != nil { // SQS-03
		errorType = x.API.ErrorType(e.Code)
		fault := ";Sender"
		if e.Status >= http.StatusInternalServerError {
			fault = ";Receiver"
		}
		header.Set("X-Amzn-Query-Error", e.Code+fault)
	} else {
		header.Set("X-Amzn-Errortype", e.Code)
	}
	return awsjson.AppendError(nil, errorType, e.Message)
}
