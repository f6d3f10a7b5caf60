// Package sts answers GetCallerIdentity, with which many tools begin.
package sts

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// Version is the API version that STS requests carry.
const Version = "2011-06-15"

var (
	stsAPI     = api.API{Title: "STS", AppendXML: query.InNamespace("https://sts.amazonaws.com/doc/" + Version + "/")}
	operations = map[string]api.Handler[identity]{
		"GetCallerIdentity": api.Handle(func(caller identity, _ *api.None) (identity, error) { return caller, nil }),
	}
)

type identity struct {
	Account string
	ARN     string `wire:"Arn"`
	UserID  string `wire:"UserId"`
}

// Prepare returns the operation for action. The caller is an IAM user named after the actor.
func Prepare(account query.Account, action string) (query.Operation, error) {
	return api.Prepare(stsAPI.Query(action, nil), operations, func(c api.Call, run api.Run[identity]) (any, error) {
		return run(identity{account.ID, CallerARN(account, c.Actor), user(c.Actor)})
	})
}

// CallerARN returns the ARN of the IAM user that stands for an actor.
func CallerARN(account query.Account, actor string) string { return account.IAM("user/" + user(actor)) }

func user(actor string) string { return cmp.Or(actor, "anonymous") }
