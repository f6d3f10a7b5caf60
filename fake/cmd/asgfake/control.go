package main

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/api"
)

func health(r *request) (any, error) {
	return object{"now": r.cloud.Now(), "groups": len(r.cloud.Groups())}, nil
}

func advance(r *request) (any, error) {
	by, err := parseDuration("the query parameter by", r.Get("by"))
	if err != nil {
		return nil, err
	}
	if err := r.cloud.Advance(by); err != nil {
		return nil, err
	}
	return health(r)
}

func disturb(r *request) (any, error) {
	command := capacity.Disturb{InstanceID: r.Get("instance"), Kind: capacity.Disturbance(r.Get("kind"))}
	if command.InstanceID == "" {
		return nil, errors.New("the query parameter instance is missing")
	}
	for _, name := range r.cloud.Groups() {
		group, _ := r.cloud.Group(name)
		if _, ok := group.Instance(command.InstanceID); ok {
			return object{"group": name}, r.cloud.Apply(name, command)
		}
	}
	return nil, statusError{http.StatusNotFound, fmt.Errorf("no group has the instance %.100q", command.InstanceID)}
}

func fireAlarm(r *request) (any, error) {
	alarm := fake.Alarm{Group: r.Get("group"), Policy: r.Get("policy"), Name: r.Get("name"), Breach: r.numbers["breach"]}
	if alarm.Group == "" || alarm.Policy == "" {
		return nil, errors.New("the query parameters group and policy are both needed")
	}
	return r.sizeAfter(r.cloud.FireAlarm(alarm))
}

func setMetric(r *request) (any, error) {
	switch group, name := r.Get("group"), r.Get("name"); {
	case group == "" || r.Has("value") == r.Has("load") || r.Has("max") && !r.Has("load"):
		return nil, errors.New("give the query parameter group, and either value, or load with an optional max")
	case r.Has("value"):
		command := capacity.SetMetric{Metric: name, Value: r.numbers["value"], NoData: r.Get("value") == noData}
		return r.sizeAfter(r.cloud.Apply(group, command))
	default:
		return r.sizeAfter(r.cloud.Apply(group, capacity.SetLoad{Metric: name, Total: r.numbers["load"], Max: r.numbers["max"]}))
	}
}

// sizeAfter answers a change to the request's group with the size that it has left.
func (r *request) sizeAfter(err error) (any, error) {
	group, _ := r.cloud.Group(r.Get("group"))
	return sizeJSON(group.Size()), err
}

type callJSON struct {
	Seq        int               `json:"seq"`
	At         time.Time         `json:"at"`
	Actor      string            `json:"actor"`
	Service    string            `json:"service"`
	Operation  string            `json:"operation"`
	Groups     []string          `json:"groups"`
	Params     map[string]string `json:"params"`
	ReadOnly   bool              `json:"readOnly"`
	Applied    bool              `json:"applied"`
	Status     int               `json:"status"`
	Code       string            `json:"code"`
	Message    string            `json:"message"`
	Faults     []fake.FaultKind  `json:"faults"`
	Unmodelled bool              `json:"unmodelled"`
	Forwarded  bool              `json:"forwarded,omitempty"`
}

func listCalls(r *request) (any, error) {
	return api.Each(r.cloud.CallsAfter(r.after), func(c fake.Call) callJSON {
		sent := make(map[string]string, len(c.Params))
		for key := range c.Params {
			sent[key] = c.Params.Get(key)
		}
		return callJSON{ // with an empty list as [] rather than null
			Seq: c.Seq, At: c.At, Actor: c.Actor, Service: c.Service, Operation: c.Operation,
			Groups: append([]string{}, c.Groups...), Params: sent, ReadOnly: c.ReadOnly, Applied: c.Applied,
			Status: c.Status, Code: c.Code, Message: c.Message, Faults: append([]fake.FaultKind{}, c.Faults...),
			Unmodelled: c.Unmodelled, Forwarded: c.Fallback,
		}
	}), nil
}
