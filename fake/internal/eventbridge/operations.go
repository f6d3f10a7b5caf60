package eventbridge

import (
	"iter"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

var eventsAPI = api.API{Title: "EventBridge", Model: apitable.EventBridge, Refuse: api.NameAll("ValidationException")}

var operations = map[string]api.Handler[call]{
	"PutRule":          api.Handle(call.putRule),
	"DescribeRule":     api.On("Name", call.rule, call.describeRule),
	"ListRules":        api.Handle(call.listRules),
	"EnableRule":       api.On("Name", call.rule, setState(enabled)),
	"DisableRule":      api.On("Name", call.rule, setState(disabled)),
	"DeleteRule":       api.Handle(call.deleteRule),
	"TestEventPattern": api.Handle(call.testPattern),

	"PutTargets":            api.On("Rule", call.rule, call.putTargets),
	"RemoveTargets":         api.On("Rule", call.rule, call.removeTargets),
	"ListTargetsByRule":     api.On("Rule", call.rule, call.listTargets),
	"ListRuleNamesByTarget": api.Handle(call.listRuleNames),

	"TagResource":         api.On("ResourceARN", call.ruleByARN, call.tagRule),
	"UntagResource":       api.On("ResourceARN", call.ruleByARN, call.untagRule),
	"ListTagsForResource": api.On("ResourceARN", call.ruleByARN, call.listTags),
}

// call is one request being carried out.
type call struct {
	*Service
	api.Call
	// These are for a listing.
	nextToken string
	limit     int
}

const defaultBus = "default"

// PrepareJSON decodes a request. It touches no state, so it needs no lock.
func (s *Service) PrepareJSON(action string, body *query.Node) (query.Operation, error) {
	r, c, bus := eventsAPI.JSON(action, body), call{Service: s, limit: 100}, defaultBus
	r.Take("NextToken", &c.nextToken)
	r.Take("Limit", &c.limit)
	r.Take("EventBusName", &bus)
	r.Take("Force", new(bool)) // it is for managed rules, and there are none
	operation, err := api.Prepare(r, operations, func(served api.Call, run api.Run[call]) (any, error) {
		c.Call = served
		return run(c)
	})
	if err == nil && bus != defaultBus && bus != s.account.ARN("events", "event-bus/"+defaultBus) {
		err = query.Unmodelled("the event bus %s, or any but the default one", query.Quote(bus))
	}
	return operation, err
}

// page returns the output that lists, under a name, what show makes of one page of the records.
func page[T, Out any](c call, name string, records iter.Seq2[string, T], show func(T) Out) (any, error) {
	pager, err := c.Pager(c.nextToken, c.limit, texts.EventsBadToken)
	found, token := api.Page(pager, records)
	output := map[string]any{name: api.Each(found, show)}
	if token != "" {
		output["NextToken"] = token
	}
	return output, err
}
