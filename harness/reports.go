package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/reportfiles"
	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
	"runparity/adapters/view/terminal"
	"runparity/harness/parsers"
	"runparity/harness/results"
)

// conclude runs a process through record, and then takes its results from where
// the suite says that they are: with the user's parser, or in report files, or both.
func (r *recorder) conclude(ctx context.Context, record func() (finished, error)) (done finished, err error) {
	if ctx.Err() != nil {
		return record() // which starts nothing
	}
	var watch *results.Watch
	if r.search != nil {
		watch, err = r.search.Watch(ctx)
		if err != nil {
			return done, fmt.Errorf("cannot look for report files: %w", err)
		}
	}
	done, err = record()
	if parser := r.suite.parser(r.secrets); err == nil && parser != nil {
		err = r.parse(ctx, parser, &done)
	}
	if err == nil && watch != nil {
		err = r.takeReports(watch, &done)
	}
	return done, err
}

func (r *recorder) parse(ctx context.Context, parser *parsers.Command, done *finished) error {
	process, output, err := parser.Read(ctx, done.Capture)
	if err != nil {
		return err
	}
	done.Capture = process
	if output.Yields() && !output.SawEnd() {
		r.endUnseen.Store(true)
	}
	return r.replay(done)
}

// replay gives a process the report that its capture will give from now on.
func (r *recorder) replay(done *finished) (err error) {
	done.reading.Report, err = adapters.ReportOf(done.Capture, adapters.Reading{Runs: r.options.Runs})
	return err
}

// takeReports copies the reports that a process wrote into its side channel, before the next run writes them again.
func (r *recorder) takeReports(watch *results.Watch, done *finished) error {
	found, err := watch.Found()
	if err != nil {
		return fmt.Errorf("cannot look for report files: %w", err)
	}
	against := r.missingReports(found, done)
	if len(found.Written) == 0 && len(against.Doubts) == 0 {
		return nil
	}
	r.reportsTaken, r.reportsLeft = r.reportsTaken+len(found.Written), found.Older
	kept := newSpool(r.request.Scratch, &r.unspooled)
	defer kept.Close()
	side := &reportfiles.Writer{To: kept, Kind: reportfiles.ByRunner}
	for _, name := range found.Written {
		err := side.AddFile(name, disk.From(r.suite.Dir, name))
		if errors.As(err, new(reportfiles.OpenError)) {
			against.Doubt(result.Damaged, fmt.Sprintf("%s cannot be read: %v", name, err))
		} else if err != nil {
			return err
		}
	}
	done.Side = r.secrets.Blob(kept)
	// A process that was killed is no pass anyway, and its console tells only of that.
	if len(found.Written) > 0 && !done.Exit.Killed() {
		files, _, err := adapters.ReadFiles(done.Side, adapters.Options{})
		if err != nil {
			return err
		}
		against.Doubts = append(against.Doubts, r.gapsIn(done, against)...)
		holdAgainst(&against, files, done.reading.Report, done.Exit)
	}
	if err := side.Close(against); err != nil {
		return err
	}
	return r.replay(done)
}

// missingReports doubts a process for the reports that it owes.
func (r *recorder) missingReports(found results.Found, done *finished) (against reportfiles.Objections) {
	if len(found.Restored) > 0 {
		against.Doubt(result.Cached, fmt.Sprintf("%s appeared during the run, but dates from outside it, "+
			"as from a cache: turn the cache off, or remove the file", firstOf(found.Restored)))
	}
	if len(found.Extended) > 0 {
		against.Doubt(result.Cached, fmt.Sprintf("%s still holds an earlier run, to which this one added: "+
			"let the command start the file over", firstOf(found.Extended)))
	}
	// After a failure Gradle does not get to its other tasks.
	if len(found.UpToDate) > 0 && done.Exit.Succeeded() {
		against.Doubt(result.Cached, fmt.Sprintf("Gradle left %s as it was, so those tests did not run: "+
			"add --rerun-tasks, or remove the folder if its tests are gone", firstOf(found.UpToDate)))
	}
	if len(found.EndedIn) > 0 {
		against.Doubt(result.NotAllRan, fmt.Sprintf("Gradle's last test, %s, ran and was then skipped with no reason, "+
			"as when it calls System.exit(0): see that it does not, or skip it before it starts",
			firstOf(found.EndedIn)))
	}
	// Nobody asked for the usual folders, so a console that decides the matter can stand alone.
	owed := r.search.Asked() || done.reading.Report.Verdict() == result.VerdictUntrusted
	if len(found.Written) == 0 && len(against.Doubts) == 0 && owed && !done.Exit.Killed() {
		against.Doubt(result.NotAllRan, r.search.NoneWritten(found.Older))
	}
	return against
}

func firstOf(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s (and %d more)", paths[0], len(paths)-1)
}

// gapsIn returns the doubts of a console that tell of tests which no file may hold. Its others are of its own text.
func (r *recorder) gapsIn(done *finished, known reportfiles.Objections) (gaps []result.Doubt) {
	kinds := []result.DoubtKind{result.Interrupted, result.NeedsExitZero}
	if !r.search.IsBuild() || !done.Exit.Succeeded() {
		kinds = append(kinds, result.CutShort)
	}
	if r.suite.parser(nil) != nil { // which the user asked for, and so must have worked
		kinds = append(kinds, result.Reported, result.Damaged, result.TotalsDisagree, result.UnknownOutcome)
	}
	if len(known.Doubts) == 0 { // else the files have told of the same cache
		kinds = append(kinds, result.NotAllRan, result.Cached)
	}
	for _, doubt := range done.reading.Report.Doubts {
		if slices.Contains(kinds, doubt.Kind) {
			doubt.Origin = []string{"console"}
			gaps = append(gaps, doubt)
		}
	}
	return gaps
}

// holdAgainst adds the failures and tests that the console of a process shows and its files do not.
func holdAgainst(against *reportfiles.Objections, files, console *result.Report, exit capture.Exit) {
	// A script can go on after a failure that it quotes, and then exit with 0.
	showsFailure := console.Counts.Failed > 0 || exit.Succeeded() && console.Verdict() == result.VerdictFailed
	switch green := files.Verdict() != result.VerdictFailed; {
	case green && len(console.Errors) > 0:
		against.Errors = console.Errors
	case green && showsFailure:
		against.Doubt(result.TotalsDisagree, fmt.Sprintf("the console shows a failure (%s), and the report files "+
			"show none (%s): %s", console.Counts, files.Counts, ownFileAdvice))
		return
	}
	if showsMoreTests(console, files) {
		against.Doubt(result.TotalsDisagree, fmt.Sprintf("the console counts %s, but the report files hold %d: %s",
			terminal.Count(console.Counts.Total(), "test"), files.Counts.Total(), ownFileAdvice))
	}
}

// showsMoreTests allows for what sound files leave out: nextest's lack
// the skipped tests, and in Node's a test with subtests is a suite.
func showsMoreTests(console, files *result.Report) bool {
	if console.Counts.Total() <= files.Counts.Total() {
		return false
	}
	shown, parents, suites := console.Counts, suitesOf(console), suitesOf(files)
	for _, test := range console.Tests {
		if parents[test.Name] && suites[test.Name] {
			shown.Add(test.Status, -1)
		}
	}
	ran := func(counts result.Counts) int { return counts.Passed + counts.Failed }
	return shown.Total() > files.Counts.Total() && ran(shown) > ran(files.Counts)
}

func suitesOf(report *result.Report) map[string]bool {
	names := map[string]bool{}
	for _, test := range report.Tests {
		for _, name := range test.Suite {
			names[name] = true
		}
	}
	return names
}

const ownFileAdvice = "see that each runner writes a file of its own, and that --results matches them all"

// sourceNote says where the results came from, in place of the usual note.
func (r *recorder) sourceNote(report *result.Report, usual string) string {
	switch {
	case r.reportsTaken > 0:
		note := "the results are those of " + terminal.Count(r.reportsTaken, "report file")
		if r.reportsLeft > 0 && len(r.suite.Globs) == 0 {
			note += fmt.Sprintf(", without %d from an earlier run", r.reportsLeft)
		}
		return note
	case r.search != nil && r.search.Asked():
		return ""
	case r.search != nil:
		return "the build wrote no new report, so its console was read"
	case usual != "" && results.UsualGlob(report.Format) != "":
		return fmt.Sprintf("%s: for exact results, give --results '%s'", usual, results.UsualGlob(report.Format))
	case r.endUnseen.Load() && report.Verdict() == result.VerdictPassed:
		return `only the exit code says that the run reached its end: let the parser print totals, or "complete": true`
	}
	return usual
}
