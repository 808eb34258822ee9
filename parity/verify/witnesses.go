package verify

import (
	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// askWitnesses adds the witnesses, strongest first, and the capture's format.
func (r *replay) askWitnesses(one *cases.Case, got *readings) error {
	// Where a parser under test is runparity, its reading proves nothing.
	ownSide := got.before.Own || got.after.Own
	process := one.Capture
	options := r.optionsFor(process)
	own, err := readBlob(process, process.Console, options)
	if err != nil {
		return err
	}
	native, err := readBlob(process, process.Side, adapters.Options{Runs: options.Runs})
	if err != nil {
		return err
	}
	// A parser may rightly keep the last run or add them up, so a reading that had to choose cannot judge it.
	undecided := options.Runs == result.RunsUndecided && len(own.Superseded)+len(native.Superseded) > 0
	var witnesses []*compare.Witness
	if one.Expect != nil && one.Expect.IsApproved() {
		spellings := own.Tests
		if len(native.Tests) > 0 {
			spellings = native.Tests
		}
		witnesses = append(witnesses, compare.WitnessOfTruth(one.Expect, spellings))
	}
	got.needsRuns = undecided && len(witnesses) == 0
	if native.Format != "" && !undecided {
		witness := compare.WitnessOf(compare.Native, native)
		witness.Unseen = result.AllStatuses &^ own.FullyNamed()
		witnesses = append(witnesses, witness)
	}
	if !ownSide && !undecided && own.Format != "" && own.Trusted() {
		source := compare.OwnReading
		if own.Confidence == result.Scraped {
			source = compare.RunnerEnding
		}
		witnesses = append(witnesses, compare.WitnessOf(source, own))
	}
	if verdict := ending(process.Exit, own, ownSide); verdict != "" {
		witnesses = append(witnesses, &compare.Witness{Source: compare.RunnerEnding, Verdict: verdict})
	}
	got.witnesses, got.format = witnesses, own.Format
	return nil
}

func (r *replay) optionsFor(process capture.Capture) adapters.Options {
	options := adapters.OptionsFor(process, r.runs)
	if len(r.formats) > 0 {
		options.Formats = r.formats
	}
	return options
}

// readBlob gives a report with no format where there is nothing to read.
func readBlob(process capture.Capture, blob capture.Blob, options adapters.Options) (*result.Report, error) {
	if blob == nil {
		return &result.Report{}, nil
	}
	report, err := adapters.ReadBlob(blob, options)
	return adapters.Conclude(process, report, err)
}

// ending is what speaks against a run: its exit, a failure, or a summary that never came.
// It never says passed: tcltest exits 0 after failures.
func ending(exit capture.Exit, own *result.Report, ownSide bool) result.Verdict {
	switch {
	case exit.Code != nil && *exit.Code != 0, exit.TimedOut, exit.Signal != "":
		return result.VerdictFailed
	case !ownSide && own.Format != "" && (own.Verdict() == result.VerdictFailed || !own.SummaryDetected && !own.Trusted()):
		return own.Verdict()
	default:
		return ""
	}
}
