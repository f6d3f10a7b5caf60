package rules_test

import (
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	paramToken = regexp.MustCompile(`"[^"]*"|[()\[\]]|[^\s()\[\]="]+=?`)
	numbered   = regexp.MustCompile(`<(\d+)\.\.(\d+)>`)
)

// paramParser flattens Key=value, Key=(a structure) and Key=[a list] into Query parameters.
type paramParser struct {
	tokens    []string
	listInfix string
	params    url.Values
}

func parseParams(text, listInfix string) (url.Values, error) {
	p := &paramParser{tokens: paramToken.FindAllString(text, -1), listInfix: listInfix, params: url.Values{}}
	return p.params, p.members("", "")
}

// next returns "" at the end.
func (p *paramParser) next() (token string) {
	if len(p.tokens) > 0 {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

func (p *paramParser) members(prefix, end string) error {
	for token := p.next(); token != end; token = p.next() {
		name, ok := strings.CutSuffix(token, "=")
		if !ok {
			return fmt.Errorf("found %q where Key= should be", token)
		}
		// A later value replaces an earlier one whole, so that a transcript can overrule a shorthand.
		key := prefix + name
		maps.DeleteFunc(p.params, func(k string, _ []string) bool { return k == key || strings.HasPrefix(k, key+".") })
		if err := p.value(key); err != nil {
			return err
		}
	}
	return nil
}

func (p *paramParser) value(key string) error {
	switch token := p.next(); token {
	case "", ")", "]":
		return fmt.Errorf("%s has no value", key)
	case "(":
		return p.members(key+".", ")")
	case "[":
		return p.list(key)
	case "-":
	default:
		p.params.Set(key, strings.Trim(token, `"`))
	}
	return nil
}

// list repeats an element that holds <1..3> for each of those numbers.
func (p *paramParser) list(key string) error {
	for index := 1; len(p.tokens) == 0 || p.tokens[0] != "]"; {
		element := &paramParser{tokens: p.tokens, listInfix: p.listInfix, params: url.Values{}}
		if err := element.value(""); err != nil {
			return fmt.Errorf("in %s: %w", key, err)
		}
		first, last := 0, 0
		if m := numbered.FindStringSubmatch(strings.Join(p.tokens[:len(p.tokens)-len(element.tokens)], " ")); m != nil {
			first, _ = strconv.Atoi(m[1])
			last, _ = strconv.Atoi(m[2])
		}
		for n := first; n <= last; n, index = n+1, index+1 {
			for suffix := range element.params {
				value := numbered.ReplaceAllString(element.params.Get(suffix), strconv.Itoa(n))
				p.params.Set(key+p.listInfix+strconv.Itoa(index)+suffix, value)
			}
		}
		p.tokens = element.tokens
	}
	p.next()
	return nil
}

// setFields sets the fields of the struct that target points to, from "Field=value Outer.Inner=value".
func setFields(target any, text string) error {
	params, err := parseParams(text, ".")
	if err != nil {
		return err
	}
	for key := range params {
		field := reflect.ValueOf(target).Elem()
		for name := range strings.SplitSeq(key, ".") {
			if field = field.FieldByName(name); !field.IsValid() {
				return fmt.Errorf("%T has no field %s", target, key)
			}
		}
		switch value := params.Get(key); {
		case field.Type() == reflect.TypeFor[time.Duration]():
			var d time.Duration
			d, err = time.ParseDuration(value)
			field.SetInt(int64(d))
		case field.Kind() == reflect.String:
			field.SetString(value)
		default:
			_, err = fmt.Sscan(value, field.Addr().Interface())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}
