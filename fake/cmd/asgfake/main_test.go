package main

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

const listingFile = "../../testdata/listing.json"

func TestHelpAndVersion(t *testing.T) {
	for flag, want := range map[string]string{"-help": "-clock real|manual", "-h": "Usage", "--version": "asgfake "} {
		status, stdout, stderr := finish(t, flag)
		equal(t, "exit status and stderr", []any{status, stderr}, []any{0, ""})
		contains(t, stdout, want)
	}
}

func TestTheDefaultAddress(t *testing.T) {
	s, err := parseFlags(nil)
	must(t, err)
	equal(t, "address", s.listen, "127.0.0.1:4599")
}

func TestItRefusesToStart(t *testing.T) {
	bad := filepath.Join(t.TempDir(), "bad.json")
	must(t, os.WriteFile(bad, []byte(`[{"AutoScalingGroupName": "web", "MinSize": "one"}]`), 0o600))
	taken := strings.TrimPrefix(start(t).url, "http://")
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"-port", "1"}, 2, "-port"},
		{[]string{"groups.json"}, 2, `unexpected argument "groups.json"`},
		{[]string{"-listen", "4599"}, 2, "-listen must be HOST:PORT"},
		{[]string{"-clock", "fast"}, 2, "real or manual"},
		{[]string{"-speed", "0"}, 2, "-speed must be above 0"},
		{[]string{"-speed", "NaN"}, 2, "-speed must be above 0"},
		{[]string{"-speed", "1e9"}, 2, "at most 10000"},
		{[]string{"-speed", "2", "-clock", "manual"}, 2, "no meaning"},
		{[]string{"-load", "absent.json"}, 1, "absent.json"},
		{[]string{"-load", bad}, 1, `bad.json: group "web": MinSize`},
		{[]string{"-listen", taken}, 1, taken},
	} {
		status, stdout, stderr := finish(t, test.args...)
		equal(t, "exit status and stdout", []any{status, stdout}, []any{test.status, ""})
		contains(t, stderr, test.want)
	}
}

func TestASignalEndsItCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals")
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		p := start(t)
		_, _, err := p.try(http.MethodPost, "/", asgAPI+"Levitate")
		must(t, err)

		// A reply that is being held for an hour must not hold the server.
		p.post("faults", `{"kind": "latency", "delay": "1h"}`)
		held := make(chan error)
		go func() {
			_, _, err := p.try(http.MethodPost, "/", asgAPI+"DescribeTags")
			held <- err
		}()
		for calls := []any{}; len(calls) < 2; {
			p.get("calls", &calls)
		}

		must(t, p.cmd.Process.Signal(signal))
		rest, err := io.ReadAll(p.stdout)
		must(t, err)
		must(t, p.cmd.Wait())
		equal(t, "stdout after the first line", string(rest), "")
		equal(t, "the held call failed", <-held != nil, true)
		contains(t, p.stderr.String(), "operation=Levitate")
		contains(t, p.stderr.String(), "stopping")
		equal(t, "a warning about loopback", strings.Contains(p.stderr.String(), "loopback"), false)
	}
}

// No socket is opened here: a test should not expose an unauthenticated port.
func TestItWarnsBeyondLoopback(t *testing.T) {
	for _, test := range []struct {
		ip, url string
		warns   bool
	}{
		{"127.0.0.1", "http://127.0.0.1:4599", false},
		{"::1", "http://[::1]:4599", false},
		{"0.0.0.0", "http://127.0.0.1:4599", true},
		{"::", "http://127.0.0.1:4599", true},
		{"192.0.2.7", "http://192.0.2.7:4599", true},
	} {
		var log bytes.Buffer
		url := announce(&net.TCPAddr{IP: net.ParseIP(test.ip), Port: 4599}, slog.New(slog.NewTextHandler(&log, nil)))
		equal(t, "URL", url, test.url)
		equal(t, "warning for "+test.ip, strings.Contains(log.String(), "no authentication"), test.warns)
	}
}

func TestAManualClockMovesOnlyWhenAdvanced(t *testing.T) {
	p := start(t, "-clock", "manual")
	began := p.now()
	p.createGroup("web", 2, 5)
	equal(t, "in service at once", p.inService(), 0)
	contains(t, p.post("advance?by=90s", ""), `"groups":1`)
	equal(t, "in service", p.inService(), 2)
	equal(t, "time passed", p.now().Sub(began), 90*time.Second)
}

func TestInstant(t *testing.T) {
	p := start(t, "-instant", "-clock", "manual")
	p.createGroup("web", 2, 5)
	equal(t, "in service at once", p.inService(), 2)
}

func TestSpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := parseFlags([]string{"-speed", "60"})
		must(t, err)
		began := time.Now()
		now := s.options(began, nil).Now
		for range time.Second / catchUpInterval {
			time.Sleep(catchUpInterval)
			now()
		}
		equal(t, "time passed", now().Sub(began), time.Minute)
		time.Sleep(time.Hour) // as if the cloud had been that busy
		equal(t, "time passed after a stall", now().Sub(began), time.Minute+6*time.Second)
	})

	p := start(t, "-speed", "10000")
	began := p.now()
	time.Sleep(10 * time.Millisecond)
	if passed := p.now().Sub(began); passed < 100*time.Second {
		t.Errorf("only %v passed", passed)
	}
}

func TestResetGoesBackToWhatWasLoaded(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), binary,
		"-listen", "127.0.0.1:0", "-clock", "manual", "-load", listingFile, "-load", "-")
	cmd.Stdin = strings.NewReader(`[{"AutoScalingGroupName": "piped", "MinSize": 0, "DesiredCapacity": 0, "MaxSize": 1,
		"AvailabilityZones": ["eu-west-1a"], "LaunchConfigurationName": "piped"}]`)
	p := launch(t, cmd)
	began, loaded := p.now(), p.aws("DescribeAutoScalingInstances")
	contains(t, loaded, "i-0aaaaaaaaaaaaaaa3")

	p.createGroup("extra", 1, 1)
	p.aws("DeleteAutoScalingGroup&AutoScalingGroupName=spare")
	p.post("advance?by=1h", "")
	p.post("faults", `{"kind": "refusal"}`)

	contains(t, p.post("reset", ""), `"groups":3`)
	equal(t, "calls", p.send(http.MethodGet, "/_asgfake/calls", ""), "[]\n")
	equal(t, "instances", p.aws("DescribeAutoScalingInstances"), loaded)
	equal(t, "time passed", p.now().Sub(began), time.Hour)
}
