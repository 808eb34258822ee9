package compare

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/parity/loglines"
)

// Class is what became of a test, or of a whole run. docs/diff.md defines each.
type Class string

// The first three keep parity.
const (
	Preserved Class = "preserved"
	Recovered Class = "recovered"
	Added     Class = "added"
	Fixed     Class = "fixed"
	Regressed Class = "regressed"
	Changed   Class = "changed"
	Lost      Class = "lost"
	Invented  Class = "invented"
)

// Renamed is what people call two changes, an id that is gone and the id that took its place. Each has its own class.
const Renamed Class = "renamed"

// Classes lists every class in the order that people read them.
var Classes = []Class{Preserved, Recovered, Added, Fixed, Regressed, Changed, Lost, Invented}

// Breaks reports whether a change of this class breaks parity.
func (c Class) Breaks() bool { return c != Preserved && c != Recovered && c != Added }

// ParseClass reads a class as users spell it.
func ParseClass(word string) (Class, error) {
	known := append(slices.Clone(Classes), Renamed)
	if slices.Contains(known, Class(word)) {
		return Class(word), nil
	}
	names := strings.ReplaceAll(strings.Trim(fmt.Sprint(known), "[]"), " ", ", ")
	return "", fmt.Errorf("unknown class %q: use one of %s", word, names)
}

// UnmarshalText lets a class stand in a configuration file.
func (c *Class) UnmarshalText(text []byte) (err error) {
	*c, err = ParseClass(string(text))
	return err
}

// Comparison is what came of comparing one or more pairs of results.
type Comparison struct {
	Before, After string // what the two sides are called; Before is empty when one parser is judged alone
	Captures      []Capture
	Counts        map[Class]int // of tests only, once for each capture; people get those of distinct tests
	Changes       []Change      // everything but the preserved
	Probed        int           // how many altered captures were replayed
	Findings      []Finding
	Masked        []string // the kinds of noise without which shapes were equal
	Notes         []string // what could only be compared in part
	Notices       []Notice // stale and expired allowances
	Pasts         Pasts    // of the changed tests, where a side is a stored run
	Stored        Stored
	Retried       []*result.Test // AFTER's passes on a retry, where the sides are executions
	// Scrolls is set where each change's quote is the point, and worth more than one screen.
	Scrolls bool

	census census
}

// Capture is how one pair of results compared as a whole.
type Capture struct {
	Name         string  `json:"name,omitempty"`
	Cell         string  `json:"-"`
	Witness      Source  `json:"witness,omitempty"` // the strongest one, or empty
	Before       Summary `json:"before"`
	After        Summary `json:"after"`
	RedBy        Source  `json:"-"`                     // the witness that says the run failed, if one does
	ByTotals     bool    `json:"-"`                     // the parsers' ids match no witness
	Empty        string  `json:"notCompared,omitempty"` // why nothing was compared, if so
	Crashed      bool    `json:"-"`                     // on both sides
	Overlooked   bool    `json:"-"`                     // by both sides, though it shows tests that a witness names
	NoTestsFound bool    `json:"-"`                     // a witness agrees that there is no test to find
	Contradicted Source  `json:"-"`                     // the witness that finds tests or totals wrong on both sides
	StillGreen   Source  `json:"-"`                     // the witness that both sides are green against
}

// Summary is one side's result.
type Summary struct {
	Verdict result.Verdict  `json:"verdict,omitempty"` // empty when there is no result
	Counts  result.Counts   `json:"counts"`
	Score   *Score          `json:"score,omitzero"` // nil unless a witness knows its tests
	Crash   *external.Crash `json:",embed"`
}

// Score is how one side's tests stand with a witness.
type Score struct {
	Right    int `json:"right"`
	Wrong    int `json:"wrong"`
	Missed   int `json:"missed"`
	Invented int `json:"invented"`
}

// Plus returns the sum of both scores.
func (s Score) Plus(other Score) Score {
	return Score{s.Right + other.Right, s.Wrong + other.Wrong, s.Missed + other.Missed, s.Invented + other.Invented}
}

func (s Score) String() string {
	return fmt.Sprintf("%d right, %d wrong, %d missed, %d invented", s.Right, s.Wrong, s.Missed, s.Invented)
}

func (s Score) flawless() bool { return s == Score{Right: s.Right} }

// Change is one difference: in a test, at a path of plain JSON, or, with no name, in a whole run.
type Change struct {
	Class         Class
	Name          string
	Capture, Cell string
	Before, After *result.Test // nil on a side that lacks the test
	Differences   []Difference
	Detail        string // a sentence, where the rest does not say it all
	Witness       Source // who judged, or empty
	ReplacedBy    string // the new id that stands where this one stood
	Replaces      string
	FalseGreen    bool            // the result turned green against a red witness
	Crash         *external.Crash // of the side that crashed
	Allowed       *Allowance
	Shrunk        string         // the case folder that shows it in a few lines
	Lines         loglines.Lines // of the log, for a change that breaks parity
	Outputs       view.Beside    // of both executions, if they were read for a page
	Frozen        bool           // it breaks parity only because no difference is wanted
	Welcome       bool           // it keeps parity whatever its class: something was mended since a baseline
	Grave         bool           // it is a crash or an incomplete run; see RefuseGrave
	Refused       *Allowance

	known  *result.Test // the test as a witness knows it
	lone   *lone        // of a test that only one side has
	rename *rename      // shared by the changes of the old and the new id

	excerpt   []view.LogRow // of the log that both sides read; not nil if it was read for a page
	witnessed view.Line     // a row of Readings, or nil
}

// Difference is the two values of a field. A run's are totals, summary, verdict, trust, errors, crash and output.
type Difference struct{ Field, Before, After string }

// Breaks reports whether the change breaks parity.
func (c Change) Breaks() bool { return c.needsAllowance() && c.Allowed == nil }

func (c Change) needsAllowance() bool { return c.Class.Breaks() && !c.Welcome || c.Frozen }

func (c Change) isOfTest() bool { return c.Before != nil || c.After != nil }

// Fields names what differs.
func (c Change) Fields() []string {
	fields := make([]string, len(c.Differences))
	for i, difference := range c.Differences {
		fields[i] = difference.Field
	}
	return fields
}

// Finding is one way in which a parser fails on altered captures.
type Finding struct {
	Perturbation string     `json:"perturbation"`
	Finding      string     `json:"finding"`           // as the first capture shows it
	Captures     []string   `json:"captures"`          // all that show it
	Example      string     `json:"example,omitempty"` // a test that it touches, or the parser's stderr
	Allowed      *Allowance `json:"allowed,omitempty"`
	Shrunk       string     `json:"shrunk,omitempty"`
}

// Add takes in the comparison of further captures.
func (c *Comparison) Add(other *Comparison) {
	c.Captures = append(c.Captures, other.Captures...)
	c.Changes = append(c.Changes, other.Changes...)
	for class, n := range other.Counts {
		c.count(class, n)
	}
	c.TakeCensus(other)
	c.Masked = union(c.Masked, other.Masked...)
	c.Notes = union(c.Notes, other.Notes...)
}

func (c *Comparison) count(class Class, n int) {
	if c.Counts == nil {
		c.Counts = map[Class]int{}
	}
	if n > 0 {
		c.Counts[class] += n
	}
}

// RefuseGrave takes back what Allow has done for each grave change.
func (c *Comparison) RefuseGrave() {
	for i := range c.Changes {
		if change := &c.Changes[i]; change.Grave {
			change.Allowed, change.Refused = nil, change.Allowed
		}
	}
}

// Crashed reports whether a test took its process with it, or never ended. No quarantine covers that.
func Crashed(test *result.Test) bool { return test.Status == result.Failed && adapters.Crashed(test) }

// Broken reports whether a change or a finding breaks parity.
func (c *Comparison) Broken() bool {
	return slices.ContainsFunc(c.Changes, Change.Breaks) ||
		slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Allowed == nil })
}

// Compared reports whether any capture gave something to compare.
func (c *Comparison) Compared() bool {
	return slices.ContainsFunc(c.Captures, func(one Capture) bool { return one.Empty == "" })
}

// Void says why the comparison cannot prove parity, or is empty.
func (c *Comparison) Void() string {
	if len(c.Captures) == 0 {
		return "there are no captures"
	}
	at := slices.IndexFunc(c.Captures, func(one Capture) bool { return one.Crashed })
	if at < 0 {
		at = slices.IndexFunc(c.Captures, func(one Capture) bool { return one.Overlooked })
	}
	if at < 0 && c.Compared() {
		return ""
	}
	one := c.Captures[max(at, 0)]
	why := strings.TrimPrefix(one.Name+": "+one.Empty, ": ")
	if one.Name != "" && one.Overlooked && c.Compared() {
		why += "; mend the parser, leave the capture out, or name it in an [[allow]] of runparity.toml"
	}
	return why
}

// Holds reports whether something was compared and nothing broke.
func (c *Comparison) Holds() bool { return !c.Broken() && c.Void() == "" }

func union(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
