package clients

import (
	"bytes"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/asgkit/asgkit/fake"
)

// must unwraps a call that has to succeed: must(client.Call(...))(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func codeOf(_ any, err error) string {
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		return refusal.ErrorCode()
	}
	return ""
}

func manualClock() time.Time { return time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC) }

// unavailable ends a test whose tool is not installed.
func unavailable(t *testing.T, what, condaPackage string) {
	t.Helper()
	if os.Getenv("ASGKIT_REQUIRE_CLIENTS") == "1" {
		t.Fatalf("%s is not installed, and ASGKIT_REQUIRE_CLIENTS is 1", what)
	}
	t.Skipf("skipped: %s is not installed (conda-forge has it as %s)", what, condaPackage)
}

// tool is a command that knows of no account but the fake's.
type tool struct {
	path, dir string
	// endpoint is given to the command outright. An old version would ignore AWS_ENDPOINT_URL, and call AWS.
	endpoint  string
	args, env []string
}

// newTool serves cloud on a loopback port for the named command.
func newTool(t *testing.T, name, condaPackage string, cloud *fake.Cloud) tool {
	t.Helper()
	if testing.Short() {
		t.Skipf("skipped: %s is too slow for -short", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		unavailable(t, name, condaPackage)
	}
	server := httptest.NewServer(cloud)
	t.Cleanup(server.Close)
	home := t.TempDir()
	return tool{path: path, dir: home, endpoint: server.URL, env: []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"USERPROFILE=" + home,
		"AWS_CONFIG_FILE=" + filepath.Join(home, "none"),
		"AWS_SHARED_CREDENTIALS_FILE=" + filepath.Join(home, "none"),
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=" + server.URL,
		"AWS_REGION=us-east-1",
		"AWS_DEFAULT_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=" + name,
		"AWS_SECRET_ACCESS_KEY=fake",
	}}
}

// try returns the command's trimmed output. Its error includes all that the command printed.
func (c tool) try(t *testing.T, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), c.path, slices.Concat(c.args, args)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, c.env, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}

// run takes arguments that are separated by spaces.
func (c tool) run(t *testing.T, args string) string {
	t.Helper()
	defer func(start time.Time) {
		t.Logf("%v: %.60s", time.Since(start).Round(100*time.Millisecond), strings.Join(strings.Fields(args), " "))
	}(time.Now())
	out, err := c.try(t, strings.Fields(args)...)
	if err != nil && tooOld.MatchString(err.Error()) {
		t.Log(err)
		unavailable(t, "an AWS CLI that knows this command", "awscli")
	}
	check(t, err)
	return out
}

// tooOld is what the AWS CLI says, without calling anything, of an operation or parameter that came after it.
var tooOld = regexp.MustCompile(`(?i)invalid choice|Unknown options:|Unknown parameter in `)

func countInState(cloud *fake.Cloud, state string) (n int) {
	for _, instance := range cloud.Instances() {
		if string(instance.Machine) == state {
			n++
		}
	}
	return n
}
