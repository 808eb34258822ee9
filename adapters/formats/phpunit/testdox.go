package phpunit

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// testdox is what --testdox has said so far.
type testdox struct {
	sentences bool
	suite     []string

	warned, risky bool
	mayStop       bool // the last test is the first to warn or to be risky, where --stop-on-defect ends a run

	lastText  string // the last line that no other rule took, and that is not blank
	textAt    int
	blankAt   int
	isHeading bool // it could name a class
}

var (
	gutter = console.Re(`^   [│┐├┊╵┴] ?`)
	// Kiln (Pottery\Kiln)
	withNamespace = console.Re(`^[A-Z][^()]* \([\w\\]+\)$`)
	word          = console.Re(`^[\pL\d]`)
	// Sounds with data set "bent" [0.05 ms]
	wholeSentence = console.Re(`^(.* with data set "(?:.*".*?|[^│]*?"))(?: \[([\d.]+) ms\])?$`)

	symbols = map[string]result.Status{
		"✔": result.Passed, "☢": result.Passed, "⚠": result.Passed, "✘": result.Failed,
		"↩": result.Skipped, "∅": result.Pending, "?": result.Other,
	}
)

func (r *reader) inTestdox(console.Match) bool { return r.sentences }

// noteHeading tells the name of a class from what a test printed by the blank line before it.
func (r *reader) noteHeading(text string) {
	text = strings.TrimRight(text, " ")
	if text == "" {
		r.blankAt = r.Line.Number
		return
	}
	r.lastText, r.textAt = text, r.Line.Number
	r.isHeading = r.blankAt == r.Line.Number-1 && word.Matches(text) || withNamespace.Matches(text)
}

func (r *reader) followsHeading() bool { return r.isHeading && r.textAt == r.Line.Number-1 }

// isSentence is false for look-alikes. Up to version 9, a sentence is glued to what the test before it printed.
func (r *reader) isSentence(m console.Match) bool {
	isGlued := len(m[0]) < len(r.Line.Text)
	switch {
	case !r.Ending.Announced || r.State == running && r.marked || r.last > 0:
		return false
	case !r.sentences:
		return !isGlued && r.followsHeading()
	default:
		return !isGlued || r.State == running && m[1] != "?"
	}
}

func (r *reader) sentence(m console.Match) {
	if r.State == repeating {
		return
	}
	if r.State&starting != 0 {
		r.State = running
	}
	if r.followsHeading() && len(m[0]) == len(r.Line.Text) {
		r.suite = []string{r.lastText}
	}
	r.sentences, r.fatal = true, result.RunError{}
	// Since version 10, a test that is skipped before its set-up has no sentence.
	if r.State == reporting {
		r.unnamed |= result.SetOf(result.Skipped)
	}
	warned, risky := m[1] == "⚠", m[1] == "☢"
	r.mayStop = r.State == running && (warned && !r.warned || risky && !r.risky)
	r.warned, r.risky = r.warned || warned, r.risky || risky
	status := symbols[m[1]]
	if strings.Contains(r.suite[0], `(PHPUnit\Framework\Warning`) {
		r.standIns++
		status = result.Skipped
	}
	test := r.Add(result.Test{Name: m[2], Suite: r.suite, Status: status})
	console.Match{m[3] + m[4]}.Time(test, 0, "ms")
	isPlainPass := m[1] == "✔"
	r.Below(func(block console.Block) {
		completeName(test, block)
		if !isPlainPass {
			r.explain(test, block)
		}
	})
}

// completeName is for a data set whose name has line breaks.
func completeName(test *console.Test, below console.Block) {
	title, _ := joinTitle(test.Name, below.Text, wholeSentence)
	if title != test.Name {
		whole := wholeSentence.Find(title)
		test.Name = whole[1]
		test.Span.Last += int32(strings.Count(title, "\n"))
		whole.Time(test, 2, "ms")
	}
}

// explain takes the lines behind the gutter, and leaves what the test printed.
func (r *reader) explain(test *console.Test, block console.Block) {
	var text strings.Builder
	span := test.Span
	at := block.Span.First
	for line := range strings.Lines(block.Text) {
		if margin := gutter.Find(line); margin != nil {
			text.WriteString(strings.TrimRight(line[len(margin[0]):], " \n") + "\n")
			span.Last = min(at, block.Span.Last)
		}
		at++
	}
	r.Explain(test, shape(strings.TrimSpace(text.String())), span)
}
