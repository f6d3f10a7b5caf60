package capacity

import (
	"fmt"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// Instance is a member of a group or of its warm pool.
type Instance struct {
	ID string
	// Serial numbers the group's instances from 1, in order of joining.
	Serial int
	// State is the group's view of the instance, and Machine is EC2's. An instance that waits on a termination hook is
	// still running; one that EC2 has terminated stays InService until the group notices.
	State   State
	Machine Machine

	Zone, Type string
	// Weight is the units that the instance provides: 1 in an unweighted group.
	Weight   int
	Source   asg.Source
	Launched time.Time
	Spot     bool

	// Protected is scale-in protection. It takes effect once the instance is InService.
	Protected bool
	Unhealthy bool

	_ struct{}
}

// Machine is an instance's state in EC2. The values are those of EC2's InstanceStateName.
type Machine string

// The states of a machine. Only EC2 sees MachineStopping: to a group, the machine is stopped already.
const (
	MachinePending      Machine = "pending"
	MachineRunning      Machine = "running"
	MachineStopping     Machine = "stopping"
	MachineStopped      Machine = "stopped"
	MachineShuttingDown Machine = "shutting-down"
	MachineTerminated   Machine = "terminated"
)

func (m Machine) alive() bool {
	return m != "" && m != MachineShuttingDown && m != MachineTerminated
}

// member is an instance with what the group remembers of it. Once in the index it is never written to.
type member struct {
	Instance
	batch *batch

	// activity is the open activity, if any, and phase how far it has got.
	activity *Activity
	actions  []action
	// abandonment is how its termination hook was last abandoned.
	abandonment *asg.Problem
	// stepAt ends the phase, warmAt the warm-up, noticeAt the time for which a fault in EC2 goes unseen, and reclaimAt
	// the Spot interruption notice.
	stepAt, warmAt, noticeAt, reclaimAt instant
	inServiceAt                         instant
	// unhealthyReason is why the instance is unhealthy, and outgoing why its replacement has been ordered ahead of its end.
	unhealthyReason, outgoing Reason
	phase                     phase

	// lost, impaired and unreachable (to a load balancer) are the machine's faults; atRisk is a rebalance
	// recommendation.
	lost, impaired, unreachable, atRisk bool
	// stale marks an instance that the current refresh has yet to replace.
	stale bool
	// decremented tells a repeated decrement (TERM-06) from a late one (TERM-07).
	decremented bool

	// The index works these out.
	queue queue
	due   instant
}

// initMember makes m a new member from the given description.
func (d *draft) initMember(m *member, i Instance) {
	d.instancesMade++
	i.Serial = d.instancesMade
	if i.ID == "" {
		i.ID = fmt.Sprintf("i-0%016x", drawNear(d.constants.seed^d.givenIDs, saltInstance, i.Serial))
	} else {
		d.givenIDs = hashText(d.givenIDs, i.ID)
	}
	if i.Launched.IsZero() {
		i.Launched = d.time()
	}
	i.Weight = d.launchSpec().Weigh(i.Type, i.Weight)
	*m = member{
		Instance: i, batch: d.batchOf(&i), inServiceAt: d.now,
		stepAt: never, warmAt: never, noticeAt: never, reclaimAt: never,
	}
}

// serving reports whether the instance is in service and has warmed up.
func (m *member) serving() bool {
	return m.State == InService && m.warmAt == never
}

// protectionApplies reports whether scale-in protection is in effect.
func (m *member) protectionApplies() bool {
	return m.Protected && m.State == InService
}

// setMachine records what the group does to the machine, unless EC2 has ended it already.
func (m *member) setMachine(state Machine) {
	if !m.lost || !state.alive() && m.Machine.alive() {
		m.Machine = state
	}
}
