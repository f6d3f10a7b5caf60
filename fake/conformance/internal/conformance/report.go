package conformance

import (
	"fmt"
	"slices"
)

// Report is what a run found. It holds no ids, names or times, so it is fit to share, unless an answer is an error.
type Report struct {
	Findings []Finding
}

// Finding is one question, with the endpoint's answer and the fake's.
type Finding struct {
	// Rule is the id of the rule in docs/fidelity.md.
	Rule     string
	Question string
	// Open is set if AWS's answer, or its wording, is not known, so that the fake's is a guess.
	Open      bool
	Saw, Fake Answer
}

// Answer is how an endpoint behaved.
type Answer struct {
	// Behaviour is in this package's words, such as "accepted; desired -1".
	Behaviour string
	// Text is the endpoint's own message or cause, if any, with placeholders for ids, names and times.
	Text string
	// Err is why there is no answer, such as a lost reply or a wait that ran out.
	Err error
}

// Verdict says how two answers compare.
type Verdict string

// The verdicts.
const (
	Same Verdict = "same"
	// Reworded is the same behaviour with another text.
	Reworded   Verdict = "reworded"
	Different  Verdict = "different"
	Unanswered Verdict = "unanswered"
)

// Verdict compares the two answers.
func (f Finding) Verdict() Verdict {
	switch {
	case f.Saw.Err != nil || f.Fake.Err != nil:
		return Unanswered
	case f.Saw.Behaviour != f.Fake.Behaviour:
		return Different
	case f.Saw.Text != f.Fake.Text:
		return Reworded
	}
	return Same
}

// Agrees reports whether there are findings, and in each the endpoint behaved as the fake does, wording aside.
func (r Report) Agrees() bool {
	return len(r.Findings) > 0 && !slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Verdict() != Same && f.Verdict() != Reworded
	})
}

// Summary counts the verdicts, in one line.
func (r Report) Summary() string {
	counts := map[Verdict]int{}
	for _, f := range r.Findings {
		counts[f.Verdict()]++
	}
	return fmt.Sprintf("%d questions: %d same, %d reworded, %d different, %d unanswered",
		len(r.Findings), counts[Same], counts[Reworded], counts[Different], counts[Unanswered])
}

// String formats the finding in three lines.
func (f Finding) String() string {
	rule := f.Rule
	if f.Open {
		rule += " (open)"
	}
	return fmt.Sprintf("%s %s: %s\n  saw:  %v\n  fake: %v", rule, f.Question, f.Verdict(), f.Saw, f.Fake)
}

// String formats the answer in one line.
func (a Answer) String() string {
	switch {
	case a.Err != nil:
		return "no answer: " + a.Err.Error()
	case a.Text != "":
		return fmt.Sprintf("%s: %q", a.Behaviour, a.Text)
	}
	return a.Behaviour
}
