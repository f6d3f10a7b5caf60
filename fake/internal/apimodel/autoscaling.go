package apimodel

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// maxEcho is how much of a value a refusal repeats.
const maxEcho = 8192

// CheckAutoScaling refuses a request that breaks the model, naming every violation as AWS does (GRP-15).
func CheckAutoScaling(action string, request *query.Node) error {
	return autoScalingModel().refusal(action, request)
}

func (m *model) refusal(action string, request *query.Node) error {
	var clauses []string
	var lastList *query.Node
	for _, v := range m.check(action, request) {
		switch {
		case v.list == nil:
			clauses = append(clauses, clause(v, requirement(v.Kind, v.Want)))
		case v.list != lastList: // a list is blamed once, whichever of its items are wrong
			lastList, v.Parameter, v.Value = v.list, v.list.Path, showList(v.list)
			clauses = append(clauses, clause(v, texts.ItemsMustSatisfy.With(requirements(v.item))))
		}
	}
	switch len(clauses) {
	case 0:
		return nil
	case 1:
		return texts.OneViolation.Err(clauses[0])
	}
	return texts.SeveralViolations.Err(len(clauses), strings.Join(clauses, "; "))
}

// Missing is Auto Scaling's refusal for a member that is required only in some requests. The path is as AWS's message
// spells it, such as "tags.1.member.key".
func Missing(path string) error {
	return texts.OneViolation.Err(texts.Violation.With("null", path, requirement(Absent, "")))
}

func clause(v Violation, requirement string) string {
	value := "null"
	if v.Kind != Absent {
		value = fmt.Sprintf("'%.*s'", maxEcho, v.Value)
	}
	return texts.Violation.With(value, cmp.Or(internalNames[v.Parameter], memberPath(v.Parameter)), requirement)
}

// memberPath turns Tags.member.1.Key into tags.1.member.key.
func memberPath(parameter string) string {
	parts := strings.Split(parameter, ".")
	for i, part := range parts {
		parts[i] = strings.ToLower(part[:1]) + part[1:]
		if isIndex := part[0] <= '9'; isIndex {
			parts[i-1], parts[i] = part, "member"
		}
	}
	return strings.Join(parts, ".")
}

func requirement(kind Kind, want string) string {
	switch kind {
	case TooLong:
		return texts.MustBeShorter.With(want)
	case TooShort:
		return texts.MustBeLonger.With(want)
	case TooLarge:
		return texts.MustBeSmaller.With(want)
	case TooSmall:
		return texts.MustBeGreater.With(want)
	case NoMatch:
		return texts.MustMatch.With(want)
	case NotInEnum:
		return texts.MustBeInEnum.With(want)
	default:
		return texts.MustBePresent.With()
	}
}

// requirements lists all that the shape of a list's items asks.
func requirements(s *shape) string {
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
