package audit

import (
	"cmp"
	"slices"

	"runparity/adapters/capture"
	"runparity/fixtures/awkward/suites"
	"runparity/parity/loglines"
)

// Finding is the worst that one difficulty does to a parser.
type Finding struct {
	Severity Severity `json:"severity"`
	About    string   `json:"about"`
	Test     string   `json:"test"` // empty for the whole run
	Want     string   `json:"want"`
	Got      string   `json:"got"`
	Lines    []string `json:"lines"`
	Dialects []string `json:"runners"` // all that show the difficulty; the rest is of the first
	Saved    []string `json:"saved,omitempty"`

	lines  loglines.Lines
	faults []fault
}

func findingsOf(faults []fault) (findings []*Finding, err error) {
	order := append(slices.Clone(suites.Difficulties), timestamps, readTwice)
	place := func(f fault) int { return slices.Index(order, f.in.Difficulty) }
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(bySeverity(a, b), place(a)-place(b), failuresFirst(a, b))
	})
	for _, f := range faults {
		at := slices.IndexFunc(findings, func(other *Finding) bool { return other.About == f.in.About })
		if at < 0 {
			found := &Finding{Severity: f.severity, About: f.in.About, Test: f.id, Want: f.want, Got: f.got}
			found.lines, err = f.lines()
			if err != nil {
				return nil, err
			}
			at, findings, found.Lines = len(findings), append(findings, found), found.lines.Texts()
		}
		found := findings[at]
		found.faults, found.Dialects = append(found.faults, f), append(found.Dialects, f.in.dialect.Name())
	}
	return findings, nil
}

func (f fault) lines() (loglines.Lines, error) {
	queries := []loglines.Query{{Names: []string{f.name}, OrEnd: true}, {}}
	if f.name == "" { // how the log ends shows that it broke off
		queries = []loglines.Query{loglines.OfRun(f.in.ownReading()), {OrEnd: true}}
	} else if f.ofMessage {
		queries = []loglines.Query{{Names: []string{f.want}}, queries[0]}
	}
	found, err := loglines.Find(capture.Bytes(f.in.console), queries)
	if err != nil {
		return nil, err
	}
	// The second query only fills the screen.
	if room := linesOnScreen - len(found[0]); room > 0 {
		return slices.Concat(found[0], found[1].Best(room)).Best(linesOnScreen), nil
	}
	return found[0], nil
}
