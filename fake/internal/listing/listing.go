// Package listing reads the output of "aws autoscaling describe-auto-scaling-groups", as shells and editors save it.
package listing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

const (
	maxBytes = 256 << 20
	expected = "expected the JSON output of aws autoscaling describe-auto-scaling-groups, or a list of its groups"
)

// Read returns the groups of a listing. It checks their form, but not whether they make sense.
func Read(r io.Reader) ([]types.AutoScalingGroup, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxBytes>>20)
	}
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	entries, err := split(text)
	if err != nil {
		return nil, err
	}
	groups := make([]types.AutoScalingGroup, len(entries))
	for i, entry := range entries {
		if groups[i], err = decodeGroup(entry); err != nil {
			return nil, fmt.Errorf("group %s: %w", label(entry, i), err)
		}
	}
	return groups, nil
}

// split returns the JSON of each group.
func split(text []byte) ([]json.RawMessage, error) {
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 {
		return nil, errors.New("the file is empty; " + expected)
	}
	var listing struct{ AutoScalingGroups []json.RawMessage }
	var err error
	if trimmed[0] == '[' {
		err = json.Unmarshal(text, &listing.AutoScalingGroups)
	} else {
		err = json.Unmarshal(text, &listing)
	}
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("%s: %w; %s", position(text, int(syntax.Offset)-1), err, expected)
	case err != nil || listing.AutoScalingGroups == nil:
		return nil, errors.New("there is no list named AutoScalingGroups; " + expected)
	}
	return listing.AutoScalingGroups, nil
}

func decodeGroup(entry json.RawMessage) (types.AutoScalingGroup, error) {
	var group struct {
		types.AutoScalingGroup
		CreatedTime json.RawMessage
	}
	if entry[0] != '{' {
		return group.AutoScalingGroup, fmt.Errorf("%.40s is not an object", entry)
	}
	err := json.Unmarshal(entry, &group)
	var mistyped *json.UnmarshalTypeError
	if errors.As(err, &mistyped) {
		field := strings.TrimPrefix(mistyped.Field, "AutoScalingGroup.")
		err = fmt.Errorf("%s must be %s, but is a JSON %.60s", field, describe(mistyped.Type), mistyped.Value)
	}
	if err == nil {
		err = checkText(entry)
	}
	if err == nil {
		group.AutoScalingGroup.CreatedTime, err = decodeTime(group.CreatedTime)
	}
	return group.AutoScalingGroup, err
}

// checkText refuses control characters that XML cannot carry. AWS cannot have sent them, and the fake could not send
// them back, so a group with one in its name would be listed under another.
func checkText(entry json.RawMessage) error {
	if !bytes.Contains(entry, []byte(`\`)) { // JSON has them only as escapes
		return nil
	}
	uncarried := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }
	decoder := json.NewDecoder(bytes.NewReader(entry))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, ok := token.(string); ok && strings.ContainsFunc(text, uncarried) {
			return fmt.Errorf("the text %.100q has a control character", text)
		}
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int32:
		return "a whole number of 32 bits"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "an object"
	default:
		return "a number"
	}
}

// label returns a group's name, or its place in the list if it has none.
func label(entry json.RawMessage, index int) string {
	var named struct{ AutoScalingGroupName string }
	if json.Unmarshal(entry, &named) != nil || named.AutoScalingGroupName == "" {
		return fmt.Sprintf("number %d", index+1)
	}
	return fmt.Sprintf("%.255q", named.AutoScalingGroupName)
}

// decodeTime reads what either version of the CLI prints under either cli_timestamp_format: ISO 8601, or seconds since
// 1970. It also reads Python's own form, with a space for the T. A time without a zone is UTC, as all of AWS's are.
func decodeTime(value json.RawMessage) (*time.Time, error) {
	if value == nil || string(value) == "null" {
		return nil, nil
	}
	const year10000 = 253_402_300_800
	var seconds float64
	if json.Unmarshal(value, &seconds) == nil && seconds >= 0 && seconds < year10000 {
		t := time.UnixMilli(int64(math.Round(seconds * 1000))).UTC()
		return &t, nil
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		for _, zone := range []string{"Z07:00", "Z0700", ""} {
			if t, err := time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(text, " ", "T", 1)); err == nil {
				t = t.UTC()
				return &t, nil
			}
		}
	}
	return nil, fmt.Errorf("CreatedTime %.60s is neither a time like 2024-01-25T16:45:06Z nor seconds since 1970", value)
}
