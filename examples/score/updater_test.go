package score_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

const (
	ignoresDrainError change = "goes on after a drain that failed"
	surgesBeforeSave  change = "surges before it has saved the size"
	skipsReadiness    change = "takes an instance in service for a ready node"
	dropsDecrement    change = "terminates without the decrement"
	retriesGoneVictim change = "keeps terminating an instance that has gone"
	savesPhaseEarly   change = "saves the next phase before the drain"

	reportsProgress change = "reports its progress in each pass"
	reversesOrder   change = "replaces the instances in the opposite order"
	cordonsFirst    change = "cordons before it drains"
)

var updaterLoop = loop{
	name: "updater", spec: updaterSpec,
	regressions: []change{ignoresDrainError, surgesBeforeSave, skipsReadiness, dropsDecrement, retriesGoneVictim, savesPhaseEarly},
	harmless:    []change{reportsProgress, reversesOrder, cordonsFirst},
}

func updaterSpec(c change) proptest.Spec {
	hazards := proptest.AllHazards()
	hazards.SecondWriter = false // it owns the size until it is done
	var stored *rollout
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 3}, Hazards: hazards, Workload: &proptest.Workload{},
		Invariants: proptest.Invariants{MaxSurge: aws.Int(1), MaxUnavailable: aws.Int(0), MaxDrained: aws.Int(1), NoOrphans: true},
		Setup: func(_ context.Context, env proptest.Env, group fake.Group) error {
			stored = &rollout{}
			group.Size.Max += 2
			return env.Cloud.Seed(group)
		},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			u := &updater{pool: poolOf(env), change: c, stored: stored, unready: unready{}}
			return proptest.Controller{
				Run:  func(ctx context.Context) error { return poll(ctx, 30*time.Second, u.pass) },
				Goal: allReplaced,
			}, nil
		},
	}
}

func allReplaced(s proptest.State) error {
	for old := range s.Start.Instances() {
		if _, ok := s.Group.Instance(old.ID); ok {
			return fmt.Errorf("%s has not been replaced", old.ID)
		}
	}
	if size := s.Group.Size(); size != s.Start.Size() {
		return fmt.Errorf("the group was %v, and is left at %v", s.Start.Size(), size)
	}
	return nil
}

type phase int

const (
	starting phase = iota
	surging
	draining
	terminating
)

// rollout is what the updater stores outside AWS.
type rollout struct {
	phase  phase
	size   int
	old    []string
	victim string
}

// updater replaces every instance, each once an extra node is ready.
type updater struct {
	pool
	change  change
	stored  *rollout
	unready unready
}

func (u *updater) save(ctx context.Context, r rollout, next phase) error {
	r.phase = next
	return u.Call(ctx, "save rollout", func() error {
		*u.stored = r
		return nil
	})
}

func (u *updater) pass(ctx context.Context) (done bool, err error) {
	r := *u.stored
	l, err := u.list(ctx)
	if err != nil {
		return false, err
	}
	if u.change == reportsProgress {
		_ = u.Call(ctx, "report progress", nothing)
	}
	old := only(r.old, func(id string) bool { return l.states[id].IsCapacity() })
	ready := only(l.inService, func(id string) bool { return l.nodes[id].Ready || u.change == skipsReadiness })
	dead := u.unready.dead(l.inService, l.nodes)
	revived := only(slices.Sorted(maps.Keys(l.states)), func(id string) bool {
		return l.nodes[id].Ready && l.nodes[id].Cordoned && id != r.victim && !l.states[id].IsTerminating()
	})
	switch victim := l.states[r.victim]; {
	case r.phase == starting:
		return false, u.start(ctx, l)
	case len(revived) > 0: // it was drained as dead, and came back before it could be ended
		return false, u.Cluster.Uncordon(ctx, revived[0])
	case r.phase == terminating && (victim == capacity.InService || u.change == retriesGoneVictim):
		if err := u.terminate(ctx, r.victim, u.change != dropsDecrement); err != nil {
			return false, err
		}
		return false, u.save(ctx, r, surging)
	case r.phase != surging && (victim == capacity.EnteringStandby || victim == capacity.Standby):
		return false, nil // it may be drained, and is someone else's for now
	case r.phase != surging && victim != capacity.InService:
		return false, u.save(ctx, r, surging)
	case l.size.Desired == r.size && len(old) == 0:
		return true, nil
	case l.size.Desired == r.size:
		return false, u.setDesired(ctx, r.size+1)
	case dead != "":
		return false, u.replace(ctx, dead)
	case len(ready) <= r.size:
		return false, nil
	case r.phase == draining:
		return false, u.drain(ctx, r)
	}
	if u.change == reversesOrder {
		slices.Reverse(old)
	}
	// If the old ones have all been lost, a new one must go.
	r.victim = append(only(old, func(id string) bool { return slices.Contains(ready, id) }), ready...)[0]
	return false, u.save(ctx, r, draining)
}

func (u *updater) start(ctx context.Context, l listing) error {
	r := rollout{size: l.size.Desired, old: slices.Sorted(maps.Keys(l.states))}
	if u.change == surgesBeforeSave && len(r.old) > 0 {
		if err := u.setDesired(ctx, r.size+1); err != nil {
			return err
		}
	}
	return u.save(ctx, r, surging)
}

func (u *updater) drain(ctx context.Context, r rollout) error {
	if u.change == cordonsFirst {
		if err := u.Cluster.Cordon(ctx, r.victim); err != nil {
			return err
		}
	}
	if u.change == savesPhaseEarly {
		if err := u.save(ctx, r, terminating); err != nil {
			return err
		}
	}
	if err := u.Cluster.Drain(ctx, r.victim); err != nil && u.change != ignoresDrainError {
		return err
	}
	return u.save(ctx, r, terminating)
}

// replace ends an instance whose node is not ready. That node may yet come back, so it is drained first.
func (u *updater) replace(ctx context.Context, id string) error {
	if err := u.Cluster.Drain(ctx, id); err != nil && !errors.Is(err, proptest.ErrNoNode) {
		return err
	}
	return u.terminate(ctx, id, false)
}
