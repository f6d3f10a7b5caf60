package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// faultJSON is a [fake.Fault] as the control routes spell it.
type faultJSON struct {
	Kind         fake.FaultKind `json:"kind"`
	Service      string         `json:"service,omitempty"`
	Operation    string         `json:"operation,omitempty"`
	Actor        string         `json:"actor,omitempty"`
	Group        string         `json:"group,omitempty"`
	Skip         int            `json:"skip,omitempty"`
	Every        int            `json:"every,omitempty"`
	Times        int            `json:"times,omitempty"`
	Delay        duration       `json:"delay,omitempty"`
	Code         string         `json:"code,omitempty"`
	Message      string         `json:"message,omitempty"`
	Status       int            `json:"status,omitempty"`
	PageSize     int            `json:"pageSize,omitempty"`
	Burst        int            `json:"burst,omitempty"`
	PerSecond    float64        `json:"perSecond,omitempty"`
	PerInstance  bool           `json:"perInstance,omitempty"`
	Zone         string         `json:"zone,omitempty"`
	InstanceType string         `json:"instanceType,omitempty"`
	SpotOnly     bool           `json:"spotOnly,omitempty"`

	Failure capacity.FailureKind `json:"failure,omitempty"`
}

func addFault(cloud *fake.Cloud, _ url.Values, body []byte) (any, error) {
	var f faultJSON
	if err := decodeStrictly(body, &f); err != nil {
		return nil, fmt.Errorf(`the body must be one fault, such as {"kind":"latency","delay":"2s"}: %w`, err)
	}
	_, err := cloud.Inject(fake.Fault{
		Kind: f.Kind, Service: f.Service, Operation: f.Operation, Actor: f.Actor, Group: f.Group,
		Skip: f.Skip, Every: f.Every, Times: f.Times, Delay: time.Duration(f.Delay),
		Code: f.Code, Message: f.Message, Status: f.Status, PageSize: f.PageSize,
		Burst: f.Burst, PerSecond: f.PerSecond, PerInstance: f.PerInstance, Zone: f.Zone, InstanceType: f.InstanceType,
		SpotOnly: f.SpotOnly, Failure: f.Failure,
	})
	return f, err
}

func listFaults(cloud *fake.Cloud, _ url.Values, _ []byte) (any, error) {
	faults := []faultJSON{}
	for _, f := range cloud.Faults() {
		faults = append(faults, faultJSON{
			f.Kind, f.Service, f.Operation, f.Actor, f.Group, f.Skip, f.Every, f.Times, duration(f.Delay),
			f.Code, f.Message, f.Status, f.PageSize, f.Burst, f.PerSecond, f.PerInstance, f.Zone, f.InstanceType,
			f.SpotOnly, f.Failure,
		})
	}
	return faults, nil
}

func clearFaults(cloud *fake.Cloud, _ url.Values, _ []byte) (any, error) {
	cloud.ClearFaults()
	return listFaults(cloud, nil, nil)
}

// decodeStrictly refuses unknown members, since a misspelt one would leave a test passing for the wrong reason.
func decodeStrictly(body []byte, into *faultJSON) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if !bytes.HasPrefix(body, []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mistyped):
		return fmt.Errorf("%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
	case err == nil && decoder.InputOffset() < int64(len(body)):
		return errors.New("there is more after the object")
	}
	return err
}

// duration is a time.Duration that JSON carries as text.
type duration time.Duration

func (d duration) MarshalJSON() ([]byte, error) {
	return json.Marshal(time.Duration(d).String())
}

func (d *duration) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var text string
	if json.Unmarshal(data, &text) != nil {
		return fmt.Errorf(`delay must be text with a unit, such as "90s", not %.40s`, data)
	}
	parsed, err := parseDuration("delay", text)
	*d = duration(parsed)
	return err
}

func parseDuration(name, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("%s must be a duration with a unit, such as 500ms, 90s or 1h30m, not %.40q", name, text)
	}
	return d, nil
}
