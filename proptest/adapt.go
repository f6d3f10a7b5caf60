package proptest

import (
	"context"
	"net/http"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// This file hands each internal package its part of a spec. The exported types stay here, where go doc shows them.

func (s *Spec) space() trace.Space {
	g := s.Groups
	options := trace.Layout{
		Zones: g.Zones, Neighbours: g.Neighbours, Driven: g.Driven,
		LaunchHook: g.LaunchHooks, TerminationHook: g.TerminationHooks, Protected: g.Protection,
		Queue: g.Queue, TargetGroup: g.TargetGroups, Tracking: g.Tracking, Untagged: g.Untagged,
		Spot: g.Spot || s.Hazards.SpotWarnings && !s.Hazards.chosen,
	}
	if g.Weights {
		options.Weight = 3
	}
	if g.WarmPools {
		options.WarmPool = 2
	}
	return trace.Space{
		Hazards: s.Hazards.enabled(), Lag: s.Hazards.Lag, Largest: g.Largest, Options: options, Bounds: g.ChangingBounds,
		Slots: s.Workload.orZero().Slots, JobTime: s.Workload.orZero().JobTime,
	}
}

func (s *Spec) rules() check.Rules {
	i := s.Invariants
	return check.Rules{
		StrictSize: i.StrictSize, AsAsked: i.AsAsked, Quiet: i.Quiet, NoOrphans: i.NoOrphans, IgnoreHooks: i.IgnoreHooks,
		Progress: i.Progress, MembersAgree: i.MembersAgree, Recovers: i.Recovers, HandsOff: i.HandsOff, Budget: i.Budget,
		MaxSurge: i.MaxSurge, MaxUnavailable: i.MaxUnavailable, MaxDrained: i.MaxDrained,
		Cooldown: i.Cooldown, MaxWait: s.Workload.orZero().MaxWait, MaxIdle: s.Workload.orZero().MaxIdle,
	}
}

func (s *Spec) runnerConfig() runner.Config {
	i := s.Invariants
	config := runner.Config{
		Group: s.Groups.Name, Tags: s.Groups.Tags, Constrain: s.Groups.Constrain, Always: ownRules(i.Always),
		Cloud: s.Cloud, ManualClock: s.ManualClock, Lag: s.Hazards.Lag, Patience: s.Patience, Watchdog: s.Watchdog,
		JudgesEnd: i.Quiet || i.NoOrphans || i.Recovers, DescribesEnd: i.Recovers,
		Owes: check.Owes(s.rules()), Place: runner.PlaceOf(s.New), Slots: s.Workload.orZero().Slots,
		New: func(ctx context.Context, env runner.Env) (runner.Controller, error) {
			c, err := s.New(ctx, publicEnv(env))
			return c.adapt(s, env), err
		},
	}
	if s.Setup != nil {
		config.Setup = func(ctx context.Context, env runner.Env, g fake.Group) error { return s.Setup(ctx, publicEnv(env), g) }
	}
	if s.Fallback != nil {
		config.Fallback = func(env runner.Env) http.Handler { return s.Fallback(publicEnv(env)) }
	}
	return config
}

func (c Controller) adapt(spec *Spec, env runner.Env) runner.Controller {
	adapted := runner.Controller{
		Refresh: c.Refresh, Run: c.Run, Actions: c.Actions, Close: c.Close, Groups: c.Groups,
		Goal: ownRule(c.Goal), Invariants: ownRules(c.Invariants), Drains: c.Drains, Concurrent: c.Concurrent,
		Misuse: c.validate(spec, env.Driven),
		ForGroup: func(name string) runner.GroupMethods {
			g := c
			if name != env.Group && c.ForGroup != nil {
				g = c.ForGroup(name)
			}
			return runner.GroupMethods{
				Grow: g.Grow, Shrink: g.Shrink, Remove: g.Remove, RemoveBatch: g.RemoveBatch, Desired: g.Desired, Members: g.Members,
			}
		},
	}
	if c.Reconcile != nil {
		adapted.Place = runner.PlaceOf(c.Reconcile)
		adapted.Reconcile = func(ctx context.Context, t runner.Target) error { return c.Reconcile(ctx, publicTarget(t)) }
	}
	return adapted
}

func ownRules(rules map[Invariant]func(State) error) map[string]func(runner.State) error {
	adapted := make(map[string]func(runner.State) error, len(rules))
	for name, rule := range rules {
		adapted[string(name)] = ownRule(rule)
	}
	return adapted
}

func ownRule(rule func(State) error) func(runner.State) error {
	if rule == nil {
		return nil
	}
	return func(s runner.State) error {
		return rule(State{
			Group: s.Group, Start: s.Start, Target: publicTarget(s.Target), Cloud: s.Cloud, ByController: s.ByController,
			Hazards: hazardsOf(s.InForce), Nodes: publicNodes(s.Cluster), Waiting: len(s.Cluster.Waiting()), Lost: s.Lost,
		})
	}
}

func publicEnv(e runner.Env) Env {
	return Env{
		Config: e.Config, Group: e.Group, Groups: e.Groups, Queue: e.Queue, Lag: e.Lag, Cloud: e.Cloud,
		Cluster: (*Cluster)(e.Cluster), run: e,
	}
}

func publicTarget(t runner.Target) Target {
	return Target{Size: t.Size, Revision: t.Revision}
}
