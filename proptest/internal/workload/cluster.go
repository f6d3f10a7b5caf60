// Package workload models the nodes that run on a group's instances, and the jobs that run on the nodes.
//
// A [Cluster] is an immutable value, with no clock or lock. [Cluster.Apply] carries out a command, [Cluster.Advance] lets
// time pass, and each returns the next state and its events. A transition copies every node and job, which suits the few
// dozen of a trace.
package workload

import (
	"slices"
	"time"
)

// Stored traces rest on these, so they must not change.
const (
	// JoinTime is how long a node takes to join once its instance is in service.
	JoinTime = 45 * time.Second
	// Linger is how long a node stays listed after its machine has stopped.
	Linger = time.Minute
	// Grace is how long an evicted job takes to stop, unless its evictor chooses.
	Grace = 30 * time.Second
)

// Node is the agent on one instance.
type Node struct {
	InstanceID, Group, Zone string
	// Joins is when it joins, or joined.
	Joins time.Time
	// Listed is true from when it joins until it is deleted. A controller sees only listed nodes.
	Listed bool
	// Deleted is set if a controller has deleted it.
	Deleted  bool
	Cordoned bool
	// Dead is set if the agent has died or will never start, Dark while its zone is out, and Stopped once its machine has
	// stopped running.
	Dead, Dark, Stopped bool

	joining bool
	leaves  time.Time
}

// Ready reports whether the node is in a state to run jobs. It takes new ones only if it is not cordoned.
func (n Node) Ready() bool {
	return n.Listed && !n.Dead && !n.Dark && !n.Stopped
}

// Job is a piece of work that takes one slot of a node.
type Job struct {
	// ID numbers the jobs from 1. Evictions counts the times that it has had to leave a node and wait again.
	ID, Evictions int
	// Node is the id of the instance that it runs on, or empty while it waits.
	Node string
	// Queued is when it last began to wait, and Started when it got its node.
	Queued, Started time.Time
	// Leaves is when it will have stopped, or zero if it is not being evicted.
	Leaves time.Time

	work    time.Duration // what was left to do at Queued
	arrived bool
}

func (j Job) ends() time.Time { return j.Started.Add(j.work) }

// Event is a change to a node or a job, which it holds as the change left them. An event about a job holds the node too,
// unless the job has just arrived.
type Event struct {
	At   time.Time
	Kind Kind
	Node Node
	Job  Job
}

// Kind says what an [Event] is.
type Kind string

// The kinds of event. A job that is requeued waits again, and one that is finished or lost is gone.
const (
	NodeJoined  Kind = "joined"
	NodeChanged Kind = "changed"
	NodeDeleted Kind = "deleted"
	// NodeStillborn is the death of an agent before it has joined. No listing changes.
	NodeStillborn Kind = "stillborn"

	JobArrived  Kind = "arrived"
	JobStarted  Kind = "started"
	JobEvicted  Kind = "evicted"
	JobRequeued Kind = "requeued"
	JobFinished Kind = "finished"
	JobLost     Kind = "lost"
)

// Cluster is the nodes and jobs at one moment.
type Cluster struct {
	now    time.Time
	slots  int
	nodes  []Node
	jobs   []Job
	lastID int

	stillborn     int // how many of the next nodes never join
	darkZone      string
	stuck         time.Time // when evictions work again
	refusesEvicts bool
}

// New returns an empty cluster whose nodes each run so many jobs at once.
func New(now time.Time, slots int) Cluster {
	return Cluster{now: now, slots: slots}
}

// Now returns the time that the cluster has been advanced to.
func (c Cluster) Now() time.Time { return c.now }

// Slots returns how many jobs a node runs at once.
func (c Cluster) Slots() int { return c.slots }

// Nodes returns the listed nodes, oldest first.
func (c Cluster) Nodes() []Node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n Node) bool { return !n.Listed })
}

// Node returns an instance's node, even if it is not listed.
func (c Cluster) Node(instanceID string) (Node, bool) {
	if n := c.node(instanceID); n != nil {
		return *n, true
	}
	return Node{}, false
}

// Jobs returns the jobs that wait or run, by ID.
func (c Cluster) Jobs() []Job {
	return slices.DeleteFunc(slices.Clone(c.jobs), func(j Job) bool { return !j.arrived })
}

// JobsOn returns the jobs on a node, those being evicted included.
func (c Cluster) JobsOn(instanceID string) (jobs []Job) {
	for _, j := range c.jobs {
		if j.arrived && j.Node == instanceID {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// Waiting returns the jobs that have no node.
func (c Cluster) Waiting() []Job { return c.JobsOn("") }

// Replay returns the events that would bring someone who knows nothing of the cluster up to date.
func (c Cluster) Replay() (events []Event) {
	for _, n := range c.Nodes() {
		events = append(events, Event{At: c.now, Kind: NodeJoined, Node: n})
	}
	for _, j := range c.Jobs() {
		events = append(events, Event{At: c.now, Kind: JobArrived, Job: Job{ID: j.ID, Evictions: j.Evictions, Queued: j.Queued}})
		if n, runs := c.Node(j.Node); runs {
			events = append(events, Event{At: c.now, Kind: JobStarted, Node: n, Job: j})
		}
	}
	return events
}

// Stuck reports whether evictions are slow or refused.
func (c Cluster) Stuck() bool { return c.now.Before(c.stuck) }

// Next returns when the cluster next changes by itself, or false if it never will.
func (c Cluster) Next() (next time.Time, ok bool) {
	consider := func(t time.Time, applies bool) {
		if applies && (!ok || t.Before(next)) {
			next, ok = t, true
		}
	}
	for _, n := range c.nodes {
		consider(n.Joins, n.joining && !n.Dark)
		consider(n.leaves, n.Stopped)
	}
	for _, j := range c.jobs {
		consider(j.Queued, !j.arrived)
		consider(j.ends(), j.Node != "")
		consider(j.Leaves, !j.Leaves.IsZero())
	}
	return next, ok
}

// Advance lets time pass until t. A time before [Cluster.Now] changes nothing.
func (c Cluster) Advance(t time.Time) (Cluster, []Event) {
	var events []Event
	for next, ok := c.Next(); ok && !next.After(t); next, ok = c.Next() {
		ch := c.edit()
		ch.now = next
		ch.runDue()
		c, events = ch.Cluster, append(events, ch.events...)
	}
	if t.After(c.now) {
		c.now = t
	}
	return c, events
}

// Apply carries out a command at the cluster's current time. A refused one changes nothing.
func (c Cluster) Apply(command Command) (Cluster, []Event, error) {
	ch := c.edit()
	if err := command.apply(ch); err != nil {
		return c, nil, err
	}
	ch.runDue()
	return ch.Cluster, ch.events, nil
}

func (c Cluster) node(instanceID string) *Node {
	if i := slices.IndexFunc(c.nodes, func(n Node) bool { return n.InstanceID == instanceID }); i >= 0 {
		return &c.nodes[i]
	}
	return nil
}
