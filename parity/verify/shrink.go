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
	broken := shrinkable(c)
	if j.before.parser == nil && len(broken) > 0 {
		note := "differences from " + truth.FileName + " were not shrunk: it is the truth of the whole capture only"
		c.Notes, broken = append(c.Notes, note), nil
	} else if len(broken) > maxShrunk {
		c.Notes = append(c.Notes, fmt.Sprintf("only the first %d of %d breaks were shrunk", maxShrunk, len(broken)))
		broken = broken[:maxShrunk]
	}
	tooLarge, err := j.eachInMemory(ctx, len(gravest)+len(broken), func(ctx context.Context, i int) (err error) {
		if i >= len(gravest) {
			group := &broken[i-len(gravest)]
			group.Shrunk, err = j.shrinkChange(ctx, group.Change)
		} else if c.Findings[i].Allowed == nil && !gravest[i].Hung {
			c.Findings[i].Shrunk, err = j.shrinkFinding(ctx, gravest[i])
		}
		return err
	})
	for _, group := range broken {
		c.NoteShrunk(group)
	}
	if tooLarge > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("captures over %d MiB were not shrunk", maxAltered))
	}
	return err
}

func (j *job) indexOf(name string) int {
	return slices.IndexFunc(j.cases, func(one *cases.Case) bool { return one.Name == name })
}

// shrinkable lists each break once, whatever the number of captures that show it, and one test
// for many that one rule explains. A hang is left out: each try would wait for the timeout.
func shrinkable(c *compare.Comparison) []compare.Group {
	seen := map[string]bool{}
	return compare.FoldByRule(slices.DeleteFunc(c.Groups(), func(group compare.Group) bool {
		if !group.Breaks() || group.Crash != nil && group.Crash.Hung || seen[group.Signature()] {
			return true
		}
		seen[group.Signature()] = true
		return false
	}))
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
	shows := func(got replay) bool {
		comparison, err := j.compare(got)
		isSame := func(other compare.Group) bool { return other.Signature() == change.Signature() }
		return err == nil && slices.ContainsFunc(comparison.Groups(), isSame)
	}
	console, err = probe.ShrinkNear(console, change.Lines.Numbers(), func(candidate []byte) (bool, error) {
		if keepRed && !isRed(candidate) {
			return false, nil
		}
		part, got := excerpt(one, one.Name, candidate), whole
		got.log.Console = part.Capture.Console
		if change.Name == "" && !change.FalseGreen {
			got, err := j.read(ctx, part, knownIDs)
			return err == nil && shows(got), err
		}
		// A test keeps the witnesses of the whole capture, so only the parsers need to run.
		possible, err := j.parseAgain(ctx, part, change, &got)
		return possible && shows(got), err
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

// parseAgain spares the later parser where the earlier one has lost the test in question.
func (j *job) parseAgain(ctx context.Context, part *cases.Case, change compare.Change, got *replay) (bool, error) {
	var err error
	got.before, err = j.before.parser(ctx, part.Name, part.Capture)
	isTheTest := func(test *result.Test) bool { return test.Name == change.Before.Name }
	if err != nil || change.Before != nil && !slices.ContainsFunc(got.before.Report.Tests, isTheTest) {
		return false, err
	}
	got.after, err = j.after.parser(ctx, part.Name, part.Capture)
	return err == nil, err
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
