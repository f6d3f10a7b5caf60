package main

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
)

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// output can be read while a run that was stopped at once is still writing.
type output struct {
	mu   sync.Mutex
	text string
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text += string(p)
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text
}

func TestAnInterruptedRunNamesWhatItLeaves(t *testing.T) {
	for name, c := range map[string]struct {
		signals []os.Signal
		stdout  io.Writer
		denied  bool
		left    bool
	}{
		"interrupt":             {signals: []os.Signal{os.Interrupt}, stdout: io.Discard},
		"hang-ups":              {signals: []os.Signal{syscall.SIGHUP, syscall.SIGHUP}, stdout: io.Discard},
		"closed pipe":           {stdout: closedPipe{}},
		"two interrupts":        {signals: []os.Signal{os.Interrupt, syscall.SIGTERM}, stdout: io.Discard, left: true},
		"hang-up, and no right": {signals: []os.Signal{syscall.SIGHUP}, stdout: io.Discard, denied: true, left: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cloud := fake.New(fake.Options{})
				require.NoError(t, cloud.Seed(fake.Group{Name: "tiny"}))
				if c.denied {
					_, err := cloud.Inject(fake.Fault{Kind: fake.Refusal, Operation: "DeleteAutoScalingGroup", Code: "AccessDenied"})
					require.NoError(t, err)
				}
				signals := make(chan os.Signal, len(c.signals))
				time.AfterFunc(21*time.Second, func() {
					for _, s := range c.signals {
						signals <- s
					}
				})
				var stderr output
				args := strings.Fields("-endpoint http://asgkit.invalid -region us-east-1 -template tiny -subnet subnet-1")
				getenv := func(string) string { return "test" }
				p := process{args, getenv, c.stdout, &stderr, signals, cloud.Config().HTTPClient}
				require.Equal(t, exitUnfinished, p.run(t.Context()))

				synctest.Wait()
				if groups := cloud.Groups(); c.left {
					require.Len(t, groups, 2)
					require.True(t, strings.HasSuffix(stderr.String(), "--auto-scaling-group-name "+groups[0]+"\n"), &stderr)
				} else {
					require.Equal(t, []string{"tiny"}, groups)
					require.NotContains(t, stderr.String(), "may be left")
				}
				time.Sleep(time.Hour) // for the clean-up that exiting would have cut short
			})
		})
	}
}

func TestAHangUpIsCaught(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("hang-ups are ignored, as under nohup")
	}
	signals := notify()
	defer signal.Stop(signals)
	self, err := os.FindProcess(os.Getpid())
	require.NoError(t, err)
	if err := self.Signal(syscall.SIGHUP); err != nil {
		t.Skip("this system has no hang-ups:", err)
	}
	require.Equal(t, syscall.SIGHUP, <-signals)
}
