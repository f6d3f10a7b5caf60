// Package apimodel checks a request against AWS's published API model, as package apitable holds it: required members,
// lengths, patterns, ranges, enums and the sizes of lists. Where AWS is known to differ from its model, corrections.go
// says so. Rules that tie one member to another are the services' to check.
package apimodel

import (
	"maps"
	"regexp"
	"sync"

	"github.com/asgkit/asgkit/internal/apitable"
)

var (
	autoScalingModel = lazyModel(apitable.AutoScaling, autoScalingCorrections)
	ec2Model         = lazyModel(apitable.EC2, nil)
)

type shape = apitable.Shape

// model is one service's table, ready to check requests.
type model struct {
	apitable.Table
	patterns map[string]*regexp.Regexp
}

// xmlCharacters needs no check here: package query has refused the characters that XML cannot carry, in every parameter.
const xmlCharacters = `[\u0020-\uD7FF\uE000-\uFFFD\uD800\uDC00-\uDBFF\uDFFF\r\n\t]*`

// lazyModel spares a program the tables of the services that it never calls.
func lazyModel(service apitable.Service, corrections map[string]*shape) func() *model {
	return sync.OnceValue(func() *model {
		m := &model{apitable.Load(service), map[string]*regexp.Regexp{}}
		maps.Copy(m.Shapes, corrections)
		javaEscape := regexp.MustCompile(`\\u([0-9A-Fa-f]{4})`)
		for _, s := range m.Shapes {
			if s.Pattern != "" && s.Pattern != xmlCharacters {
				m.patterns[s.Pattern] = regexp.MustCompile("^(?:" + javaEscape.ReplaceAllString(s.Pattern, `\x{$1}`) + ")$")
			}
		}
		return m
	})
}
