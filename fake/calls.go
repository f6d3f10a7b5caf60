package fake

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/pipeline"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Call is one HTTP request to the cloud, and what came of it. Each of an SDK's attempts is a call.
type Call struct {
	// Seq numbers the calls from 1, in the order in which the cloud served them. The request id ends with it.
	Seq int
	// At is the cloud's time when it served the call.
	At time.Time
	// Actor is the access key id that signed the request; see [Cloud.ConfigFor].
	Actor string
	// Service is the name that the service's requests are signed with, such as "autoscaling", "ec2" or "sqs".
	Service string
	// Operation is a name such as "SetDesiredCapacity".
	Operation string
	// Groups holds, in order, the groups that the request names and those that own the instances that it names.
	Groups []string
	// Params holds the request's parameters as they were sent. It is empty if they were too large or would not parse.
	// The members of a JSON body have dotted keys, with lists numbered from 1, as in Entries.1.Id.
	//
	// User data, passwords, session tokens and other secrets read "[redacted 1]", "[redacted 2]" and so on, with the same
	// number for the same value. A refusal that would repeat one says "[redacted]" instead, to its caller too.
	Params url.Values
	// ReadOnly is true of an operation that changes nothing.
	ReadOnly bool
	// Fallback is true if the call goes to [Options.Fallback]. Its ReadOnly is then a guess from the operation's name.
	Fallback bool

	// Applied is true once a write has taken effect, whatever its caller saw, even in part. For a [LateWrite] it is set in the log,
	// with the answer, when the write lands. It is false of calls that went to [Options.Fallback].
	Applied bool
	// Status is the HTTP status of the cloud's answer, even if the answer was lost. It is 0 until there is one.
	Status int
	// Code and Message are those of an error.
	Code, Message string
	// Faults lists the faults that hit the call.
	Faults []FaultKind
	// Unmodelled is true if the call was refused because the fake does not model it.
	Unmodelled bool
	// Shown holds, in the reply's order, each group that DescribeAutoScalingGroups listed or whose instances
	// DescribeAutoScalingInstances listed, even if the reply was then lost. Only the call that an interceptor's proceed
	// returns has it. It is empty in the log, which would otherwise keep every old state alive.
	Shown []Shown

	_ struct{}
}

// Shown is the state of a group from which a reply was made.
type Shown struct {
	Name  string
	Group capacity.Group
	// At is the time that the state dates from: the call's time, less the delay of a [StaleRead].
	At time.Time
}

// Sent reports whether the request held a field, such as "DesiredCapacity", or any part of a structure or list, such as
// "LaunchTemplate". Zero is a value: a field sent as 0 was sent.
func (c Call) Sent(field string) bool {
	for key := range c.Params {
		if rest, ok := strings.CutPrefix(key, field); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}

// String summarises the call on one line.
func (c Call) String() string {
	words := []string{c.Operation}
	if len(c.Groups) > 0 {
		words = append(words, strings.Join(c.Groups, ","))
	}
	switch {
	case c.Code != "":
		words = append(words, "->", c.Code)
	case c.Applied:
		words = append(words, "->", "applied")
	case c.Status != 0:
		words = append(words, "->", fmt.Sprint(c.Status))
	}
	if len(c.Faults) > 0 {
		words = append(words, fmt.Sprint(c.Faults))
	}
	return strings.Join(words, " ")
}

// Calls returns the call log, oldest first. It holds the latest 10,000 calls, or fewer if they would pass 16 MiB.
func (c *Cloud) Calls() []Call {
	return c.CallsAfter(0)
}

// CallsAfter returns the calls in the log whose Seq is above seq, at a cost that depends only on those.
func (c *Cloud) CallsAfter(seq int) []Call {
	var logged []pipeline.Record
	c.keeper.Visit(func(*world.World, time.Time) { logged = c.pipeline.Log.After(seq) })
	return api.Each(logged, func(r pipeline.Record) Call { return exportCall(&r, r.ParseParams()) })
}

// Unmodelled returns an error that names the operations and parameters that were refused because the fake does not
// model them, or nil if there were none. It remembers calls that the log has dropped. Check it at the end of a test, in
// case the code under test swallowed such a refusal.
func (c *Cloud) Unmodelled() (err error) {
	c.keeper.Visit(func(*world.World, time.Time) { err = c.pipeline.Log.Unmodelled() })
	return cmp.Or(c.pipeline.Invalid, err)
}

// exportCall returns a call that shares nothing with r.
func exportCall(r *pipeline.Record, params url.Values) Call {
	call := Call{
		Seq: r.Seq, At: r.At, Actor: r.Actor, Service: r.Service, Operation: r.Operation, Groups: slices.Clone(r.Groups),
		Params: params, ReadOnly: r.ReadOnly, Fallback: r.Fallback,
		Applied: r.Applied, Status: r.Status, Code: r.Code, Message: r.Message, Unmodelled: r.Unmodelled,
	}
	for _, kind := range r.Faults {
		call.Faults = append(call.Faults, FaultKind(kind))
	}
	return call
}
