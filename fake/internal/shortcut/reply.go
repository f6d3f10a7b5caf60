package shortcut

import (
	"bytes"
	"context"
	"net/http"
	"reflect"
	"sync"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Body is the body of a reply that is encoded only if someone reads it.
type Body struct {
	// Output is the value that Encode encodes. It never changes.
	Output any
	Encode func() []byte

	encoded *bytes.Reader
}

func (b *Body) Read(p []byte) (int, error) {
	if b.encoded == nil {
		b.encoded = bytes.NewReader(b.Encode())
	}
	return b.encoded.Read(p)
}

// Close does nothing.
func (*Body) Close() error { return nil }

const deserializerID = "OperationDeserializer"

func takeTypedReplies(stack *middleware.Stack) error {
	d := &deserializer{operation: stack.ID()}
	d.sdk, _ = stack.Deserialize.Swap(deserializerID, d) // a stack that lacks the step stays as it is
	return nil
}

// deserializer stands in for the SDK's when a reply comes back with its [Body] unread.
type deserializer struct {
	operation string
	sdk       middleware.DeserializeMiddleware
}

// outputTypes maps an operation's name to its output struct, which is learnt by letting the SDK decode an empty body.
var outputTypes sync.Map

func (*deserializer) ID() string { return deserializerID }

func (d *deserializer) HandleDeserialize(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	output := takeOutput(out, err)
	if known, ok := outputTypes.Load(d.operation); ok && output != nil {
		out.Result = reflect.New(known.(reflect.Type)).Interface()
	} else if out, metadata, err = d.sdk.HandleDeserialize(ctx, in, received{out, metadata, err}); err != nil || output == nil {
		return out, metadata, err
	} else {
		outputTypes.Store(d.operation, reflect.TypeOf(out.Result).Elem())
	}
	query.CopyResult(out.Result, output)
	return out, metadata, nil
}

// takeOutput empties a reply's unread [Body] and returns its output. For any other reply it returns nil.
func takeOutput(out middleware.DeserializeOutput, err error) any {
	if response, ok := out.RawResponse.(*smithyhttp.Response); ok && err == nil && response.StatusCode == http.StatusOK {
		if body, ok := response.Body.(*Body); ok && body.encoded == nil {
			response.Body = http.NoBody
			return body.Output
		}
	}
	return nil
}

// received hands the SDK's deserializer a reply that has come already.
type received struct {
	out      middleware.DeserializeOutput
	metadata middleware.Metadata
	err      error
}

func (r received) HandleDeserialize(context.Context, middleware.DeserializeInput,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	return r.out, r.metadata, r.err
}
