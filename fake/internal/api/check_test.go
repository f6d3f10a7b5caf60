package api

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

// prober goes through every member of every operation in a table. It sends each with values at its bounds, which must
// pass, and with values just past them, which must be blamed on that member.
type prober struct {
	table apitable.Table
	t     *testing.T
	input string
	// itemPrefix comes between a list's name and an item's number.
	itemPrefix string
	refused    map[Kind]int
}

func TestEveryConstraintOfEveryOperationIsApplied(t *testing.T) {
	refused := map[Kind]int{}
	for i, table := range []apitable.Table{
		apitable.EC2(), apitable.AutoScaling(), apitable.ELBV2(), apitable.ClassicELB(), apitable.EventBridge(), apitable.SSM(),
	} {
		w := prober{table: table, t: t, itemPrefix: ".member.", refused: refused}
		if i == 0 {
			w.itemPrefix = "."
		}
		for w.input = range table {
			if strings.HasSuffix(w.input, "Input") && table[w.input].Type == "structure" {
				w.visit(w.input, "")
			}
		}
	}
	require.Len(t, refused, int(NotInEnum)+1, "kinds of violation that were tried")
}

func (w *prober) visit(name, path string) {
	switch s := w.table[name]; s.Type {
	case "map":
	case "structure":
		for _, member := range s.Members {
			at := strings.TrimPrefix(path+"."+member.Name, ".")
			present := url.Values{}
			if path != "" {
				present.Set(path, "")
			}
			w.expect(present, at, Absent, member.Required)
			w.visit(member.Shape, at)
		}
	case "list":
		w.tryBounds(s, path, TooShort, TooLong, func(size int) url.Values {
			params := url.Values{path: {""}}
			for i := range size {
				params.Set(path+w.itemPrefix+strconv.Itoa(i+1), "x")
			}
			return params
		})
		w.visit(s.Item, path+w.itemPrefix+"1")
	case "string":
		w.visitString(s, path)
	default:
		w.tryBounds(s, path, TooSmall, TooLarge, func(n int) url.Values { return url.Values{path: {strconv.Itoa(n)}} })
	}
}

func (w *prober) visitString(s *apitable.Shape, path string) {
	send := func(text string) url.Values { return url.Values{path: {text}} }
	w.tryBounds(s, path, TooShort, TooLong, func(size int) url.Values { return send(strings.Repeat("é", size)) })
	for _, value := range s.Enum {
		w.expect(send(value), path, NotInEnum, false)
	}
	w.expect(send(""), path, NotInEnum, s.Enum != nil)
	matches := func(text string) bool { return !w.blames(send(text), path, NoMatch) }
	require.True(w.t, slices.ContainsFunc([]string{"a1", "ami-1", "200", "HTTP", "ipam-pool-1", "ipv4pool-coip-1", "$"}, matches), s.Pattern)
	w.expect(send("ami-1 é\t\n!"), path, NoMatch, s.Pattern != "" && s.Pattern != apitable.XMLCharacters)
}

func (w *prober) tryBounds(s *apitable.Shape, path string, below, above Kind, send func(int) url.Values) {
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

func (w *prober) blames(params url.Values, path string, kind Kind) bool {
	request, err := query.Plain.Tree(params)
	require.NoError(w.t, err)
	checked := walker{table: w.table}
	checked.walk(w.table[w.input], request)
	return slices.ContainsFunc(checked.found, func(v Violation) bool { return v.Parameter == path && v.Kind == kind })
}

func (w *prober) expect(params url.Values, path string, kind Kind, want bool) {
	require.Equal(w.t, want, w.blames(params, path, kind),
		"%s with %.200s: a violation of kind %d at %s", w.input, params.Encode(), kind, path)
	if want {
		w.refused[kind]++
	}
}
