// Package view is the one model of what people read, and draws it as terminal text, Markdown or HTML.
//
// A job decides once what to say, and returns it as a Document: a verdict and blocks. Every string in a
// document is plain text, which each drawer escapes for its medium. Draw first fits the blocks to the
// medium's room (fit.go), and says what it leaves out. It then hands them, one by one, to that medium's drawer.
// A page is the same whether it is saved or served, but that only a served one has links (address.go).
// Long lists and the bodies of folds are made only when they are drawn, so a huge run costs no second copy.
package view

import (
	"cmp"
	"fmt"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// Document is one result, for people.
type Document struct {
	Verdict Verdict
	Name    string // heads a page that has no verdict
	Summary Blocks // stays beside the verdict, at whichever end that is drawn
	Blocks  Blocks
	Layout  Layout
	Stamp   Stamp // only a page shows it
}

// Stamp says where a page came from, for whoever finds it later. Any part may be empty.
type Stamp struct {
	Time            time.Time
	Commit, Command string
}

// Title heads a page.
func (d *Document) Title() string {
	return terminal.Join(": ", cmp.Or(d.Verdict.Text, d.Name), d.Verdict.Totals)
}

// Verdict is the answer, on one line.
type Verdict struct {
	Tone         Tone
	Text, Totals string
	Source       string // what it rests on
}

// Tone says how a text is meant. Each is a class of page.css.
type Tone string

// Warn is neither good nor bad, Faint can be skipped, and Busy is not over yet.
const (
	Plain Tone = ""
	Good  Tone = "good"
	Bad   Tone = "bad"
	Warn  Tone = "warn"
	Faint Tone = "faint"
	Busy  Tone = "busy"
)

// GoodIf is Good or Bad.
func GoodIf(good bool) Tone {
	if good {
		return Good
	}
	return Bad
}

// ToneOf is the tone of a test's status, or of a verdict.
func ToneOf[T result.Status | result.Verdict](outcome T) Tone {
	switch any(outcome) {
	case result.Passed, result.VerdictPassed:
		return Good
	case result.Failed, result.VerdictFailed:
		return Bad
	default:
		return Warn
	}
}

// Toned is a status or a verdict in its tone.
func Toned[T result.Status | result.Verdict](outcome T) Phrase {
	return ToneOf(outcome).Of(fmt.Sprint(outcome))
}

// Outcome is what a test did, in the words and tone that it has in every view.
func Outcome(status result.Status, passedOnRetry bool) Phrase {
	switch {
	case passedOnRetry:
		return Warn.Of("passed on a retry")
	case status == result.Skipped, status == result.Pending:
		return Faint.Of(status.String())
	default:
		return Toned(status)
	}
}

// MarkOf is Outcome for a Strip or a Calendar, where Warn is kept for a test that both failed and passed.
func MarkOf(status result.Status, passedOnRetry bool) Phrase {
	mark := Outcome(status, passedOnRetry)
	if status == result.Other {
		mark.Tone = Faint
	}
	return mark
}

// Phrase is a stretch of text.
type Phrase struct {
	Text string
	Tone Tone
	Bold bool
	Copy bool // a table in Markdown keeps it as it is, to be copied
	Link Address
}

// Of gives a text this tone.
func (t Tone) Of(text string) Phrase { return Phrase{Text: text, Tone: t} }

// Line is a line that is all in this tone.
func (t Tone) Line(text string) Line { return Line{t.Of(text)} }
