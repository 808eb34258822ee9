// Package truth is expect.json: the result that a perfect reader gets from a capture.
//
// Someone writes it, or approves a Draft of runparity's own reading, or has Accept take a parser's result.
// An accepted file holds that parser's very ids and words. Package compare uses any approved one as a witness.
package truth

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
)

// Unreadable is the verdict of a capture in no known format.
const Unreadable result.Verdict = "unreadable"

// Verdicts are those that are right. In a file, they are one word or a list.
type Verdicts []result.Verdict

// MarshalJSON writes a single verdict as a word.
func (v Verdicts) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return json.Marshal(v[0])
	}
	return json.Marshal([]result.Verdict(v))
}

// UnmarshalJSON reads a word as a list of one.
func (v *Verdicts) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = []byte("[" + strings.TrimPrefix(string(text), `""`) + "]")
	}
	return json.Unmarshal(text, (*[]result.Verdict)(v))
}

// Expect is the content of an expect.json. A key that is left out is not checked.
type Expect struct {
	About    string `json:"about,omitempty"`
	Runner   string `json:"runner,omitempty"`
	Command  string `json:"command,omitempty"`
	TTY      bool   `json:"tty"`
	ExitCode *int   `json:"exitCode"`
	Truth    string `json:"truth,omitempty"` // where it comes from; for people, like About
	// Exact says that the ids and texts are a parser's own, which it must give again.
	Exact *bool `json:"exact,omitempty"`
	// Approved is false in a file that nobody has reviewed, which is no witness.
	Approved *bool          `json:"approved,omitempty"`
	Verdict  Verdicts       `json:"verdict,omitempty"`
	Trusted  *bool          `json:"trusted,omitempty"`
	Counts   map[string]int `json:"counts,omitempty"`
	Tests    []Test         `json:"tests,omitzero"`
	// VerdictWord is how the parser of an accepted result spelled its verdict, if it stated one.
	VerdictWord any `json:"verdictWord,omitzero"`
	// Others keeps the user's own keys when the file is written again.
	Others jsontext.Value `json:",embed"`
}

// Test is one test that the capture names.
type Test struct {
	Name        string        `json:"name"`
	Status      result.Status `json:"status"`
	Detail      []string      `json:"detail,omitempty"` // parts of its message or trace
	Expected    *string       `json:"expected,omitzero"`
	Actual      *string       `json:"actual,omitzero"`
	Description *string       `json:"description,omitzero"`
	Flaky       *bool         `json:"flaky,omitempty"`
	Suite       []string      `json:"suite,omitempty"`
	File        string        `json:"file,omitempty"`
	// Also holds other statuses that are right, as a pass is for a test that failed as expected.
	Also []result.Status `json:"also,omitempty"`
	// Optional is set where a parser may leave the test out: the log does not name it, or it is a suite.
	Optional bool `json:"optional,omitzero"`

	// Only an accepted result has these, which are exact.
	Message *string `json:"message,omitzero"`
	Trace   *string `json:"trace,omitzero"`
	Word    any     `json:"word,omitzero"` // the status as the parser spelled it: a text or a truth value
}

// Allows reports whether a status is right for the test.
func (t Test) Allows(status result.Status) bool {
	return status == t.Status || slices.Contains(t.Also, status)
}

// IsApproved reports whether the file may serve as a witness.
func (e *Expect) IsApproved() bool {
	return (e.Approved == nil || *e.Approved) && (len(e.Verdict) > 0 || e.Counts != nil || e.Tests != nil)
}

// Accepted reports whether the file was made from a parser's result, and so holds that parser's ids and words.
func (e *Expect) Accepted() bool {
	if e.Exact != nil {
		return *e.Exact && e.IsApproved()
	}
	// Files from before that key are known by the keys that Accept has always written.
	hasKeys := e.Approved != nil && len(e.Verdict) > 0 && (e.Counts != nil || e.Tests == nil)
	drafted := slices.ContainsFunc(e.Tests, func(test Test) bool { return test.Detail != nil || test.Flaky != nil })
	return hasKeys && e.IsApproved() && (e.hasExactTest() || !drafted)
}

// MayHaveBareNames reports whether the tests may lack suites that the runner gave them. Without
// the key exact, an approved draft of a green run looks like an accepted one, so it counts as both.
func (e *Expect) MayHaveBareNames() bool {
	likeDraft := e.Exact == nil && e.Trusted != nil && !e.hasExactTest()
	return likeDraft || !e.Accepted()
}

func (e *Expect) hasExactTest() bool {
	return slices.ContainsFunc(e.Tests, func(test Test) bool {
		return test.Suite != nil || test.Message != nil || test.Trace != nil
	})
}

// Agrees says whether a shape agrees with the truth in a field, and whether the truth states that field.
func (t Test) Agrees(field result.Field, shape result.Shape) (agrees, stated bool) {
	if want := t.exact()[field]; want != nil {
		return *want == shape.Get(field), true
	}
	if field&(result.Message|result.Trace) == 0 || len(t.Detail) == 0 {
		return false, false
	}
	return !slices.ContainsFunc(t.Detail, func(part string) bool { return !shape.Holds(part) }), true
}

func (t Test) exact() map[result.Field]*string {
	return map[result.Field]*string{
		result.Description: t.Description, result.Message: t.Message, result.Trace: t.Trace,
		result.Expected: t.Expected, result.Actual: t.Actual,
	}
}

// Result returns the test as a report would hold it.
func (t Test) Result() *result.Test {
	or := func(text *string, fallback string) string { return *cmp.Or(text, &fallback) }
	shape := result.Shape{
		Description: or(t.Description, ""), Message: or(t.Message, strings.Join(t.Detail, "\n")), Trace: or(t.Trace, ""),
		Expected: or(t.Expected, ""), Actual: or(t.Actual, ""),
	}
	return &result.Test{Name: t.Name, Suite: t.Suite, File: t.File, Status: t.Status, Detail: &result.Detail{Shape: shape}}
}

// FileName is the name of the truth in a case folder.
const FileName = "expect.json"

// Suffix makes the name of a loose log into that of its truth.
const Suffix = "." + FileName

// Load reads an expect.json.
func Load(path string) (*Expect, error) {
	text, err := lines.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var expect Expect
	if err := json.Unmarshal(text, &expect); err != nil {
		return nil, fmt.Errorf("%s is no valid %s: %w", path, FileName, err)
	}
	return &expect, nil
}

// Save replaces the file at path whole, or leaves it as it was.
func (e *Expect) Save(path string) error {
	if err := disk.WriteWhole(path, 0o644, func(w io.Writer) error { return jsonvalue.Write(w, e) }); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
