package autoscaling

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// checkConstraints applies the rules of the API's model, which AWS checks before an operation runs: required members,
// lengths, least values and enums. They all have one form of message (GRP-15).
func checkConstraints[In any](in *In) error {
	if v := checkStruct(reflect.ValueOf(in).Elem()); v != nil {
		return invalid("1 validation error detected: Value %s at '%s' failed to satisfy constraint: Member must %s",
			v.value, v.path, v.must)
	}
	return nil
}

type violation struct{ path, value, must string }

// constraint is what the model asks of one member.
type constraint struct {
	index    int
	name     string // as a message spells it
	required bool
	// longest limits a text, and most a list.
	longest, most int
	least         *int64
	enum          []string
}

// longestText is the limit on the length of a member, by its name or by its struct's and its own.
var longestText = map[string]int{
	"Tag.Key": 128, "Tag.Value": 256, "AutoScalingGroupName": 255, "LaunchConfigurationName": 255,
	"LifecycleHookName": 255, "ScheduledActionName": 255, "Recurrence": 255, "ClientToken": 64,
	"PutScalingPolicyInput.PolicyName": 255, "VPCZoneIdentifier": 5000, "UserData": 21847, "NotificationMetadata": 4000,
	"InstanceType": 255, "ImageId": 255, "DeviceName": 255, "VolumeType": 255,
	"AllowedInstanceTypes": 30, "ExcludedInstanceTypes": 30,
}

// mostItems limits the lists whose cost multiplies. Lists of names and ids have texts of their own.
var mostItems = map[string]int{
	"AllowedInstanceTypes": 400, "ExcludedInstanceTypes": 400, "BlockDeviceMappings": 128, "Filters": 50, "Values": 1000,
}

// Other texts, and what a message repeats of a text, stop here.
const longestByDefault, longestEcho = 2047, 1024

var leastNumber = map[string]int64{
	"PutWarmPoolInput.MinSize": 0, "MaxGroupPreparedCapacity": -1, "MaxRecords": 1, "DefaultInstanceWarmup": -1,
}

// constraintsByType caches the constraints of each struct type.
var constraintsByType sync.Map

func constraintsOf(t reflect.Type) []constraint {
	if cached, ok := constraintsByType.Load(t); ok {
		constraints, _ := cached.([]constraint)
		return constraints
	}
	var constraints []constraint
	required := requiredOf(t)
	for i := range t.NumField() {
		field := t.Field(i)
		if !field.IsExported() {
			continue
		}
		full := t.Name() + "." + field.Name
		c := constraint{
			index: i, name: strings.ToLower(field.Name[:1]) + field.Name[1:], required: slices.Contains(required, field.Name),
			longest: cmp.Or(longestText[full], longestText[field.Name], longestByDefault),
			most:    mostItems[field.Name], enum: enumValues(field.Type),
		}
		for _, key := range []string{field.Name, full} {
			if least, ok := leastNumber[key]; ok {
				c.least = &least
			}
		}
		constraints = append(constraints, c)
	}
	constraintsByType.Store(t, constraints)
	return constraints
}

// enumValues returns the values of an enum of the SDK's, or of a list of one.
func enumValues(t reflect.Type) (values []string) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t == reflect.TypeFor[types.WarmPoolState]() {
		return []string{"Stopped", "Hibernated", "Running"} // AWS's order (WARM-51), which is not the SDK's
	}
	if method := reflect.Zero(t).MethodByName("Values"); t.Kind() == reflect.String && method.IsValid() {
		list := method.Call(nil)[0]
		for i := range list.Len() {
			values = append(values, list.Index(i).String())
		}
	}
	return values
}

func checkStruct(v reflect.Value) *violation {
	for _, c := range constraintsOf(v.Type()) {
		field := v.Field(c.index)
		var found *violation
		if !field.IsZero() {
			found = c.check(reflect.Indirect(field))
		} else if c.required {
			found = &violation{value: "null", must: "not be null"}
		}
		if found != nil {
			found.path = c.name + found.path
			return found
		}
	}
	return nil
}

func (c *constraint) check(v reflect.Value) (found *violation) {
	switch v.Kind() {
	case reflect.String:
		return c.checkText(v.String())
	case reflect.Int32:
		if c.least != nil && v.Int() < *c.least {
			return &violation{value: fmt.Sprintf("'%d'", v.Int()), must: fmt.Sprint("have value greater than or equal to ", *c.least)}
		}
	case reflect.Struct:
		if found = checkStruct(v); found != nil {
			found.path = "." + found.path
		}
	case reflect.Slice:
		if c.most > 0 && v.Len() > c.most {
			return &violation{value: fmt.Sprintf("of %d items", v.Len()), must: fmt.Sprint("have length less than or equal to ", c.most)}
		}
		for i := 0; i < v.Len() && found == nil; i++ {
			if found = c.check(v.Index(i)); found != nil {
				found.path = fmt.Sprintf(".%d.member%s", i+1, found.path)
			}
		}
	default:
	}
	return found
}

func (c *constraint) checkText(text string) *violation {
	var must string
	switch {
	case c.required && text == "":
		must = "have length greater than or equal to 1"
	case utf8.RuneCountInString(text) > c.longest:
		must = fmt.Sprint("have length less than or equal to ", c.longest)
	case c.enum != nil && !slices.Contains(c.enum, text):
		must = "satisfy enum value set: [" + strings.Join(c.enum, ", ") + "]"
	default:
		return nil
	}
	return &violation{value: fmt.Sprintf("'%.*s'", longestEcho, text), must: must}
}
