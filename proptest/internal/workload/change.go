package workload

import (
	"slices"
	"time"
)

// change is a private copy of a cluster, which one transition edits in place.
type change struct {
	Cluster
	events []Event
}

func (c Cluster) edit() *change {
	c.nodes, c.jobs = slices.Clone(c.nodes), slices.Clone(c.jobs)
	return &change{Cluster: c}
}

func (c *change) emit(kind Kind, instanceID string, j Job) {
	n, _ := c.Node(instanceID)
	c.events = append(c.events, Event{At: c.now, Kind: kind, Node: n, Job: j})
}

func (c *change) due(t time.Time) bool { return !t.After(c.now) }

// runDue does all that is due now, and then gives free slots to the jobs that wait.
func (c *change) runDue() {
	for i := range c.nodes {
		switch n := &c.nodes[i]; {
		case n.joining && !n.Dark && c.due(n.Joins):
			n.joining, n.Listed, n.Joins = false, true, c.now
			c.emit(NodeJoined, n.InstanceID, Job{})
		case n.Stopped && c.due(n.leaves):
			c.update(n, func() { n.Listed = false })
		}
	}
	c.nodes = slices.DeleteFunc(c.nodes, func(n Node) bool { return n.Stopped && !n.Listed })

	c.endJobs(JobFinished, func(j Job) bool { return j.Node != "" && c.due(j.ends()) })
	for i, j := range c.jobs {
		switch {
		case !j.arrived && c.due(j.Queued):
			c.jobs[i].arrived = true
			c.emit(JobArrived, "", c.jobs[i])
		case !j.Leaves.IsZero() && c.due(j.Leaves):
			// It keeps its progress, so that a job that is evicted often still ends.
			c.jobs[i] = Job{ID: j.ID, Evictions: j.Evictions + 1, Queued: c.now, work: j.ends().Sub(c.now), arrived: true}
			c.emit(JobRequeued, j.Node, c.jobs[i])
		}
	}
	c.schedule()
}

// schedule starts the oldest jobs first, each on the emptiest node. Spreading them leaves a careless scale-in few idle
// nodes to be lucky with.
func (c *change) schedule() {
	load := map[string]int{}
	for _, j := range c.jobs {
		load[j.Node]++
	}
	for i, j := range c.jobs {
		if !j.arrived || j.Node != "" {
			continue
		}
		least := c.slots
		for k := range c.nodes {
			n := c.nodes[(k+j.ID)%len(c.nodes)] // so that neither old nor new nodes win every tie
			if n.Ready() && !n.Cordoned && load[n.InstanceID] < least {
				j.Node, least = n.InstanceID, load[n.InstanceID]
			}
		}
		if j.Node == "" {
			return
		}
		j.Started = c.now
		c.jobs[i] = j
		load[j.Node]++
		c.emit(JobStarted, j.Node, j)
	}
}

// update edits a node and reports what that did. A node that is no longer ready loses its jobs.
func (c *change) update(n *Node, edit func()) {
	before := *n
	edit()
	if !n.Ready() {
		c.endJobs(JobLost, func(j Job) bool { return j.Node == n.InstanceID })
	}
	switch {
	case before.Listed && !n.Listed:
		c.emit(NodeDeleted, n.InstanceID, Job{})
	case n.Listed && *n != before:
		c.emit(NodeChanged, n.InstanceID, Job{})
	case before.joining && n.Dead:
		c.emit(NodeStillborn, n.InstanceID, Job{})
	}
}

func (c *change) endJobs(how Kind, ends func(Job) bool) {
	for _, j := range c.jobs {
		if ends(j) {
			c.emit(how, j.Node, j)
		}
	}
	c.jobs = slices.DeleteFunc(c.jobs, ends)
}
