package workload

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// The refusals, for errors.Is.
var (
	// ErrNotFound means that the cluster has no such node or job.
	ErrNotFound = errors.New("not in the cluster")
	// ErrStuck means that an eviction was refused. The job runs on, and a later try may succeed.
	ErrStuck = errors.New("the job cannot be evicted now")
)

// Command is a request to a [Cluster].
type Command interface{ apply(*change) error }

// What a controller does.
type (
	// Cordon stops a listed node from taking new jobs or, with Undo, lets it again. A taint is a cordon too.
	Cordon struct {
		InstanceID string
		Undo       bool
	}
	// Evict has a running job stop within Grace, and then wait for a node again. A second eviction can only hasten it. A
	// job that is waiting is left as it is.
	Evict struct {
		Job   int
		Grace time.Duration
		// Force is a deletion, which [Stick] cannot refuse.
		Force bool
	}
	// Delete removes a listed node for good, though its machine may run on. Its jobs are lost.
	Delete struct{ InstanceID string }
)

// What happens around it.
type (
	// Submit has a job arrive After so long, with so much Work to do.
	Submit struct{ After, Work time.Duration }
	// Boot gives a node to an instance that is in service, unless it has one. The node joins After so long.
	Boot struct {
		InstanceID, Group, Zone string
		After                   time.Duration
	}
	// Stop is the end of a node's machine. Its jobs are lost, and it stays listed for [Linger].
	Stop struct{ InstanceID string }
	// Kill is the death of a node's agent or, with no InstanceID, of the next to boot. The machine runs on.
	Kill struct{ InstanceID string }
	// Outage makes the nodes of a zone go dark and lose their jobs. Those of every other zone come back.
	Outage struct{ Zone string }
	// Stick holds evictions up For so long: they are refused or else take until then.
	Stick struct {
		For    time.Duration
		Refuse bool
	}
)

// updateNode is update for a node that must exist and, if a controller names it, be listed.
func (c *change) updateNode(instanceID string, listed bool, edit func(*Node)) error {
	n := c.node(instanceID)
	if n == nil || listed && !n.Listed {
		return fmt.Errorf("node %q is %w", instanceID, ErrNotFound)
	}
	c.update(n, func() { edit(n) })
	return nil
}

func (m Cordon) apply(c *change) error {
	return c.updateNode(m.InstanceID, true, func(n *Node) { n.Cordoned = !m.Undo })
}

func (m Delete) apply(c *change) error {
	return c.updateNode(m.InstanceID, true, func(n *Node) { n.Listed, n.Deleted = false, true })
}

func (m Evict) apply(c *change) error {
	i := slices.IndexFunc(c.jobs, func(j Job) bool { return j.arrived && j.ID == m.Job })
	if i < 0 {
		return fmt.Errorf("job %d is %w", m.Job, ErrNotFound)
	}
	j, leaves := &c.jobs[i], c.now.Add(max(m.Grace, 0))
	switch {
	case j.Node == "":
		return nil
	case c.Stuck() && c.refusesEvicts && !m.Force && j.Leaves.IsZero():
		return fmt.Errorf("job %d on %s: %w", j.ID, j.Node, ErrStuck)
	case !c.refusesEvicts && leaves.Before(c.stuck):
		leaves = c.stuck
	}
	if j.Leaves.IsZero() || leaves.Before(j.Leaves) {
		j.Leaves = leaves
		c.emit(JobEvicted, j.Node, *j)
	}
	return nil
}

func (m Submit) apply(c *change) error {
	c.lastID++
	c.jobs = append(c.jobs, Job{ID: c.lastID, Queued: c.now.Add(m.After), work: m.Work})
	return nil
}

func (m Boot) apply(c *change) error {
	if old := c.node(m.InstanceID); old != nil {
		if !old.Stopped {
			return nil
		}
		c.update(old, func() { old.Listed = false }) // the machine has been started again
		c.nodes = slices.DeleteFunc(c.nodes, func(n Node) bool { return n.InstanceID == m.InstanceID })
	}
	c.nodes = append(c.nodes, Node{
		InstanceID: m.InstanceID, Group: m.Group, Zone: m.Zone, Joins: c.now.Add(m.After),
		Dark: Outage{c.darkZone}.hits(m.Zone), joining: true,
	})
	if c.stillborn > 0 {
		c.stillborn--
		return Kill{m.InstanceID}.apply(c)
	}
	return nil
}

func (m Stop) apply(c *change) error {
	return c.updateNode(m.InstanceID, false, func(n *Node) {
		if !n.Stopped {
			n.Stopped, n.joining, n.leaves = true, false, c.now.Add(Linger)
		}
	})
}

func (m Kill) apply(c *change) error {
	if m.InstanceID == "" {
		c.stillborn++
		return nil
	}
	return c.updateNode(m.InstanceID, false, func(n *Node) { n.Dead, n.joining = true, false })
}

func (m Outage) apply(c *change) error {
	c.darkZone = m.Zone
	for i := range c.nodes {
		n := &c.nodes[i]
		c.update(n, func() { n.Dark = m.hits(n.Zone) })
	}
	return nil
}

func (m Outage) hits(zone string) bool { return m.Zone != "" && m.Zone == zone }

func (m Stick) apply(c *change) error {
	c.stuck, c.refusesEvicts = c.now.Add(m.For), m.Refuse
	return nil
}
