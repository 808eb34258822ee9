package unittest

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// section is the heading of the failure that is being read.
type section struct {
	ruled    int // the line of the last double rule
	kind     string
	title    string
	headedAt result.Span
}

var (
	titled = console.Re(`^(test.*?|\S+) \(([\w<>.-]*?(?:\.test.*?)?)\)(?: (.*))?$`)
	// nose calls a hook's failure that of its "test suite".
	hookTitle = console.Re(`^(?:` + hooks + ` \(|test suite for <)`)
	noseTitle = console.Re(`^(?:\w+\.)+test\w*(?:\(.*\))?$`)

	exception = console.Re(`^[^ \t]`)
	// What -b, nose, Django's --debug-sql and the summary put after the exception.
	captured = console.Re(`^(?:Stdout:|Stderr:|-+ >> begin captured .*|` + singleRule + `)$`)
)

const traceback = "Traceback (most recent call last):"

func (r *reader) isRuled(console.Match) bool { return r.ruled == r.Line.Number-1 && r.ruled > 0 }

// head waits for the dashes. Before any run, a title that is no id could be another tool's banner.
func (r *reader) head(m console.Match) {
	r.Settle()
	r.kind, r.title, r.headedAt = m[1], m[2], r.Here()
	if r.State != console.Between || titled.Matches(r.title) || strings.HasPrefix(r.title, "Doctest: ") {
		r.State = heading
	}
}

func (r *reader) isHeaded(console.Match) bool {
	return r.State == heading || r.title != "" && int(r.headedAt.Last) == r.Line.Number-1
}

// titledTest returns the test that a heading names, and the label of its subtest.
func titledTest(title, docstring string) (test result.Test, subtest string) {
	for _, line := range []string{title, docstring} {
		if path, isDoctest := strings.CutPrefix(line, "Doctest: "); isDoctest {
			return dotted(path), ""
		}
	}
	if m := titled.Find(title); m != nil {
		return named(m[1], m[2]), m[3]
	}
	if noseTitle.Matches(title) {
		return dotted(title), ""
	}
	return result.Test{Name: title}, ""
}

func (r *reader) openSection(console.Match) { r.Below(r.fail(r.Above().Text)) }

// fail notes the failure of the heading, and returns what takes its text.
func (r *reader) fail(docstring string) func(console.Block) {
	title, span := r.title, r.headedAt.Near(r.Here())
	r.sections++
	if hookTitle.Matches(title) {
		return func(block console.Block) {
			failure := Shape(block.Text)
			cause, _, _ := strings.Cut(failure.Message, "\n")
			r.Error(result.RunError{Message: title + ": " + cause, Trace: failure.Trace, Span: span.Near(block.Span)})
		}
	}
	named, subtest := titledTest(title, docstring)
	named.Span = r.headedAt
	test := r.Listed(named, result.Failed)
	if r.kind == "ERROR" {
		test.Edit().RawStatus = "error"
	}
	return func(block console.Block) {
		failure := Shape(block.Text)
		failure.Description = docstring
		if subtest != "" {
			failure.Trace = subtest + "\n" + failure.Trace
		}
		r.Explain(test, failure, span.Near(block.Span))
	}
}

// Shape reads a Python traceback. The message is the exception under its last frames.
func Shape(text string) result.Shape {
	text = strings.TrimRight(strings.TrimSuffix(text, singleRule), "\n")
	own, _ := console.CutAt(text, captured)
	if at := strings.LastIndex("\n"+own, "\n"+traceback); at >= 0 {
		_, own, _ = strings.Cut(own[at:], "\n")
	}
	_, message := console.CutAt(own, exception)
	return result.Shape{Message: message, Trace: text}
}

func (r *reader) listsLucky(m console.Match) bool { return r.isRuled(m) || r.State == sections }

func (r *reader) listLucky(m console.Match) {
	named, _ := titledTest(m[1], "")
	r.lucky = append(r.lucky, r.Listed(named, result.Failed))
}

// explainLucky gives a text to each unexpected success, which has no section, and counts them.
func (r *reader) explainLucky() (count int) {
	for _, test := range r.lucky {
		if test.Status == result.Failed && !test.Explained {
			count++
			r.Explain(test, result.Shape{Message: unexpectedSuccess}, test.Span)
			test.Edit().RawStatus = unexpectedSuccess
		}
	}
	return count
}
