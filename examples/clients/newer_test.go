package clients

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/apitable"
)

// This module builds the fake against a newer SDK than it was written for, as a consumer's may. What that SDK adds must
// be refused by name, not decoded and then ignored.
func TestWhatTheOldestSDKLacksIsRefusedByName(t *testing.T) {
	old := oldestMembers()
	isOld := func(m member) bool { return old[m] }
	cloud := fake.New(fake.Options{})
	client := reflect.ValueOf(autoscaling.NewFromConfig(cloud.Config()))
	refused := 0
	wantRefusal := func(op reflect.Method, name string, include func(member) bool) {
		input := reflect.New(op.Type.In(2).Elem())
		fill(input.Elem(), include)
		results := op.Func.Call([]reflect.Value{client, reflect.ValueOf(t.Context()), input})
		err, _ := results[1].Interface().(error)
		_, reason, _ := strings.Cut(fmt.Sprint(err), "asgkit does not model ")
		if codeOf(nil, err) != "UnsupportedOperation" || !strings.Contains(reason, name) {
			t.Errorf("%s with %s gave %v, want a refusal that names it", op.Name, name, err)
		}
		t.Logf("%s: %s", op.Name, reason)
		refused++
	}

	for _, op := range operationsOf[*autoscaling.Client]() {
		input := op.Type.In(2).Elem()
		if !old[member{owner: input.Name()}] {
			wantRefusal(op, op.Name, func(member) bool { return true })
			continue
		}
		var added []member
		fill(reflect.New(input).Elem(), func(m member) bool {
			if !isOld(m) && !slices.Contains(added, m) {
				added = append(added, m)
			}
			return isOld(m)
		})
		for _, one := range added {
			wantRefusal(op, one.name, func(m member) bool { return isOld(m) || m == one || !old[member{owner: m.owner}] })
		}
	}
	require.NotZero(t, refused, "this SDK adds nothing, so nothing was tested")
	equal(t, "calls, none of them retried", len(cloud.Calls()), refused)
}

// The fake has its own structs for these two, so only the real client can say that their names are right.
func TestAccountSettings(t *testing.T) {
	client, name := autoscaling.NewFromConfig(fake.New(fake.Options{}).Config()), aws.String("launchBeforeTerminate")
	must(client.PutAccountSetting(t.Context(), &autoscaling.PutAccountSettingInput{Name: name, Value: aws.String("enabled")}))(t)
	has(t, must(client.DescribeAccountSettings(t.Context(), &autoscaling.DescribeAccountSettingsInput{Name: name}))(t),
		`{"Settings": [{"Name": "launchBeforeTerminate", "Value": "enabled"}]}`)
}

// The fake answers IncludeManagedResources on whichever reads the newest SDK has it, though the oldest has it on none.
func TestEveryReadTakesIncludeManagedResourcesIfTheSDKSendsIt(t *testing.T) {
	client := reflect.ValueOf(autoscaling.NewFromConfig(fake.New(fake.Options{}).Config()))
	tried := 0
	for _, op := range operationsOf[*autoscaling.Client]() {
		input := reflect.New(op.Type.In(2).Elem())
		if flag := input.Elem().FieldByName("IncludeManagedResources"); flag.IsValid() {
			flag.Set(reflect.ValueOf(new(bool)))
			require.Nil(t, op.Func.Call([]reflect.Value{client, reflect.ValueOf(t.Context()), input})[1].Interface(), op.Name)
			tried++
		}
	}
	require.NotZero(t, tried)
}

// member is a field of one of the SDK's structs, or the struct itself if name is empty.
type member struct{ owner, name string }

// oldestMembers reads the fake's table, which a test in the main module holds to the oldest SDK.
func oldestMembers() map[member]bool {
	members := map[member]bool{{"CpuPerformanceFactorRequest", "References"}: true} // listed by its name on the wire
	for owner, shape := range apitable.AutoScaling() {
		members[member{owner, ""}] = true
		for _, m := range shape.Members {
			members[member{owner, m.Name}] = true
		}
	}
	return members
}

func operationsOf[Client any]() (ops []reflect.Method) {
	client := reflect.TypeFor[Client]()
	for i := range client.NumMethod() {
		if method := client.Method(i); method.Type.IsVariadic() {
			ops = append(ops, method)
		}
	}
	return ops
}

// fill gives a value of its own to every member, at any depth, that include accepts.
func fill(root reflect.Value, include func(member) bool) {
	var n int64
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch n++; {
		case v.Type() == reflect.TypeFor[time.Time]():
			v.Set(reflect.ValueOf(time.Unix(n, 0).UTC()))
		case v.Kind() == reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			visit(v.Elem())
		case v.Kind() == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			visit(v.Index(0))
			visit(v.Index(1))
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				if field := v.Type().Field(i); field.IsExported() && include(member{v.Type().Name(), field.Name}) {
					visit(v.Field(i))
				}
			}
		case v.Kind() == reflect.String:
			v.SetString(fmt.Sprintf("<%d>&", n))
		case v.Kind() == reflect.Bool:
			v.SetBool(n%2 == 0)
		case v.CanFloat():
			v.SetFloat(float64(n) + 0.5)
		default:
			v.SetInt(n)
		}
	}
	visit(root)
}
