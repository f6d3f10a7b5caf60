package autoscaling_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go/middleware"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/apitable"
)

// Two equal clouds get the same random requests. One client takes typed replies, and spoils each after use, and the other
// decodes XML. They must see the same outputs, errors and request ids throughout.
func TestTypedRepliesEqualTheWire(t *testing.T) {
	inputs, model := inputTypes(), apitable.AutoScaling()
	accepted := map[reflect.Type]bool{}
	for seed := range uint64(*accounts) {
		options := fake.Options{Seed: seed, InstanceQuota: 60}
		typed := requester{newAccount(t, options), model, rand.New(rand.NewPCG(seed, 1))}
		wire := requester{newAccount(t, options), model, rand.New(rand.NewPCG(seed, 1))}
		config := wire.Config()
		config.ServiceOptions = nil
		wire.client = sdk.NewFromConfig(config)
		for _, r := range []requester{typed, wire} {
			r.must(r.Advance(123456 * time.Nanosecond)) // the wire carries milliseconds
			r.must(r.Seed(fake.Group{
				Name: "odd", Size: capacity.Size{Desired: 4, Max: 9}, Tags: map[string]string{"text": "\x00\xff <é>\r\n"},
				Weights: map[string]int{"m5.large": 1, "c5.xlarge": 2},
			}))
			r.inject(fake.Fault{Kind: fake.LostReply, Every: 31})
			r.inject(fake.Fault{Kind: fake.Refusal, Every: 37, Code: "ResourceContention"})
			r.inject(fake.Fault{Kind: fake.ReverseOrder, Every: 3})
			r.inject(fake.Fault{Kind: fake.ShortPages, Every: 5})
			r.inject(fake.Fault{Kind: fake.StaleRead, Every: 7, Delay: time.Minute})
		}
		for step := range 800 {
			input := inputs[step/2%len(inputs)]
			if step%2 == 1 {
				input = reflect.TypeFor[sdk.DescribeAutoScalingGroupsInput]()
			}
			got, want := typed.exchange(input, step%4 == 1), wire.exchange(input, step%4 == 1)
			require.Equal(t, want, got, "seed %d, step %d", seed, step)
			accepted[input] = accepted[input] || got.Error == ""
			spoil(reflect.ValueOf(got.Output))
		}
	}
	n := 0
	for _, ok := range accepted {
		if ok {
			n++
		}
	}
	require.Greater(t, n, len(inputs)*3/4, "operations that were ever accepted")
}

type outcome struct {
	Input, RequestID, Error string
	Output                  any
}

// exchange sends a request, which is random unless it is to be empty.
func (r requester) exchange(inputType reflect.Type, empty bool) outcome {
	r.changeFromOutside()
	input := reflect.New(inputType)
	if !empty {
		r.fill(input.Elem())
	}
	if token := input.Elem().FieldByName("ClientToken"); token.IsValid() { // or the SDK makes one up
		r.set(token, "ClientToken")
	}
	sent, _ := json.Marshal(input.Interface())
	output, err := r.call(input.Interface())
	if err != nil {
		return outcome{Input: string(sent), Error: fmt.Sprintf("%T %v", err, err)}
	}
	field := reflect.ValueOf(output).Elem().FieldByName("ResultMetadata")
	id, _ := awsmiddleware.GetRequestIDMetadata(field.Interface().(middleware.Metadata))
	field.SetZero()
	return outcome{Input: string(sent), RequestID: id, Output: output}
}

// spoil zeroes all that can be reached from v.
func spoil(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		spoil(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			spoil(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				spoil(v.Field(i))
			}
		}
	default:
	}
	if v.CanSet() {
		v.SetZero()
	}
}
