package main

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// sendWith returns the status of a request that has extra headers, each as "Name: value".
func (c client) sendWith(method, path string, headers ...string) int {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, nil)
	require.NoError(c.t, err)
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value // the connection still goes to the test's own server
		} else {
			request.Header.Set(name, value)
		}
	}
	response, err := c.http.Do(request)
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
	return response.StatusCode
}

func TestAWebPageCannotReachTheServer(t *testing.T) {
	p := start(t, "-clock", "manual", "-instant")
	p.createGroup("web", 0, 5)
	before := p.now()
	for _, headers := range [][]string{
		{"Origin: http://site.invalid", "Sec-Fetch-Site: cross-site"},
		{"Sec-Fetch-Site: same-site"},
		{"Origin: http://site.invalid"},
		{"Host: site.invalid:4599"},
		{"Host: localhost.invalid"},
	} {
		require.Equal(t, http.StatusForbidden, p.sendWith(http.MethodPost, "/_asgfake/advance?by=1s", headers...), headers)
		require.Equal(t, http.StatusForbidden, p.sendWith(http.MethodGet,
			"/?"+asgAPI+"SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=1", headers...), headers)
	}
	require.Equal(t, before, p.now())
	require.Zero(t, p.inService())

	for _, header := range []string{"Host: localhost:4599", "Host: sqs.LOCALHOST", "Host: [::1]:1", "Sec-Fetch-Site: none"} {
		require.Equal(t, http.StatusOK, p.sendWith(http.MethodGet, "/_asgfake/health", header), header)
	}
}

func TestBeyondLoopbackAnyHostWillDo(t *testing.T) {
	var guard browserGuard
	request := httptest.NewRequest(http.MethodPost, "http://asgfake.invalid:4599/", nil)
	require.NoError(t, guard.check(request))
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	require.Error(t, guard.check(request))
}

func TestUnmodelledCallsAreForwarded(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "forwarded ", r.FormValue("Action"))
	}))
	defer other.Close()
	const listRoles, listQueues = "Version=2010-05-08&Action=ListRoles", "Version=2012-11-05&Action=ListQueues"

	p := start(t, "-forward", other.URL)
	require.Equal(t, "forwarded ListRoles", p.send(http.MethodPost, "/", listRoles))
	require.Contains(t, p.send(http.MethodPost, "/", listQueues), "<ListQueuesResponse")
	var calls []struct{ Forwarded bool }
	p.get("calls", &calls)
	require.Equal(t, []struct{ Forwarded bool }{{true}, {false}}, calls)
}

func TestForwardingDoesNotLoop(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	target, err := parseForward("http://" + server.Listener.Addr().String())
	require.NoError(t, err)
	server.Config.Handler = forwarder(target, slog.New(slog.NewTextHandler(io.Discard, nil)))
	server.Start()
	defer server.Close()
	require.Equal(t, http.StatusLoopDetected, newClient(t, server.URL).sendWith(http.MethodGet, "/"))
}

func TestBadForwardingIsRefusedAtTheStart(t *testing.T) {
	for args, want := range map[string]string{
		"-forward http://site.invalid": "must be a URL on this machine",
		"-forward localhost":           "must be a URL on this machine",
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want)
	}
}
