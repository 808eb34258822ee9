package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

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

// shrink saves in dir a case of a few lines for each finding and for each test that broke.
func (r *replay) shrink(ctx context.Context, dir string, c *compare.Comparison, examples []example) error {
	var jobs []func(context.Context) error
	for i, found := range examples {
		if finding := &c.Findings[i]; finding.Allowed == nil && !found.fault.Hung {
			jobs = append(jobs, func(ctx context.Context) (err error) {
				finding.Shrunk, err = r.shrinkFinding(ctx, dir, found)
				return err
			})
		}
	}
	broken := brokenChanges(c)
	if r.before == nil && len(broken) > 0 {
		note := "differences from " + truth.FileName + " were not shrunk: it is the truth of the whole capture only"
		c.Notes, broken = append(c.Notes, note), nil
	} else if len(broken) > maxShrunk {
		c.Notes = append(c.Notes, fmt.Sprintf("only the first %d of %d breaks were shrunk", maxShrunk, len(broken)))
		broken = broken[:maxShrunk]
	}
	for _, change := range broken {
		one := r.cases[slices.IndexFunc(r.cases, func(one *cases.Case) bool { return one.Name == change.Capture })]
		jobs = append(jobs, func(ctx context.Context) (err error) {
			change.Shrunk, err = r.shrinkChange(ctx, dir, one, *change)
			return err
		})
	}
	failures := make([]error, len(jobs))
	err := r.each(ctx, len(jobs), func(ctx context.Context, i int) error {
		failures[i] = jobs[i](ctx)
		if errors.Is(failures[i], errTooLarge) {
			return nil
		}
		return failures[i]
	})
	if err == nil && errors.Join(failures...) != nil {
		c.Notes = append(c.Notes, "captures over "+humanize.IBytes(maxAltered)+" were not shrunk")
	}
	return err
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

func (r *replay) shrinkChange(ctx context.Context, dir string, one *cases.Case, change compare.Change) (string, error) {
	console, err := load(one.Capture.Console)
	if err != nil {
		return "", err
	}
	whole, err := r.read(ctx, one)
	if err != nil {
		return "", err
	}
	// A false green is one only while the bytes themselves are red.
	isRed := func(console []byte) bool {
		bare := capture.Capture{Command: one.Capture.Command, Formats: r.formatsOf(one), Console: capture.Bytes(console)}
		own, err := adapters.ReportOf(bare, adapters.Reading{Runs: r.runs})
		return err == nil && own.Verdict() == result.VerdictFailed
	}
	keepRed := change.FalseGreen && isRed(console)
	isSame := func(other compare.Change) bool { return signature(other) == signature(change) }
	shows := func(got readings) bool { return slices.ContainsFunc(r.judge(one, got).Changes, isSame) }
	console, err = probe.Shrink(console, func(candidate []byte) (bool, error) {
		if keepRed && !isRed(candidate) {
			return false, nil
		}
		got, err := r.read(ctx, excerpt(one, one.Name, candidate))
		if change.Name != "" || change.FalseGreen {
			got.witnesses = whole.witnesses
		}
		return err == nil && shows(got), err
	})
	if err != nil {
		return "", err
	}
	small := excerpt(one, one.Name, console)
	got, err := r.read(ctx, small)
	if err != nil {
		return "", err
	}
	if witness := whole.witness(change.Witness); witness != nil && !shows(got) {
		// The few lines are no whole run, so the witness's word goes with them.
		small.Expect = &truth.Expect{
			Truth: fmt.Sprintf("What %s says of these tests in %s.", change.Witness, one.Name), ExitCode: one.Capture.Exit.Code,
			Tests: witness.Excerpt(got.before.Report, got.after.Report),
		}
		if change.FalseGreen {
			small.Expect.Verdict = witness.Verdict
		}
	}
	small.Name = string(change.Class) + "-" + change.Name
	if change.Name == "" {
		small.Name += strings.Join(change.Fields(), "-")
	}
	err = small.Write(dir)
	return small.Folder, err
}

// shrinkFinding saves the unaltered lines, so that probing the new case finds the same again.
func (r *replay) shrinkFinding(ctx context.Context, dir string, found example) (string, error) {
	prober, name := probe.Prober{Parser: r.after, Key: r.key}, found.fault.Perturbation
	var altered []byte
	shrink := func(one *cases.Case, try func(probe.Original) (*probe.Fault, error)) (probe.Original, error) {
		whole, err := original(ctx, prober, one)
		if err != nil {
			return whole, err
		}
		shows := func(candidate []byte) (bool, error) {
			part, err := prober.Read(ctx, one.Name, candidate, one.Capture.Exit)
			if err != nil {
				return false, err
			}
			fault, err := try(part)
			if fault == nil || fault.Kind != found.fault.Kind {
				return false, err
			}
			whole, altered = part, fault.Altered
			return true, err
		}
		_, err = shows(whole.Console)
		if err == nil {
			_, err = probe.Shrink(whole.Console, shows)
		}
		return whole, err
	}
	try := func(part probe.Original) (*probe.Fault, error) { return prober.Try(ctx, name, part) }
	if found.green != nil {
		red, err := original(ctx, prober, found.on)
		if err != nil {
			return "", err
		}
		try = func(part probe.Original) (*probe.Fault, error) { return prober.TryAppend(ctx, part, red) }
		green, err := shrink(found.green, try)
		if err == nil {
			err = excerpt(found.green, name+"-green", green.Console).Write(dir)
		}
		if err != nil {
			return "", err
		}
		try = func(part probe.Original) (*probe.Fault, error) { return prober.TryAppend(ctx, green, part) }
	}
	whole, err := shrink(found.on, try)
	if err != nil {
		return "", err
	}
	small := excerpt(found.on, name, whole.Console)
	if err := small.Write(dir); err != nil {
		return "", err
	}
	return small.Folder, os.WriteFile(filepath.Join(small.Folder, alteredFile), altered, 0o644)
}
