package audit

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/view/terminal"
	"runparity/fixtures/awkward/suites"
	"runparity/harness"
	"runparity/parity/cases"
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
	order := append(slices.Clone(suites.Difficulties), timestamps)
	place := func(f fault) int { return slices.Index(order, f.in.Difficulty) }
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), place(a)-place(b), byGravity(a, b))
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
	query := loglines.Query{Names: []string{f.name}, OrEnd: true}
	if f.name == "" {
		own, _ := adapters.Read(bytes.NewReader(f.in.console), adapters.Options{}) // a crash may leave nothing to read
		query = loglines.OfRun(own)
	}
	found, err := loglines.Find(capture.Bytes(f.in.console), []loglines.Query{query, {OrEnd: true}})
	if err != nil {
		return nil, err
	}
	if room := linesOnScreen - len(found[0]); f.name == "" && room > 0 { // how the log ends shows that it broke off
		return slices.Concat(found[0], found[1].Best(room)).Best(linesOnScreen), nil
	}
	return found[0], nil
}

// save writes a case for each finding and runner. With several parsers, each gets a folder.
func (r *Result) save(session *harness.Session, dir string) error {
	if dir == "" {
		return nil
	}
	saved := 0
	for _, row := range r.Parsers {
		parent := dir
		if len(r.Parsers) > 1 {
			parent = filepath.Join(dir, cases.FolderName(row.Parser))
		}
		for _, finding := range row.Findings {
			if err := finding.save(parent); err != nil {
				return err
			}
			saved += len(finding.Saved)
		}
	}
	session.Say("saved %s in %s", terminal.Count(saved, "golden case"), dir)
	return nil
}

func (f *Finding) save(parent string) error {
	done := map[string]bool{}
	for _, one := range f.faults {
		runner := one.in.dialect.Runner
		if done[runner] {
			continue
		}
		golden := one.in.asCase(one.expect)
		if err := golden.Write(parent); err != nil {
			return err
		}
		f.Saved, done[runner] = append(f.Saved, golden.Folder), true
	}
	return nil
}
