package trace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// Parse reads the text of a trace, whose format docs/traces.md gives. An error names the line.
func Parse(text string) (Trace, error) {
	traces, firstLines, err := ParseAll(text)
	switch {
	case err != nil:
		return Trace{}, err
	case len(traces) == 0:
		return Trace{}, errors.New("proptest: the trace is empty")
	case len(traces) > 1:
		return Trace{}, fmt.Errorf("proptest: trace line %d: a second trace begins", firstLines[1])
	}
	return traces[0], nil
}

// ParseAll reads any number of traces, one after another, and returns the number of the line on which each begins.
func ParseAll(text string) (traces []Trace, firstLines []int, err error) {
	var p parser
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		if strings.Contains(strings.TrimSpace(line), "\r") { // or a comment would swallow the lines after it
			return nil, nil, fmt.Errorf("proptest: trace line %d ends in a lone CR: save the text with LF or CRLF line ends", number)
		}
		words := wordsOf(line)
		if len(words) == 0 {
			continue
		}
		if p.lines == 0 || p.lines > 1 && words[0] == "asgkit" {
			p, traces, firstLines = parser{}, append(traces, Trace{}), append(firstLines, number)
		}
		if err := p.line(words); err != nil {
			return nil, nil, fmt.Errorf("proptest: trace line %d, %.60q: %w", number, strings.Join(words, " "), err)
		}
		traces[len(traces)-1] = p.trace
	}
	if p.lines == 1 {
		return nil, nil, fmt.Errorf("proptest: trace line %d: the trace ends before its group", number)
	}
	return traces, firstLines, nil
}

// wordsOf drops a line's comment. Its first word may be in quotes, as the name of an outside call is.
func wordsOf(line string) (words []string) {
	line = strings.TrimSpace(line)
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		words, line = []string{quoted}, line[len(quoted):]
	}
	line, _, _ = strings.Cut(line, "#")
	return append(words, strings.Fields(line)...)
}

type parser struct {
	trace Trace
	lines int // not counting blank ones
}

func (p *parser) line(words []string) (err error) {
	p.lines++
	switch {
	case p.lines == 1:
		return parseHeader(strings.Join(words, " "))
	case p.lines == 2:
		p.trace.Layout, err = parseLayout(words)
		return err
	case words[0] == AnyCall || words[0] == AnyWrite || words[0][0] == '"' || operationName.MatchString(words[0]) && len(words) > 2:
		return p.underStep(words, parseInjection)
	case words[0] == "meanwhile":
		return p.underStep(words, parseMeanwhile)
	case words[0] == "order":
		return p.underStep(words, parseOrder)
	}
	s, err := parseStep(words)
	if err != nil {
		return err
	}
	if s.Verb.IsFault() {
		return fmt.Errorf(`%s hits a call, so it needs "call N:" or "write N:" before it`, s.Verb)
	}
	p.trace.Steps = append(p.trace.Steps, s)
	return nil
}

var operationName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// underStep reads a line that belongs to the step above it.
func (p *parser) underStep(words []string, parse func([]string, *Step) error) error {
	if len(p.trace.Steps) == 0 {
		return errors.New("there is no step above for it to belong to")
	}
	return parse(words, &p.trace.Steps[len(p.trace.Steps)-1])
}

func parseInjection(words []string, above *Step) (err error) {
	if len(words) < 3 || !strings.HasSuffix(words[1], ":") {
		return fmt.Errorf(`expected something like "%.60s 1: throttle 1"`, words[0])
	}
	in := Injection{At: words[0]}
	if in.At[0] == '"' {
		if in.At, err = strconv.Unquote(in.At); err != nil || in.At == "" {
			return errors.New(`expected a name in quotes, such as "save status"`)
		}
	}
	if in.Nth, err = parseNumber(strings.TrimSuffix(words[1], ":"), 1, MaxUnits); err != nil {
		return err
	}
	if in.Step, err = parseStep(words[2:]); err != nil {
		return err
	}
	if !in.Verb.IsWorld() && !in.Verb.IsFault() {
		return fmt.Errorf("%s cannot happen inside another step", in.Verb)
	}
	above.Injections = append(above.Injections, in)
	return nil
}

func parseMeanwhile(words []string, above *Step) error {
	if len(words) < 2 || above.Meanwhile != nil {
		return errors.New(`a step may have one line such as "meanwhile grow 1"`)
	}
	second, err := parseStep(words[1:])
	if err != nil {
		return err
	}
	if !above.Verb.IsRequest() || !second.Verb.IsRequest() {
		return errors.New("only two calls of the controller's methods can overlap")
	}
	above.Meanwhile = &second
	return nil
}

func parseOrder(words []string, above *Step) error {
	if len(words) < 2 || above.Meanwhile == nil || above.Order != nil {
		return errors.New(`one line such as "order 1 2 1" may follow a "meanwhile"`)
	}
	for _, word := range words[1:] {
		caller, err := parseNumber(word, 1, 2)
		if err != nil {
			return err
		}
		above.Order = append(above.Order, caller)
	}
	return nil
}

func parseHeader(line string) error {
	digits, found := strings.CutPrefix(line, headerPrefix)
	version, err := strconv.Atoi(digits)
	switch {
	case !found || err != nil || version < 1:
		return fmt.Errorf(`a trace begins with "%s%d"`, headerPrefix, formatVersion)
	case version > formatVersion:
		return fmt.Errorf("this asgkit reads traces up to version %d: upgrade it", formatVersion)
	}
	return nil
}

func parseLayout(words []string) (l Layout, err error) {
	if words[0] != "group" || len(words) < 2 {
		return l, errors.New(`expected the group, such as "group 0/2/5"`)
	}
	if l.Size, err = parseSize(words[1]); err != nil {
		return l, err
	}
	var seen []string
	for _, word := range words[2:] {
		name, _, _ := strings.Cut(word, "=")
		if slices.Contains(seen, name) {
			return l, fmt.Errorf("%s is given twice", name)
		}
		seen = append(seen, name)
		if err := l.parseOption(word); err != nil {
			return l, err
		}
	}
	return l, nil
}

func (l *Layout) parseOption(word string) (err error) {
	for _, f := range l.flags() {
		if word == f.name {
			*f.value = true
			return nil
		}
	}
	for _, n := range l.numbers() {
		if digits, ok := strings.CutPrefix(word, n.name+"="); ok {
			*n.value, err = parseNumber(digits, 0, n.max)
			return err
		}
	}
	return fmt.Errorf("a group has no option %.30q", word)
}

func parseStep(words []string) (s Step, err error) {
	s.Verb = Verb(words[0])
	form, known := verbs[s.Verb]
	if !known {
		return s, fmt.Errorf("unknown step %.30q", words[0])
	}
	args := words[1:]
	if n := len(args); form.perGroup && n >= 2 && args[n-2] == "in" {
		number, err := parseNumber(args[n-1], 1, MaxDriven)
		if err != nil {
			return s, err
		}
		s.Group, args = number-1, args[:n-2]
	}
	switch {
	case form.takes == takesNothing && len(args) == 0:
	case form.takes == takesCount && len(args) == 1:
		s.N, err = parseNumber(args[0], 1, MaxUnits)
	case form.takes == takesPick && len(args) == 1, form.takes == takesPicks && len(args) > 0:
		s.Picks, err = parsePicks(args)
	case form.takes == takesDuration && len(args) == 1:
		s.D, err = parseDuration(args[0], MaxWait)
	case form.takes == takesSpan && len(args) == 2:
		if s.N, err = parseNumber(args[0], 1, MaxJobs); err == nil {
			s.D, err = parseDuration(args[1], MaxWait)
		}
	case form.takes == takesLag && len(args) == 1:
		s.D, err = parseDuration(args[0], MaxLag)
	case form.takes == takesSize && len(args) == 1:
		s.Size, err = parseSize(args[0])
	case form.takes == takesAction && len(args) == 2 && IsName(args[0]):
		s.Name = args[0]
		s.N, err = parseNumber(args[1], 0, MaxUnits)
	default:
		err = fmt.Errorf("%s takes %s", s.Verb, form.takes)
	}
	return s, err
}

func parseNumber(word string, lo, hi int) (int, error) {
	n, err := strconv.Atoi(word)
	if err != nil || n < lo || n > hi {
		return 0, fmt.Errorf("%.30q is not a whole number from %d to %d", word, lo, hi)
	}
	return n, nil
}

func parsePicks(words []string) ([]int, error) {
	picks := make([]int, len(words))
	for i, word := range words {
		pick, err := parseNumber(word, -MaxUnits, MaxUnits)
		if err != nil {
			return nil, err
		}
		if pick == 0 {
			return nil, errors.New("positions count from 1, or back from -1")
		}
		picks[i] = pick
	}
	return picks, nil
}

func parseDuration(word string, hi time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(word)
	if err != nil || d <= 0 || d > hi {
		return 0, fmt.Errorf("%.30q is not a duration above zero and up to %s", word, Brief(hi))
	}
	return d, nil
}

func parseSize(word string) (size capacity.Size, err error) {
	parts := strings.Split(word, "/")
	if len(parts) != 3 {
		return size, fmt.Errorf("%.30q is not a size of the form min/desired/max", word)
	}
	for i, part := range []*int{&size.Min, &size.Desired, &size.Max} {
		if *part, err = parseNumber(parts[i], 0, MaxUnits); err != nil {
			return size, err
		}
	}
	return size, size.Validate()
}

var actionName = regexp.MustCompile(`^[\w-]+$`)

// IsName reports whether an action may be called this.
func IsName(name string) bool { return actionName.MatchString(name) }
