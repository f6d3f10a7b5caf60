package asgclient

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// DefaultWindow is the [Options.Window] of a zero Options. AWS publishes no bound on lag. In public recordings, reads
// made about a second after a write show it.
const DefaultWindow = 5 * time.Second

// retention is how long the client remembers a group or an instance that has gone.
const retention = time.Hour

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

	// MaxAttempts is how often a write is tried while it fails in a way that may pass and is sure to have had no effect,
	// as when it is throttled. Zero means 6, or the SDK client's own limit if that is higher.
	MaxAttempts int

	// Logger receives unknown outcomes at warn level; waits, retries, writes that leave a range wide and changes made by
	// other writers at info; and the other writes at debug. Nil logs nothing.
	Logger *slog.Logger

	_ struct{}
}

// Client sizes, watches and deletes the Auto Scaling groups of one account and region. Any method may name any group,
// which is read on first use. A Client is safe for concurrent use and starts no goroutine.
type Client struct {
	api       *autoscaling.Client
	retries   retryPolicy
	window    window
	log       *slog.Logger
	startupAt time.Time // when the writes of an earlier process have landed and are visible

	mu     sync.Mutex // guards what follows, and every cache; never held across a call or a wait
	caches map[string]*cache
	seq    uint64 // orders reads and writes that the clock cannot tell apart
}

// New returns a client that calls AWS through api. It does no I/O.
func New(api *autoscaling.Client, opts Options) *Client {
	c := &Client{api: api, window: window(max(opts.Window, 0)), log: opts.Logger, caches: map[string]*cache{}}
	if opts.Window == 0 {
		c.window = window(DefaultWindow)
	}
	if api != nil {
		c.retries = newRetryPolicy(api.Options().Retryer, opts.MaxAttempts)
	}
	if c.log == nil {
		c.log = slog.New(slog.DiscardHandler)
	}
	if !opts.SkipStartupWait {
		c.startupAt = c.window.after(c.window.after(time.Now()))
	}
	return c
}

// View returns what the client knows of a group, without I/O. If the group has not been read, or has gone, it returns
// false and a view whose size is [capacity.AnySize].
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
	sortViews(views)
	return views
}

func sortViews(views []View) {
	slices.SortFunc(views, func(a, b View) int { return strings.Compare(a.Name, b.Name) })
}

// cacheOf returns the group's cache, making one if need be. The caller holds c.mu.
func (c *Client) cacheOf(group string) *cache {
	g, ok := c.caches[group]
	if !ok {
		g = newCache(group, c.window, c.startupAt)
		c.caches[group] = g
	}
	return g
}

func (c *Client) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// now returns the present moment. The caller holds c.mu.
func (c *Client) now() moment {
	c.seq++
	return moment{at: time.Now(), seq: c.seq}
}

// check refuses a call that cannot work, before it waits for anything.
func (c *Client) check(ctx context.Context, groups ...string) error {
	if c.api == nil {
		return fmt.Errorf("%w: New was given a nil *autoscaling.Client", ErrInvalid)
	}
	if n := c.retries.maxAttempts; n < 0 {
		return fmt.Errorf("%w: Options.MaxAttempts %d is negative", ErrInvalid, n)
	}
	if slices.Contains(groups, "") {
		return fmt.Errorf("%w: empty group name", ErrInvalid)
	}
	return ctx.Err()
}
