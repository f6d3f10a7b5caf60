package autoscaling

import (
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

// call is one request being carried out.
type call struct {
	*Service
	api.Call
	// hideManaged is set if a read is to leave out the groups that have an operator.
	hideManaged bool
	// moving is how many instances a write names, for the words of a refusal.
	moving int
}

var autoScalingAPI = api.API{
	Title: "Auto Scaling", Model: apitable.AutoScaling, Refuse: api.NameAll("ValidationError"), SDKInputs: true,
	AppendXML: query.AppendResult,
}

// Prepare decodes a request and checks its form. It touches no state, so it needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	r, withManaged := autoScalingAPI.Query(action, params), true
	r.Take("IncludeManagedResources", &withManaged) // the oldest SDK's structs lack it (WIRE-30)
	return api.Prepare(r, operations(), func(c api.Call, run api.Run[*call]) (any, error) {
		output, err := run(&call{Service: s, Call: c, hideManaged: !withManaged})
		if err == nil {
			c.Caller.Offer(output)
		}
		return output, err
	})
}

func (c *call) hides(spec *spec) bool { return c.hideManaged && spec.Operator != nil }

// noResult makes the handler of an operation whose reply is empty.
func noResult[In any](run func(*call, *In) error) api.Handler[*call] {
	return api.Handle(func(c *call, in *In) (any, error) { return &api.None{}, run(c, in) })
}

// onGroup makes the handler of a write to the group that the request names.
func onGroup[In, Out any](run func(*call, *group, *In) (Out, error)) api.Handler[*call] {
	return api.On("AutoScalingGroupName", (*call).groupToChange, run)
}

// changeGroup is onGroup for an operation whose reply is empty.
func changeGroup[In any](run func(*call, *group, *In) error) api.Handler[*call] {
	return onGroup(func(c *call, g *group, in *In) (any, error) { return &api.None{}, run(c, g, in) })
}

// groupToRead returns the group that a read names, as the read sees it.
func (c *call) groupToRead(name *string) (*view, error) {
	if v := c.view(aws.ToString(name)); v != nil {
		return v, nil
	}
	return nil, texts.GroupNotFound(c.Action, aws.ToString(name))
}

// groupToChange returns the group that a write names, if the caller may change it (GRP-21).
func (c *call) groupToChange(name string) (*group, error) {
	g := c.groups[name]
	if g == nil {
		return nil, texts.GroupNotFound(c.Action, name)
	}
	if operator := g.spec.Operator; operator != nil && aws.ToString(operator.Principal) != c.Actor {
		return nil, texts.GroupIsManaged.Err(g.name, aws.ToString(operator.Principal))
	}
	return g, nil
}

// groupsToRead returns the group that a read names or, if it names none, all of them.
func (c *call) groupsToRead(name *string) (views []*view, err error) {
	if aws.ToString(name) != "" {
		v, err := c.groupToRead(name)
		if err != nil || c.hides(v.spec) {
			return nil, err
		}
		return []*view{v}, nil
	}
	for _, v := range c.views(nil, "") {
		views = append(views, v)
	}
	return views, nil
}

// send is [Service.apply] for the caller, with a refusal put in AWS's words.
func (c *call) send(g *group, spec *spec, command capacity.Command) error {
	return c.word(g, command, c.apply(c.Now, g, spec, capacity.By{Actor: c.Actor, Command: command}))
}
