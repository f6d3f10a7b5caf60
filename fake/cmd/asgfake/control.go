package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

type healthJSON struct {
	Now    time.Time `json:"now"`
	Groups int       `json:"groups"`
}

func health(cloud *fake.Cloud, _ url.Values, _ []byte) (any, error) {
	return healthJSON{Now: cloud.Now(), Groups: len(cloud.Groups())}, nil
}

func advance(cloud *fake.Cloud, params url.Values, _ []byte) (any, error) {
	by, err := parseDuration("the query parameter by", params.Get("by"))
	if err != nil {
		return nil, err
	}
	if err := cloud.Advance(by); err != nil {
		return nil, err
	}
	return health(cloud, nil, nil)
}

func disturb(cloud *fake.Cloud, params url.Values, _ []byte) (any, error) {
	command := capacity.Disturb{InstanceID: params.Get("instance"), Kind: capacity.Disturbance(params.Get("kind"))}
	if command.InstanceID == "" {
		return nil, errors.New("the query parameter instance is missing")
	}
	for _, name := range cloud.Groups() {
		group, _ := cloud.Group(name)
		if _, ok := group.Instance(command.InstanceID); ok {
			return map[string]string{"group": name}, cloud.Apply(name, command)
		}
	}
	return nil, statusError{http.StatusNotFound, fmt.Errorf("no group has the instance %.100q", command.InstanceID)}
}

func fireAlarm(cloud *fake.Cloud, params url.Values, _ []byte) (any, error) {
	alarm := fake.Alarm{Group: params.Get("group"), Policy: params.Get("policy"), Name: params.Get("name")}
	if alarm.Group == "" || alarm.Policy == "" {
		return nil, errors.New("the query parameters group and policy are both needed")
	}
	var err error
	if alarm.Breach, err = parseNumber("breach", cmp.Or(params.Get("breach"), "0")); err != nil {
		return nil, err
	}
	if err := cloud.FireAlarm(alarm); err != nil {
		return nil, err
	}
	return sizeOf(cloud, alarm.Group), nil
}

func setMetric(cloud *fake.Cloud, params url.Values, _ []byte) (any, error) {
	command, err := metricCommand(params)
	if err != nil {
		return nil, err
	}
	if err := cloud.Apply(params.Get("group"), command); err != nil {
		return nil, err
	}
	return sizeOf(cloud, params.Get("group")), nil
}

func metricCommand(params url.Values) (capacity.Command, error) {
	name := params.Get("name")
	switch {
	case params.Get("group") == "" || params.Has("value") == params.Has("load") || params.Has("max") && !params.Has("load"):
		return nil, errors.New("give the query parameter group, and either value, or load with an optional max")
	case params.Get("value") == "none":
		return capacity.SetMetric{Metric: name, NoData: true}, nil
	case params.Has("value"):
		value, err := parseNumber("value", params.Get("value"))
		return capacity.SetMetric{Metric: name, Value: value}, err
	}
	total, totalErr := parseNumber("load", params.Get("load"))
	highest, err := parseNumber("max", cmp.Or(params.Get("max"), "0"))
	return capacity.SetLoad{Metric: name, Total: total, Max: highest}, cmp.Or(totalErr, err)
}

func sizeOf(cloud *fake.Cloud, name string) object {
	group, _ := cloud.Group(name)
	return sizeJSON(group.Size())
}

func parseNumber(name, text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%s must be a finite number, not %.40q", name, text)
	}
	return n, nil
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

func listCalls(cloud *fake.Cloud, params url.Values, _ []byte) (any, error) {
	after, err := parseAfter(params)
	if err != nil {
		return nil, err
	}
	calls := []callJSON{}
	for _, c := range cloud.CallsAfter(after) {
		sent := make(map[string]string, len(c.Params))
		for key := range c.Params {
			sent[key] = c.Params.Get(key)
		}
		calls = append(calls, callJSON{
			Seq: c.Seq, At: c.At, Actor: c.Actor, Service: c.Service, Operation: c.Operation,
			Groups: orEmpty(c.Groups), Params: sent, ReadOnly: c.ReadOnly, Applied: c.Applied,
			Status: c.Status, Code: c.Code, Message: c.Message, Faults: orEmpty(c.Faults), Unmodelled: c.Unmodelled,
			Forwarded: c.Fallback,
		})
	}
	return calls, nil
}

// orEmpty has an empty list written as [] rather than null.
func orEmpty[T any](list []T) []T {
	return append([]T{}, list...)
}

func parseAfter(params url.Values) (int, error) {
	if !params.Has("after") {
		return 0, nil
	}
	after, err := strconv.Atoi(params.Get("after"))
	if err != nil || after < 0 {
		return 0, fmt.Errorf("after must be a seq, a whole number from 0 up, not %.40q", params.Get("after"))
	}
	return after, nil
}
