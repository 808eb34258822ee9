package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
	"runparity/parity/probe"
)

const (
	// maxShrunk caps the broken tests that get a case: each costs hundreds of parser runs.
	maxShrunk = 25
	// alteredFile lies beside a finding's output.log, and holds the bytes on which the parser failed.
	alteredFile = "altered.log"
)

// shrink saves a case of a few lines for each finding, by its gravest fault, and for each test that broke.
func (j *job) shrink(ctx context.Context, c *compare.Comparison, gravest []*probe.Fault) error {
	broken := brokenChanges(c)
	if j.before.parser == nil && len(broken) > 0 {
		note := "differences from " + truth.FileName + " were not shrunk: it is the truth of the whole capture only"
		c.Notes, broken = append(c.Notes, note), nil
	} else if len(broken) > maxShrunk {
		c.Notes = append(c.Notes, fmt.Sprintf("only the first %d of %d breaks were shrunk", maxShrunk, len(broken)))
		broken = broken[:maxShrunk]
	}
	tooLarge, err := j.eachInMemory(ctx, len(gravest)+len(broken), func(ctx context.Context, i int) (err error) {
		if i >= len(gravest) {
			change := broken[i-len(gravest)]
			change.Shrunk, err = j.shrinkChange(ctx, *change)
		} else if c.Findings[i].Allowed == nil && !gravest[i].Hung {
			c.Findings[i].Shrunk, err = j.shrinkFinding(ctx, gravest[i])
		}
		return err
	})
	if tooLarge > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("captures over %d MiB were not shrunk", maxAltered))
	}
	return err
}

func (j *job) indexOf(name string) int {
	return slices.IndexFunc(j.cases, func(one *cases.Case) bool { return one.Name == name })
}

// brokenChanges lists each break once, whatever the number of captures that show it. A crash
// stands for the tests that it lost. A hang is left out: each try would wait for the timeout.
func brokenChanges(c *compare.Comparison) []*compare.Change {
	crashed := map[string]bool{}
	for _, one := range c.Captures {
		crashed[one.Name] = one.After.Crash != nil
	}
	var broken []*compare.Change
	seen := map[string]bool{}
	for i := range c.Changes {
		change := &c.Changes[i]
		shrinkable := change.Crash != nil && !change.Crash.Hung || !crashed[change.Capture]
		if key := signature(*change); change.Breaks() && shrinkable && !seen[key] {
			broken, seen[key] = append(broken, change), true
		}
	}
	return broken
}

// signature is equal for changes that are the same fault.
func signature(change compare.Change) string {
	parts := append(change.Fields(), string(change.Class), change.Name, change.ReplacedBy, fmt.Sprint(change.FalseGreen))
	for _, test := range []*result.Test{change.Before, change.After} {
		if test != nil {
			parts = append(parts, compare.StatusWord(test))
		}
	}
	if change.Crash != nil {
		parts = append(parts, change.Crash.Reason, change.Crash.LastWords())
	}
	return strings.Join(parts, "\x00")
}

// excerpt is a case with other bytes. The truth and the side file speak of the whole, so it has neither.
func excerpt(one *cases.Case, name string, console []byte) *cases.Case {
	part := *one
	part.Name, part.Folder, part.Expect = name, "", nil
	part.Capture.Console, part.Capture.Side = capture.Bytes(console), nil
	return &part
}

func (j *job) shrinkChange(ctx context.Context, change compare.Change) (string, error) {
	at := j.indexOf(change.Capture)
	one, knownIDs := j.cases[at], j.results[at].KnownIDs
	console, err := load(one)
	if err != nil {
		return "", err
	}
	whole, err := j.read(ctx, one, knownIDs)
	if err != nil {
		return "", err
	}
	// A false green is one only while the bytes themselves are red.
	isRed := func(console []byte) bool {
		bare := capture.Capture{Command: one.Capture.Command, Formats: j.formatsOf(one), Console: capture.Bytes(console)}
		own, err := adapters.ReportOf(bare, adapters.Reading{Runs: j.Reading.Runs})
		return err == nil && own.Verdict() == result.VerdictFailed
	}
	keepRed := change.FalseGreen && isRed(console)
	isSame := func(other compare.Change) bool { return signature(other) == signature(change) }
	shows := func(got replay) bool { return slices.ContainsFunc(got.compare().Changes, isSame) }
	console, err = probe.Shrink(console, func(candidate []byte) (bool, error) {
		if keepRed && !isRed(candidate) {
			return false, nil
		}
		got, err := j.read(ctx, excerpt(one, one.Name, candidate), knownIDs)
		if change.Name != "" || change.FalseGreen {
			got.Witnesses = whole.Witnesses
		}
		return err == nil && shows(got), err
	})
	if err != nil {
		return "", err
	}
	small := excerpt(one, one.Name, console)
	got, err := j.read(ctx, small, knownIDs)
	if err != nil {
		return "", err
	}
	by := slices.IndexFunc(whole.Witnesses, func(w *compare.Witness) bool { return w.Source == change.Witness })
	if by >= 0 && !shows(got) {
		// The few lines are no whole run, so the witness's word goes with them.
		witness := whole.Witnesses[by]
		small.Expect = &truth.Expect{
			Truth: fmt.Sprintf("What %s says of these tests in %s.", change.Witness, one.Name), ExitCode: one.Capture.Exit.Code,
			Tests: witness.Excerpt(got.before.Report, got.after.Report),
		}
		if change.FalseGreen {
			small.Expect.Verdict = truth.Verdicts{witness.Verdict}
		}
	}
	small.Name = string(change.Class) + "-" + change.Name
	if change.Name == "" {
		small.Name += strings.Join(change.Fields(), "-")
	}
	err = small.Write(j.Shrink)
	return small.Folder, err
}

// shrinkFinding saves the unaltered lines, so that probing the new case finds the same again.
func (j *job) shrinkFinding(ctx context.Context, fault *probe.Fault) (string, error) {
	whole, err := j.original(ctx, j.indexOf(fault.Capture))
	if err != nil {
		return "", err
	}
	altered, err := j.prober.Shrink(ctx, &whole, fault)
	if err == nil && fault.Perturbation == probe.Append {
		err = excerpt(whole.Green.Case, probe.Append+"-green", whole.Green.Console).Write(j.Shrink)
	}
	small := excerpt(whole.Case, fault.Perturbation, whole.Console)
	if err == nil {
		err = small.Write(j.Shrink)
	}
	if err != nil {
		return "", err
	}
	return small.Folder, os.WriteFile(filepath.Join(small.Folder, alteredFile), altered, 0o644)
}
