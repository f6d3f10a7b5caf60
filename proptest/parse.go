package proptest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// ParseTrace reads the text of a [Trace]. Indentation, blank lines, CRLF, a byte order mark and comments from '#' on
// make no difference. An error names the line, counting from the first line of text. docs/traces.md gives the format.
func ParseTrace(text string) (Trace, error) {
	var p parser
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if err := p.line(words); err != nil {
			return Trace{}, fmt.Errorf("proptest: trace line %d, %.60q: %w", number, strings.Join(words, " "), err)
		}
	}
	switch p.lines {
	case 0:
		return Trace{}, errors.New("proptest: the trace is empty")
	case 1:
		return Trace{}, fmt.Errorf("proptest: trace line %d: the trace ends before its group", number)
	}
	return p.trace, nil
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
		p.trace.group, err = parseLayout(words)
		return err
	case words[0] == "call" || words[0] == "write":
		return p.twist(words)
	}
	s, err := parseStep(words)
	if err != nil {
		return err
	}
	if forms[s.verb].role == roleFault {
		return fmt.Errorf(`%s hits a call, so it needs "call N:" or "write N:" before it`, s.verb)
	}
	p.trace.steps = append(p.trace.steps, s)
	return nil
}

func (p *parser) twist(words []string) (err error) {
	if len(p.trace.steps) == 0 {
		return errors.New("there is no step above for it to belong to")
	}
	if len(words) < 3 || !strings.HasSuffix(words[1], ":") {
		return fmt.Errorf(`expected something like "%s 1: throttle 1"`, words[0])
	}
	w := twist{write: words[0] == "write"}
	if w.nth, err = parseNumber(strings.TrimSuffix(words[1], ":"), 1, mostUnits); err != nil {
		return err
	}
	if w.step, err = parseStep(words[2:]); err != nil {
		return err
	}
	if forms[w.verb].role == roleController {
		return fmt.Errorf("%s cannot happen inside another step", w.verb)
	}
	last := &p.trace.steps[len(p.trace.steps)-1]
	last.twists = append(last.twists, w)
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

func parseLayout(words []string) (l layout, err error) {
	if words[0] != "group" || len(words) < 2 {
		return l, errors.New(`expected the group, such as "group 0/2/5"`)
	}
	if l.size, err = parseSize(words[1]); err != nil {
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

func (l *layout) parseOption(word string) (err error) {
	for _, f := range l.flags() {
		if word == f.name {
			*f.value = true
			return nil
		}
	}
	for _, n := range l.numbers() {
		if digits, ok := strings.CutPrefix(word, n.name+"="); ok {
			*n.value, err = parseNumber(digits, 0, n.most)
			return err
		}
	}
	return fmt.Errorf("a group has no option %.30q", word)
}

func parseStep(words []string) (s step, err error) {
	s.verb = verb(words[0])
	form, known := forms[s.verb]
	if !known {
		return s, fmt.Errorf("unknown step %.30q", words[0])
	}
	switch args := words[1:]; {
	case form.takes == takesNothing && len(args) == 0:
	case form.takes == takesCount && len(args) == 1:
		s.n, err = parseNumber(args[0], 1, mostUnits)
	case form.takes == takesPick && len(args) == 1, form.takes == takesPicks && len(args) > 0:
		s.picks, err = parsePicks(args)
	case form.takes == takesDuration && len(args) == 1:
		s.d, err = parseDuration(args[0], longestWait)
	case form.takes == takesLag && len(args) == 1:
		s.d, err = parseDuration(args[0], longestLag)
	case form.takes == takesSize && len(args) == 1:
		s.size, err = parseSize(args[0])
	case form.takes == takesAction && len(args) == 2 && isName(args[0]):
		s.name = args[0]
		s.n, err = parseNumber(args[1], 0, mostUnits)
	default:
		err = fmt.Errorf("%s takes %s", s.verb, form.takes)
	}
	return s, err
}

func parseNumber(word string, least, most int) (int, error) {
	n, err := strconv.Atoi(word)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%.30q is not a whole number from %d to %d", word, least, most)
	}
	return n, nil
}

func parsePicks(words []string) ([]int, error) {
	picks := make([]int, len(words))
	for i, word := range words {
		pick, err := parseNumber(word, -mostUnits, mostUnits)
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

func parseDuration(word string, most time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(word)
	if err != nil || d <= 0 || d > most {
		return 0, fmt.Errorf("%.30q is not a duration above zero and up to %s", word, brief(most))
	}
	return d, nil
}

func parseSize(word string) (size capacity.Size, err error) {
	parts := strings.Split(word, "/")
	if len(parts) != 3 {
		return size, fmt.Errorf("%.30q is not a size of the form min/desired/max", word)
	}
	for i, part := range []*int{&size.Min, &size.Desired, &size.Max} {
		if *part, err = parseNumber(parts[i], 0, mostUnits); err != nil {
			return size, err
		}
	}
	return size, size.Validate()
}

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}
