package verify

import (
	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// askWitnesses gives a hearing its ladder, strongest first, and the capture's format.
func (t *Trial) askWitnesses(one *cases.Case, h *hearing) error {
	// Where a parser on trial is runparity, its reading proves nothing.
	ownSide := h.before.Own || h.after.Own
	process := one.Capture
	options := t.optionsFor(process)
	own, err := read(process, process.Console, options)
	if err != nil {
		return err
	}
	native, err := read(process, process.Side, adapters.Options{Runs: options.Runs})
	if err != nil {
		return err
	}
	// A parser may rightly keep the last run or add them up, so a reading that had to choose cannot judge it.
	undecided := options.Runs == result.RunsUndecided && len(own.Superseded)+len(native.Superseded) > 0
	var ladder []*compare.Witness
	if one.Expect != nil && one.Expect.IsApproved() {
		spellings := own.Tests
		if len(native.Tests) > 0 {
			spellings = native.Tests
		}
		ladder = append(ladder, compare.WitnessOfTruth(one.Expect, spellings))
	}
	h.needsRuns = undecided && len(ladder) == 0
	if native.Format != "" && !undecided {
		witness := compare.WitnessOf(compare.Native, native)
		witness.Unseen = result.AllStatuses &^ own.FullyNamed()
		ladder = append(ladder, witness)
	}
	if !ownSide && !undecided && own.Format != "" && own.Trusted() {
		source := compare.OwnReading
		if own.Confidence == result.Scraped {
			source = compare.RunnerEnding
		}
		ladder = append(ladder, compare.WitnessOf(source, own))
	}
	if verdict := ending(process.Exit, own, ownSide); verdict != "" {
		ladder = append(ladder, &compare.Witness{Source: compare.RunnerEnding, Verdict: verdict})
	}
	h.witnesses, h.format = ladder, own.Format
	return nil
}

func (t *Trial) optionsFor(process capture.Capture) adapters.Options {
	options := adapters.OptionsFor(process, t.Runs)
	if len(t.Formats) > 0 {
		options.Formats = t.Formats
	}
	return options
}

// read gives a report with no format where there is nothing to read.
func read(process capture.Capture, blob capture.Blob, options adapters.Options) (*result.Report, error) {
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
