package ec2

import (
	"slices"
	"time"
)

// State is an instance's state in EC2.
type State string

// The states of an instance.
const (
	Pending      State = "pending"
	Running      State = "running"
	ShuttingDown State = "shutting-down"
	Terminated   State = "terminated"
	Stopping     State = "stopping"
	Stopped      State = "stopped"
)

// states is in the order of EC2's state codes, which go up by 16.
var states = []State{Pending, Running, ShuttingDown, Terminated, Stopping, Stopped}

func (s State) code() int { return 16 * slices.Index(states, s) }

func (s State) ending() bool { return s == ShuttingDown || s == Terminated }

// timeline is an instance's recent states, and the one it is heading for. The past serves stale reads, and the future
// stands in for a timer.
type timeline []phase

// phase is packed, since there are several for each instance.
type phase struct {
	sinceMicro int64
	state      uint8 // an index into states
}

const maxPhases = 8

func (t timeline) at(now time.Time) State {
	i := len(t) - 1
	for i > 0 && t[i].sinceMicro > now.UnixMicro() {
		i--
	}
	return states[t[i].state]
}

// last returns the state in which the instance will rest, and since when.
func (t timeline) last() (State, time.Time) {
	p := t[len(t)-1]
	return states[p.state], time.UnixMicro(p.sinceMicro)
}

// enter records a state from that time on, in place of whatever was to follow.
func (t *timeline) enter(since time.Time, state State) {
	phases := *t
	for len(phases) > 0 && phases[len(phases)-1].sinceMicro >= since.UnixMicro() {
		phases = phases[:len(phases)-1]
	}
	if len(phases) == maxPhases {
		phases = slices.Delete(phases, 0, 1)
	}
	phases = append(phases, phase{since.UnixMicro(), uint8(slices.Index(states, state))})
	*t = phases
}
