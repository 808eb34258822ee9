// Package verify is the job of proving a change to a parser: two versions get the same captures.
//
// It finds or records the captures, and exports and builds each revision. Each capture is then replayed
// through both parsers, and package compare judges the two results by the capture's witnesses. Last it
// checks that the two sides really were two versions, since one parser run twice would prove nothing.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/harness/parsers"
	"runparity/harness/revision"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
	"runparity/parity/probe"
)

// Options say which parsers to try, and on what.
type Options struct {
	// Parser runs in an export of each revision. The other two run in Dir, unless a revision is given for their side.
	Parser, BeforeParser, AfterParser string
	Dir                               string
	Before, After                     string // revisions that were asked for
	UsualBefore                       string // stands in for an empty Before, and is itself HEAD by default
	Build                             string
	Links                             []string // ignored paths to copy into the exports
	ParserTimeout                     time.Duration
	Reading                           external.Reading // of what the parsers print

	// The captures are those that Suite gives in each cell, else those of the last stored runs, else those at Paths.
	Suite   *harness.Suite
	Running harness.Options
	History int
	Paths   []string
	Corpus  bool             // add the built-in recordings of the runners that the parser reads
	Formats []string         // what they hold; empty means detect
	Reader  *parsers.Command // reads them for a witness, in place of runparity; may be nil

	Golden  bool   // check the later parser alone, against each capture's expect.json
	Accept  bool   // write its results as those
	Frozen  bool   // any difference breaks parity
	Probe   bool   // also replay altered captures
	Shrink  string // a folder for a small case of each fault
	Save    string // a folder for recorded and stored captures
	Page    bool   // read the lines that only an HTML page shows
	Jobs    int
	Allowed *compare.AllowList
}

type job struct {
	Options
	session *harness.Session

	cases        []*cases.Case
	results      []replay            // one for each case
	whole        *compare.Comparison // of all cases
	takingCensus sync.Mutex
	executions   []*harness.Execution // of Suite
	noMode       error                // why the last cell that was left out has no run
	notes        []string
	cleanups     []func()

	before, after side // before has no parser where after is checked against each capture's expect.json
	prober        probe.Prober
	ofEmpty       *external.Output // what after makes of an empty capture
	askedEmpty    sync.Once

	root string // of the working tree
	// inPlace stands in for the working tree when parsers that would run there have a build.
	inPlace *revision.Export
	// changed lists the tracked files in which the two sides differ, and manifests those that declare dependencies.
	changed, manifests []string
}

// Run compares the parsers. It fails where the comparison could prove nothing of the change.
func Run(ctx context.Context, session *harness.Session, options Options) (*compare.Comparison, error) {
	j := &job{Options: options, session: session, root: session.Root}
	defer j.cleanUp()
	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	comparison, err := j.replayAll(ctx)
	if err != nil {
		return nil, err
	}
	comparison.Add(&compare.Comparison{Notes: j.notes})
	if err := j.checkCells(comparison); err != nil {
		return nil, err
	}
	if err := j.checkSound(ctx, comparison); err != nil {
		return nil, err
	}
	if err := j.probeAndShrink(ctx, comparison); err != nil || !j.Accept {
		return comparison, err
	}
	return comparison, j.accept(comparison)
}

// prepare does what is quick to refuse before builds, and builds before a suite's run.
func (j *job) prepare(ctx context.Context) error {
	if err := j.findCaptures(); err != nil {
		return err
	}
	for _, one := range j.cases {
		if err := one.Mask(j.session.Secrets); err != nil {
			return err
		}
		if one.Warning != "" {
			j.notes = append(j.notes, one.Warning)
		}
	}
	if err := j.prepareParsers(ctx); err != nil {
		return err
	}
	// What was recorded is saved even if a later cell could not start.
	if err := cmp.Or(j.recordCaptures(ctx), j.saveCaptures()); err != nil {
		return err
	}
	if err := j.addCorpus(ctx); err != nil {
		return err
	}
	cases.MakeNamesUnique(j.cases) // long names of several recordings may have been cut to one
	return j.checkInstalled(ctx)
}

func (j *job) cleanUp() {
	for _, export := range j.exports() {
		export.Close()
	}
	for _, cleanup := range j.cleanups {
		cleanup()
	}
}

// probeAndShrink applies the allow list in between: what is allowed needs no case.
func (j *job) probeAndShrink(ctx context.Context, comparison *compare.Comparison) (err error) {
	bar := j.session.Board.Add("altering captures")
	defer bar.Done()
	var gravest []*probe.Fault
	if j.Probe {
		bar.Doing("probing")
		gravest, err = j.probe(ctx, comparison)
		if err != nil {
			return err
		}
	}
	comparison.Allow(j.Allowed)
	if j.probesAlone() && comparison.Probed == 0 && comparison.Holds() {
		return fmt.Errorf("nothing was proved: there is only one parser, and no capture could be probed "+
			"(one in UTF-16 or over %d MiB cannot)", maxAltered)
	}
	if j.Shrink != "" {
		bar.Doing("shrinking")
		return j.shrink(ctx, comparison, gravest)
	}
	return nil
}

// accept writes each result as the truth of its capture. A crash, JSON without tests, or a false green is no truth.
func (j *job) accept(comparison *compare.Comparison) error {
	accepted := map[string]bool{}
	for i, one := range j.cases {
		output := j.results[i].after
		if output.Crash != nil || output.Kind == external.Plain {
			j.session.Say("%s was not accepted: the parser gave neither tests nor totals for it", one.Name)
			continue
		}
		if red := comparison.Captures[i].RedBy; red != "" && output.Verdict() == result.VerdictPassed {
			j.session.Say("%s was not accepted: the result is green, but the run failed, says %s; "+
				"if that is wrong, write %s yourself", one.Name, red, one.TruthPath())
			continue
		}
		expect := cmp.Or(one.Expect, &truth.Expect{
			Command: shell.Join(one.Capture.Command), TTY: one.Cell.TTY() == capture.PTY, ExitCode: one.Capture.Exit.Code,
		})
		expect.Accept(output)
		if err := expect.Save(one.TruthPath()); err != nil {
			return err
		}
		accepted[one.Name] = true
	}
	comparison.Accept(accepted)
	j.session.Say("accepted the result of %s as the truth", terminal.Count(len(accepted), "capture"))
	return nil
}
