package result

import (
	"cmp"
	"fmt"
	"slices"
)

// maxDoubts caps the reasons kept for one run; damaged input can give one a line.
const maxDoubts = 20

// Source describes one reader of a process's output.
type Source struct {
	Format     string
	Confidence Confidence
	Stream     string        // the CI job or container whose lines it reads
	Package    func() string // the package that the log last announced, asked when a run opens
	Line       func() int    // the last line that it was given
}

// Fold gathers the events of one process's output into a report. It alone
// weighs the tests seen, the runner's claim and the exit code.
type Fold struct {
	runs    []*run
	latest  map[string]*run    // by stream
	inBuild map[[2]string]*run // the last of each stream and format, until its build goes on
	outside []Trouble          // that belongs to no run
}

// run is one execution of a runner within the output.
type run struct {
	source   Source
	pkg      string
	tests    []*Test
	errors   []RunError
	doubts   []Doubt
	ending   Ending
	lastLine int
	exitCode *int
	exitLine int
	troubles []Trouble // after its end
}

// Open returns the Emit for one reader. Several may be open at once.
func (f *Fold) Open(source Source) Emit {
	var current *run
	return func(event Event) {
		build := [2]string{source.Stream, source.Format}
		if event.Kind == BuildResumed {
			if earlier := f.inBuild[build]; earlier != nil {
				earlier.ending.InBuild = false
			}
			return
		}
		if event.Kind == ExitStated {
			f.stateExit(source, event.Line, event.Code)
			return
		}
		if current == nil {
			current = f.begin(source)
		}
		switch event.Kind {
		case TestFinished:
			current.add(event.Test)
		case RunErred:
			current.errors = append(current.errors, *event.Error)
		case RunDoubted:
			if len(current.doubts) < maxDoubts {
				current.doubts = append(current.doubts, *event.Doubt)
			}
		case RunEnded:
			current.ending, current.lastLine = *event.Ending, source.line()
			if current.ending.InBuild {
				f.inBuild[build] = current
			}
			current = nil
		}
	}
}

func (f *Fold) begin(source Source) *run {
	opened := &run{source: source}
	if source.Package != nil {
		opened.pkg = source.Package()
	}
	if f.latest == nil {
		f.latest, f.inBuild = map[string]*run{}, map[[2]string]*run{}
	}
	f.runs, f.latest[source.Stream] = append(f.runs, opened), opened
	return opened
}

func (f *Fold) stateExit(source Source, line, code int) {
	target := f.latest[source.Stream]
	if target == nil {
		// After the runs of containers or tasks, the job's own line is no run that was cut short.
		others := len(f.runs) > 0
		target = f.begin(source)
		target.ending.Complete = others
	}
	target.stateExit(code)
	target.exitLine = line
}

func (r *run) stateExit(code int) {
	if r.exitCode == nil || *r.exitCode == 0 {
		r.exitCode = &code
	}
}

// Runs returns the number of runs that readers have opened.
func (f *Fold) Runs() int { return len(f.runs) }

// Report adds up the runs that count.
func (f *Fold) Report(choice Runs) *Report {
	runs := withoutEchoes(f.runs)
	var rerunOf map[*run]*run
	if choice != AllRuns {
		rerunOf = reruns(runs)
	}
	var parts []*Report
	failed := len(f.outside) > 0
	for _, one := range runs {
		if rerunOf[one] == nil {
			part := one.report(failed)
			parts, failed = append(parts, part), failed || part.showsFailure()
		}
	}
	report := Sum(parts...)
	report.weighTroubles(f.outside)
	report.noteReplaced(runs, rerunOf, choice)
	return report
}

func (r *run) add(test *Test) {
	previous := &Test{}
	if len(r.tests) > 0 {
		previous = r.tests[len(r.tests)-1]
	}
	test.Detach(previous)
	r.tests = append(r.tests, test)
}

// report weighs one run. A job states its exit code after its last run, so an earlier run's failure explains it too.
func (r *run) report(afterFailure bool) *Report {
	ending := r.ending
	report := &Report{
		Tests: r.tests, Counts: Tally(r.tests), Errors: r.errors, Doubts: slices.Clone(r.doubts),
		Uncounted:       ending.Quiet &^ ending.Stated,
		SummaryDetected: ending.Complete,
		RanAll:          ending.RanAll,
		RunnerVersion:   ending.Version,
		Format:          cmp.Or(ending.Format, r.source.Format),
		Confidence:      cmp.Or(ending.Confidence, r.source.Confidence),
	}
	if own := ending.Restored; own != nil {
		report.Doubts, report.ExitCode = slices.Concat(own.Doubts, r.doubts), own.ExitCode
		report.Mode, report.TTY, report.Started, report.Duration = own.Mode, own.TTY, own.Started, own.Duration
		report.Uncounted |= own.Uncounted
		report.Phases, report.Superseded = own.Phases, own.Superseded
	}
	if !ending.Complete && report.Trusted() {
		report.Doubts = append(report.Doubts, r.cutShort())
	}
	if ending.InBuild && report.Trusted() {
		text := "the build stops after this run, before its last line"
		report.Doubts = append(report.Doubts, Doubt{Kind: CutShort, Text: text, Span: cmp.Or(ending.Span, At(r.lastLine))})
	}
	for _, status := range Statuses {
		seen, claimed := report.Counts.Of(status), ending.Claim.Of(status)
		if !ending.Stated.Has(status) || seen == claimed {
			continue
		}
		if seen > claimed || !ending.Quiet.Has(status) && !r.bare() {
			text := fmt.Sprintf("the summary says %d %s, but the output names %d", claimed, status, seen)
			report.Doubts = append(report.Doubts, Doubt{Kind: TotalsDisagree, Text: text, Span: ending.Span})
		}
		report.Counts.Add(status, max(0, claimed-seen))
	}
	if report.Counts.Other > 0 && report.Trusted() {
		text := fmt.Sprintf("the outcome of %d of the tests is unknown", report.Counts.Other)
		report.Doubts = append(report.Doubts, Doubt{Kind: UnknownOutcome, Text: text, Span: ending.Span})
	}
	if afterFailure || len(r.troubles) > 0 {
		report.noteExit(r.exitCode)
	} else if r.exitCode != nil {
		report.WeighExit(*r.exitCode)
	}
	report.DoubtsFrom(r.source.Stream)
	report.weighTroubles(r.troubles)
	return report
}

func (r *run) cutShort() Doubt {
	if line := cmp.Or(r.lastLine, r.source.line()); line > 0 {
		return Doubt{Kind: CutShort, Text: "the run stops here, before its summary", Line: line, Span: At(line)}
	}
	return Doubt{Kind: CutShort, Text: "the run stops before its summary"}
}

func (r *run) bare() bool { return r.ending.Bare && len(r.tests) == 0 }

func (s Source) line() int {
	if s.Line == nil {
		return 0
	}
	return s.Line()
}
