package fake

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
)

// FaultKind is a way for things to go wrong.
type FaultKind string

// The kinds of [Fault]. LaunchFailure and SlowDrain hit groups, and the others hit calls.
const (
	// Refusal answers a call with an error, and applies nothing. It uses Code, Message and Status.
	Refusal FaultKind = "refusal"
	// Throttle refuses the calls that find its token bucket empty. It needs Burst, and uses PerSecond and PerInstance.
	Throttle FaultKind = "throttle"
	// LostReply applies a call and then breaks the connection.
	LostReply FaultKind = "lost-reply"
	// LateWrite breaks a write's connection at once, and applies the write Delay later.
	LateWrite FaultKind = "late-write"
	// Latency applies a call and then holds its reply for Delay, or until the caller gives up. The wait is there to meet
	// the caller's timeouts, so it is on package time's clock, whatever [Options.Now] is.
	Latency FaultKind = "latency"
	// StaleRead answers a read as of Delay ago, at most five minutes. In EC2, only new resources and the states of
	// instances lag. With Every or Times, stale reads follow fresh ones, and the caller sees time go backwards.
	StaleRead FaultKind = "stale-read"
	// ShortPages cuts the pages of a read to PageSize records.
	ShortPages FaultKind = "short-pages"
	// ReverseOrder reverses each page of groups, of a group's members and of EC2's resources. AWS promises no order for
	// these, not even that of the ids in the request. It makes a ReceiveMessage take the newest messages first, and
	// counts such a call only when it has two or more to choose from.
	ReverseOrder FaultKind = "reverse-order"

	// DuplicateMessage makes a message that ReceiveMessage hands over come again after Delay, which may be zero, even
	// if it is deleted. Its Skip, Every and Times count messages, each once.
	DuplicateMessage FaultKind = "duplicate-message"
	// LateMessage hides for Delay a message that ReceiveMessage was about to hand over, so that later ones overtake it.
	// Its Skip, Every and Times count messages, each once.
	LateMessage FaultKind = "late-message"

	// LaunchFailure makes launches fail: a group's as failed activities, and an instant fleet's as entries in its
	// Errors. Group aims it at one group, and the Operation "CreateFleet" at fleets alone. It uses Failure, Message,
	// Zone, InstanceType and SpotOnly. Its Skip and Times count launches, the fleets' apart from the groups'.
	LaunchFailure FaultKind = "launch-failure"
	// SlowDrain lets a group start only one termination in every Delay.
	SlowDrain FaultKind = "slow-drain"
)

// Fault is something that goes wrong on purpose. Nothing about it is random: the same calls meet the same faults.
//
// A fault hits only well-formed calls that the cloud answers itself. When several are due on one call and cannot all
// hit it, a refusal comes before a late write and that before a lost reply; the others wait for the next call.
type Fault struct {
	Kind FaultKind

	// Service, Operation and Actor aim the fault at the calls with those values; see [Call]. Empty matches all.
	Service, Operation, Actor string
	// Group aims the fault at a group, or at the calls that name it or its instances, which a listing of all groups or
	// by tag does not. Empty matches all.
	Group string
	// Match, if set, narrows the aim further. It runs under the cloud's lock, and must not call the cloud or change its
	// argument.
	Match func(Call) bool

	// Skip is how many matching calls pass before the fault begins.
	Skip int
	// Every, if above 1, makes it hit only every so many matching calls: 3 lets two pass before each hit.
	Every int
	// Times is how many hits it makes before it ends. Zero means until it is removed.
	Times int

	// Delay is the lateness, latency or staleness, or the time between terminations.
	Delay time.Duration

	// Code is the error code of a refusal. The default is the service's code for throttling.
	Code string
	// Message is the text of a refusal, or the reason for a failed launch.
	Message string
	// Status is the HTTP status of a refusal. The default is AWS's for the common codes, and 400 for others.
	Status int

	// PageSize is the most records on a short page. The default is 1.
	PageSize int

	// Burst is the size of a throttle's bucket, which starts full. All matching calls share it.
	Burst int
	// PerSecond is how fast the bucket refills, on the cloud's clock.
	PerSecond float64
	// PerInstance makes a call cost a token for each instance that it names or runs, rather than one.
	PerInstance bool

	// Failure is why a launch fails, and so which of AWS's texts it gets. The default is [capacity.NoCapacity].
	Failure capacity.FailureKind
	// Zone and InstanceType aim a launch failure. Empty matches all.
	Zone, InstanceType string
	// SpotOnly spares On-Demand launches.
	SpotOnly bool

	_ struct{}
}

// Inject puts a fault in force, until it has made its hits or remove is called. It refuses a fault that could not work
// as written: one with a field that its kind does not use, or aimed at an operation that the cloud does not have.
func (c *Cloud) Inject(f Fault) (remove func(), err error) {
	added := &activeFault{Fault: f, pass: f.Skip + max(f.Every, 1) - 1}
	err = c.try(func(w *world, now time.Time) error {
		if err := checkFault(f, c.checkAim); err != nil {
			return err
		}
		if err := added.begin(w, now); err != nil {
			return fmt.Errorf("%s fault: %w", f.Kind, err)
		}
		w.faults = append(w.faults, added)
		return nil
	})
	return func() {
		c.visit(func(w *world, now time.Time) { w.endFaults(now, func(f *activeFault) bool { return f == added }) })
	}, err
}

// Faults returns the faults in force as they were injected, oldest first. A fault on calls is listed until it has made
// its hits, and one on groups until it is removed.
func (c *Cloud) Faults() (faults []Fault) {
	c.visit(func(w *world, _ time.Time) {
		for _, f := range w.faults {
			faults = append(faults, f.Fault)
		}
	})
	return faults
}

// ClearFaults removes every fault. Late writes that are already on their way still land.
func (c *Cloud) ClearFaults() {
	c.visit(func(w *world, now time.Time) { w.endFaults(now, func(*activeFault) bool { return true }) })
}

// fields returns the names of the fields that a kind uses besides Group, or nil if there is no such kind.
func (k FaultKind) fields() []string {
	onCalls := func(more ...string) []string {
		return append(more, "Service", "Operation", "Actor", "Match", "Skip", "Times")
	}
	switch k {
	case Refusal:
		return onCalls("Every", "Code", "Message", "Status")
	case Throttle:
		return onCalls("Burst", "PerSecond", "PerInstance")
	case LostReply, ReverseOrder:
		return onCalls("Every")
	case LateWrite, Latency, StaleRead, DuplicateMessage, LateMessage:
		return onCalls("Every", "Delay")
	case ShortPages:
		return onCalls("Every", "PageSize")
	case LaunchFailure:
		return []string{"Operation", "Skip", "Times", "Failure", "Message", "Zone", "InstanceType", "SpotOnly"}
	case SlowDrain:
		return []string{"Delay"}
	}
	return nil
}

func checkFault(f Fault, more ...func(Fault) error) error {
	if f.Kind.fields() == nil {
		return fmt.Errorf("fault kind %q is not one of %v", f.Kind,
			[]FaultKind{
				Refusal, Throttle, LostReply, LateWrite, Latency, StaleRead, ShortPages, ReverseOrder,
				DuplicateMessage, LateMessage, LaunchFailure, SlowDrain,
			})
	}
	for _, check := range append([]func(Fault) error{checkFields, checkValues}, more...) {
		if err := check(f); err != nil {
			return fmt.Errorf("%s fault: %w", f.Kind, err)
		}
	}
	return nil
}

func checkFields(f Fault) error {
	used := f.Kind.fields()
	for _, field := range []struct {
		name string
		set  bool
	}{
		{"Service", f.Service != ""}, {"Operation", f.Operation != ""}, {"Actor", f.Actor != ""},
		{"Match", f.Match != nil}, {"Skip", f.Skip != 0}, {"Every", f.Every != 0}, {"Times", f.Times != 0},
		{"Delay", f.Delay != 0}, {"Code", f.Code != ""}, {"Message", f.Message != ""}, {"Status", f.Status != 0},
		{"PageSize", f.PageSize != 0}, {"Burst", f.Burst != 0}, {"PerSecond", f.PerSecond != 0},
		{"PerInstance", f.PerInstance}, {"Zone", f.Zone != ""}, {"InstanceType", f.InstanceType != ""},
		{"Failure", f.Failure != ""}, {"SpotOnly", f.SpotOnly},
	} {
		if field.set && !slices.Contains(used, field.name) {
			return fmt.Errorf("%s does not apply to this kind", field.name)
		}
	}
	return nil
}

func checkValues(f Fault) error {
	const maxDelay = 24 * time.Hour
	switch {
	case min(f.Skip, f.Every, f.Times, f.PageSize) < 0 || max(f.Skip, f.Every, f.Times, f.PageSize) > math.MaxInt32:
		return fmt.Errorf("each of Skip, Every, Times and PageSize must be between 0 and %d", math.MaxInt32)
	case slices.Contains(f.Kind.fields(), "Delay") && (f.Delay < 0 || f.Delay > maxDelay),
		slices.Contains(f.Kind.fields(), "Delay") && f.Delay == 0 && f.Kind != DuplicateMessage:
		return fmt.Errorf("its Delay must be positive and at most %v, not %v", maxDelay, f.Delay)
	case f.Kind == StaleRead && f.Delay > autoscaling.MaxStaleness:
		return fmt.Errorf("its Delay must be at most %v, not %v", autoscaling.MaxStaleness, f.Delay)
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return fmt.Errorf("its Status must be between 400 and 599, not %d", f.Status)
	case f.Kind == Throttle && f.Burst <= 0:
		return fmt.Errorf("its Burst must be positive, not %d", f.Burst)
	case f.PerSecond < 0 || math.IsNaN(f.PerSecond) || math.IsInf(f.PerSecond, 0):
		return fmt.Errorf("its PerSecond must be finite and not negative, not %v", f.PerSecond)
	}
	return nil
}

// checkAim refuses an aim that no call could ever meet.
func (c *Cloud) checkAim(f Fault) error {
	candidates := servicesNamed(f.Service)
	if candidates == nil {
		return fmt.Errorf("the service %q is not one of %v", f.Service, serviceNames())
	}
	if f.Operation != "" {
		candidates = slices.DeleteFunc(candidates, func(s *service) bool { return !c.has(s, f.Operation) })
		if len(candidates) == 0 {
			return fmt.Errorf("the cloud has no operation %q in %s", f.Operation,
				cmp.Or(f.Service, strings.Join(serviceNames(), ", ")))
		}
	}
	candidates = slices.DeleteFunc(candidates, func(s *service) bool { return !c.options.servesPartOf(s.name) })
	if f.Group != "" && (f.Kind == DuplicateMessage || f.Kind == LateMessage) {
		return errors.New("a ReceiveMessage names no Group; use Match to choose a queue")
	}
	if len(candidates) == 0 {
		return errors.New("the calls that it is aimed at go to Options.Fallback; see Options.Serve")
	}
	for _, s := range candidates {
		for _, readOnly := range []bool{true, false} {
			if (f.Operation == "" || readOnly == soundsReadOnly(f.Operation)) &&
				f.Kind.suits(s.name, cmp.Or(f.Operation, receiveMessage), readOnly) {
				return nil
			}
		}
	}
	return errors.New("this kind cannot hit the calls that it is aimed at")
}

// suits reports whether a kind of fault means anything for a kind of call.
func (k FaultKind) suits(service, operation string, readOnly bool) bool {
	receives := service == serviceSQS && operation == receiveMessage
	switch k {
	case DuplicateMessage, LateMessage:
		return receives
	case ReverseOrder:
		return receives || readOnly && lags(service)
	case LateWrite:
		return !readOnly
	case StaleRead, ShortPages:
		return readOnly && lags(service)
	default:
		return true
	}
}
