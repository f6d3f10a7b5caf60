package fake

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"
)

var _ http.Handler = (*Cloud)(nil)

// ServeHTTP answers requests at any path for every service of the cloud, in AWS's Query and JSON protocols. It refuses
// a form of over 1 MiB, or JSON of over 8. Where a fault loses the reply, it closes the connection.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x, err := c.exchange(r)
	if err != nil {
		hangUp(w, r)
		return
	}
	c.answer(x, w.Header(), func(body []byte) {
		w.WriteHeader(x.call.Status)
		_, _ = w.Write(body) // a client that has gone cannot be told
	})
	if x.call.Applied { // what the write has set off is worked out while the client reads the reply
		_ = http.NewResponseController(w).Flush()
		c.visit(func(*world, time.Time) {})
	}
}

// buffers are for encoding replies. Clouds share them, since a property test makes many that answer few calls each.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// answer sets the headers of the exchange's reply and calls send with its body, which send must not keep.
func (c *Cloud) answer(x *exchange, header http.Header, send func(body []byte)) {
	if x.recorded != nil {
		maps.Copy(header, x.recorded.header)
		send(x.recorded.body.Bytes())
		return
	}
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	id := requestID(x.call.Seq)
	if x.refusal != nil {
		*buf = x.appendRefusal((*buf)[:0], header, id)
	} else {
		*buf = x.reply((*buf)[:0], id)
	}
	// There is no Date with the cloud's time, which the SDK would take for clock skew.
	values := []string{x.protocol.contentType(), strconv.Itoa(len(*buf)), id}
	for i, key := range []string{"Content-Type", "Content-Length", "X-Amzn-Requestid"} {
		header[key] = values[i : i+1 : i+1]
	}
	send(*buf)
}

// requestID returns a UUID that ends with a call's Seq, so that an SDK's error leads to the call in the log.
func requestID(seq int) string {
	const zero = "00000000-0000-4000-8000-000000000000"
	digits := strconv.Itoa(seq)
	return zero[:len(zero)-len(digits)] + digits
}

// hangUp ends a request without a reply.
func hangUp(w http.ResponseWriter, r *http.Request) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.Close()
		return
	}
	if r.Context().Value(http.ServerContextKey) != nil {
		panic(http.ErrAbortHandler) // HTTP/2, or a wrapped writer: the server recovers, and aborts the response
	}
	// There is no connection to break, as with httptest.ResponseRecorder. Answer as a proxy would after losing one.
	w.WriteHeader(http.StatusBadGateway)
}

// intactRequest returns the request as it arrived, with what was read of its body put back.
func (x *exchange) intactRequest() *http.Request {
	r := x.request.Clone(x.request.Context())
	if r.Body == nil {
		r.Body = http.NoBody
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(x.consumed), r.Body))
	if r.RequestURI == "" { // it came in process, and lacks what a server fills in
		r.RequestURI = r.URL.RequestURI()
		if r.Host == "" {
			r.Host = r.URL.Host
		}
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
