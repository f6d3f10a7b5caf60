package autoscaling_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

func TestTheOperationsPageIsTrue(t *testing.T) {
	page, err := os.ReadFile("../../../docs/operations.md")
	require.NoError(t, err)
	row := regexp.MustCompile(`(?m)^\| Refused \|.*`).FindString(string(page))
	service := autoscaling.New(autoscaling.Options{}, ec2.New(ec2.Options{}))
	for _, input := range inputTypes() {
		var refused *query.Error
		_, err := service.Prepare(operationOf(input), url.Values{})
		require.Equal(t, strings.Contains(row, "`"+operationOf(input)+"`"), errors.As(err, &refused) && refused.Unmodelled, operationOf(input))
	}
}

// The SDK's client is a judge from outside the table: it lists the required members of an empty request.
func TestRequiredMembersAreThoseThatTheSDKChecks(t *testing.T) {
	a := newAccount(t, fake.Options{})
	service := autoscaling.New(autoscaling.Options{}, ec2.New(ec2.Options{}))
	for _, input := range inputTypes() {
		if !autoscaling.Answers(operationOf(input)) {
			continue
		}
		_, clientErr := a.call(reflect.New(input).Interface())
		params := url.Values{}
		if _, has := input.FieldByName("ClientToken"); has { // the SDK makes one up
			params.Set("ClientToken", "token")
		}
		_, serviceErr := service.Prepare(operationOf(input), params)
		require.ElementsMatch(t, namesIn(clientErr, `required field, \w+\.(\w+)`), namesIn(serviceErr, `null at '(\w+)'`), input.Name())
	}
}

func namesIn(err error, pattern string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(fmt.Sprint(err), -1) {
		names = append(names, strings.ToLower(match[1]))
	}
	return names
}

// The table may have no member that the oldest SDK lacks, or a build with a newer SDK would accept it and do nothing.
func TestTheTableHasTheMembersOfTheOldestSDK(t *testing.T) {
	table := apitable.AutoScaling()
	var visit func(reflect.Type, *apitable.Shape)
	visit = func(goType reflect.Type, shape *apitable.Shape) {
		switch goType.Kind() {
		case reflect.Pointer:
			visit(goType.Elem(), shape)
		case reflect.Slice:
			visit(goType.Elem(), table[shape.Item])
		default:
		}
		for _, member := range shape.Members {
			if goType.Kind() == reflect.Struct && member.Name != "IncludeManagedResources" {
				field, ok := goType.FieldByNameFunc(func(name string) bool { return strings.Replace(name, "References", "Reference", 1) == member.Name })
				require.True(t, ok, "%s has no %s", goType, member.Name)
				visit(field.Type, table[member.Shape])
			}
		}
	}
	for _, input := range inputTypes() {
		if autoscaling.Answers(operationOf(input)) {
			visit(input, table.Input(operationOf(input)))
		}
	}
}
