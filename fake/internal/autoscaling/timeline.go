package autoscaling

import (
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// MaxStaleness is how far back a stale read can reach.
const MaxStaleness = 5 * time.Minute

// Once a timeline has exactViews, changes within one grain share a view. That bounds it, and a read of a busy group is
// then up to a grain less stale than was asked for.
const (
	exactViews = 128
	grain      = 500 * time.Millisecond
)

// view is a group as it was from some time on. It is good only under the cloud's lock.
type view struct {
	since time.Time
	group *group
	core  capacity.Group
	spec  *spec
}

// view returns the group as it is now.
func (g *group) view() *view {
	return &view{group: g, core: g.core, spec: g.spec}
}

// timeline is a group's recent past, oldest first.
type timeline struct {
	// created is zero for a group that was seeded or loaded, which has always been there.
	created time.Time
	views   []*view
}

func (t *timeline) add(now time.Time, g *group) {
	// The first view is kept, so that a write made as soon as a group is seeded can be missed.
	if last := len(t.views) - 1; last > 0 {
		if age := now.Sub(t.views[last].since); age == 0 || last >= exactViews && age < grain {
			t.views[last].core, t.views[last].spec = g.core, g.spec
			return
		}
	}
	v := g.view()
	v.since = now
	t.views = append(t.views, v)
	t.trim(now)
}

func (t *timeline) latest() *view { return t.views[len(t.views)-1] }

func (t *timeline) trim(now time.Time) {
	for len(t.views) > 1 && now.Sub(t.views[1].since) >= MaxStaleness {
		t.views[0], t.views = nil, t.views[1:]
	}
}

// at returns the group as it was at the given time, or nil if it didn't exist.
func (t *timeline) at(when time.Time) *view {
	later := sort.Search(len(t.views), func(i int) bool { return t.views[i].since.After(when) })
	if v := t.views[max(later-1, 0)]; v.core.Exists() && !when.Before(t.created) {
		return v
	}
	return nil
}

// asOf is the time that a read describes.
func (c *call) asOf() time.Time {
	return c.Now.Add(-c.Stale)
}

// view returns the named group as this read sees it, or nil.
func (c *call) view(name string) *view {
	if g := c.groups[name]; g != nil {
		if v := g.past.at(c.asOf()); v != nil {
			return v
		}
	}
	if c.Stale > 0 {
		for _, g := range c.departed {
			if g.name != name {
				continue
			}
			if v := g.past.at(c.asOf()); v != nil {
				return v
			}
		}
	}
	return nil
}

// views yields the groups that this read sees, in order of name, from the given name on. With no names it yields all.
func (c *call) views(names []string, from string) iter.Seq2[string, *view] {
	switch {
	case len(names) > 0:
		names = sortedSet(names)
	case c.Stale > 0:
		names = slices.Clone(c.names)
		for _, g := range c.departed {
			names = append(names, g.name)
		}
		names = sortedSet(names)
	default:
		names = c.names
	}
	start, _ := slices.BinarySearch(names, from)
	return func(yield func(string, *view) bool) {
		for _, name := range names[start:] {
			if v := c.view(name); v != nil && !c.hides(v.spec) && !yield(name, v) {
				return
			}
		}
	}
}
