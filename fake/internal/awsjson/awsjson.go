// Package awsjson speaks AWS's JSON protocols, 1.0 and 1.1, over the fake's own small structs.
package awsjson

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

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
