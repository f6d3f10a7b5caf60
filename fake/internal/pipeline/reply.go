package pipeline

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/shortcut"
	"github.com/asgkit/asgkit/fake/internal/world"
)

func (p *Pipeline) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x, err := p.exchange(r)
	if err != nil {
		hangUp(w, r)
		return
	}
	x.encode(w.Header(), func(body []byte) {
		if x.recorded == nil {
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		}
		w.WriteHeader(x.Status)
		_, _ = w.Write(body) // a client that has gone cannot be told
	})
	if x.Applied { // what the write has set off is worked out while the client reads the reply
		_ = http.NewResponseController(w).Flush()
		p.Keeper.Visit(func(*world.World, time.Time) {})
	}
}

// RoundTrip answers a request in process.
func (p *Pipeline) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	x, err := p.exchange(r)
	if err != nil {
		return nil, err
	}
	response := &http.Response{
		Status: strconv.Itoa(x.Status) + " " + http.StatusText(x.Status), StatusCode: x.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{}, ContentLength: -1, Request: r,
	}
	if x.reply != nil {
		response.Body = &shortcut.Body{Reply: x.reply, RequestID: x.describe(response.Header), Output: x.output}
	} else {
		x.encode(response.Header, func(body []byte) {
			response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(bytes.Clone(body))), int64(len(body))
		})
	}
	return response, nil
}

// encode sets the headers of the exchange's reply and calls send with its body, which send must not keep.
func (x *Exchange) encode(header http.Header, send func(body []byte)) {
	switch {
	case x.recorded != nil:
		maps.Copy(header, x.recorded.header)
		send(x.recorded.body.Bytes())
	case x.refusal != nil:
		send(x.refusalBody(header))
	default:
		x.reply.Encode(x.describe(header), send)
	}
}

// describe sets the headers that every reply has, and returns the request id. That ends with the call's Seq, so that an
// SDK's error leads to the call in the log. There is no Date, since the SDK would take the cloud's time for clock skew.
func (x *Exchange) describe(header http.Header) (requestID string) {
	const zero = "00000000-0000-4000-8000-000000000000"
	digits := strconv.Itoa(x.Seq)
	requestID = zero[:len(zero)-len(digits)] + digits
	header["Content-Type"], header["X-Amzn-Requestid"] = []string{x.replyType()}, []string{requestID}
	return requestID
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
