package autoscaling

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/apimodel"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// call is one request being carried out.
type call struct {
	*Service
	query.Env
	action string
	// hideManaged is set if a read is to leave out the groups that have an operator.
	hideManaged bool
}

func (c *call) creating() bool { return c.action == "CreateAutoScalingGroup" }

// operation is an entry of the table in operations.go.
type operation struct {
	support Support
	prepare func(s *Service, action string, params url.Values) (query.Operation, error)
}

// Prepare decodes a request and checks its form. It touches no state, so it needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	op, known := operations()[action]
	if !known {
		return query.Operation{}, query.Unmodelled("the Auto Scaling operation %s", query.Quote(action))
	}
	return op.prepare(s, action, params)
}

// withResult makes an operation of a function that returns a result.
func withResult[In, Out any](support Support, run func(*call, *In) (*Out, error)) operation {
	return operation{support, func(s *Service, action string, params url.Values) (query.Operation, error) {
		request, err := query.Tree(params)
		if err != nil {
			return query.Operation{}, err
		}
		in := new(In)
		hideManaged, err := takeManagedFlag(action, request)
		if err := cmp.Or(err, query.DecodeTree(request, in)); err != nil {
			return query.Operation{}, err
		}
		if err := apimodel.CheckAutoScaling(action, request); err != nil {
			return query.Operation{}, err
		}
		return query.Operation{
			ReadOnly: strings.HasPrefix(action, "Describe"),
			Run: func(env query.Env) (query.Reply, error) {
				out, err := run(&call{s, env, action, hideManaged}, in)
				if err != nil {
					return nil, err
				}
				env.Caller.Offer(out)
				return func(buf []byte, requestID string) []byte { return query.AppendResult(buf, action, requestID, out) }, nil
			},
		}, nil
	}}
}

// takeManagedFlag takes IncludeManagedResources out of a request, since the oldest SDK's structs lack it (WIRE-30).
func takeManagedFlag(action string, request *query.Node) (hide bool, err error) {
	flag := request.Child("IncludeManagedResources")
	if flag == nil || !slices.Contains(readsWithManagedFlag, action) {
		return false, nil
	}
	request.Children = slices.DeleteFunc(request.Children, func(n *query.Node) bool { return n == flag })
	var in struct{ IncludeManagedResources bool }
	err = query.DecodeTree(&query.Node{Children: []*query.Node{flag}}, &in)
	return !in.IncludeManagedResources, err
}

var readsWithManagedFlag = []string{
	"DescribeAutoScalingGroups", "DescribeAutoScalingInstances", "DescribeNotificationConfigurations", "DescribePolicies",
	"DescribeScalingActivities", "DescribeScheduledActions", "DescribeTags",
}

func (c *call) hides(spec *spec) bool { return c.hideManaged && spec.Operator != nil }

// noResult makes an operation of a function whose reply is empty.
func noResult[In any](support Support, run func(*call, *In) error) operation {
	return withResult(support, func(c *call, in *In) (*struct{}, error) { return &struct{}{}, run(c, in) })
}

// groupToRead returns the group that a read names, as the read sees it.
func (c *call) groupToRead(name *string) (*view, error) {
	if v := c.view(aws.ToString(name)); v != nil {
		return v, nil
	}
	return nil, groupNotFound(c.action, aws.ToString(name))
}

// groupToChange returns the group that a write names, if the caller may change it (GRP-21).
func (c *call) groupToChange(name *string) (*group, error) {
	g := c.groups[aws.ToString(name)]
	if g == nil {
		return nil, groupNotFound(c.action, aws.ToString(name))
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

// send gives the named group a command from the caller.
func (c *call) send(name *string, command capacity.Command) error {
	g, err := c.groupToChange(name)
	if err != nil {
		return err
	}
	return c.sendTo(g, nil, command)
}

// sendTo is [Service.apply] for the caller, with a refusal put in AWS's words.
func (c *call) sendTo(g *group, spec *spec, command capacity.Command) error {
	return c.word(g, command, c.apply(c.Now, g, spec, capacity.By{Actor: c.Actor, Command: command}))
}

// store changes a part of the named group's spec that has no effect on capacity, unless edit refuses.
func (c *call) store(name *string, edit func(*spec) error) error {
	g, err := c.groupToChange(name)
	if err != nil {
		return err
	}
	next := *g.spec
	if err := edit(&next); err != nil {
		return err
	}
	g.storeSpec(c.Now, &next)
	return nil
}
