package rules_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
)

const (
	root     = "../../.."
	pagePath = root + "/docs/fidelity.md"
)

var evidenceWords = []string{"asserted", "observed", "documented", "reported", "assumed"}

// page is docs/fidelity.md.
type page struct {
	text  string
	rules map[string]row
}

// row is a line of the page's tables of rules.
type row struct {
	file, statement, evidence, modelled, note string
}

var ruleRow = regexp.MustCompile(`(?m)^\| \[([A-Z]+-\d\d)\]\[([^]]+)\] \| ([^|]+) \| (\w+) \| [^|]+ \| (\w+)([^|]*) \|$`)

func readPage(t *testing.T) page {
	t.Helper()
	text, err := os.ReadFile(pagePath)
	require.NoError(t, err)
	p := page{strings.ReplaceAll(string(text), "\r\n", "\n"), map[string]row{}}
	for _, m := range ruleRow.FindAllStringSubmatch(p.text, -1) {
		id, r := m[1], row{m[2], m[3], m[4], m[5], m[6]}
		if _, again := p.rules[id]; again {
			t.Errorf("%s has two rows", id)
		}
		if !slices.Contains(evidenceWords, r.evidence) || !slices.Contains([]string{"yes", "partly", "no"}, r.modelled) {
			t.Errorf("%s: cannot read %+v", id, r)
		}
		p.rules[id] = r
	}
	require.NotEmpty(t, p.rules)
	return p
}

func (p page) rulesWhere(keep func(row) bool) (ids []string) {
	for id, r := range p.rules {
		if keep(r) {
			ids = append(ids, id)
		}
	}
	return ids
}

func sameRules(t *testing.T, is string, some []string, has string, others []string) {
	t.Helper()
	for _, id := range some {
		if !slices.Contains(others, id) {
			t.Errorf("%s is %s, but lacks %s", id, is, has)
		}
	}
	for _, id := range others {
		if !slices.Contains(some, id) {
			t.Errorf("%s has %s, but is not %s", id, has, is)
		}
	}
}

func TestPageAndTestsCoverTheSameRules(t *testing.T) {
	p := readPage(t)
	sameRules(t, "modelled according to the page", p.rulesWhere(func(r row) bool { return r.modelled != "no" }),
		"a test", testedRules(readTranscripts(t, modelled)))
	sameRules(t, "unmodelled according to the page", p.rulesWhere(func(r row) bool { return r.modelled == "no" }),
		"a transcript in "+unmodelled, slices.Collect(maps.Keys(readTranscripts(t, unmodelled))))
}

// A rule's row links to the file of its test, where a transcript's heading says the same as the row.
func TestEveryRowLinksToItsTest(t *testing.T) {
	p := readPage(t)
	for id, r := range p.rules {
		link := regexp.MustCompile(`(?m)^\[` + regexp.QuoteMeta(r.file) + `\]: (.+)$`).FindStringSubmatch(p.text)
		require.NotNil(t, link, "%s: the link %s is not defined", id, r.file)
		test, err := os.ReadFile(filepath.Join(filepath.Dir(pagePath), link[1]))
		require.NoError(t, err)
		want := "== " + id + " " + strings.ReplaceAll(r.statement, "`", "")
		if filepath.Ext(link[1]) == ".go" {
			want = `"` + id + `":`
		}
		if !strings.Contains(string(test), want) {
			t.Errorf("%s lacks %s", link[1], want)
		}
	}
}

func TestPageExplainsEveryGap(t *testing.T) {
	require.Empty(t, readPage(t).rulesWhere(func(r row) bool { return r.modelled != "yes" && r.note == "" }))
}

func TestAssertedAndObservedRulesAreModelled(t *testing.T) {
	for id, r := range readPage(t).rules {
		if r.modelled == "no" && (r.evidence == "asserted" || r.evidence == "observed") {
			t.Errorf("%s is %s, so it must be modelled", id, r.evidence)
		}
	}
}

func TestPageTotalsAddUp(t *testing.T) {
	p := readPage(t)
	for _, evidence := range append([]string{"all"}, evidenceWords...) {
		counts := map[string]int{}
		for _, r := range p.rules {
			if evidence == r.evidence || evidence == "all" {
				counts[r.modelled]++
			}
		}
		yes, partly, no := counts["yes"], counts["partly"], counts["no"]
		totals := fmt.Sprintf("| %d | %d | %d | %d |", yes+partly+no, yes, partly, no)
		if !regexp.MustCompile(`(?m)^\| ` + evidence + ` \|.*` + regexp.QuoteMeta(totals) + `$`).MatchString(p.text) {
			t.Errorf("the row for %q should end %s", evidence, totals)
		}
	}
}

func TestEverySwitchIsDocumentedAndTested(t *testing.T) {
	p := readPage(t)
	transcripts := readTranscripts(t, modelled)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[capacity.Assumptions]()) {
		if !field.IsExported() {
			continue
		}
		m := regexp.MustCompile("(?m)^\\| `" + field.Name + "` \\| (\\S+) \\|").FindStringSubmatch(p.text)
		if m == nil {
			t.Errorf("the page has no row for the switch %s", field.Name)
			continue
		}
		switchesIt := func(steps transcript) bool { return strings.Contains(steps[0].text, "Assume."+field.Name+"=true") }
		if !slices.ContainsFunc(transcripts[m[1]], switchesIt) {
			t.Errorf("no transcript of %s turns on %s", m[1], field.Name)
		}
	}
}

func TestPageGivesTheDefaultDurations(t *testing.T) {
	p, timing := readPage(t), reflect.ValueOf(capacity.DefaultTiming())
	for _, field := range reflect.VisibleFields(timing.Type()) {
		if !field.IsExported() {
			continue
		}
		seconds := int(time.Duration(timing.FieldByIndex(field.Index).Int()).Seconds())
		if start := fmt.Sprintf("\n| `%s` | %d |", field.Name, seconds); !strings.Contains(p.text, start) {
			t.Errorf("the page has no row that begins%s", start)
		}
	}
}

// Comments, refusals and other pages send the reader to the fidelity page by id.
func TestEveryCitedRuleIsOnThePage(t *testing.T) {
	p := readPage(t)
	topics := map[string]bool{}
	for id := range p.rules {
		topic, _, _ := strings.Cut(id, "-")
		topics[topic] = true
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") ||
			!slices.Contains([]string{".go", ".md"}, filepath.Ext(path)) {
			return err
		}
		text, err := os.ReadFile(path)
		for _, id := range ruleID.FindAllString(string(text), -1) {
			topic, _, _ := strings.Cut(id, "-")
			if _, listed := p.rules[id]; topics[topic] && !listed {
				t.Errorf("%s cites %s, which is not on the page", path, id)
			}
		}
		return err
	})
	require.NoError(t, err)
}
