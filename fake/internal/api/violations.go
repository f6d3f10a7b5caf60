package api

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

// maxEcho is how much of a value a refusal repeats.
const maxEcho = 8192

// NameAll returns the [API.Refuse] of the framework that most of AWS's services share, which names every violation
// (GRP-15). Only its code differs among them.
func NameAll(code string) func([]Violation) error {
	return func(violations []Violation) error {
		return query.Errorf(http.StatusBadRequest, code, "%s", nameAll(violations))
	}
}

func nameAll(violations []Violation) string {
	var clauses []string
	var lastList *query.Node
	for _, v := range violations {
		switch {
		case v.list == nil:
			clauses = append(clauses, clause(v, requirement(v.Kind, v.Want)))
		case v.list != lastList: // a list is blamed once, whichever of its items are wrong
			lastList, v.Parameter, v.Value = v.list, v.list.Path, showList(v.list)
			clauses = append(clauses, clause(v, texts.ItemsMustSatisfy.With(requirements(v.item))))
		}
	}
	if len(clauses) == 1 {
		return texts.OneViolation.With(clauses[0])
	}
	return texts.SeveralViolations.With(len(clauses), strings.Join(clauses, "; "))
}

// Missing is Auto Scaling's refusal for a member that is required only in some requests. The path is as AWS's message
// spells it, such as "tags.1.member.key".
func Missing(path string) error {
	return texts.OneViolation.Err(texts.Violation.With("null", path, requirement(Absent, "")))
}

// internalNames are the paths by which Auto Scaling's refusals call members that it knows by another name (API-04).
var internalNames = map[string]string{
	"MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity": "mixedInstancesPolicy.launchStrategy." +
		"onDemandCapacityOverBasePercentage",
}

func clause(v Violation, requirement string) string {
	value := "null"
	if v.Kind != Absent {
		value = fmt.Sprintf("'%.*s'", maxEcho, v.Value)
	}
	return texts.Violation.With(value, cmp.Or(internalNames[v.Parameter], memberPath(v.Parameter)), requirement)
}

var listItem, initial = regexp.MustCompile(`(\.member)?\.(\d+)`), regexp.MustCompile(`(^|\.)[A-Z]`)

// memberPath turns Tags.member.1.Key, or Tags.1.Key, into tags.1.member.key.
func memberPath(parameter string) string {
	return initial.ReplaceAllStringFunc(listItem.ReplaceAllString(parameter, ".$2.member"), strings.ToLower)
}

var requirementTexts = map[Kind]texts.Text{
	TooLong: texts.MustBeShorter, TooShort: texts.MustBeLonger, TooLarge: texts.MustBeSmaller, TooSmall: texts.MustBeGreater,
	NoMatch: texts.MustMatch, NotInEnum: texts.MustBeInEnum,
}

func requirement(kind Kind, want string) string {
	if kind == Absent {
		return texts.MustBePresent.With()
	}
	return requirementTexts[kind].With(want)
}

// requirements lists all that the shape of a list's items asks.
func requirements(s *apitable.Shape) string {
	above, below := TooLarge, TooSmall
	if s.Type == "string" {
		above, below = TooLong, TooShort
	}
	var all []string
	if s.Max != nil {
		all = append(all, requirement(above, showBound(s.Max)))
	}
	if s.Min != nil {
		all = append(all, requirement(below, showBound(s.Min)))
	}
	if s.Pattern != "" {
		all = append(all, requirement(NoMatch, s.Pattern))
	}
	if s.Enum != nil {
		all = append(all, requirement(NotInEnum, strings.Join(s.Enum, ", ")))
	}
	return strings.Join(all, ", ")
}
