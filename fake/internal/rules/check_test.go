package rules_test

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// names are what {name} stands for in a transcript.
type names map[string]string

var (
	placeholder = regexp.MustCompile(`\{(\*|\??[a-z][a-z0-9-]*|x\*\d+|i1\.\.\d+)\}`)
	// wildcards are the placeholders that match a kind of text.
	wildcards = map[string]string{
		"*":     `.*`,
		"n":     `\d+`,
		"ts":    `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`,
		"uuid":  `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
		"hex17": `[0-9a-f]{17}`,
		"ms0":   `(?:\.0+)?`,
	}
)

func (n names) lookUp(name string) (string, error) {
	if count, ok := strings.CutPrefix(name, "x*"); ok {
		length, err := strconv.Atoi(count)
		return strings.Repeat("x", length), err
	}
	if count, ok := strings.CutPrefix(name, "i1.."); ok {
		last, _ := strconv.Atoi(count)
		each := make([]string, last)
		for i := range each {
			each[i] = fmt.Sprintf("{i%d}", i+1)
		}
		return n.expand(strings.Join(each, " "))
	}
	value, ok := n[name]
	if !ok {
		return "", fmt.Errorf("nothing is named %q", name)
	}
	return value, nil
}

// expand replaces each {name}.
func (n names) expand(text string) (string, error) {
	var errs []error
	text = placeholder.ReplaceAllStringFunc(text, func(p string) string {
		value, err := n.lookUp(p[1 : len(p)-1])
		errs = append(errs, err)
		return value
	})
	return text, errors.Join(errs...)
}

// match reports whether a pattern matches all of a text, and if so names what each {?name} matched.
func (n names) match(pattern, text string) (bool, error) {
	var captures []string
	literals := placeholder.Split(pattern, -1)
	expression := `(?s)^` + regexp.QuoteMeta(literals[0])
	for i, p := range placeholder.FindAllStringSubmatch(pattern, -1) {
		if name, ok := strings.CutPrefix(p[1], "?"); ok {
			captures = append(captures, name)
			expression += `(.+?)`
		} else if wildcard, ok := wildcards[name]; ok {
			expression += wildcard
		} else if value, err := n.lookUp(name); err == nil {
			expression += regexp.QuoteMeta(value)
		} else {
			return false, err
		}
		expression += regexp.QuoteMeta(literals[i+1])
	}
	groups := regexp.MustCompile(expression + `$`).FindStringSubmatch(text)
	if groups == nil {
		return false, nil
	}
	for i, name := range captures {
		n[name] = groups[i+1]
	}
	return true, nil
}

func (n names) expect(pattern, text string) error {
	ok, err := n.match(pattern, text)
	if !ok && err == nil {
		return fmt.Errorf("got %q", text)
	}
	return err
}

// judge holds a reply to a step's checks. A refusal passes only if a check expects it.
func (n names) judge(s step, r reply) error {
	expectsRefusal := slices.ContainsFunc(s.checks, func(l line) bool { return strings.HasPrefix(l.text, "!") })
	if refusal := r.refusal(); refusal != "" && !expectsRefusal {
		return s.blame(fmt.Errorf("refused: %s", refusal))
	}
	for _, l := range s.checks {
		if err := n.check(l.text, r); err != nil {
			return l.blame(err)
		}
	}
	return nil
}

func (n names) check(text string, r reply) error {
	path, rest := firstWord(text)
	if path == "!" {
		return n.checkRefusal(rest, r)
	}
	if r.subject == nil {
		return errors.New("this command returns nothing to check")
	}
	path, err := n.expand(path)
	if err != nil {
		return err
	}
	got := texts(r.subject.find(path))
	joined := strings.Join(got, " ")
	switch operator, want := firstWord(rest); {
	case operator == "absent" && len(got) > 0:
		return fmt.Errorf("it is present: %q", joined)
	case operator == "absent":
		return couldBePresent(r.subject, path)
	case len(got) == 0:
		return errors.New("it is absent")
	case operator == "=":
		return n.expect(want, joined)
	case operator == "!=":
		ok, err := n.match(want, joined)
		if ok {
			return fmt.Errorf("got %q", joined)
		}
		return err
	case operator == "~":
		if want, err = n.expand(want); err != nil {
			return err
		}
		return sameBag(got, strings.Fields(want))
	default:
		return fmt.Errorf("unknown operator %q", operator)
	}
}

// couldBePresent keeps a slip in a path from passing for an absent member.
func couldBePresent(subject *node, path string) error {
	steps := strings.Split(path, ".")
	last, parent := steps[len(steps)-1], strings.TrimRight(strings.Join(steps[:len(steps)-1], "."), ".*")
	switch {
	case parent != "" && len(subject.find(parent)) == 0:
		return fmt.Errorf("so is %s", parent)
	case last != "*" && !replyMembers()[last]:
		return fmt.Errorf("no reply has a member %s", last)
	}
	return nil
}

// replyMembers are the names of the members, at any depth, of the SDK's outputs.
var replyMembers = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if kind := t.Kind(); kind == reflect.Pointer || kind == reflect.Slice {
			visit(t.Elem())
		} else if kind == reflect.Struct && strings.Contains(t.PkgPath(), "autoscaling") {
			for _, field := range reflect.VisibleFields(t) {
				names[field.Name] = true
				visit(field.Type)
			}
		}
	}
	client := reflect.TypeFor[*autoscaling.Client]()
	for i := range client.NumMethod() {
		visit(client.Method(i).Type.Out(0))
	}
	return names
})

// slip matches the refusals that a mistake in a transcript would get, whatever rule it is about.
var slip = regexp.MustCompile(`validation errors? detected|is not valid: it must be|AutoScalingGroup name not found`)

func (n names) checkRefusal(want string, r reply) error {
	if r.refusal() == "" {
		return errors.New("the call succeeded")
	}
	if want == "VE {*}" && slip.MatchString(r.refusal()) {
		return fmt.Errorf("got %q, which must be expected in so many words", r.refusal())
	}
	if message, ok := strings.CutPrefix(want, "VE "); ok {
		want = "400 ValidationError " + message
		if kind := r.body.text("Error.Type"); kind != "Sender" {
			return fmt.Errorf("got %q, of type %q", r.refusal(), kind)
		}
	}
	return n.expect(want, r.refusal())
}

// sameBag compares without regard to order. In want, x*3 stands for x x x.
func sameBag(got, want []string) error {
	var spelled []string
	for _, item := range want {
		value, times, repeated := strings.Cut(item, "*")
		count, err := strconv.Atoi(times)
		if !repeated {
			count = 1
		} else if err != nil {
			return err
		}
		spelled = append(spelled, slices.Repeat([]string{value}, count)...)
	}
	got = slices.Sorted(slices.Values(got))
	if slices.Sort(spelled); !slices.Equal(got, spelled) {
		return fmt.Errorf("got %q, not %q", got, spelled)
	}
	return nil
}
