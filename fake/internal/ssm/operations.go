package ssm

import (
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

var ssmAPI = api.API{Title: "SSM", Model: apitable.SSM, Refuse: api.NameAll("ValidationException")}

var operations = map[string]api.Handler[call]{
	"GetParameter":    api.Handle(call.getParameter),
	"GetParameters":   api.Handle(call.getParameters),
	"PutParameter":    api.Handle(call.putParameter),
	"DeleteParameter": api.Handle(call.deleteParameter),
}

// call is one request being carried out.
type call struct {
	*Service
	api.Call
}

// PrepareJSON decodes a request. It touches no state, so it needs no lock.
func (s *Service) PrepareJSON(action string, body *query.Node) (query.Operation, error) {
	r := ssmAPI.JSON(action, body)
	r.Take("WithDecryption", new(bool)) // it means nothing for a String
	return api.Prepare(r, operations, func(c api.Call, run api.Run[call]) (any, error) { return run(call{s, c}) })
}
