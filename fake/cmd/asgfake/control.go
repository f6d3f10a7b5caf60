package main

import (
	"errors"
	"fmt"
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
