// Package api is what the fake's services are built from: the adapter from an operation to its handler, the check of a
// request against AWS's API model, the pager and the tag set.
//
// A service describes itself with an [API], and lists its handlers by operation. For each request it reads the members
// that all of its operations share with [Request.Take], and then calls [Prepare].
package api

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

// API is how a service reads requests and writes replies.
type API struct {
	// Title names the service when an operation is refused.
	Title string
	// Model is nil for a service whose model bounds nothing. Refuse words the ways in which a request breaks it, or
	// returns nil to leave them to the handler.
	Model  func() apitable.Table
	Refuse func([]Violation) error
	// SDKInputs is set if handlers take the SDK's structs, which in a newer SDK have members that the fake never heard of.
	SDKInputs bool
	// Dialect is that of its Query requests. Nil means the plain one.
	Dialect *query.Dialect
	// AppendXML appends the reply to a Query request.
	AppendXML func(buf []byte, action, requestID string, output any) []byte
}

// Request is a request that is being decoded. It keeps the first thing that is found wrong with it for [Prepare].
type Request struct {
	api     *API
	action  string
	dialect *query.Dialect
	tree    *query.Node
	input   *apitable.Shape // nil if there is no model
	taken   []*query.Node
	err     error
}

// Query reads a request in the Query protocol.
func (a *API) Query(action string, params url.Values) *Request {
	r := a.request(action, cmp.Or(a.Dialect, query.Plain), nil)
	r.tree, r.err = r.dialect.Tree(params)
	return r
}

// JSON reads a request in one of the JSON protocols, from the tree that [awsjson.Parse] has made of it.
func (a *API) JSON(action string, tree *query.Node) *Request {
	return a.request(action, query.JSON, tree)
}

func (a *API) request(action string, dialect *query.Dialect, tree *query.Node) *Request {
	r := &Request{api: a, action: action, dialect: dialect, tree: tree}
	if a.Model != nil {
		r.input = a.Model().Input(action)
	}
	return r
}

// Take decodes a plain member into value, if it was sent and the operation has it. The handler's input then needs no
// field for it.
func (r *Request) Take(member string, value any) {
	if n := r.tree.Child(member); n != nil && (r.input == nil || r.input.Member(member) != nil) {
		r.taken, r.err = append(r.taken, n), cmp.Or(r.err, r.dialect.Decode(n, value))
	}
}

// decode fills a handler's input from the members that have not been taken. One that the input lacks is not modelled.
func (r *Request) decode(input any) error {
	rest := r.tree
	if len(r.taken) > 0 {
		rest = &query.Node{Children: Without(rest.Children, func(n *query.Node) bool { return slices.Contains(r.taken, n) })}
	}
	return r.dialect.Decode(rest, input)
}

// Call is a request that is being carried out.
type Call struct {
	query.Env
	Action string
	IsJSON bool
	api    *API
}

// Reply returns the reply that carries output, which may be nil. It is encoded outside the cloud's lock, so nothing that
// it points to may change afterwards.
func (c Call) Reply(output any) query.Reply {
	if c.IsJSON {
		return awsjson.Reply(output)
	}
	appendXML, action := c.api.AppendXML, c.Action
	return func(buf []byte, requestID string) []byte { return appendXML(buf, action, requestID, output) }
}

// Run carries out a decoded request, and returns its output. C is what a service's handlers know of their call.
type Run[C any] func(C) (output any, err error)

// Handler makes an empty input for an operation, and returns it with what will carry the operation out.
type Handler[C any] func(*Request) (input any, run Run[C])

// Handle makes a Handler of a function. If its input has a method Validate, that makes the checks which need no state.
func Handle[C, In, Out any](run func(C, *In) (Out, error)) Handler[C] {
	return func(*Request) (any, Run[C]) {
		in := new(In)
		return in, func(c C) (any, error) { return run(c, in) }
	}
}

// On is [Handle] for an operation on one resource, which find looks up by a member of the request.
func On[C, Resource, In, Out any](
	member string, find func(C, string) (Resource, error), run func(C, Resource, *In) (Out, error),
) Handler[C] {
	return func(r *Request) (any, Run[C]) {
		var sent struct { // in one allocation, since most writes come through here
			id string
			in In
		}
		r.Take(member, &sent.id)
		return &sent.in, func(c C) (any, error) {
			resource, err := find(c, sent.id)
			if err != nil {
				return nil, err
			}
			return run(c, resource, &sent.in)
		}
	}
}

// RefusalIn returns the refusal that err is or wraps, or nil.
func RefusalIn(err error) (refusal *query.Error) {
	errors.As(err, &refusal)
	return refusal
}

// None is the input of an operation that has no members left to decode.
type None = struct{}

// Prepare decodes and checks a request. It touches no state, so it needs no lock. When the operation runs, serve gives the
// handler its C.
func Prepare[C any](r *Request, handlers map[string]Handler[C], serve func(Call, Run[C]) (any, error)) (query.Operation, error) {
	handler := handlers[r.action]
	if handler == nil {
		return nil, query.Unmodelled("the %s operation %s", r.api.Title, query.Quote(r.action))
	}
	input, run := handler(r)
	err := r.err
	if err == nil {
		err = cmp.Or(r.decode(input), r.checkModel())
	}
	if in, ok := input.(interface{ Validate() error }); ok && err == nil {
		err = in.Validate()
	}
	return func(env query.Env) (query.Reply, error) {
		c := Call{env, r.action, r.dialect == query.JSON, r.api}
		output, err := serve(c, run)
		if err != nil {
			return nil, err
		}
		return c.Reply(output), nil
	}, err
}
