package fake

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// maxBody is the most bytes of parameters that the cloud reads from a request.
const maxBody = 1 << 20

// decode works out what a request asks for. It leaves the exchange with an operation to run, a refusal, or the
// fallback to call.
func (c *Cloud) decode(r *http.Request) *exchange {
	x := &exchange{request: r}
	// The log keeps these strings, and should not keep with them the header or the body that they were cut from.
	actor, signedFor := signer(r)
	x.call.Actor, x.call.Service = strings.Clone(actor), strings.Clone(signedFor)
	signedForOther := x.call.Service != "" && !slices.Contains(services(), x.call.Service)

	err := x.readParams()
	x.call.Operation = strings.Clone(cmp.Or(x.params.Get("Action"), jsonOperation(r)))
	x.call.ReadOnly = soundsReadOnly(x.call.Operation)
	service := serviceOf(x.params.Get("Version"))
	x.call.Service = cmp.Or(service, x.call.Service)

	var foreign bool
	switch {
	case c.invalid != nil:
		err = query.Errorf(http.StatusBadRequest, "InvalidOptions", "%v", c.invalid)
	case service == "" && signedForOther:
		err, foreign = query.Unmodelled("the service %.100s", x.call.Service), true
	case service == "" && (err == nil || x.params.Has("Version")):
		err, foreign = unrouted(r, x.params), true
	case err != nil:
		foreign = x.call.Operation != "" && service != "" && !c.owns(service, x.call.Operation)
	case x.call.Operation == "":
		err = missingAction()
	default:
		err = x.prepare(c, c.world.Load())
		foreign = err != nil && c.leavesToOthers(service, x.call.Operation, err)
	}
	if foreign && c.options.Fallback != nil {
		x.call.Fallback = true
	} else if err != nil {
		x.refusal = wireError(err)
	}
	return x
}

// prepare binds the exchange to an operation of w.
func (x *exchange) prepare(c *Cloud, w *world) error {
	operation, err := c.prepare(w, x.call.Service, x.call.Operation, x.params)
	if err == nil {
		x.world, x.operation, x.call.ReadOnly = w, operation, operation.ReadOnly
	}
	return err
}

// readParams parses the query string and, if there is one, the form in the body.
func (x *exchange) readParams() error {
	r := x.request
	if r.Method != http.MethodGet && r.Method != http.MethodPost && r.Method != "" {
		return nil
	}
	if hasForm(r) {
		var err error
		if x.consumed, err = readUpTo(r, maxBody+1); err != nil {
			return query.Errorf(http.StatusBadRequest, "MalformedQueryString", "The request body cannot be read: %v", err)
		}
	}
	form := x.consumed
	if len(form)+len(r.URL.RawQuery) > maxBody {
		return query.Errorf(http.StatusRequestEntityTooLarge, "RequestEntityTooLarge",
			"The request is over asgkit's limit of %d bytes", maxBody)
	}
	if r.URL.RawQuery != "" {
		form = bytes.TrimSuffix(slices.Concat([]byte(r.URL.RawQuery), []byte("&"), form), []byte("&"))
	}
	var err error
	if x.params, err = query.Parse(form); err == nil { // even with an error, it gives Action and Version
		x.form = form
	}
	return err
}

func hasForm(r *http.Request) bool {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	mediaType = strings.TrimSpace(mediaType)
	return r.Method == http.MethodPost && r.Body != nil &&
		(mediaType == "" || strings.EqualFold(mediaType, "application/x-www-form-urlencoded"))
}

// readUpTo returns the first bytes of the body, in a slice with little to spare, since the log keeps it.
func readUpTo(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength <= 0 {
		body, err := io.ReadAll(io.LimitReader(r.Body, limit))
		return bytes.Clone(body), err
	}
	body := make([]byte, min(r.ContentLength, limit))
	n, err := io.ReadFull(r.Body, body)
	return body[:n], err
}

// unrouted says why a request that no service has claimed cannot be served.
func unrouted(r *http.Request, params url.Values) error {
	switch {
	case params == nil:
		return query.Errorf(http.StatusMethodNotAllowed, "MethodNotAllowed", "Use GET or POST, not %.20s", r.Method)
	case params.Get("Version") != "":
		return query.Unmodelled("a service with the API version %.100q", params.Get("Version"))
	case params.Get("Action") != "":
		return query.Errorf(http.StatusBadRequest, "MissingParameter", "The request must contain the parameter Version")
	}
	return missingAction()
}

func missingAction() error {
	return query.Errorf(http.StatusBadRequest, "MissingAction",
		"The request must contain the parameter Action, in its query string or in a form-encoded body")
}

// signer returns the access key id and the service from the request's Signature Version 4 credential, which reads
// key/date/region/service/aws4_request.
func signer(r *http.Request) (key, service string) {
	_, credential, ok := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	if !ok && r.URL.RawQuery != "" {
		credential = r.URL.Query().Get("X-Amz-Credential")
	}
	// The key may hold slashes, so read from the end.
	key, _ = cutLast(credential, "/aws4_request")
	key, service = cutLast(key, "/")
	key, _ = cutLast(key, "/")
	key, _ = cutLast(key, "/")
	return key, service
}

func cutLast(s, separator string) (before, after string) {
	i := strings.LastIndex(s, separator)
	if i < 0 {
		return "", ""
	}
	return s[:i], s[i+len(separator):]
}

// jsonOperation returns the operation of a request in AWS's JSON protocols, as to SQS or SSM.
func jsonOperation(r *http.Request) string {
	_, operation := cutLast(r.Header.Get("X-Amz-Target"), ".")
	return operation
}

// soundsReadOnly stands in for a service's own word on calls that it never decoded.
func soundsReadOnly(operation string) bool {
	return strings.HasPrefix(operation, "Describe") || strings.HasPrefix(operation, "Get") ||
		strings.HasPrefix(operation, "List")
}
