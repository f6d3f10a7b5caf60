// Package awsjson speaks AWS's JSON protocols, 1.0 and 1.1, over the fake's own small structs.
package awsjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Decode fills the struct that input points to from a request's body. A member that the struct lacks is refused as
// unmodelled, and a mistyped one as a SerializationException; both errors name the member. The members to skip are left out.
func Decode(body []byte, input any, skip ...string) error {
	var members map[string]json.RawMessage
	if len(skip) > 0 && json.Unmarshal(body, &members) == nil {
		maps.DeleteFunc(members, func(name string, _ json.RawMessage) bool { return slices.Contains(skip, name) })
		body = Append(nil, members)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(input)
	var mistyped *json.UnmarshalTypeError
	switch {
	case err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0:
		return malformed("The request body has text after its JSON object.")
	case err == nil:
		return nil
	case errors.As(err, &mistyped):
		return malformed("A JSON %s is not valid for %s.", mistyped.Value, cmp.Or(mistyped.Field, "the request"))
	}
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok { // the error has no type of its own
		return query.Unmodelled("the parameter %.200s", strings.Trim(name, `"`))
	}
	return malformed("The request body is not valid JSON: %v.", err)
}

func malformed(format string, args ...any) error {
	return query.Errorf(http.StatusBadRequest, "SerializationException", format, args...)
}

// Reply returns the reply whose body is output, which must not change afterwards. Nil is an empty object.
func Reply(output any) query.Reply {
	if output == nil {
		output = struct{}{}
	}
	return func(buf []byte, _ string) []byte { return Append(buf, output) }
}

// Append appends value as one line of JSON, with <, > and & as they are.
func Append(buf []byte, value any) []byte {
	out := bytes.NewBuffer(buf)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the fake's structs hold nothing that JSON cannot
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// AppendError appends the body of a refusal. SDKs take the part of errorType after any # for the error's code.
func AppendError(buf []byte, errorType, message string) []byte {
	return Append(buf, struct {
		Type    string `json:"__type"`
		Message string `json:"message,omitempty"`
	}{errorType, message})
}

// Time travels as seconds since 1970, to the millisecond.
type Time time.Time

// MarshalJSON implements [json.Marshaler].
func (t Time) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(time.Time(t).UnixMilli())/1000, 'f', -1, 64), nil
}

// Params lists the values in a body under dotted keys, with lists numbered from 1, as in Entries.1.Id. It is empty if
// the body is not a JSON object.
func Params(body []byte) url.Values {
	params := url.Values{}
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if decoder.Decode(&members) == nil {
		for name, value := range members {
			flatten(params, name, value)
		}
	}
	return params
}

func flatten(params url.Values, key string, value any) {
	const maxKeyLength, maxParams = 512, 20_000 // or the keys could take far more memory than the body
	if len(key) > maxKeyLength || len(params) == maxParams {
		return
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, member := range value {
			flatten(params, key+"."+name, member)
		}
	case []any:
		for i, item := range value {
			flatten(params, key+"."+strconv.Itoa(i+1), item)
		}
	default:
		params.Set(key, fmt.Sprint(value))
	}
}

// Tree arranges a body as if it had been sent in the Query protocol. It is empty if the body is not JSON.
func Tree(body []byte) *query.Node {
	var members any
	_ = json.Unmarshal(body, &members) // Decode says what is wrong
	return node("", "", members)
}

func node(parent, name string, value any) *query.Node {
	const maxPath = 512 // as in flatten
	n := &query.Node{Name: name, Path: fmt.Sprintf("%.*s", maxPath, strings.TrimPrefix(parent+"."+name, "."))}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if value[name] != nil {
				n.Children = append(n.Children, node(n.Path, name, value[name]))
			}
		}
	case []any:
		for i, item := range value[:min(len(value), 10_000)] { // more than any list may hold
			n.Children = append(n.Children, node(n.Path+".member", strconv.Itoa(i+1), item))
		}
	default:
		n.Value, n.HasValue = fmt.Sprint(value), true
	}
	return n
}
