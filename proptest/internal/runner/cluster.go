package runner

import (
	"context"
	"maps"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// Cluster is the live workload, as one process of the controller reaches it.
type Cluster struct {
	run     *run
	process *process // nil for whichever is current
}

// View shows the workload in another form, such as Kubernetes's.
type View interface {
	// Observe is given each event in order, one at a time and with no lock held.
	Observe(workload.Event)
	// Leftovers says, by instance id, what is yet to be cleaned up: a finalizer, for example.
	Leftovers() map[string]history.Leftover
	// Close is called once the controller has been stopped for good.
	Close()
}

// clusterState is what the runner keeps of the workload. The run's lock guards it.
type clusterState struct {
	workload.Cluster
	lost       int
	lastFinish time.Time
	drained    map[string]bool
	cordonedBy map[string]*history.Call
	view       View
	unseen     []workload.Event // by the view
	delivering bool
}

func (r *run) clusterFor(p *process) *Cluster {
	if r.cluster == nil {
		return nil
	}
	return &Cluster{r, p}
}

// State returns the workload as it is now. It is no call site.
func (c *Cluster) State() (state workload.Cluster) {
	r, now := c.run, c.run.cloud.Now()
	r.locked(func() {
		r.advanceCluster(now)
		state = r.cluster.Cluster
	})
	return state
}

// Apply carries out a command, and puts it down to a call.
func (c *Cluster) Apply(command workload.Command, by *history.Call) error {
	return c.run.applyWork(command, by)
}

// BeginDrain records that a call has set about removing a node.
func (c *Cluster) BeginDrain(id string, by *history.Call) {
	c.run.locked(func() { c.run.noteDrain(id, true, by) })
}

// Call is [Env.Call] for a call to the cluster.
func (c *Cluster) Call(ctx context.Context, o Outside, f func(*history.Call) error) error {
	if c == nil {
		panic("Env.Cluster needs Spec.Workload")
	}
	return c.run.callFor(c.process)(ctx, o, func(call *history.Call) error {
		c.run.tendCluster()
		return f(call)
	})
}

// Pause holds a call up for d, or until its context ends.
func (c *Cluster) Pause(ctx context.Context, d time.Duration) { _ = c.run.pause(ctx, d) }

// Killed reports whether the process has been killed.
func (c *Cluster) Killed() bool { return c.process != nil && c.process.dead.Load() }

// Misuse ends the run, for something that the view cannot do.
func (c *Cluster) Misuse(err error) { c.run.misuse(err) }

// Read is a call that returns the state or, with an error, an empty one.
func (c *Cluster) Read(ctx context.Context, name string) (state workload.Cluster, err error) {
	err = c.Call(ctx, Outside{Name: name, ReadOnly: true}, func(*history.Call) error {
		state = c.State()
		return nil
	})
	return state, err
}

// Cordon is a call that cordons a node, or puts it back to work.
func (c *Cluster) Cordon(ctx context.Context, cordon workload.Cordon) error {
	o := Outside{Name: "Cordon", Instances: []string{cordon.InstanceID}}
	if cordon.Undo {
		o.Name = "Uncordon"
	}
	return c.Call(ctx, o, func(call *history.Call) error { return c.Apply(cordon, call) })
}

// Drain is a call that cordons a node and evicts its jobs, and then a wait for them to go.
func (c *Cluster) Drain(ctx context.Context, id string) error {
	const poll = 5 * time.Second
	err := c.Call(ctx, Outside{Name: history.DrainCall, Instances: []string{id}}, func(call *history.Call) error {
		err := c.Apply(workload.Cordon{InstanceID: id}, call)
		for _, job := range c.State().JobsOn(id) {
			if err == nil {
				err = c.Apply(workload.Evict{Job: job.ID, Grace: workload.Grace}, call)
			}
		}
		if err == nil && len(c.State().JobsOn(id)) == 0 { // an eviction has said so otherwise
			c.BeginDrain(id, call)
		}
		return err
	})
	for err == nil && len(c.State().JobsOn(id)) > 0 {
		err = c.run.pause(ctx, poll)
	}
	return err
}

// View returns the run's one view, which create makes on first use. It is then told of the nodes and jobs that there are.
func (c *Cluster) View(create func() View) (view View) {
	r := c.run
	if r.locked(func() { view = r.cluster.view }); view != nil {
		return view
	}
	view = create()
	r.locked(func() { r.cluster.view, r.cluster.unseen = view, r.cluster.Replay() })
	r.tendCluster()
	return view
}

// applyWork carries out a command, for one of the controller's calls or, given nil, for the trace.
func (r *run) applyWork(command workload.Command, by *history.Call) (err error) {
	now := r.cloud.Now()
	r.locked(func() {
		r.advanceCluster(now)
		if err = r.changeCluster(command, by); err == nil && by != nil && !r.over {
			by.Applied = true // even if the call goes on to fail
		}
	})
	r.tendCluster()
	r.bubble.Wake() // the cluster may next change at another time
	return err
}

// changeCluster and advanceCluster need the lock.
func (r *run) changeCluster(command workload.Command, by *history.Call) error {
	next, events, err := r.cluster.Apply(command)
	r.noteWork(next, events, by)
	return err
}

func (r *run) advanceCluster(until time.Time) {
	if r.cluster != nil {
		next, events := r.cluster.Advance(until)
		r.noteWork(next, events, nil)
	}
}

func (r *run) noteWork(next workload.Cluster, events []workload.Event, by *history.Call) {
	c := r.cluster
	if c.Cluster = next; c.view != nil {
		c.unseen = append(c.unseen, events...)
	}
	r.world.events += len(events)
	for _, e := range events {
		switch e.Kind {
		case workload.JobLost:
			c.lost++
		case workload.JobFinished:
			c.lastFinish = e.At
		case workload.NodeChanged:
			if by != nil {
				c.cordonedBy = with(c.cordonedBy, e.Node.InstanceID, by)
			}
		default:
		}
		if r.open && !r.over {
			r.history.Add(e.At, &history.Work{Event: e, By: by})
		}
		if drained := c.drained[e.Node.InstanceID]; e.Kind == workload.JobEvicted && e.Node.Cordoned && !drained ||
			e.Kind == workload.NodeChanged && !e.Node.Cordoned && drained {
			r.noteDrain(e.Node.InstanceID, e.Node.Cordoned, by)
		}
	}
}

// noteDrain records that a call has begun to drain a node, or has put it back to work. The lock is held.
func (r *run) noteDrain(id string, drained bool, by *history.Call) {
	if by != nil && r.open && !r.over {
		r.cluster.drained = with(r.cluster.drained, id, drained)
		r.history.Add(r.cluster.Now(), history.Drain{ID: id, Undo: !drained, Place: by.Place, By: by})
	}
}

// followInstance starts or stops the node of the instance that a fact is about. The lock is held.
func (r *run) followInstance(fact history.Fact) {
	var id string
	var stops bool
	switch f := fact.(type) {
	case *history.Machine:
		id, stops = f.ID, f.State != capacity.MachineRunning
	case *history.Event:
		switch e := f.Event.(type) {
		case fake.MachineChanged:
			id, stops = e.InstanceID, e.Machine == capacity.MachineStopped || e.Machine == capacity.MachineTerminated
		case capacity.InstanceChanged:
			id, stops = e.Instance.ID, e.Instance.Machine != capacity.MachineRunning || e.Instance.State.IsWarm()
			r.bootNode(f.Group, e.Instance, workload.JoinTime)
		}
	}
	if stops {
		_ = r.changeCluster(workload.Stop{InstanceID: id}, nil) // it may never have had a node
	}
}

// bootNode does not wait for a launch hook, whose handler may be waiting for the node.
func (r *run) bootNode(group string, i capacity.Instance, after time.Duration) {
	if (i.State == capacity.InService || i.State == capacity.PendingWait) && i.Machine == capacity.MachineRunning {
		_ = r.changeCluster(workload.Boot{InstanceID: i.ID, Group: group, Zone: i.Zone, After: after}, nil) // never refused
	}
}

// openCluster gives nodes to the instances that set-up has left. The lock is held.
func (r *run) openCluster(now time.Time) {
	if h := r.history; r.cluster != nil {
		r.advanceCluster(now)
		for _, id := range h.IDs {
			i := h.InstanceAt(id, history.BeforeStart)
			r.bootNode(i.Group, i.Instance, 0)
		}
	}
}

// tendCluster brings the workload up to date and tells the view, unless that is being done. It reports whether the view
// had news.
func (r *run) tendCluster() (told bool) {
	if r.cluster == nil {
		return false
	}
	c, now := r.cluster, r.cloud.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.advanceCluster(now); c.delivering {
		return false
	}
	c.delivering = true
	defer func() { c.delivering = false }()
	for ; len(c.unseen) > 0; told = true {
		event := c.unseen[0]
		c.unseen = c.unseen[1:]
		func() {
			r.mu.Unlock()
			defer r.mu.Lock()
			c.view.Observe(event)
		}()
	}
	return told
}

func (r *run) view() (view View) {
	if r.cluster != nil {
		r.locked(func() { view = r.cluster.view })
	}
	return view
}

// leftoverNodes says, by instance id, what is amiss with the nodes of a run that ends now.
func (r *run) leftoverNodes() map[string]history.Leftover {
	if r.cluster == nil {
		return nil
	}
	left := map[string]history.Leftover{}
	r.locked(func() {
		for _, id := range r.history.IDs {
			if n, _ := r.cluster.Node(id); n.Deleted && !n.Stopped {
				left[id] = history.Leftover{What: "was deleted, and its instance is left running"}
			} else if n.Cordoned && n.Ready() {
				left[id] = history.Leftover{What: "is left cordoned", By: r.cluster.cordonedBy[id]}
			}
		}
	})
	if view := r.view(); view != nil {
		maps.Copy(left, view.Leftovers())
	}
	return left
}

// sinceLastJob returns how long it is since a time or, if that is later, since a job last finished. A controller cannot be
// expected to reach its goal while a backlog is being worked off.
func (r *run) sinceLastJob(from time.Time) time.Duration {
	r.locked(func() {
		if r.cluster != nil && r.cluster.lastFinish.After(from) {
			from = r.cluster.lastFinish
		}
	})
	return r.cloud.Now().Sub(from)
}
