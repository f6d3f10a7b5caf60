package autoscaling_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// documentedSupport reads the table of docs/operations.md.
func documentedSupport(t *testing.T) map[string]string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/operations.md")
	if err != nil {
		t.Fatal(err)
	}
	support := map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| (\w+) \| (modelled|stored only|refused) \|`).FindAllStringSubmatch(string(page), -1) {
		support[row[1]] = row[2]
	}
	return support
}

func TestTheOperationsPageIsTrue(t *testing.T) {
	documented := documentedSupport(t)
	actual := map[string]string{}
	for _, input := range inputTypes() {
		actual[operationOf(input)] = ""
	}
	for operation := range documented { // it also lists operations that are newer than this module's SDK
		actual[operation] = ""
	}
	service := autoscaling.New(autoscaling.Options{}, ec2.New(ec2.Options{Region: "us-east-1"}))
	for operation := range actual {
		support, _ := autoscaling.SupportOf(operation)
		actual[operation] = string(support)
		var refused *query.Error
		if _, err := service.Prepare(operation, url.Values{}); errors.As(err, &refused) && refused.Unmodelled {
			actual[operation] += "refused"
		}
	}
	if diff := cmp.Diff(actual, documented); diff != "" {
		t.Errorf("docs/operations.md (-actual +documented):\n%s", diff)
	}
}

func TestRequiredMembersAreThoseThatTheSDKChecks(t *testing.T) {
	a := newAccount(t, fake.Options{})
	for _, input := range inputTypes() {
		if _, supported := autoscaling.SupportOf(operationOf(input)); !supported {
			continue
		}
		// With every structure present and every scalar absent, the SDK lists each required scalar, at any depth.
		value := reflect.New(input)
		var ours []string
		fillStructures(value.Elem(), input.Name(), &ours)
		var theirs []string
		var invalid smithy.InvalidParamsError
		if _, err := a.call(value.Interface()); errors.As(err, &invalid) {
			for _, missing := range invalid.Errs() {
				var member smithy.InvalidParamError
				if errors.As(missing, &member) {
					theirs = append(theirs, member.Field())
				}
			}
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		if diff := cmp.Diff(theirs, ours); diff != "" {
			t.Errorf("%s (-SDK +ours):\n%s", input.Name(), diff)
		}
	}
}

func fillStructures(v reflect.Value, path string, required *[]string) {
	for i := range v.NumField() {
		member, field := v.Type().Field(i), v.Field(i)
		at := path + "." + member.Name
		nested := (field.Kind() == reflect.Pointer || field.Kind() == reflect.Slice) &&
			strings.HasSuffix(field.Type().Elem().PkgPath(), "/types") && field.Type().Elem().Kind() == reflect.Struct
		switch {
		case nested && field.Kind() == reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
			fillStructures(field.Elem(), at, required)
		case nested:
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
			fillStructures(field.Index(0), fmt.Sprint(at, "[0]"), required)
		case member.Name == "ClientToken": // the SDK makes one up
		case slices.Contains(autoscaling.RequiredMembers(v.Type()), member.Name):
			*required = append(*required, at)
		}
	}
}
