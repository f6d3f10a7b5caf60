package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// binary is the path of asgfake, built as a user would build it.
var binary string

func TestMain(m *testing.M) {
	if path := os.Getenv(cannedEnv); path != "" {
		fmt.Fprintln(os.Stderr, serveCanned(path))
		os.Exit(1)
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "asgfake")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "asgfake.exe")
	build := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", binary, ".")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

// process is a running server.
type process struct {
	client
	cmd    *exec.Cmd
	stdout *bufio.Reader
	stderr bytes.Buffer // to be read once it has stopped
}

// start runs asgfake on a free port, and waits for its first line.
func start(t testing.TB, args ...string) *process {
	t.Helper()
	return launch(t, exec.CommandContext(t.Context(), binary, append([]string{"-listen", "127.0.0.1:0"}, args...)...))
}

func launch(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{cmd: cmd}
	cmd.Stderr = &p.stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	p.stdout = bufio.NewReader(stdout)
	line, _ := p.stdout.ReadString('\n')
	match := regexp.MustCompile(`^AWS_ENDPOINT_URL=(http://127\.0\.0\.1:[1-9]\d*)\n$`).FindStringSubmatch(line)
	if match == nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		t.Fatalf("the first line is %q; stderr: %s", line, &p.stderr)
	}
	p.client = newClient(t, match[1])
	return p
}

// finish runs asgfake to its end.
func finish(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, append([]string{"-listen", "127.0.0.1:0"}, args...)...)
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(t, err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

// client is a plain HTTP client of one server.
type client struct {
	t    testing.TB
	url  string
	http *http.Client
}

func newClient(t testing.TB, url string) client {
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return client{t: t, url: url, http: &http.Client{Transport: transport}}
}

func (c client) try(method, path, body string) (status int, reply string, err error) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto tells the service from the signature.
	request.Header.Set("Authorization",
		"AWS4-HMAC-SHA256 Credential=tester/20260101/us-east-1/autoscaling/aws4_request, SignedHeaders=host, Signature=0")
	response, err := c.http.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = response.Body.Close() }()
	var text strings.Builder
	text.Grow(int(max(response.ContentLength, 0)))
	_, err = io.Copy(&text, response.Body)
	return response.StatusCode, text.String(), err
}

func (c client) send(method, path, body string) string {
	c.t.Helper()
	status, reply, err := c.try(method, path, body)
	if err != nil || status != http.StatusOK {
		c.t.Fatalf("%s %s %s: status %d, error %v: %s", method, path, body, status, err, reply)
	}
	return reply
}

const asgAPI = "Version=2011-01-01&Action="

// aws makes an Auto Scaling call that must succeed.
func (c client) aws(action string) string {
	c.t.Helper()
	return c.send(http.MethodPost, "/", asgAPI+action)
}

func (c client) post(route, body string) string {
	c.t.Helper()
	return c.send(http.MethodPost, "/_asgfake/"+route, body)
}

func (c client) get(route string, into any) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(c.send(http.MethodGet, "/_asgfake/"+route, "")), into))
}

func (c client) now() time.Time {
	c.t.Helper()
	var health struct{ Now time.Time }
	c.get("health", &health)
	return health.Now
}

func (c client) createGroup(name string, desired, maxSize int) {
	c.t.Helper()
	c.aws("CreateLaunchConfiguration&ImageId=ami-12c6146b&InstanceType=m5.large&LaunchConfigurationName=" + name)
	c.aws(fmt.Sprintf("CreateAutoScalingGroup&AutoScalingGroupName=%s&LaunchConfigurationName=%[1]s&MinSize=0"+
		"&DesiredCapacity=%d&MaxSize=%d&AvailabilityZones.member.1=us-east-1a", name, desired, maxSize))
}

func (c client) inService() int {
	c.t.Helper()
	return strings.Count(c.aws("DescribeAutoScalingGroups"), "<LifecycleState>InService<")
}

// element returns the text of the first XML element with that name.
func element(xml, name string) string {
	_, rest, _ := strings.Cut(xml, "<"+name+">")
	text, _, _ := strings.Cut(rest, "<")
	return text
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !cmp.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(t testing.TB, text, fragment string) {
	t.Helper()
	if !strings.Contains(text, fragment) {
		t.Errorf("%q is not in: %.2000s", fragment, text)
	}
}
