package rules_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// transcript is the steps to take on one fresh cloud.
type transcript []step

// step is a command, and the indented checks of what it returned.
type step struct {
	line
	checks []line
}

type line struct {
	position, text string
}

func (l line) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s\n%w", l.position, l.text, err)
}

var ruleID = regexp.MustCompile(`\b[A-Z]{2,4}-\d\d\b`)

// parseTranscripts adds a file's transcripts to all.
func parseTranscripts(file, text string, all map[string][]transcript) error {
	var id string
	for _, l := range logicalLines(file, text) {
		word, rest := firstWord(l.text)
		if word == "==" {
			if id, _ = firstWord(rest); id == "" || ruleID.FindString(id) != id || all[id] != nil {
				return l.blame(fmt.Errorf("%q is not a new rule id", id))
			}
		}
		if id == "" {
			return l.blame(fmt.Errorf("no rule has begun"))
		}
		if word == "==" || word == "--" {
			all[id] = append(all[id], nil)
			continue
		}
		steps := &all[id][len(all[id])-1]
		switch {
		case !strings.HasPrefix(l.text, " "):
			*steps = append(*steps, step{line: l})
		case len(*steps) == 0:
			return l.blame(fmt.Errorf("a check needs a command before it"))
		default:
			last := &(*steps)[len(*steps)-1]
			last.checks = append(last.checks, line{l.position, strings.TrimSpace(l.text)})
		}
	}
	for id, transcripts := range all {
		if slices.ContainsFunc(transcripts, func(t transcript) bool { return !slices.ContainsFunc(t, step.asserts) }) {
			return fmt.Errorf("%s: a transcript of %s checks nothing", file, id)
		}
	}
	return nil
}

func (s step) asserts() bool {
	word, _ := firstWord(s.text)
	return len(s.checks) > 0 ||
		slices.Contains([]string{"is", "pool", "zones", "machine", "activities", "within", "during", "over"}, word)
}

// logicalLines drops comments and blank lines, and joins a line that ends in a backslash to the next.
func logicalLines(file, text string) []line {
	var lines []line
	continued := false
	for i, text := range strings.Split(text, "\n") {
		text, continues := strings.CutSuffix(strings.TrimRight(text, " \r"), `\`)
		switch trimmed := strings.TrimLeft(text, " "); {
		case continued:
			lines[len(lines)-1].text += trimmed
		case trimmed != "" && !strings.HasPrefix(text, "#"):
			lines = append(lines, line{fmt.Sprintf("%s:%d", file, i+1), text})
		}
		continued = continues
	}
	return lines
}

func firstWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(text), " ")
	return word, strings.TrimSpace(rest)
}

// play runs a transcript, and returns its first failure.
func play(ctx context.Context, steps transcript, seed uint64) error {
	var options string
	if word, rest := firstWord(steps[0].text); word == "options" {
		options, steps = rest, steps[1:]
	}
	s, err := newSession(ctx, seed, options)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := s.take(step); err != nil {
			return fmt.Errorf("%w\n%s", err, s.situation())
		}
	}
	return nil
}
