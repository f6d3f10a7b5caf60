package asgclient

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// DefaultWindow is the [Options.Window] of a zero Options. AWS publishes no bound on lag. In public recordings, reads
// made about a second after a write show it.
const DefaultWindow = 5 * time.Second

// Options configures a [Client]. The zero value works.
type Options struct {
	// Window is the longest that a read may lag behind the group, and the longest that a request may take effect after
	// the client gave up on it. Zero means [DefaultWindow]. A negative value means that nothing lags, which suits a test
	// on the real clock.
	Window time.Duration

	// SkipStartupWait trusts reads from the start. Otherwise the first read waits until the client is two windows old:
	// one for the last request of an earlier process to land, and one for reads to show it. Set it if nothing has
	// written the groups' sizes that recently.
	SkipStartupWait bool

	// MaxAttempts is how often a write is tried while it fails in a way that the SDK's retryer would retry. Zero means
	// 6, or the SDK client's own limit if that is higher.
	MaxAttempts int

	// AttemptTimeout is how long one request to AWS may take. Zero means 30 seconds.
	AttemptTimeout time.Duration

	// Logger receives unknown outcomes at warn level; waits, retries, writes that leave a range wide and changes made by
	// other writers at info; and the other writes at debug. Nil logs nothing.
	Logger *slog.Logger

	// Observe, if set, is told of each request, wait and outcome. It is called from many goroutines, and must not block.
	Observe func(context.Context, Event)

	_ struct{}
}

// Client sizes, watches and deletes the Auto Scaling groups of one account and region. Any method may name any group,
// which is read on first use. A Client is safe for concurrent use. It runs a goroutine for a group only while a caller
// waits for a write to it, so there is nothing to close.
type Client struct {
	api       API
	opts      Options
	window    window
	startupAt time.Time     // when the writes of an earlier process have landed and are visible
	seq       atomic.Uint64 // orders reads and writes that the clock cannot tell apart

	mu     sync.Mutex // guards the caches; never held across a call or a wait
	caches map[string]*cache
}

// New returns a client that calls AWS through api. It does no I/O.
func New(api API, opts Options) *Client {
	opts.AttemptTimeout = cmp.Or(opts.AttemptTimeout, 30*time.Second)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	c := &Client{api: api, opts: opts, window: window(max(cmp.Or(opts.Window, DefaultWindow), 0)), caches: map[string]*cache{}}
	if !opts.SkipStartupWait {
		c.startupAt = c.window.after(c.window.after(time.Now()))
	}
	return c
}

// View returns what the client knows of a group, without I/O. If the group has not been read, or has gone, it returns
// false and a view whose size may be anything.
func (c *Client) View(group string) (View, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g, ok := c.caches[group]; ok && g.exists {
		return g.view(), true
	}
	return unknownView(group), false
}

// Views returns a view of every group that the client has read and not seen go, sorted by name, without I/O.
func (c *Client) Views() []View {
	c.mu.Lock()
	defer c.mu.Unlock()
	var views []View
	for _, g := range c.caches {
		if g.exists {
			views = append(views, g.view())
		}
	}
	slices.SortFunc(views, func(a, b View) int { return strings.Compare(a.Name, b.Name) })
	return views
}

// cacheOf returns the group's cache, making one if need be. The caller holds c.mu.
func (c *Client) cacheOf(group string) *cache {
	g, ok := c.caches[group]
	if !ok {
		g = &cache{name: group, window: c.window, known: unknownView(group), trustAt: c.startupAt}
		g.departures, g.protections = map[string]departure{}, map[string]protection{}
		c.caches[group] = g
	}
	return g
}

func (c *Client) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

func (c *Client) now() moment {
	return moment{at: time.Now(), seq: c.seq.Add(1)}
}

// check refuses a call that cannot work, before it waits for anything.
func (c *Client) check(ctx context.Context, instanceIDs []string, groups ...string) error {
	switch {
	case c.api == nil || c.api == (*autoscaling.Client)(nil):
		return fmt.Errorf("%w: New was given a nil API", ErrInvalid)
	case c.opts.MaxAttempts < 0 || c.opts.AttemptTimeout < 0:
		return fmt.Errorf("%w: Options.MaxAttempts or Options.AttemptTimeout is negative", ErrInvalid)
	case slices.Contains(groups, "") || slices.Contains(instanceIDs, ""):
		return fmt.Errorf("%w: empty group name or instance ID", ErrInvalid)
	}
	return ctx.Err()
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}

// distinct returns the strings without repeats, in the order given.
func distinct(all []string) []string {
	return filter(all, firstTimes())
}

// firstTimes returns a test that is true only the first time it meets a string.
func firstTimes() func(string) bool {
	times := map[string]int{}
	return func(s string) bool {
		times[s]++
		return times[s] == 1
	}
}
