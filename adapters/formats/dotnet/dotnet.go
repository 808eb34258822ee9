// Package dotnet holds what the readers of TRX, NUnit and xUnit.net share.
//
// One test can be reported in any of the three, and must be the same test in each: its class, with the
// namespace, is its one suite, and the rest of its name is its own. All three also state a failure alike,
// as a message and a stack trace in an element each.
package dotnet

import (
	"cmp"
	"strings"
	"unicode"

	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Place parts a test's name from its class, which the name may or may not start with.
func Place(test *result.Test, class string) {
	if class != "" {
		test.Suite, test.Name = []string{class}, strings.TrimPrefix(test.Name, class+".")
	}
}

// ClassIn returns what stands before a full name's last dot outside brackets. A sentence has no class.
//
//	Shop.Tax("eu").Adds(1.5d)    NUnit 2.6
func ClassIn(name string) string {
	depth, end, quoted := 0, 0, false
	for at := 0; at < len(name); at++ {
		switch c := name[at]; {
		case c == '\\':
			at++
		case c == '"' || quoted:
			quoted = quoted != (c == '"')
		case c == '(' || c == '<' || c == '[':
			depth++
		case c == ')' || c == '>' || c == ']':
			depth--
		case c == ' ' && depth == 0:
			return name[:end]
		case c == '.' && depth == 0 && at+1 < len(name):
			end = at
		}
	}
	return name[:end]
}

// ReadFailure reads an element that holds a failure, or the reason for a skip.
//
//	<failure><message>…</message><stack-trace>…</stack-trace></failure>        NUnit 2.6, xUnit.net 3.2
//	<ErrorInfo><Message>…</Message><StackTrace>…</StackTrace></ErrorInfo>      VSTest 18
//	<reason>…</reason>                                                         xUnit.net 3.2
func ReadFailure(scanner *xmlscan.Scanner, start xmlscan.Token) (shape result.Shape, err error) {
	var own lines.Text
	err = scanner.Children(start, &own, func(child xmlscan.Token) (err error) {
		switch child.Name {
		case "message", "Message":
			shape.Message, err = scanner.Text(child)
		case "stack-trace", "StackTrace":
			shape.Trace, err = scanner.Text(child)
		default:
			err = scanner.Discard(child)
		}
		return err
	})
	return result.Shape{Message: Tidy(cmp.Or(shape.Message, own.String())), Trace: Tidy(shape.Trace)}, err
}

// Tidy drops Windows' line endings and the blank lines around a text. Its first line keeps
// its indentation, by which NUnit aligns "Expected:" with "But was:".
func Tidy(text string) string {
	text = strings.TrimRightFunc(strings.ReplaceAll(text, "\r\n", "\n"), unicode.IsSpace)
	blank := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	return text[strings.LastIndexByte(text[:blank], '\n')+1:]
}

// Outcome is what a word of a report means.
type Outcome struct {
	Status result.Status
	Raw    string // where the word says more than Status
}

// Outcomes has the words of one schema.
type Outcomes map[string]Outcome

// Of gives a word that is not known the status Other, which is never a pass.
func (o Outcomes) Of(word string) Outcome {
	if outcome, known := o[word]; known {
		return outcome
	}
	return Outcome{result.Other, word}
}

// Give sets a test's outcome, and the text that comes with any but a pass.
func (o Outcome) Give(test *result.Test, shape result.Shape) {
	test.Status = o.Status
	if o.Status != result.Passed && (o.Raw != "" || shape != result.Shape{}) {
		test.Detail = &result.Detail{Shape: shape, RawStatus: o.Raw}
	}
}

// RunError returns a failure of subject outside its tests. The fallback serves where it has no message.
func RunError(subject string, shape result.Shape, fallback string, span result.Span) result.RunError {
	first, rest, _ := strings.Cut(strings.TrimSpace(shape.Message), "\n")
	trace := Tidy(rest + "\n" + shape.Trace)
	return result.RunError{Message: cmp.Or(first, fallback), File: subject, Trace: trace, Span: span}
}
