// Package runner plays a trace against a controller and a fresh cloud, and writes down what happens. It judges nothing.
package runner

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// Config is proptest.Spec as far as the runner needs it. Fields of the same name mean the same.
type Config struct {
	New       func(context.Context, Env) (Controller, error)
	Setup     func(context.Context, Env, fake.Group) error
	Fallback  func(Env) http.Handler
	Constrain func(capacity.Size) capacity.Size
	Always    map[string]func(State) error

	Group                   string
	Tags                    map[string]string
	Cloud                   fake.Options
	ManualClock             bool
	Slots                   int // zero if there is no workload
	Lag, Patience, Watchdog time.Duration

	// JudgesEnd keeps a controller's Refresh going once faults have stopped, and DescribesEnd fills in the end's Facts.
	JudgesEnd, DescribesEnd bool
	// Owes, if set, says whether the controller has something left to finish. It is given time to.
	Owes func(*history.History) bool
	// Place is that of New.
	Place history.Place
}

// Env is the world of one trace, as one process of the controller sees it.
type Env struct {
	Config       aws.Config
	Group, Queue string
	Groups       []string
	Driven       int
	Lag          time.Duration
	Cloud        *fake.Cloud
	Cluster      *Cluster
	Drain        func(instanceID string, undo bool)
	// Call makes a call site of something other than AWS. The function is given the call as the history has it.
	Call func(context.Context, Outside, func(*history.Call) error) error
}

// State is what a goal or a rule is shown.
type State struct {
	Group, Start capacity.Group
	Target       Target
	Cloud        *fake.Cloud
	ByController bool
	InForce      []trace.Hazard
	Cluster      workload.Cluster
	Lost         int
}

// Target is what Reconcile works toward.
type Target struct {
	Size     capacity.Size
	Revision int
}

// ErrSkip is returned by a method whose step does not apply.
var ErrSkip = errors.New("proptest: the step is skipped")

// Controller is proptest.Controller, with the methods that are about one group set apart.
type Controller struct {
	// ForGroup returns the methods for one of the driven groups.
	ForGroup  func(name string) GroupMethods
	Refresh   func(context.Context) error
	Reconcile func(context.Context, Target) error
	Run       func(context.Context) error
	Actions   map[string]func(context.Context, int) error
	Close     func()

	Groups             func() []string
	Goal               func(State) error
	Invariants         map[string]func(State) error
	Drains, Concurrent bool

	// Place is that of Reconcile, if it has one.
	Place history.Place
	// Misuse is what is wrong with it, if anything.
	Misuse error
}

// GroupMethods are a controller's methods for one group.
type GroupMethods struct {
	Grow, Shrink func(context.Context, int) error
	Remove       func(context.Context, string) error
	RemoveBatch  func(context.Context, []string) error
	Desired      func() capacity.Range
	Members      func() []string
}

func (c Controller) abilities(g GroupMethods) trace.Abilities {
	return trace.Abilities{
		Grow: g.Grow != nil, Shrink: g.Shrink != nil, Remove: g.Remove != nil || g.RemoveBatch != nil,
		RemoveBatch: g.RemoveBatch != nil, Members: g.Members != nil,
		Refresh: c.Refresh != nil, Reconcile: c.Reconcile != nil, Run: c.Run != nil,
		Drains: c.Drains, Concurrent: c.Concurrent, Actions: slices.Sorted(maps.Keys(c.Actions)),
	}
}
