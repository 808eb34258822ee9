package tap

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// proveRun is one call of prove (Test::Harness 3). With -v it frames each file's TAP;
// without, it names only the failures that Test::More writes to stderr.
type proveRun struct {
	file                 string // the one that is running
	ruled                bool   // with -j on a terminal, a ruler takes the place of some files' points
	showsPlans           bool   // -v does; -f and --directives show only some points
	counts               result.Counts
	points, failedPoints int // of the files themselves, without subtests

	reporting bool // in the "Test Summary Report"
	reported  string
	explained bool // the reported file has a failed test or an error
	errors    int

	statedTests, statedFailed int
	statedAt                  result.Span
}

func (r *proveRun) add(file *document) {
	r.showsPlans = r.showsPlans || file.levels[0].planned
	r.points += file.levels[0].count
	r.failedPoints += file.failedPoints
	r.counts = r.counts.Plus(file.counts)
}

var (
	// t/01-load.t ... ok
	// [14:02:58] t/03-gpu.t .... skipped: no accelerator
	proveHeading = regexp.MustCompile(`^(?:\[[\d:]{8}\] )?(\S.*?\.t|\S*[./]\S*[^\s.]) \.{2,}(?: (.*))?$`)
	// What follows a heading: a verdict, or on a terminal a count of the points so far.
	proveVerdict = regexp.MustCompile(`^(?:ok(?: +[\d.]+ ?m?s\b.*)?$|skipped: |Dubious, test returned |Failed \d+/\d+ subtests|All \d+ subtests passed|No subtests run)`)
	proveCount   = regexp.MustCompile(`^\d+/[\d?]+ *`)
	// t/02-sum.t  (Wstat: 256 (exited 1) Tests: 3 Failed: 1)
	proveFile = regexp.MustCompile(`^(.+?) +\(Wstat: (\d+)(?: \((.*)\))? Tests: \d+ Failed: (\d+)\)`)
	// Files=4, Tests=7,  0 wallclock secs ( 0.02 usr  0.00 sys +  0.16 cusr  0.03 csys =  0.21 CPU)
	proveTotalsLine = regexp.MustCompile(`^Files=\d+, Tests=(\d+), +\d+ wallclock`)
)

// ===(       1;0  1/?  0/? )==============================================
const proveRuler = "===(  "

const maxHeading = 4096

// mayBeHeading spares the pattern the many lines of a build that end in dots.
func mayBeHeading(text string) bool {
	before, _, found := strings.Cut(text, " ..")
	const spaceAfterTime = len("[14:02:58]")
	lastSpace := strings.LastIndexByte(before, ' ')
	return found && (lastSpace < 0 || lastSpace == spaceAfterTime && text[0] == '[' || strings.Contains(text, ".t .."))
}

func parseProveHeading(text string) (file, rest string, ok bool) {
	if len(text) > maxHeading || !mayBeHeading(text) || strings.HasPrefix(text, "ok ") || strings.HasPrefix(text, "not ok ") {
		return "", "", false
	}
	match := proveHeading.FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	rest = strings.TrimSpace(proveCount.ReplaceAllString(match[2], ""))
	return match[1], rest, rest == "" || proveVerdict.MatchString(rest) || strings.HasSuffix(match[1], ".t") && !strings.Contains(match[1], " ")
}

func proveTotals(text string) []string {
	if !strings.HasPrefix(text, "Files=") {
		return nil
	}
	return proveTotalsLine.FindStringSubmatch(text)
}

// proveLine reports whether the line is prove's own.
func (p *parser) proveLine(line lines.Line) bool {
	text := line.Text
	if p.prove == nil && p.opened && !p.finished() && !strings.HasPrefix(text, "Files=") {
		return false
	}
	if file, rest, ok := parseProveHeading(text); ok {
		p.openProve()
		if file != p.prove.file {
			p.nextDocument()
			p.prove.file = strings.Clone(file)
		}
		// Without -v, what a file writes to stderr is glued to its heading.
		if line.Text = rest; !proveVerdict.MatchString(rest) {
			p.Line(line)
		}
		return true
	}
	if totals := proveTotals(text); totals != nil {
		p.openProve()
		p.nextDocument()
		p.prove.statedTests, _ = strconv.Atoi(totals[1])
		p.prove.statedAt = result.At(line.Number)
		p.prove.file, p.prove.reporting = "", true
		return true
	}
	if strings.HasPrefix(text, proveRuler) {
		p.openProve()
		p.prove.ruled = true
		return true
	}
	if text == "Test Summary Report" {
		p.openProve()
		p.nextDocument()
		p.prove.file, p.prove.reporting = "", true
		return true
	}
	return p.prove != nil && p.insideProve(text)
}

func (p *parser) openProve() {
	if p.prove == nil {
		p.nextDocument()
		p.prove = &proveRun{statedTests: -1}
	}
}

func (p *parser) insideProve(text string) bool {
	run := p.prove
	switch {
	case strings.HasPrefix(text, "Result: ") && run.statedTests >= 0:
		if text = strings.TrimSpace(text); text != "Result: PASS" && text != "Result: NOTESTS" && run.counts.Failed+run.statedFailed+run.errors == 0 {
			p.emit.Error(result.RunError{Message: "prove says " + text})
		}
		p.closeProve(true)
	case strings.HasPrefix(text, "Bailout called."):
		p.proveError(run.file, text)
	case run.reporting:
		p.proveReport(text)
	// In a stream without numbers, "ok" is a point until the plan is met.
	case proveVerdict.MatchString(text) && (text != "ok" || !p.opened || p.finished()):
		p.settle()
	default:
		return false
	}
	return true
}

func (p *parser) proveReport(text string) {
	match := proveFile.FindStringSubmatch(text)
	if match == nil {
		return
	}
	run := p.prove
	failed, _ := strconv.Atoi(match[4])
	run.statedFailed += min(failed, 1<<30)
	run.reported, run.explained = strings.Clone(match[1]), failed > 0
	if match[2] != "0" && failed == 0 {
		run.explained = true
		p.proveError(run.reported, strings.TrimSpace("the file ended with wait status "+match[2]+" "+parenthesised(match[3])))
	}
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

// parseErrors reads a line below a file of the summary report.
//
//	Parse errors: Bad plan.  You planned 3 tests but ran 1.
func (p *parser) parseErrors(text string) bool {
	fault, found := strings.CutPrefix(text, "Parse errors: ")
	if !found || p.prove == nil || !p.prove.reporting {
		return false
	}
	if !p.prove.explained {
		p.proveError(p.prove.reported, fault)
	}
	p.emit.Doubt(result.TotalsDisagree, p.line, p.prove.reported+": "+fault)
	return true
}

func (p *parser) proveError(file, message string) {
	p.prove.errors++
	p.emit.Error(result.RunError{Message: message, File: file})
}

func (p *parser) closeProve(complete bool) {
	p.nextDocument()
	run := p.prove
	p.strays.release(p.emit)
	ending := result.Ending{Complete: complete, Span: run.statedAt}
	unseen, unseenFailed := run.statedTests-run.points, run.statedFailed-run.failedPoints
	switch quiet := run.points == 0 || run.ruled || !run.showsPlans; {
	case quiet && unseen != 0:
		failures := p.strays.failures()
		if complete {
			failures = failures[:min(len(failures), max(0, unseenFailed))]
			// prove counts a skipped or TODO point as passed.
			ending.Claim = run.counts.Plus(result.Counts{Passed: max(0, unseen-unseenFailed), Failed: max(0, unseenFailed)})
			ending.Stated, ending.Quiet = result.SetOf(result.Passed, result.Failed), result.AllStatuses
		}
		for _, test := range failures {
			p.emit.Test(test)
		}
	case complete && unseen != 0:
		p.emit.Doubt(result.TotalsDisagree, p.line, fmt.Sprintf("prove counts %d tests, but the output shows %d", run.statedTests, run.points))
	}
	if run.statedFailed > 0 && run.counts.Failed+ending.Claim.Failed == 0 {
		p.emit.At(run.statedAt).Error(result.RunError{Message: fmt.Sprintf("prove counts %d failed tests that the output does not show", run.statedFailed)})
	}
	if !complete && run.file != "" {
		p.doubt(result.CutShort, p.line, "the run stops here, before prove's result")
	}
	p.prove = nil
	p.closeRun(ending)
}
