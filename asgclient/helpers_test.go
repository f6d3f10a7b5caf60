package asgclient_test

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asgkit/asgkit/asgclient"
)

// canned answers reads with a listing and writes with a reply, both of which a test can change.
type canned struct {
	listing string
	reply   func(*http.Request) (*http.Response, error)
	writes  []url.Values
}

func newCanned(members ...member) *canned {
	return &canned{listing: groupXML(groupName, "arn:1", time.Time{}, truth{min: 1, desired: 3, max: 9, members: members})}
}

func (c *canned) RoundTrip(r *http.Request) (*http.Response, error) {
	form := formOf(r)
	action := form.Get("Action")
	if strings.HasPrefix(action, "Describe") {
		lists := "<AutoScalingGroups>" + c.listing + "</AutoScalingGroups><AutoScalingInstances/><Activities/>"
		return respond(http.StatusOK, resultXML(action, lists)), nil
	}
	if c.writes = append(c.writes, form); c.reply == nil {
		return accept(form), nil
	}
	return c.reply(r)
}

func (c *canned) answer(status int, body string) {
	c.reply = func(*http.Request) (*http.Response, error) { return respond(status, body), nil }
}

func (c *canned) client() *asgclient.Client {
	return asgclient.New(sdkFor(c), asgclient.Options{SkipStartupWait: true})
}

// bubble runs a subtest on a virtual clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantSize(t *testing.T, client *asgclient.Client, size string) {
	t.Helper()
	v, _ := client.View(groupName)
	want(t, "cached size", v.Size.String(), size)
}

func within(t *testing.T, d time.Duration) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}
