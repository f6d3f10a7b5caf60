package capacity

import (
	"slices"
	"strings"
	"time"
)

// Process is a background process that can be suspended. The values are the API's.
type Process string

// The processes. AddToLoadBalancer has no effect on capacity; the fake heeds it.
const (
	ProcessAZRebalance       Process = "AZRebalance"
	ProcessAddToLoadBalancer Process = "AddToLoadBalancer"
	ProcessAlarmNotification Process = "AlarmNotification"
	ProcessHealthCheck       Process = "HealthCheck"
	ProcessInstanceRefresh   Process = "InstanceRefresh"
	ProcessLaunch            Process = "Launch"
	ProcessReplaceUnhealthy  Process = "ReplaceUnhealthy"
	ProcessScheduledActions  Process = "ScheduledActions"
	ProcessTerminate         Process = "Terminate"
)

// Values returns every process, sorted by name, as the enums of the SDK do.
func (Process) Values() []Process {
	return []Process{
		ProcessAZRebalance, ProcessAddToLoadBalancer, ProcessAlarmNotification, ProcessHealthCheck,
		ProcessInstanceRefresh, ProcessLaunch, ProcessReplaceUnhealthy, ProcessScheduledActions, ProcessTerminate,
	}
}

// Suspension is a suspended process.
type Suspension struct {
	Process Process
	At      time.Time
	// Automatic is set if the group suspended the process itself; see [Timing.GiveUp].
	Automatic bool

	_ struct{}
}

// Suspensions returns the suspended processes, in order of suspension.
func (g Group) Suspensions() []Suspension {
	return slices.Clone(g.suspended)
}

// Suspend is SuspendProcesses. An empty list means all of them.
type Suspend struct {
	Processes []Process

	mark
}

func (c Suspend) apply(d *draft) error {
	if d.deleting {
		return refuse(ErrDeleting, "DEL-08", "the group is being deleted")
	}
	var suspensions []Suspension
	for _, p := range orAll(c.Processes) {
		suspensions = append(suspensions, Suspension{Process: p})
	}
	return d.suspend(suspensions)
}

func (d *draft) suspend(suspensions []Suspension) error {
	var named []Process
	next := slices.Clone(d.suspended)
	for _, s := range suspensions {
		if s.At.IsZero() {
			s.At = d.time()
		}
		if !d.isSuspended(s.Process) && !slices.Contains(named, s.Process) {
			next = append(next, s)
		}
		named = append(named, s.Process)
	}
	return d.setSuspended(next, named)
}

// Resume is ResumeProcesses. An empty list means all of them.
type Resume struct {
	Processes []Process

	mark
}

func (c Resume) apply(d *draft) error {
	named := orAll(c.Processes)
	resumed := func(s Suspension) bool { return slices.Contains(named, s.Process) }
	return d.setSuspended(slices.DeleteFunc(slices.Clone(d.suspended), resumed), named)
}

// setSuspended stores the outcome of a request, if the processes that it named exist.
func (d *draft) setSuspended(next []Suspension, named []Process) error {
	var unknown []string
	for _, p := range named {
		if !slices.Contains(p.Values(), p) {
			unknown = append(unknown, string(p))
		}
	}
	if len(unknown) > 0 {
		names := strings.Join(unknown, ", ")
		return refuse(ErrInvalid, "PROC-02", "no such process: %s", names).named(names)
	}
	checks, replaces := d.isSuspended(ProcessHealthCheck), d.isSuspended(ProcessReplaceUnhealthy)
	d.suspended = next
	if checks != d.isSuspended(ProcessHealthCheck) || replaces != d.isSuspended(ProcessReplaceUnhealthy) {
		d.requeue()
	}
	if d.isSuspended(ProcessLaunch) {
		d.stopBackingOff()
	}
	return nil
}

func (g *Group) isSuspended(processes ...Process) bool {
	for _, s := range g.suspended {
		if slices.Contains(processes, s.Process) {
			return true
		}
	}
	return false
}

func orAll(processes []Process) []Process {
	if len(processes) == 0 {
		return Process("").Values()
	}
	return processes
}
