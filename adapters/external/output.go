// Package external understands whatever a user's parser prints.
//
// adapters.ReadOutput gives a known format to runparity's own readers. Other JSON is searched here for the usual
// spellings of tests, totals and verdicts. What is not understood stays beside the report, to be compared by structure.
package external

import (
	"strings"

	"runparity/adapters/result"
)

// Kind is the shape of a parser's output.
type Kind uint8

// The shapes that are understood. Plain is compared by its structure.
const (
	Nothing   Kind = iota // null, no output, or JSON that holds only empty values
	Formatted             // a format that runparity reads
	Tests                 // a JSON map of id to status, or a JSON list of tests
	Totals                // a summary object, which may name its failures
	Plain                 // any other JSON
)

func (k Kind) String() string {
	return [...]string{"no result", "a report", "a list of tests", "a summary", "JSON without tests"}[k]
}

// Output is what a parser made of a capture.
type Output struct {
	Kind   Kind
	Report *result.Report // never nil
	Crash  *Crash
	Blank  bool // nothing was printed, not even null
	// Concludes is set when the output can tell of trust and of errors outside tests.
	Concludes bool
	// Own is set when runparity's readers made it.
	Own bool
	// OnePerID is set when its tests are a map, which cannot hold one twice.
	OnePerID bool
	// OnePerStatus is set when it has a list of ids for each status, which may well be a set.
	OnePerStatus bool
	// Keyed is set when its JSON has the field that the user named as the key.
	Keyed bool

	JSON   any                  // the whole value, unless it is a format
	Rest   any                  // what an object holds beside its tests and totals
	Extras map[*result.Test]any // what a test holds beside its status and shape
	Words  map[*result.Test]any // a test's status as it is spelled: a value of JSON, or the key of its list
	Said   struct {             // the verdict that an object states, and its spelling
		Status result.Status
		Word   any
	}

	// Only AsRun asks for these.
	complete bool // its JSON says that the run reached its end
	flaws    []result.Doubt
}

// Crash is a parser that died, hung or printed rubbish.
type Crash struct {
	Reason   string `json:"crash,omitempty"` // completes "the parser ..."
	Stderr   string `json:"stderr,omitempty"`
	Hung     bool   `json:"-"`
	NotFound bool   `json:"-"` // the shell could not start it
}

// LastWords returns the last line of stderr.
func (c *Crash) LastWords() string {
	stderr := strings.TrimSpace(c.Stderr)
	return stderr[strings.LastIndexByte(stderr, '\n')+1:]
}

// OutputOf wraps a report.
func OutputOf(report *result.Report) *Output {
	return &Output{Kind: Formatted, Report: report, Concludes: true}
}

// NoResult is the output of a parser that found nothing.
func NoResult() *Output { return &Output{Report: &result.Report{}} }

// Yields reports whether the output holds anything to compare.
func (o *Output) Yields() bool {
	return o.Kind == Plain || o.Report.Counts.Total() > 0 || len(o.Report.Errors) > 0
}

// IsRemark reports whether the output is JSON with words but no list or figure, such as {"error": "no summary"}.
func (o *Output) IsRemark() bool {
	fields, isObject := o.JSON.(map[string]any)
	for _, value := range fields {
		if _, isText := value.(string); !isText && !isHollow(value) {
			return false
		}
	}
	return o.Kind == Plain && isObject
}

// Verdict is empty where there is no result to have one.
func (o *Output) Verdict() result.Verdict {
	if o.Kind == Nothing || o.Kind == Plain || o.Kind != Formatted && !o.Concludes && !o.Yields() {
		return ""
	}
	return o.Report.Verdict()
}
