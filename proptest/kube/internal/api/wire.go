package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// envelope wraps and unwraps protocol buffers, in which clients prefer the built-in kinds. They are several times cheaper.
var envelope = protobuf.NewSerializer(nil, nil)

func decode(body []byte, into runtime.Object) error {
	message, can := into.(interface{ Unmarshal([]byte) error })
	if is, _, _ := envelope.RecognizesData(body); !is || !can {
		return json.Unmarshal(body, into)
	}
	var wrapped runtime.Unknown
	if _, _, err := envelope.Decode(body, nil, &wrapped); err != nil {
		return err
	}
	return message.Unmarshal(wrapped.Raw)
}

// format is how a client wants its replies. The zero value is whole objects, in JSON.
type format struct {
	protobuf, metadataOnly bool
}

func (r *Request) format() format {
	accept := r.http.Header.Get("Accept")
	metadataOnly := strings.Contains(accept, "as=PartialObjectMetadata")
	return format{strings.HasPrefix(accept, runtime.ContentTypeProtobuf) && !r.Kind.Custom, metadataOnly}
}

func (f format) encode(object runtime.Object) ([]byte, error) {
	if f.metadataOnly {
		object = metadataOf(object)
	}
	if f.protobuf {
		return runtime.Encode(envelope, object)
	}
	return json.Marshal(object)
}

func metadataOf(object runtime.Object) runtime.Object {
	switch object := object.(type) {
	case client.Object:
		partial := meta.AsPartialObjectMetadata(object)
		partial.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata"))
		return partial
	case *metav1.Status:
		return object
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	list.ResourceVersion = object.(client.ObjectList).GetResourceVersion()
	_ = meta.EachListItem(object, func(item runtime.Object) error { // it fails only for what is no list
		list.Items = append(list.Items, *meta.AsPartialObjectMetadata(item.(client.Object)))
		return nil
	})
	return list
}

func (f format) respond(code int, body io.ReadCloser) *http.Response {
	contentType := runtime.ContentTypeJSON
	if f.protobuf {
		contentType = runtime.ContentTypeProtobuf
	}
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {contentType}}, Body: body, ContentLength: -1}
}

func (f format) reply(code int, object runtime.Object) (*http.Response, error) {
	body, err := f.encode(object)
	if err != nil {
		return nil, err
	}
	return f.respond(code, io.NopCloser(bytes.NewReader(body))), nil
}

var statusType = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}

// Succeed returns the reply to a request that has worked, and has no object to show for it.
func Succeed(code int) (*http.Response, error) {
	return format{}.reply(code, &metav1.Status{TypeMeta: statusType, Status: metav1.StatusSuccess, Code: int32(code)})
}

// Fail returns the reply that tells a client of an error.
func Fail(err error) (*http.Response, error) {
	status := metav1.Status{Status: metav1.StatusFailure, Code: http.StatusInternalServerError, Message: err.Error()}
	if known := apierrors.APIStatus(nil); errors.As(err, &known) {
		status = known.Status()
	} else if errors.Is(err, ErrUnsupported) {
		status.Code = http.StatusNotImplemented
	}
	status.TypeMeta = statusType
	return format{}.reply(int(status.Code), &status)
}

// Discover answers a request that asks what the API serves. It returns nil for any other.
func (k *Kinds) Discover(in *http.Request) (*http.Response, error) {
	switch path := in.URL.Path; {
	case k.discovery[path] != nil:
		return format{}.reply(http.StatusOK, k.discovery[path])
	case path == "/version":
		body, err := json.Marshal(serverVersion)
		return format{}.respond(http.StatusOK, io.NopCloser(bytes.NewReader(body))), err
	case strings.HasPrefix(path, "/apis/") && strings.Count(path, "/") == 3: // how a client learns that a group is absent
		return Fail(&apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: path + " is not served",
		}})
	}
	return nil, nil
}
