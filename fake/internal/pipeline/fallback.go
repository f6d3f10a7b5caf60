package pipeline

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/asgkit/asgkit/fake/internal/world"
)

// lacks reports whether a request to one of the cloud's services was refused for want of its operation, or of the kind
// of resource that it tags. Any other refusal stands: a fallback could only answer the request from the wrong state.
func (x *Exchange) lacks(w *world.World, refusal error) bool {
	if refusal == nil || x.Operation == "" {
		return false
	}
	tags := x.Service == world.EC2 && (x.Operation == "CreateTags" || x.Operation == "DeleteTags")
	return tags && wireError(refusal).Unmodelled || !w.Has(x.API, x.Operation)
}

// intactRequest returns the request as it arrived, with what was read of its body put back.
func (x *Exchange) intactRequest() *http.Request {
	r := x.Request.Clone(x.Request.Context())
	if r.Body == nil {
		r.Body = http.NoBody
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(x.consumed), r.Body))
	if r.RequestURI == "" { // it came in process, and lacks what a server fills in
		r.RequestURI, r.Host = r.URL.RequestURI(), cmp.Or(r.Host, r.URL.Host)
	}
	return r
}

// recorder holds the fallback's reply until the call is logged and the interceptors are done. It is not httptest's,
// which would take a proxy's 100 Continue for the reply's status.
type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func record(h http.Handler, r *http.Request) *recorder {
	rec := &recorder{header: http.Header{}}
	h.ServeHTTP(rec, r)
	rec.WriteHeader(http.StatusOK)
	return rec
}

func (r *recorder) Header() http.Header { return r.header }

func (r *recorder) WriteHeader(status int) {
	if r.status == 0 && status >= http.StatusOK {
		r.status = status
	}
}

func (r *recorder) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.body.Write(p)
}
