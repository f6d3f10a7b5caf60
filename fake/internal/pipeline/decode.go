package pipeline

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// maxBody is the most bytes of parameters that the cloud reads from a request.
const maxBody = 1 << 20

// decode works out what a request asks for. It leaves the exchange with an operation to run, a refusal, or the
// fallback to call.
func (p *Pipeline) decode(r *http.Request) *Exchange {
	x := &Exchange{Request: r}
	actor, signedFor := signer(r)
	target, action := cutLast(r.Header.Get("X-Amz-Target"), ".")
	err := x.readParams()
	// The log keeps these strings, and should not keep with them the header or the body that they were cut from.
	x.Actor, x.Operation = strings.Clone(actor), strings.Clone(cmp.Or(x.sent.Get("Action"), action))
	x.ReadOnly = query.IsRead(x.Operation)
	if x.API = world.Route(x.sent.Get("Version"), target); x.API != nil {
		x.Service = x.API.Name
	} else {
		x.Service = strings.Clone(signedFor)
	}

	var lacked bool
	switch w := p.Keeper.Unlocked(); {
	case p.Invalid != nil:
		err = query.Errorf(http.StatusBadRequest, "InvalidOptions", "%v", p.Invalid)
	case x.API != nil:
		if target != "" && target == x.API.Target {
			err = x.readJSON()
		}
		if err == nil {
			err = x.prepare(w)
		}
		lacked = p.Fallback != nil && x.lacks(w, err)
	case signedFor != "" && len(world.ServicesNamed(signedFor)) == 0:
		err, lacked = query.Unmodelled("the service %.100s", signedFor), true
	case err == nil || x.sent.Has("Version"):
		err, lacked = unrouted(r, x.sent), true
	}
	if x.Fallback = lacked && p.Fallback != nil; !x.Fallback {
		x.refusal = wireError(err)
	}
	return x
}

// prepare binds the exchange to an operation of w.
func (x *Exchange) prepare(w *world.World) (err error) {
	switch {
	case x.Operation == "":
		return missingAction()
	case x.isJSON:
		x.operation, err = x.API.JSON(w)(x.Operation, x.tree)
	default:
		x.operation, err = x.API.Query(w)(x.Operation, x.sent)
	}
	if err == nil {
		x.world = w
	}
	return err
}

// readJSON reads the body of a request in one of the JSON protocols.
func (x *Exchange) readJSON() (err error) {
	// A message of 1 MiB, which SQS allows, may be several times that once it is escaped.
	const maxJSONBody = 8 * maxBody
	x.form = nil // with no content type, the body has been taken for a form
	if r := x.Request; x.consumed == nil && r.Body != nil {
		if x.consumed, err = readUpTo(r, maxJSONBody+1); err != nil {
			return awsjson.Malformed("The request body cannot be read: %v", err)
		}
	}
	if len(x.consumed) > maxJSONBody {
		return tooLarge(maxJSONBody)
	}
	if x.tree, x.sent, err = awsjson.Parse(x.consumed); err == nil {
		x.form, x.isJSON = x.consumed, true
	}
	return err
}

func tooLarge(limit int) error {
	return query.Errorf(http.StatusRequestEntityTooLarge, "RequestEntityTooLarge",
		"The request is over asgkit's limit of %d bytes", limit)
}

// readParams parses the query string and, if there is one, the form in the body.
func (x *Exchange) readParams() error {
	r := x.Request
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
		return tooLarge(maxBody)
	}
	if r.URL.RawQuery != "" {
		form = bytes.TrimSuffix(slices.Concat([]byte(r.URL.RawQuery), []byte("&"), form), []byte("&"))
	}
	var err error
	if x.sent, err = query.Parse(form); err == nil { // even with an error, it gives Action and Version
		x.form = form
	}
	return err
}

func hasForm(r *http.Request) bool {
	contentType := mediaType(r)
	return r.Method == http.MethodPost && r.Body != nil && (contentType == "" || contentType == formType)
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
	case r.Header.Get("X-Amz-Target") != "":
		return query.Unmodelled("the operation %s", query.Quote(r.Header.Get("X-Amz-Target")))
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
