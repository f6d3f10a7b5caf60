package pipeline

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Record is what the log keeps of a call. Its exported fields are those of fake.Call.
type Record struct {
	Seq, Status                              int
	At                                       time.Time
	Actor, Service, Operation, Code, Message string
	Groups, Faults                           []string
	ReadOnly, Fallback, Applied, Unmodelled  bool

	// The parameters are kept as the bytes that were sent, which are a fraction of the size of a map and nothing for the
	// garbage collector to scan. If they hold a secret, redacted is what the log shows.
	isJSON   bool
	form     []byte
	redacted url.Values
}

// ParseParams returns a new copy of the call's parameters.
func (r *Record) ParseParams() url.Values {
	switch {
	case r.redacted != nil:
		return url.Values(http.Header(r.redacted).Clone())
	case r.isJSON:
		_, params, _ := awsjson.Parse(r.form)
		return params
	}
	params, _ := query.Parse(r.form) // only bodies that parse are kept
	return params
}

// bytes estimates the memory that the record holds on to. Its strings may be cut from a copy of the form.
func (r *Record) bytes() int {
	const perString, perParam = 16, 100
	size := 2*cap(r.form) + len(r.Actor) + len(r.Service) + len(r.Operation) + len(r.Message) + perString*len(r.Groups)
	for key := range r.redacted {
		size += perParam + len(key)
	}
	return size
}

// Arrive notes when the call reaches the world, and which groups it names at that moment, directly or through their
// instances.
func (x *Exchange) Arrive(w *world.World, now time.Time) {
	var groups []string
	for key, values := range x.sent {
		var group string
		switch {
		case strings.HasPrefix(key, "AutoScalingGroupName"),
			strings.HasPrefix(key, "Tags.") && strings.HasSuffix(key, ".ResourceId"):
			group = values[0]
		case strings.HasPrefix(key, "InstanceId"), strings.HasPrefix(key, "ResourceId."):
			group = w.Groups.GroupOf(values[0])
		}
		if group != "" && (len(groups) == 0 || groups[len(groups)-1] != group) {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	x.At, x.Groups = now, slices.Compact(groups)
}

// Log holds the latest calls, and a tally of all that were unmodelled. The zero value is empty.
type Log struct {
	records    world.History[Record]
	unmodelled int
	examples   []string // distinct
}

// After returns the records whose Seq is above seq.
func (l *Log) After(seq int) []Record { return l.records.After(seq) }

// Unmodelled returns an error that names what was refused as unmodelled, or nil if nothing was.
func (l *Log) Unmodelled() error {
	if l.unmodelled == 0 {
		return nil
	}
	return fmt.Errorf("fake: unmodelled calls (%d): %s", l.unmodelled, strings.Join(l.examples, "; "))
}

func (l *Log) noteUnmodelled(r *Record) {
	const maxExamples = 20
	l.unmodelled++
	example := fmt.Sprintf("%.100s: %.300s", r.Operation, r.Message)
	if len(l.examples) < maxExamples && !slices.Contains(l.examples, example) {
		l.examples = append(l.examples, example)
	}
}
