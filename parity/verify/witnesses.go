package verify

import (
	"context"
	"slices"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/reportfiles"
	"runparity/adapters/result"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// askWitnesses adds the witnesses, strongest first, and the capture's format.
func (j *job) askWitnesses(ctx context.Context, one *cases.Case, got *replay) error {
	// Where a parser under test is what reads for the witness, that reading proves nothing.
	ownSide := got.before.Own || got.after.Own
	if j.Reader != nil {
		ownSide = slices.Contains([]string{j.Parser, j.BeforeParser, j.AfterParser}, j.Reader.Line)
	}
	process := one.Capture
	process.Formats = j.formatsOf(one)
	runs := adapters.OptionsFor(process, j.Reading.Runs).Runs
	// What a parser printed when the run was stored may be the very mistake that is being mended.
	if reportfiles.KindOf(process.Side) == reportfiles.ByParser {
		process.Side = nil
	}
	own, err := j.readConsole(ctx, process, runs, got)
	if err != nil {
		return err
	}
	sideAlone := capture.Capture{Name: process.Name, Side: process.Side, Exit: process.Exit}
	native, err := adapters.ReportOf(sideAlone, adapters.Reading{Runs: runs, NoSpans: true})
	if err != nil {
		return err
	}
	// A parser may rightly keep the last run or add them up, so a reading that had to choose cannot judge it.
	undecided := runs == result.RunsUndecided && len(own.Superseded)+len(native.Superseded) > 0
	if one.Expect != nil && one.Expect.IsApproved() {
		spellings := own.Tests
		if len(native.Tests) > 0 {
			spellings = native.Tests
		}
		got.Witnesses = append(got.Witnesses, compare.WitnessOfTruth(one.Expect, spellings))
	}
	got.needsRuns = undecided && len(got.Witnesses) == 0
	if native.Format != "" && !undecided {
		got.Witnesses = append(got.Witnesses, compare.NativeWitness(native, own, ownSide))
	}
	if !ownSide && !undecided && own.Format != "" && own.Trusted() {
		source := compare.OwnReading
		if j.Reader != nil {
			source = compare.ExecReading
		} else if own.Confidence == result.Scraped {
			source = compare.RunnerEnding
		}
		got.Witnesses = append(got.Witnesses, compare.WitnessOf(source, own))
	}
	if verdict := ending(process.Exit, own, ownSide); verdict != "" {
		witness := &compare.Witness{Source: compare.RunnerEnding, Verdict: verdict}
		if !ownSide && !undecided && !own.Trusted() {
			witness = witness.Glimpsing(own)
		}
		got.Witnesses = append(got.Witnesses, witness)
	}
	got.format, got.log = own.Format, compare.Log{Console: process.Console, Report: own}
	if own.Format == "" {
		got.log.Report = native
	}
	return nil
}

// readConsole gives a report with no format where the parser of --format cannot vouch for its reading.
func (j *job) readConsole(
	ctx context.Context, process capture.Capture, runs result.Runs, got *replay,
) (*result.Report, error) {
	if j.Reader == nil {
		return adapters.ReportOf(process, adapters.Reading{Source: adapters.Console, Runs: runs})
	}
	process, output, err := j.Reader.Read(ctx, process)
	if err != nil {
		return nil, err
	}
	report, err := adapters.ReportOf(process, adapters.Reading{Runs: runs, NoSpans: true})
	if err == nil && (output.Crash != nil || report.HasDoubt(result.NeedsExitZero)) {
		got.unread = report.Reasons()[0]
		return &result.Report{}, nil
	}
	return report, err
}

func (j *job) formatsOf(one *cases.Case) []string {
	if len(j.Formats) > 0 {
		return j.Formats
	}
	return one.Capture.Formats
}

// ending is what speaks against a run: its exit, a failure, or a summary that never came.
// It never says passed: tcltest exits 0 after failures.
func ending(exit capture.Exit, own *result.Report, ownSide bool) result.Verdict {
	neverEnded := !own.SummaryDetected && !own.Trusted()
	switch {
	case exit.Code != nil && *exit.Code != 0, exit.TimedOut, exit.Signal != "":
		return result.VerdictFailed
	case !ownSide && own.Format != "" && (own.Verdict() == result.VerdictFailed || neverEnded):
		return own.Verdict()
	default:
		return ""
	}
}
