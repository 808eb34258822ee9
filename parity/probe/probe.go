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

	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/compare"
	"runparity/parity/parsers"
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

// Original is a capture, and what the parser makes of it unaltered.
type Original struct {
	Name    string
	Console []byte
	Exit    capture.Exit
	Clean   *external.Output
}

// Fault is what one perturbation did to the result of one capture.
type Fault struct {
	Perturbation string
	Kind         string // the same for faults of one cause, whatever their size
	Gravity      int
	Text         string
	Example      string
	Altered      []byte
	Hung         bool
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
	Parser parsers.Parser
	Key    string
	Count  func() // called for each replay; may be nil
}

// Read reads a capture unaltered.
func (p Prober) Read(ctx context.Context, name string, console []byte, exit capture.Exit) (Original, error) {
	clean, err := p.Parser(ctx, name, capture.Capture{Console: capture.Bytes(console), Exit: exit})
	return Original{name, console, exit, clean}, err
}

func (p Prober) replay(ctx context.Context, name string, altered []byte, exit capture.Exit) (*external.Output, error) {
	if p.Count != nil {
		p.Count()
	}
	return p.Parser(ctx, name, capture.Capture{Console: capture.Bytes(altered), Exit: exit})
}

// Try applies one perturbation other than Append. It returns nil if the parser stands it, or it does not apply.
func (p Prober) Try(ctx context.Context, perturbation string, original Original) (*Fault, error) {
	if !original.Clean.Yields() || isUTF16(original.Console) {
		return nil, nil
	}
	if perturbation == Truncate {
		return p.truncate(ctx, original)
	}
	at := slices.IndexFunc(disguises, func(one disguise) bool { return one.name == perturbation })
	if at < 0 || !disguises[at].fitsDocuments && isDocument(original.Console) {
		return nil, nil
	}
	altered := disguises[at].apply(original.Console)
	if bytes.Equal(altered, original.Console) {
		return nil, nil
	}
	output, err := p.replay(ctx, original.Name, altered, original.Exit)
	if err != nil {
		return nil, err
	}
	fault := p.describe(original.Clean, output)
	if fault != nil {
		fault.Perturbation, fault.Altered = perturbation, altered
	}
	return fault, nil
}

// describe names the gravest difference between two results that should have none.
func (p Prober) describe(clean, altered *external.Output) *Fault {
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

// TryAppend puts a red run after a green one.
func (p Prober) TryAppend(ctx context.Context, green, red Original) (*Fault, error) {
	if !green.IsGreen() || !red.IsRed() {
		return nil, nil
	}
	altered := slices.Concat(endLine(green.Console), red.Console)
	output, err := p.replay(ctx, red.Name, altered, red.Exit)
	if err != nil || output.Report.Counts.Failed > 0 || output.Verdict() == result.VerdictFailed && !output.Own {
		return nil, err
	}
	fault := &Fault{Kind: "not red", Gravity: testsLost, Text: "a red run after a green one is not red"}
	fault.Example = "after " + green.Name
	if output.Crash != nil {
		fault = crashFault(output.Crash)
	} else if output.Verdict() == result.VerdictPassed {
		fault.Kind, fault.Gravity, fault.Text = "green", turnedGreen, "a red run after a green one is green"
	}
	fault.Perturbation, fault.Altered = Append, altered
	return fault, nil
}

// IsGreen reports whether the capture can be the first of two appended runs.
func (o Original) IsGreen() bool { return o.Clean.Verdict() == result.VerdictPassed && o.joinable() }

// IsRed reports whether the capture can be the second.
func (o Original) IsRed() bool { return o.Clean.Report.Counts.Failed > 0 && o.joinable() }

func (o Original) joinable() bool { return !isUTF16(o.Console) && !isDocument(o.Console) }

// Format is the format of the capture, or empty if runparity knows none.
func (o Original) Format() string { return ownReading(o.Console).Format }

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
