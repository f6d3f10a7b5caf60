package shortcut

import (
	"bytes"
	"context"
	"net/http"
	"reflect"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Body is the body of a successful reply, which is encoded only if someone reads it.
type Body struct {
	Reply     query.Reply
	RequestID string
	// Output, if the service has offered it, is the value that Reply encodes. It never changes.
	Output any

	encoded *bytes.Reader
}

func (b *Body) Read(p []byte) (int, error) {
	if b.encoded == nil {
		b.Reply.Encode(b.RequestID, func(body []byte) { b.encoded = bytes.NewReader(bytes.Clone(body)) })
	}
	return b.encoded.Read(p)
}

// Close does nothing.
func (*Body) Close() error { return nil }

const deserializerID = "OperationDeserializer"

// deserializer stands in for the SDK's when a reply comes back with its [Body] unread.
type deserializer struct {
	operation
	sdk middleware.DeserializeMiddleware
}

// operation decides an output's type.
type operation struct {
	client reflect.Type // of its Options
	name   string
}

func (*deserializer) ID() string { return deserializerID }

func (d *deserializer) HandleDeserialize(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	response, body := unread(out)
	if err != nil || body == nil {
		return d.sdk.HandleDeserialize(ctx, in, received(out, metadata, err))
	}
	key := replyKey{operation: d.operation}
	if body.Output != nil {
		response.Body = http.NoBody // which decodes to an empty output of the right type
	} else {
		body.Reply.Encode("", func(content []byte) { key.content = string(content) })
	}
	if out.Result = decoded.get(key); out.Result != nil {
		response.Body = http.NoBody
	} else if out, metadata, err = d.sdk.HandleDeserialize(ctx, in, received(out, metadata, nil)); err != nil {
		return out, metadata, err
	} else {
		decoded.put(key, out.Result)
	}
	query.CopyResult(out.Result, body.Output)
	return out, metadata, nil
}

// unread returns a successful reply with its [Body], unless someone has read or replaced that.
func unread(out middleware.DeserializeOutput) (*smithyhttp.Response, *Body) {
	if response, ok := out.RawResponse.(*smithyhttp.Response); ok && response.StatusCode == http.StatusOK {
		if body, ok := response.Body.(*Body); ok && body.encoded == nil {
			return response, body
		}
	}
	return nil, nil
}

// received hands the SDK's deserializer a reply that has come already.
func received(out middleware.DeserializeOutput, metadata middleware.Metadata, err error) middleware.DeserializeHandlerFunc {
	return func(context.Context, middleware.DeserializeInput) (middleware.DeserializeOutput, middleware.Metadata, error) {
		return out, metadata, err
	}
}
