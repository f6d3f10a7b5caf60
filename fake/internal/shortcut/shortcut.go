// Package shortcut spares a client of aws-sdk-go-v2 the work that is wasted on a cloud in the same process: decoding
// a reply whose output is at hand or has been decoded before, and computing a signature that nobody checks.
//
// A request still goes through the client's retry loop, its middleware and its HTTP client, and refusals still travel as
// bytes. So whatever a test wraps or replaces sees what it would see on the wire.
package shortcut

import (
	"reflect"
	"slices"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/middleware"
)

// Install changes the options of a client that is being made. It is an entry for aws.Config.ServiceOptions.
func Install(_ string, options any) {
	// Every service has its own Options type, and the fake imports only one of them.
	o := reflect.ValueOf(options).Elem()
	if field := o.FieldByName("HTTPSignerV4"); field.IsValid() {
		if full, ok := reflect.TypeAssert[v4.HTTPSigner](field); ok && reflect.TypeFor[namingSigner]().AssignableTo(field.Type()) {
			field.Set(reflect.ValueOf(namingSigner{full}))
		}
	}
	if field := o.FieldByName("APIOptions"); field.IsValid() {
		steps, _ := reflect.TypeAssert[[]func(*middleware.Stack) error](field)
		client := o.Type()
		// It goes first, so that the deserializer that it wraps is the SDK's own.
		field.Set(reflect.ValueOf(slices.Insert(slices.Clip(steps), 0, func(stack *middleware.Stack) error {
			d := &deserializer{operation: operation{client, stack.ID()}}
			d.sdk, _ = stack.Deserialize.Swap(deserializerID, d) // a stack that lacks the step stays as it is
			return nil
		})))
	}
}
