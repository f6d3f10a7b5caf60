package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/api"
)

// faultJSON is a [fake.Fault] as the control routes spell it.
type faultJSON struct {
	fake.Fault
	Delay duration `json:"delay,omitempty"`
}

func addFault(r *request) (any, error) {
	var f faultJSON
	if err := decodeStrictly(r.body, &f); err != nil {
		return nil, fmt.Errorf(`the body must be one fault, such as {"kind":"latency","delay":"2s"}: %w`, err)
	}
	f.Fault.Delay = time.Duration(f.Delay)
	_, err := r.cloud.Inject(f.Fault)
	return f, err
}

func listFaults(r *request) (any, error) {
	return api.Each(r.cloud.Faults(), func(f fake.Fault) faultJSON { return faultJSON{f, duration(f.Delay)} }), nil
}

func clearFaults(r *request) (any, error) {
	r.cloud.ClearFaults()
	return listFaults(r)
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
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(mistyped.Field, "Fault."), mistyped.Value)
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
