package ec2

import (
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// world is a Service with a clock, called as the wire would call it.
type world struct {
	*Service
	t      testing.TB
	env    query.Env
	heard  []string
	pooled string // the instance that a warm pool has stopped
}

func newWorld(t testing.TB, opts Options) *world {
	opts.Boot, opts.Shutdown = 5*time.Second, 30*time.Second
	w := &world{Service: New(opts), t: t, env: query.Env{Now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}}
	w.Listen(w)
	return w
}

func (w *world) MemberEnded(_ time.Time, group, id string, stopped bool) {
	w.heard = append(w.heard, fmt.Sprintf("%s %s stopped=%t", group, id, stopped))
}

func (w *world) MemberStarted(_ time.Time, id string) { w.heard = append(w.heard, id+" started") }

func (w *world) StoppedByPool(id string) bool { return id == w.pooled }

func (w *world) TemplateChanged(_ time.Time, id string) { w.heard = append(w.heard, id) }

func (w *world) wait(d time.Duration) { w.env.Now = w.env.Now.Add(d) }

// send makes a call written as "Action Key=Value Key=Value".
func (w *world) send(call string) ([]byte, error) {
	fields := strings.Fields(call)
	params := url.Values{}
	for _, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		params.Add(key, value)
	}
	op, err := w.Prepare(fields[0], params)
	if err != nil {
		return nil, err
	}
	reply, err := op(w.env)
	if err != nil {
		return nil, err
	}
	return reply(nil, "id"), nil
}

func (w *world) call(format string, args ...any) element {
	w.t.Helper()
	call := fmt.Sprintf(format, args...)
	body, err := w.send(call)
	var reply element
	if err == nil {
		err = xml.Unmarshal(body, &reply)
	}
	require.NoError(w.t, err, "%.200s", call)
	return reply
}

func (w *world) refused(code, format string, args ...any) query.Error {
	w.t.Helper()
	call := fmt.Sprintf(format, args...)
	_, err := w.send(call)
	var e *query.Error
	if !errors.As(err, &e) || e.Code != code {
		w.t.Fatalf("%.200s: got %v, want %s", call, err, code)
	}
	return *e
}

func (w *world) want(got []string, want ...string) {
	w.t.Helper()
	require.Equal(w.t, want, got)
}

func (w *world) run(params string) string {
	w.t.Helper()
	return w.call("RunInstances ImageId=ami-1 MinCount=1 MaxCount=1 %s", params).text("instancesSet.instanceId")
}

// member launches a running member of the group "nodes".
func (w *world) member(n int, t *Template, tags ...api.Tag) string {
	id := fmt.Sprintf("i-%017x", n)
	w.Launch(w.env.Now, Launch{ID: id, Group: "nodes", State: Running, Template: t, Tags: tags})
	return id
}

func (w *world) wantState(id string, want State) {
	w.t.Helper()
	w.want(w.call("DescribeInstances InstanceId.1=%s", id).all(instances+"instanceState.name"), string(want))
}

// pages follows a listing to its end, and returns the values at path and the number of pages.
func (w *world) pages(call, path string) (values []string, pages int) {
	w.t.Helper()
	for token := ""; pages == 0 || token != ""; pages++ {
		require.Less(w.t, pages, 1000, "%s never ends", call)
		page := w.call("%s NextToken=%s", call, token)
		values, token = append(values, page.all(path)...), page.text("nextToken")
	}
	return values, pages
}

const instances = "reservationSet.instancesSet."

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// all returns the texts at a dotted path, which passes through list items without naming them.
func (e element) all(path string) []string {
	name, rest, _ := strings.Cut(path, ".")
	var texts []string
	for _, child := range e.Children {
		switch child.XMLName.Local {
		case "item":
			texts = append(texts, child.all(path)...)
		case name:
			texts = append(texts, child.all(rest)...)
		}
	}
	if path == "" && len(e.Children) == 0 {
		return []string{e.Text}
	}
	return texts
}

func (e element) text(path string) string { return strings.Join(e.all(path), ",") }

// numbered repeats format, whose one verb is a list index, n times.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, " "+format, i+1)
	}
	return b.String()
}

// items returns the entries of the list with that name.
func (e element) items(name string) []element {
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			return child.Children
		}
	}
	return nil
}
