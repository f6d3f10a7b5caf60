package scaletozero_test

import (
	"fmt"
	"iter"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/examples/scaletozero"
	"github.com/asgkit/asgkit/fake"
)

// sizes generates every size, valid or not, that can be made from small numbers and the edges. Simple ones come first.
func sizes() iter.Seq[capacity.Size] {
	numbers := []int{0, 1, 2, 3, 4, 5, 100, math.MaxInt32, -1, math.MinInt32}
	return func(yield func(capacity.Size) bool) {
		for _, lo := range numbers {
			for _, desired := range numbers {
				for _, hi := range numbers {
					if !yield(capacity.Size{Min: lo, Desired: desired, Max: hi}) {
						return
					}
				}
			}
		}
	}
}

func specFor(size capacity.Size) scaletozero.Spec {
	return scaletozero.Spec{
		MinSize:  aws.Int32(int32(size.Min)),
		Replicas: aws.Int32(int32(size.Desired)),
		MaxSize:  aws.Int32(int32(size.Max)),
	}
}

// compare returns an error if admit does not treat the size as AWS would.
func compare(admit scaletozero.Admission, size capacity.Size) error {
	admitted, refused := admit(specFor(size))
	switch invalid := size.Validate(); {
	case invalid == nil && refused != nil:
		return fmt.Errorf("%v is valid, but the operator refuses it: %w", size, refused)
	case invalid != nil && refused == nil:
		return fmt.Errorf("the operator admits %v, but %w", size, invalid)
	case invalid == nil && admitted != size:
		return fmt.Errorf("the user asks for %v, but the operator makes it %v", size, admitted)
	}
	return nil
}

func TestAdmissionAgreesWithAWS(t *testing.T) {
	for _, tc := range []struct {
		name  string
		admit scaletozero.Admission
		want  string // the first disagreement
	}{
		{
			"demands min >= 1", scaletozero.AdmitAtLeastOne,
			"0/0/0 is valid, but the operator refuses it: minSize must be at least 1",
		},
		{"treats 0 as unset", scaletozero.AdmitZeroAsUnset, "the user asks for 0/0/0, but the operator makes it 1/2/4"},
		{"keeps zeros", scaletozero.Admit, ""},
	} {
		tried, wrong, first := 0, 0, ""
		for size := range sizes() {
			tried++
			if err := compare(tc.admit, size); err != nil {
				if wrong++; wrong == 1 {
					first = err.Error()
				}
			}
		}
		if wrong == 0 {
			t.Logf("%-18s passes on all %d sizes", tc.name, tried)
		} else {
			t.Logf("%-18s caught on %d of %d sizes: %s", tc.name, wrong, tried, first)
		}
		if first != tc.want {
			t.Errorf("%s: the first disagreement is %q, want %q", tc.name, first, tc.want)
		}
	}
}

func TestToZeroAndBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		if err := cloud.Seed(fake.Group{Name: "pool", Size: capacity.Size{Min: 1, Desired: 3, Max: 5}}); err != nil {
			t.Fatal(err)
		}
		client := asgclient.New(autoscaling.NewFromConfig(cloud.Config()), asgclient.Options{})

		for _, size := range []capacity.Size{
			{Min: 1, Desired: 3, Max: 5},
			{Min: 0, Desired: 0, Max: 5},
			{Min: 0, Desired: 0, Max: 0},
			{Min: 1, Desired: 2, Max: 5},
		} {
			if err := scaletozero.Reconcile(t.Context(), client, "pool", specFor(size)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Minute) // for any surplus to shut down

			group, _ := cloud.Group("pool")
			running := 0
			for _, instance := range cloud.Instances() {
				if instance.Machine != "terminated" {
					running++
				}
			}
			t.Logf("the spec says %v: the group is %v, with %d instances", size, group.Size(), running)
			if group.Size() != size || running != size.Desired {
				t.Errorf("want %v, with %d instances", size, size.Desired)
			}
		}
	})
}
