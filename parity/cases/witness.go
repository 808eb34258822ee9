package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/reportfiles"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/loglines"
	"runparity/parity/match"
)

// witnessMark is in the name of a run's native report: NAME.witness.xml lies beside NAME.log.
const witnessMark = ".witness."

func isWitness(name string) bool {
	return strings.Contains(name, witnessMark) && !strings.HasSuffix(name, truth.Suffix) && !strings.HasSuffix(name, "~")
}

// witnessFiles holds the witness files of each folder that was asked about, by the NAME that they open with.
type witnessFiles map[string]map[string][]string

// of takes NAME with the log's extension too, as NAME.expect.json has it.
func (w witnessFiles) of(log string) []string {
	folder, name := filepath.Dir(log), filepath.Base(log)
	if w[folder] == nil {
		w[folder] = map[string][]string{}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if stem, _, _ := strings.Cut(entry.Name(), witnessMark); isWitness(entry.Name()) {
				w[folder][stem] = append(w[folder][stem], filepath.Join(folder, entry.Name()))
			}
		}
	}
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); stem != name {
		return slices.Concat(w[folder][stem], w[folder][name])
	}
	return w[folder][name]
}

// checkTaken fails on a witness file that belongs to none of the cases, and so would judge nothing.
func (w witnessFiles) checkTaken(files []string, found []*Case) error {
	if len(files) == 0 {
		return nil
	}
	taken := map[string]bool{}
	for _, one := range found {
		for _, file := range w.of(one.Path()) {
			taken[file] = true
		}
	}
	for _, file := range files {
		if name, _, _ := strings.Cut(filepath.Base(file), witnessMark); !taken[filepath.Clean(file)] {
			return fmt.Errorf("%s is a witness and no capture, and its log is not among the captures: "+
				"give %s.log from the same folder, or rename the file", file, name)
		}
	}
	return nil
}

// takeWitness makes the files the side channel of the case. It refuses those that could mislead the judge.
func (c *Case) takeWitness(files []string) error {
	if len(files) == 0 || c.IsPipe() {
		return nil
	} else if c.Capture.Side != nil {
		return fmt.Errorf("%s has two native reports, %s and %s: keep one", c.Folder, sideFile, filepath.Base(files[0]))
	}
	kept := reportfiles.Folder{Path: filepath.Dir(files[0])}
	var parts []*result.Report
	for _, file := range files {
		part, err := readWitness(file)
		if err != nil {
			return fmt.Errorf("%s is no witness of %s: %w; mend it or remove it", file, filepath.Base(c.Path()), err)
		}
		twin := slices.IndexFunc(parts, func(other *result.Report) bool { return sameTests(other, part) })
		if twin < 0 {
			kept.Reports, parts = append(kept.Reports, filepath.Base(file)), append(parts, part)
		} else if why := contradiction(parts[twin], part); why != "" {
			return fmt.Errorf("%s is not of the same run as %s: %s; remove one", file, kept.Reports[twin], why)
		}
	}
	c.Capture.Side = kept.Side()
	return c.checkWitness(result.Sum(parts...), strings.Join(kept.Reports, " and "))
}

func readWitness(file string) (*result.Report, error) {
	alone := reportfiles.Folder{Path: filepath.Dir(file), Reports: []string{filepath.Base(file)}}
	report, _, err := adapters.ReadFiles(alone.Side(), adapters.Options{})
	if err != nil {
		return nil, err
	} else if report.Format == "" {
		return nil, errors.New("it is empty, or in no format that runparity reads (see: runparity formats)")
	}
	for _, doubt := range report.Doubts {
		if slices.Contains([]result.DoubtKind{result.CutShort, result.Damaged, result.TotalsDisagree}, doubt.Kind) {
			return nil, errors.New(doubt.Text)
		}
	}
	if report.Counts.Total()+len(report.Errors) == 0 {
		return nil, errors.New("it holds no test")
	}
	return report, nil
}

// sameTests tells one run in two formats, which counts once, from two parts of a run, which add up.
func sameTests(a, b *result.Report) bool {
	isUnpaired := func(pair match.Pair) bool { return pair.Before == nil || pair.After == nil }
	return len(a.Tests) > 0 && len(a.Tests) == len(b.Tests) && !slices.ContainsFunc(match.Reports(a, b, 0), isUnpaired)
}

// checkWitness refuses a report that plainly is of another run than the log.
func (c *Case) checkWitness(witness *result.Report, files string) error {
	own, err := adapters.ReportOf(c.Capture, adapters.Reading{Source: adapters.Console})
	if err != nil {
		return err
	}
	var queries []loglines.Query
	for _, test := range witness.Tests {
		queries = append(queries, loglines.OfTest(test))
		queries[len(queries)-1].Spans = nil
	}
	found, err := loglines.Find(c.Capture.Console, queries)
	if err != nil {
		return err
	}
	isPaired := func(pair match.Pair) bool { return pair.Before != nil && pair.After != nil }
	shared := slices.ContainsFunc(found, func(lines loglines.Lines) bool { return len(lines) > 0 }) ||
		slices.ContainsFunc(match.Reports(own, witness, 0), isPaired)
	var why string
	switch {
	case !shared && len(own.Tests) > 0 && len(witness.Tests) > 0:
		why = "they have no test in common"
	case own.Trusted():
		why = contradiction(own, witness)
	case !shared:
		c.Warning = fmt.Sprintf("%s names no test of %s, so nothing shows that they are of one run", c.Path(), files)
	}
	if why == "" {
		return nil
	}
	return fmt.Errorf("%s is not of the same run as %s: %s; put that run's whole report there, or remove it",
		filepath.Join(filepath.Dir(c.Path()), files), filepath.Base(c.Path()), why)
}

// contradiction says how a second report differs from the first beyond what formats do, or is empty.
func contradiction(first, second *result.Report) string {
	suites := match.SuiteNames(slices.Concat(first.Tests, second.Tests))
	decided := result.SetOf(result.Passed, result.Failed)
	leaves := first.Counts.Passed + first.Counts.Failed
	for _, pair := range match.Reports(first, second, 0) {
		a, b := pair.Before, pair.After
		switch {
		case a == nil || !decided.Has(a.Status):
		case b == nil && suites[a.Name]:
			leaves--
		case b != nil && decided.Has(b.Status) && a.Status != b.Status:
			return fmt.Sprintf("%s has %s in it, and %s in the other", match.NameOf(b), b.Status, a.Status)
		}
	}
	turnsGreen := first.Counts.Failed > 0 && second.Verdict() == result.VerdictPassed
	turnsRed := second.Counts.Failed > 0 && first.Verdict() == result.VerdictPassed
	if turnsGreen || turnsRed || second.Counts.Total() < leaves {
		return fmt.Sprintf("it has %s, and the other %s", second.Counts, first.Counts)
	}
	return ""
}
