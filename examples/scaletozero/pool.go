// Package scaletozero is a small operator for a pool of machines, with three versions of its admission check.
//
// Two of them stop the pool from scaling to zero, as shipped operators have: Cluster API's AWS provider demanded a min
// of 1, and eksctl took a zero for a field left out. Neither mistake ever reaches AWS, so no fake can catch it. The
// tests catch both by comparing the check with package capacity's.
//
//	go test -C examples -v ./scaletozero
package scaletozero

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

// Spec is a pool as its user writes it. A field that is left out gets a default.
type Spec struct {
	MinSize, Replicas, MaxSize *int32
}

const (
	defaultMinSize  = 1
	defaultReplicas = 2
	defaultMaxSize  = 4
)

// Admission fills in a spec's defaults and validates it, as a webhook would.
type Admission func(Spec) (capacity.Size, error)

// Admit is the right admission check.
func Admit(spec Spec) (capacity.Size, error) {
	size := capacity.Size{
		Min:     valueOr(spec.MinSize, defaultMinSize),
		Desired: valueOr(spec.Replicas, defaultReplicas),
		Max:     valueOr(spec.MaxSize, defaultMaxSize),
	}
	// An operator's rules often live in a schema, which cannot call size.Validate. These stand for them.
	switch {
	case size.Min < 0:
		return size, errors.New("minSize must not be negative")
	case size.Desired < size.Min || size.Desired > size.Max:
		return size, errors.New("replicas must be between minSize and maxSize")
	}
	return size, nil
}

// AdmitAtLeastOne is wrong: it demands a min of 1.
func AdmitAtLeastOne(spec Spec) (capacity.Size, error) {
	size, err := Admit(spec)
	if err == nil && size.Min < 1 {
		err = errors.New("minSize must be at least 1")
	}
	return size, err
}

// AdmitZeroAsUnset is wrong: it cannot tell a zero from a field that was left out.
func AdmitZeroAsUnset(spec Spec) (capacity.Size, error) {
	omitZero := func(field *int32) *int32 {
		if aws.ToInt32(field) == 0 {
			return nil
		}
		return field
	}
	return Admit(Spec{MinSize: omitZero(spec.MinSize), Replicas: omitZero(spec.Replicas), MaxSize: omitZero(spec.MaxSize)})
}

// Reconcile gives a group the size that spec asks for, and waits for that capacity to be in service.
func Reconcile(ctx context.Context, client *asgclient.Client, group string, spec Spec) error {
	size, err := Admit(spec)
	if err != nil {
		return err
	}
	if err := client.Refresh(ctx, group); err != nil {
		return err
	}
	if view, _ := client.View(group); view.Size != size.Range() {
		update := capacity.SizeUpdate{Min: &size.Min, Desired: &size.Desired, Max: &size.Max}
		if err := client.Update(ctx, group, update); err != nil {
			return err
		}
	}
	return client.WaitInService(ctx, group, asgclient.WaitOptions{})
}

func valueOr(field *int32, fallback int) int {
	if field == nil {
		return fallback
	}
	return int(*field)
}
