// Package listing reads the output of "aws autoscaling describe-auto-scaling-groups", as shells and editors save it.
package listing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// MaxBytes is the size of the largest listing.
const MaxBytes = 256 << 20

const (
	maxEntries = 500_000
	cure       = `save the output of "aws autoscaling describe-auto-scaling-groups --output json" as UTF-8`
	// maxDepth is how deep lists may nest: jq -s puts lists of groups into another.
	maxDepth = 2
)

var errPartial = errors.New("the listing ends in a NextToken, so it lacks some groups: add the later pages, list again " +
	"without --max-items and --no-paginate, or delete the NextToken to load only these")

type listing struct {
	groups  []types.AutoScalingGroup
	partial bool // the latest page has a NextToken
}

// Read returns the groups of a listing. It checks their form, but not whether they make sense.
func Read(r io.Reader) ([]types.AutoScalingGroup, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", MaxBytes>>20)
	}
	text, err := toUTF8(data)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, cure)
	}
	if countEntries(text) > maxEntries {
		return nil, fmt.Errorf("the file is over the limit of %d groups, instances and other entries of lists", maxEntries)
	}
	values, err := jsonValues(text)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, cure)
	}
	var l listing
	for _, value := range values {
		if err := l.add(value, 0); err != nil {
			return nil, err
		}
	}
	if l.partial {
		return nil, errPartial
	}
	return l.groups, nil
}

// add takes in a page of the reply, a group, or a list of either. Depth counts the lists around it.
func (l *listing) add(value json.RawMessage, depth int) error {
	var list []json.RawMessage
	if value[0] == '[' && depth < maxDepth && json.Unmarshal(value, &list) == nil {
		for _, element := range list {
			if err := l.add(element, depth+1); err != nil {
				return err
			}
		}
		return nil
	}

	var object struct {
		AutoScalingGroups    []json.RawMessage
		NextToken            any
		AutoScalingGroupName json.RawMessage
	}
	switch err := json.Unmarshal(value, &object); {
	case err == nil && object.AutoScalingGroups != nil:
		l.partial = object.NextToken != nil && object.NextToken != ""
		return l.addGroups(object.AutoScalingGroups...)
	case depth == 0 && object.AutoScalingGroupName == nil:
		return errors.New("there is no list named AutoScalingGroups, and no group; " + cure)
	}
	return l.addGroups(value)
}

func (l *listing) addGroups(entries ...json.RawMessage) error {
	for _, entry := range entries {
		group, err := decodeGroup(entry)
		if name := aws.ToString(group.AutoScalingGroupName); err != nil && name != "" {
			return fmt.Errorf("group %.255q: %w", name, err)
		} else if err != nil {
			return fmt.Errorf("group number %d: %w", len(l.groups)+1, err)
		}
		l.groups = append(l.groups, group)
	}
	return nil
}

func decodeGroup(entry json.RawMessage) (_ types.AutoScalingGroup, err error) {
	var group struct {
		types.AutoScalingGroup
		CreatedTime json.RawMessage
	}
	var mistyped *json.UnmarshalTypeError
	switch err = json.Unmarshal(entry, &group); {
	case entry[0] != '{':
		err = fmt.Errorf("%.40s is not an object; a --query must keep whole groups", entry)
	case errors.As(err, &mistyped):
		err = fmt.Errorf("%s must be %s, but is a JSON %.60s", strings.TrimPrefix(mistyped.Field, "AutoScalingGroup."),
			cmp.Or(kindNames[mistyped.Type.Kind()], "a number"), mistyped.Value)
	case err != nil:
	case group.AutoScalingGroupName == nil:
		err = errors.New("it has no AutoScalingGroupName; a --query must keep whole groups")
	default:
		group.AutoScalingGroup.CreatedTime, err = decodeTime(group.CreatedTime)
	}
	return group.AutoScalingGroup, cmp.Or(err, checkText(entry))
}

var kindNames = map[reflect.Kind]string{
	reflect.Int32: "a whole number of 32 bits", reflect.Bool: "true or false", reflect.String: "a string",
	reflect.Slice: "a list", reflect.Struct: "an object",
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
