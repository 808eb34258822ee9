// Package cargo reads the text of cargo test: cargo's headings and errors, and
// between them the report that libtest prints for each test binary.
package cargo

import (
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Text is the console of cargo test.
var Text = format.Format{
	Name:       "cargo",
	About:      "the console of cargo test, also with -q and --nocapture",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    result.Message,
	Cues:       cues,
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return &parser{emit: emit} },
}

// FrameCues are the cues of the lines that IsFrame knows.
var FrameCues = []string{cue.Start + "Running ", " failed, to rerun pass "}

func cues() []string {
	starts := cue.Starts("running ", "test ", "error: could not compile", "error: failed to run")
	return append(starts, FrameCues...)
}

func sniff(line lines.Line) format.Strength {
	text := line.Text
	_, announces := readAnnouncement(text)
	_, sums := readSummary(text)
	if announces || sums || isBuildFailure(text) {
		return format.Strong
	}
	if isLoneResult(text) || IsFrame(text) {
		return format.Weak
	}
	return format.None
}

// IsFrame reports whether a line is one that cargo prints around a test binary's report, in whatever format that is.
func IsFrame(text string) bool {
	switch text = strings.TrimLeft(text, " "); {
	case strings.HasPrefix(text, "error: "):
		_, found := FailedTarget(text)
		return found
	case strings.HasPrefix(text, "Running "):
		_, found := ReadHeading(text)
		return found
	default:
		return false
	}
}

// isLoneResult is strict, since nothing has announced the line.
func isLoneResult(text string) bool {
	if !strings.HasPrefix(text, "test ") {
		return false
	}
	id, rest, found := readTestLine(text)
	return found && readOutcome(rest).status != result.Other && (!strings.Contains(id, " ") || docName.MatchString(id))
}

// parser follows cargo from one binary to the next. Each binary is a run.
type parser struct {
	emit    result.Emit
	heading Heading
	build   diagnostics

	binary *binary
	// Reports that start inside another come from a test's own child process, if
	// the outer one goes on to its summary. If it never does, they are its successors.
	inner      *binary
	successors []*binary

	moved       bool   // cargo spoke since the binary began, so the next report is not inside it
	complaint   string // that the binary failed, until a failed test explains it
	complaintAt result.Span
	explained   bool
	unheard     int // headings less reports
	heard       bool
	silentAt    int // the line of a heading that nothing has followed
}

func (p *parser) Idle() bool { return p.binary == nil || p.binary.announced == unannounced }

func (p *parser) End() {
	p.abandon("")
	p.complain("")
	switch {
	case p.unheard <= 0:
	case p.silentAt > 0 && p.heard:
		p.emit.Doubt(result.CutShort, p.silentAt, "cargo starts a test binary here, and the output ends")
		p.emit.End(result.Ending{Part: true})
	case p.silentAt == 0 && !p.heard:
		// A target with a harness of its own names no tests, and cargo has not complained of it.
		p.emit.End(result.Ending{Complete: true, Part: true})
	}
}

func (p *parser) Line(line lines.Line) {
	if line.Text != "" {
		p.silentAt = 0
	}
	switch {
	case p.binary != nil && p.binary.state == inSections:
		p.report(line)
	case p.cargoLine(line):
	case p.binary != nil:
		p.report(line)
	default:
		p.between(line)
	}
}

// cargoLine takes what cargo itself prints. That goes to stderr, which a CI
// log can show too early, so it does not by itself end the binary.
func (p *parser) cargoLine(line lines.Line) bool {
	if heading, found := ReadHeading(line.Text); found {
		p.gluedTest(line)
		if p.binary == nil {
			p.complain("")
			p.explained = false
		}
		p.heading, p.moved, p.silentAt, p.build = heading, true, line.Number, diagnostics{}
		p.unheard++
		return true
	}
	if complaint, found := FailedTarget(line.Text); found {
		p.gluedTest(line)
		if p.binary == nil {
			p.complain("")
		}
		p.complaint, p.complaintAt, p.moved = complaint, result.At(line.Number), true
		return true
	}
	//   process didn't exit successfully: `/home/dev/project/target/debug/deps/fuse-3a64b20a6d0cb510` (signal: 6, SIGABRT: process abort signal)
	if p.complaint != "" && strings.HasPrefix(strings.TrimLeft(line.Text, " "), "process didn't exit successfully: ") {
		cause := "the test binary ended " + line.Text[strings.LastIndex(line.Text, "` ")+len("` "):]
		p.complaintAt = p.complaintAt.Near(result.At(line.Number))
		p.abandon(cause)
		p.complain(cause)
		return true
	}
	return p.complaint != "" && line.Text == "Caused by:"
}

// gluedTest notes the test that was running when its binary ended.
func (p *parser) gluedTest(line lines.Line) {
	if id, _, found := readTestLine(line.Text); found && p.binary != nil {
		p.binary.at = result.At(line.Number)
		p.binary.testLine(id, "")
	}
}

func (p *parser) between(line lines.Line) {
	_, sums := readSummary(line.Text)
	count, announces := readAnnouncement(line.Text)
	switch {
	case announces:
		p.begin(count)
	case sums || isLoneResult(line.Text):
		p.begin(unannounced)
		p.report(line)
	case isBuildFailure(line.Text):
		p.fail(p.build.failure(line))
	default:
		p.build.line(line)
	}
}

func (p *parser) begin(announced int) {
	p.complain("")
	p.binary, p.moved, p.build = newBinary(p.heading, announced, p.emit), false, diagnostics{}
	p.unheard--
	p.heard = true
	// Since the 2024 edition, one heading of doc tests stands over two reports.
	if !strings.HasPrefix(p.heading.binary, DocSuitePrefix) {
		p.heading = Heading{}
	}
}

func (p *parser) report(line lines.Line) {
	if claim, sums := readSummary(line.Text); sums && p.summary(claim, line.Number) {
		return
	}
	count, announces := readAnnouncement(line.Text)
	switch {
	case p.binary.state == inSections:
		p.binary.line(line)
	case announces && (p.moved || p.Idle()):
		p.abandon("")
		p.begin(count)
	case announces:
		p.nest(count)
	case p.inner != nil:
		p.inner.line(line)
	default:
		if !p.binary.line(line) {
			return
		}
		// With one thread, a child's report starts on the line of the test that spawned it.
		_, rest, _ := readTestLine(line.Text)
		if count, announces := readAnnouncement(rest); announces {
			p.nest(count)
		}
	}
}

func (p *parser) nest(announced int) {
	if p.inner != nil {
		p.successors = append(p.successors, p.inner)
	}
	p.inner = newBinary(Heading{}, announced, func(result.Event) {})
	// If a test only printed that line, the list that comes is the outer one's.
	p.inner.longest = max(announced, p.binary.announced)
}

// summary reports whether the claim closes a report. One that closes none is a test's output.
func (p *parser) summary(claim result.Counts, line int) bool {
	if p.inner != nil && p.inner.closedBy(claim, line) {
		p.successors, p.inner = append(p.successors, p.inner), nil
		return true
	}
	if p.inner != nil && claim.Total() == p.binary.announced {
		p.binary.adopt(p.inner)
		p.inner = nil
	}
	if p.inner != nil || !p.binary.closedBy(claim, line) {
		return false
	}
	p.successors = nil
	p.close("")
	return true
}

func (p *parser) abandon(cause string) {
	if p.binary == nil {
		return
	}
	if p.inner != nil {
		p.successors = append(p.successors, p.inner)
	}
	p.close(cause)
	for _, p.binary = range p.successors {
		p.close("")
	}
	p.inner, p.successors = nil, nil
}

func (p *parser) close(cause string) {
	p.explained = p.binary.finish(p.emit, cause) || p.explained
	p.binary = nil
}

// complain fails the run for a binary that cargo calls failed, unless a test of it did.
func (p *parser) complain(cause string) {
	if p.complaint == "" {
		return
	}
	if !p.explained {
		p.fail(result.RunError{Message: strings.TrimSuffix(p.complaint+": "+cause, ": "), Span: p.complaintAt})
	}
	p.complaint, p.explained = "", false
}

func (p *parser) fail(failure result.RunError) {
	p.emit.Error(failure)
	p.emit.End(result.Ending{Complete: true, Part: true})
}
