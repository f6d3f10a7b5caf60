package apimodel

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

// walker goes through every member of every operation in a table. It sends each with values at its bounds, which must
// pass, and with values just past them, which must be blamed on that member.
type walker struct {
	*model
	t      *testing.T
	action string
	// itemPrefix comes between a list's name and an item's number.
	itemPrefix string
	refused    map[Kind]int
}

func TestEveryConstraintOfEveryOperationIsApplied(t *testing.T) {
	refused := map[Kind]int{}
	for m, itemPrefix := range map[*model]string{
		autoScalingModel(): ".member.", ec2Model(): ".", elbModels["2015-12-01"](): ".member.", elbModels["2012-06-01"](): ".member.",
	} {
		w := walker{model: m, t: t, itemPrefix: itemPrefix, refused: refused}
		for w.action = range m.Operations {
			w.visit(m.Operations[w.action], "")
		}
	}
	require.Len(t, refused, int(NotInEnum)+1, "kinds of violation that were tried")
}

func (w *walker) visit(name, path string) {
	switch s := w.Shapes[name]; {
	case s == nil:
	case s.Type == "structure":
		for _, member := range s.Members {
			at := strings.TrimPrefix(path+"."+member.Name, ".")
			present := url.Values{}
			if path != "" {
				present.Set(path, "")
			}
			w.expect(present, at, Absent, member.Required)
			w.visit(member.Shape, at)
		}
	case s.Type == "list":
		w.tryBounds(s, path, TooShort, TooLong, func(size int) url.Values {
			params := url.Values{path: {""}}
			for i := range size {
				params.Set(path+w.itemPrefix+strconv.Itoa(i+1), "x")
			}
			return params
		})
		w.visit(s.Item, path+w.itemPrefix+"1")
	case s.Type == "string":
		w.visitString(s, path)
	default:
		w.tryBounds(s, path, TooSmall, TooLarge, func(n int) url.Values { return url.Values{path: {strconv.Itoa(n)}} })
	}
}

func (w *walker) visitString(s *shape, path string) {
	send := func(text string) url.Values { return url.Values{path: {text}} }
	w.tryBounds(s, path, TooShort, TooLong, func(size int) url.Values { return send(strings.Repeat("é", size)) })
	for _, value := range s.Enum {
		w.expect(send(value), path, NotInEnum, false)
	}
	w.expect(send(""), path, NotInEnum, s.Enum != nil)
	matches := func(text string) bool { return !w.blames(send(text), path, NoMatch) }
	require.True(w.t, slices.ContainsFunc([]string{"a1", "ami-1", "200", "HTTP", "ipam-pool-1", "ipv4pool-coip-1"}, matches), s.Pattern)
	w.expect(send("ami-1 é\t\n!"), path, NoMatch, s.Pattern != "" && s.Pattern != xmlCharacters)
}

func (w *walker) tryBounds(s *shape, path string, below, above Kind, send func(int) url.Values) {
	if s.Min != nil {
		w.expect(send(int(*s.Min)), path, below, false)
		if *s.Min > 0 || below == TooSmall {
			w.expect(send(int(*s.Min)-1), path, below, true)
		}
	}
	if s.Max != nil {
		w.expect(send(int(*s.Max)), path, above, false)
		w.expect(send(int(*s.Max)+1), path, above, true)
	}
}

func (w *walker) blames(params url.Values, path string, kind Kind) bool {
	request, err := query.Tree(params)
	require.NoError(w.t, err)
	return slices.ContainsFunc(w.check(w.action, request), func(v Violation) bool { return v.Parameter == path && v.Kind == kind })
}

func (w *walker) expect(params url.Values, path string, kind Kind, want bool) {
	require.Equal(w.t, want, w.blames(params, path, kind),
		"%s with %.200s: a violation of kind %d at %s", w.action, params.Encode(), kind, path)
	if want {
		w.refused[kind]++
	}
}

func TestACorrectionKeepsTheValuesThatTheModelHas(t *testing.T) {
	published := apitable.Load(apitable.AutoScaling)
	for name, c := range autoScalingCorrections {
		was := published.Shapes[name]
		require.NotNil(t, was, name)
		require.Equal(t, []string{was.Type, was.Item}, []string{c.Type, c.Item}, name)
		require.Subset(t, c.Enum, was.Enum, name)
		require.True(t, was.Min == nil && was.Max == nil, "the model bounds %s itself", name)
	}
}

func TestEC2NamesAreThoseOnTheWire(t *testing.T) {
	params := url.Values{"TagSpecification.1.ResourceType": {"teapot"}, "MaxCount": {"1"}, "InstanceType": {"any.name"}}
	kinds := map[string]Kind{}
	for _, v := range CheckEC2("RunInstances", params) {
		kinds[v.Parameter] = v.Kind
	}
	require.Equal(t, map[string]Kind{"MinCount": Absent, "TagSpecification.1.ResourceType": NotInEnum}, kinds)
	require.Equal(t, "InstanceId", CheckEC2("TerminateInstances", nil)[0].Parameter)
}
