// Package sts answers GetCallerIdentity, with which many tools begin.
package sts

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Version is the API version that STS requests carry.
const Version = "2011-06-15"

const namespace = "https://sts.amazonaws.com/doc/" + Version + "/"

// Prepare returns the operation for action. The caller is an IAM user named after the actor.
func Prepare(account, action string) (query.Operation, error) {
	if action != "GetCallerIdentity" {
		return query.Operation{}, query.Unmodelled("the STS operation %s", query.Quote(action))
	}
	return query.Operation{ReadOnly: true, Run: func(env query.Env) (query.Reply, error) {
		identity := struct {
			Account string
			ARN     string `wire:"Arn"`
			UserID  string `wire:"UserId"`
		}{account, CallerARN(account, env.Actor), user(env.Actor)}
		return func(buf []byte, requestID string) []byte {
			return query.AppendResultIn(buf, namespace, action, requestID, &identity)
		}, nil
	}}, nil
}

// CallerARN returns the ARN of the IAM user that stands for an actor.
func CallerARN(account, actor string) string {
	return "arn:aws:iam::" + account + ":user/" + user(actor)
}

func user(actor string) string { return cmp.Or(actor, "anonymous") }
