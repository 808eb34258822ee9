package audit

import (
	"path/filepath"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
)

// save writes a case for each finding and runner. With several parsers, each gets a folder.
func (r *Result) save(session *harness.Session, dir string) error {
	if dir == "" {
		return nil
	}
	saved, hasDamagedID := 0, false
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
			hasDamagedID = hasDamagedID || finding.Severity == WrongText && !finding.faults[0].ofMessage
		}
	}
	session.Say("saved %s in %s", terminal.Count(saved, "golden case"), dir)
	if hasDamagedID {
		session.Say("verify --golden may take a damaged id for a spelling: check the fix of those with audit")
	}
	return nil
}

func (f *Finding) save(parent string) error {
	done := map[string]bool{}
	for _, one := range f.faults {
		runner := one.in.dialect.Runner
		if done[runner] || one.in.Difficulty == readTwice { // a case is read once
			continue
		}
		folder, err := writeOnce(one.in.asCase(one.expect), parent)
		if err != nil {
			return err
		}
		f.Saved, done[runner] = append(f.Saved, folder), true
	}
	return nil
}

// writeOnce adds no twin of a case that an earlier audit saved. One that has been edited stays beside the new one.
func writeOnce(golden *cases.Case, parent string) (folder string, err error) {
	name := cases.FolderName(golden.Name)
	numbered, _ := filepath.Glob(filepath.Join(parent, name+"-[0-9]*"))
	for _, folder := range append(numbered, filepath.Join(parent, name)) {
		earlier, err := truth.Load(filepath.Join(folder, truth.FileName))
		if err == nil && jsonvalue.Encode(earlier) == jsonvalue.Encode(golden.Expect) {
			return folder, nil
		}
	}
	err = golden.Write(parent)
	return golden.Folder, err
}
