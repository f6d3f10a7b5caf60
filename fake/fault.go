package fake

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/world"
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
	// instances lag. Policies, notifications and launch configurations never do, and a very busy group may be half a second
	// fresher than was asked. With Every or Times, stale reads follow fresh ones, and the caller sees time go backwards.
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
	Kind FaultKind `json:"kind"`

	// Service, Operation and Actor aim the fault at the calls with those values; see [Call]. Empty matches all.
	Service   string `json:"service,omitempty"`
	Operation string `json:"operation,omitempty"`
	Actor     string `json:"actor,omitempty"`
	// Group aims the fault at a group, or at the calls that name it or its instances, which a listing of all groups or
	// by tag does not. Empty matches all.
	Group string `json:"group,omitempty"`
	// Match, if set, narrows the aim further. It runs under the cloud's lock, and must not call the cloud or change its
	// argument.
	Match func(Call) bool `json:"-"`

	// Skip is how many matching calls pass before the fault begins.
	Skip int `json:"skip,omitempty"`
	// Every, if above 1, makes it hit only every so many matching calls: 3 lets two pass before each hit.
	Every int `json:"every,omitempty"`
	// Times is how many hits it makes before it ends. Zero means until it is removed.
	Times int `json:"times,omitempty"`

	// Delay is the lateness, latency or staleness, or the time between terminations.
	Delay time.Duration `json:"delay,omitempty"`

	// Code is the error code of a refusal. The default is the service's code for throttling.
	Code string `json:"code,omitempty"`
	// Message is the text of a refusal, or the reason for a failed launch.
	Message string `json:"message,omitempty"`
	// Status is the HTTP status of a refusal. The default is AWS's for the common codes, and 400 for others.
	Status int `json:"status,omitempty"`

	// PageSize is the most records on a short page. The default is 1.
	PageSize int `json:"pageSize,omitempty"`

	// Burst is the size of a throttle's bucket, which starts full. All matching calls share it.
	Burst int `json:"burst,omitempty"`
	// PerSecond is how fast the bucket refills, on the cloud's clock.
	PerSecond float64 `json:"perSecond,omitempty"`
	// PerInstance makes a call cost a token for each instance that it names or runs, rather than one.
	PerInstance bool `json:"perInstance,omitempty"`

	// Zone and InstanceType aim a launch failure. Empty matches all.
	Zone         string `json:"zone,omitempty"`
	InstanceType string `json:"instanceType,omitempty"`
	// SpotOnly spares On-Demand launches.
	SpotOnly bool `json:"spotOnly,omitempty"`
	// Failure is why a launch fails, and so which of AWS's texts it gets. The default is [capacity.NoCapacity].
	Failure capacity.FailureKind `json:"failure,omitempty"`

	_ struct{}
}

// Inject puts a fault in force, until it has made its hits or remove is called. It refuses a fault that could not work
// as written: one with a field that its kind does not use, or aimed at an operation that the cloud does not have.
func (c *Cloud) Inject(f Fault) (remove func(), err error) {
	added := &activeFault{Fault: f, pass: f.Skip + max(f.Every, 1) - 1}
	err = c.try("%s fault", cmp.Or(string(f.Kind), "unnamed"), func(w *world.World, now time.Time) error {
		if err := added.begin(w, now); err != nil {
			return err
		}
		c.faults = append(c.faults, added)
		return nil
	})
	return func() { c.keeper.Visit(func(_ *world.World, now time.Time) { c.endFault(now, added) }) }, err
}

// Faults returns the faults in force as they were injected, oldest first. A fault on calls is listed until it has made
// its hits, and one on groups until it is removed.
func (c *Cloud) Faults() (faults []Fault) {
	c.keeper.Visit(func(*world.World, time.Time) {
		for _, f := range c.faults {
			faults = append(faults, f.Fault)
		}
	})
	return faults
}

// ClearFaults removes every fault. Late writes that are already on their way still land.
func (c *Cloud) ClearFaults() {
	c.keeper.Visit(func(_ *world.World, now time.Time) {
		for _, f := range c.faults {
			c.endFault(now, f)
		}
	})
}
