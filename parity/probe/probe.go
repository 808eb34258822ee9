// Package probe alters captures as the world does, to find what will break a parser next.
//
// Each disguise, such as colour or timestamps, must leave the parser's result as it was. A capture that is
// cut short, or a red one appended to a green one, must not read as green. Shrink then takes away lines
// for as long as a fault still shows.
package probe

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/harness/parsers"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// The perturbations that are no disguise.
const (
	Truncate = "truncate"
	Append   = "append"
)

// Names lists every perturbation.
func Names() []string {
	var names []string
	for _, one := range disguises {
		names = append(names, one.name)
	}
	return append(names, Truncate, Append)
}

// Original is a capture in memory, and what the parser makes of it unaltered.
type Original struct {
	*cases.Case
	Console []byte
	Clean   *external.Output
	Green   *Original // the run that Append puts before it; may be nil
}

// Fault is what one perturbation did to the result of one capture.
type Fault struct {
	Perturbation, Capture string
	Kind                  string // the same for faults of one cause, whatever their size
	Gravity               int
	Text                  string
	Example               string
	Hung                  bool
}

// The gravity of a fault.
const (
	shapeChanged = iota
	resultChanged
	testsLost
	crashed
	turnedGreen
)

// Prober replays altered captures through a parser.
type Prober struct {
	Parser  parsers.Parser
	Key     string
	Replays atomic.Int64
}

// Read gives the original a console, and what the parser makes of it.
func (p *Prober) Read(ctx context.Context, o *Original, console []byte) (err error) {
	o.Console = console
	o.Clean, err = p.Parser(ctx, o.Name, capture.Capture{Console: capture.Bytes(console), Exit: o.Capture.Exit})
	return err
}

// Try applies one perturbation, and returns a fault with the bytes that show it.
// There is none if the parser stands it, or it does not apply.
func (p *Prober) Try(ctx context.Context, perturbation string, o Original) (*Fault, []byte, error) {
	if !o.Clean.Yields() || isUTF16(o.Console) {
		return nil, nil, nil
	}
	versions, check, exit := Disguised(perturbation, o.Console), p.mustNotChange, o.Capture.Exit
	switch {
	case perturbation == Truncate: // a killed job leaves no exit code either
		versions, check, exit = cuts(o), mustNotBeGreen, capture.Exit{}
	case perturbation == Append && o.Appends():
		versions, check = [][]byte{slices.Concat(endLine(o.Green.Console), o.Console)}, mustBeRed
	}
	for _, altered := range versions {
		p.Replays.Add(1)
		output, err := p.Parser(ctx, o.Name, capture.Capture{Console: capture.Bytes(altered), Exit: exit})
		if err != nil {
			return nil, nil, err
		}
		if fault := check(o, altered, output); fault != nil {
			fault.Perturbation, fault.Capture = perturbation, o.Name
			return fault, altered, nil
		}
	}
	return nil, nil, nil
}

// mustNotChange names the gravest difference between two results that should have none.
func (p *Prober) mustNotChange(o Original, _ []byte, altered *external.Output) *Fault {
	clean := o.Clean
	if altered.Crash != nil {
		return crashFault(altered.Crash)
	}
	changes := compare.Outputs(clean, altered, compare.Options{Key: p.Key}).Changes
	if len(changes) == 0 {
		return nil
	}
	if altered.Verdict() == result.VerdictPassed && clean.Verdict() != result.VerdictPassed {
		return &Fault{Kind: "green", Gravity: turnedGreen, Text: fmt.Sprintf("a %s run turns green", clean.Verdict())}
	}
	for _, kind := range []struct {
		name    string
		gravity int
		has     func(compare.Change) bool
	}{
		{"lost", testsLost, func(c compare.Change) bool { return c.Before != nil && c.After == nil }},
		{"invented", resultChanged, func(c compare.Change) bool { return c.Before == nil && c.After != nil }},
		{"with another status", resultChanged, func(c compare.Change) bool { return c.After != nil && c.Differences == nil }},
		{"with another shape", shapeChanged, func(c compare.Change) bool { return c.After != nil }},
	} {
		found := slices.DeleteFunc(slices.Clone(changes), func(c compare.Change) bool { return !kind.has(c) })
		if len(found) > 0 {
			return &Fault{
				Kind: kind.name, Gravity: kind.gravity,
				Text: terminal.Count(len(found), "test") + " " + kind.name, Example: example(found[0]),
			}
		}
	}
	return &Fault{Kind: "run", Gravity: resultChanged, Text: "the result changes", Example: example(changes[0])}
}

func example(change compare.Change) string {
	switch {
	case change.ReplacedBy != "":
		return fmt.Sprintf("%q becomes %q", change.Name, change.ReplacedBy)
	case len(change.Differences) > 0:
		first := change.Differences[0]
		shared := 0
		for shared < min(len(first.Before), len(first.After)) && first.Before[shared] == first.After[shared] {
			shared++
		}
		from := max(0, shared-10)
		return strings.TrimSpace(fmt.Sprintf("%s %s: %.30q becomes %.30q",
			change.Name, first.Field, first.Before[from:], first.After[from:]))
	default:
		return fmt.Sprintf("such as %q", change.Name)
	}
}

func crashFault(crash *external.Crash) *Fault {
	text := "the parser " + crash.Reason
	return &Fault{Kind: "crash", Gravity: crashed, Text: text, Example: crash.LastWords(), Hung: crash.Hung}
}

func mustBeRed(o Original, _ []byte, output *external.Output) *Fault {
	const text = "a red run after a green one is "
	switch verdict := output.Verdict(); {
	case output.Report.Counts.Failed > 0, verdict == result.VerdictFailed && !output.Own:
		return nil
	case output.Crash != nil:
		return crashFault(output.Crash)
	case verdict == result.VerdictPassed:
		return &Fault{Kind: "green", Gravity: turnedGreen, Text: text + "green", Example: "after " + o.Green.Name}
	default:
		return &Fault{Kind: "not red", Gravity: testsLost, Text: text + "not red", Example: "after " + o.Green.Name}
	}
}

// Appends reports whether the capture is red, and has a green one to follow.
func (o Original) Appends() bool {
	return o.Green != nil && o.Green.IsGreen() && o.Clean.Report.Counts.Failed > 0 && o.joinable()
}

// IsGreen reports whether the capture can be the first of two runs in a log.
func (o Original) IsGreen() bool { return o.Clean.Verdict() == result.VerdictPassed && o.joinable() }

func (o Original) joinable() bool { return !isUTF16(o.Console) && !isDocument(o.Console) }

func ownReading(console []byte) *result.Report {
	report, err := adapters.Read(bytes.NewReader(console), adapters.Options{})
	if err != nil {
		return &result.Report{}
	}
	return report
}

func isUTF16(console []byte) bool {
	return bytes.HasPrefix(console, []byte("\xff\xfe")) || bytes.HasPrefix(console, []byte("\xfe\xff"))
}

var opensXML = regexp.MustCompile(`^\s*<[?\w]`)

// isDocument reports whether the capture is a report file, which no terminal colours and no CI stamps.
func isDocument(console []byte) bool {
	console = bytes.TrimPrefix(console, bom)
	return opensXML.Match(console) ||
		jsontext.Value(console).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
