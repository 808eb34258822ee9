package tap

import (
	"cmp"
	"strings"

	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

type state uint8

const (
	betweenPoints state = iota
	afterPoint          // YAML or comments may still add to the last point
	inYAML
)

// document is one producer's stream. Under prove a run has one for each file.
type document struct {
	levels       []*level // the stream itself, then each open subtest
	version      int      // 0 if none is stated
	opened       bool     // by a version, a plan, a subtest or a point
	titleLine    int      // of the heading that opened it, if one did
	pragmas      []strictness
	bailed       bool
	summary      nodetest.Summary
	counts       result.Counts
	points       int // at any depth
	failedPoints int // of the stream itself

	node             bool // node --test, whose parents count unless they are suites
	expectedFailures int
	emptyFiles       int      // files that Node passed although they ran no test
	emptyFileNext    bool     // the next point is one
	group            []string // the test that tape last announced
	untimed          bool     // a point lacked the " in 5ms" of bats --timing
	unannounced      *point   // see isUnannounced and gluedFailure
	bats             batsStream
}

type parser struct {
	emit  result.Emit
	state state
	document
	last    pending
	yaml    yamlBlock
	notes   notes
	strays  strays
	held    []*result.Test  // tests whose suite or status a parent's point may still change
	output  nodetest.Output // the comments since the last point
	prove   *proveRun       // nil outside prove
	line    int
	hasRead bool // a run was closed
}

func newParser(emit result.Emit) *parser {
	return &parser{emit: emit, document: newDocument()}
}

func newDocument() document { return document{levels: []*level{{}}} }

func (p *parser) Line(line lines.Line) {
	p.line = line.Number
	indent, text := cutIndent(line.Text)
	if p.state == inYAML && p.yamlLine(line, indent, text) {
		return
	}
	if text == "" {
		return
	}
	p.confirmPoint(indent, text)
	if text[0] == '#' {
		p.comment(indent, strings.TrimPrefix(text[1:], " "))
		return
	}
	if p.opened && p.prove == nil && p.finished() {
		p.afterEnd(line.Text)
	}
	if indent == 0 && p.proveLine(line) {
		return
	}
	point, isPoint := parsePoint(text)
	if isPoint {
		point.line = line.Number
		if p.isUnannounced(indent, point) {
			p.unannounced = new(point)
			return
		}
		if p.point(indent, point) {
			return
		}
	}
	if p.structure(indent, text) {
		return
	}
	if _, isVersion := parseVersion(text); !isPoint && !isVersion {
		p.notTAP(indent)
		p.unannounced = p.gluedFailure(text)
	}
	p.rawNote(indent, line)
}

// gluedFailure returns the failure that is due, if it follows output that had no line feed.
// A test may as well have printed the whole line, so it counts only if its diagnostics follow.
//
//	connecting...not ok 2 finds the host
func (p *parser) gluedFailure(text string) *point {
	at := strings.Index(text, "not ok ")
	if at <= 0 || !p.opened || p.node || p.finished() {
		return nil
	}
	glued, _ := parsePoint(strings.Clone(text[at:]))
	if glued.number != p.inner().count+1 {
		return nil
	}
	glued.line = p.line
	return &glued
}

// confirmPoint takes the point in doubt on the line before, if this line opens its diagnostics.
func (p *parser) confirmPoint(indent int, text string) {
	doubted := p.unannounced
	p.unannounced = nil
	switch {
	case doubted == nil:
	case text == "---":
		p.point(indent-yamlIndent, *doubted)
	case !p.node && opensDiagnostics(text):
		p.point(indent, *doubted)
	// Mocha states no version, plans last and indents a bare message.
	case p.version == 0 && !p.levels[0].planned && indent == yamlIndent:
		p.point(0, *doubted)
	}
}

func opensDiagnostics(text string) bool {
	comment, isComment := strings.CutPrefix(text, "# ")
	_, isPerls := parsePerlFailure(comment)
	return isComment && (isPerls || strings.HasPrefix(comment, batsLocation) || strings.HasPrefix(comment, batsCaller))
}

// structure reads the lines that are neither points nor comments.
func (p *parser) structure(indent int, text string) bool {
	if plan, ok := parsePlan(text); ok {
		p.plan(indent, plan)
	} else if p.state == afterPoint && indent > p.last.indent && strings.TrimRight(text, " ") == "---" {
		p.openYAML(indent)
	} else if version, ok := parseVersion(text); ok && indent == 0 {
		// Old versions of node-tap print a file's heading before its version.
		if p.titleLine > 0 && p.titleLine == p.line-1 {
			p.document = newDocument()
		}
		p.nextDocument()
		p.version, p.opened = version, true
	} else if before, glued := strings.CutSuffix(text, "TAP version 13"); glued && before != "" && !p.opened && !strings.HasSuffix(before, " ") {
		// Without isolation, a test of Node's can print before the reporter does.
		p.version, p.opened = 13, true
	} else if reason, ok := parseBailOut(text); ok {
		p.bailOut(reason)
	} else {
		return p.brace(indent, text) || p.pragma(indent, text) || p.parseErrors(text) || indent == 0 && p.batsLine(text)
	}
	return true
}

func (p *parser) comment(indent int, comment string) {
	if name, ok := parseHeading(comment); ok {
		p.heading(indent, name)
		return
	}
	if p.note(indent, comment) || indent > 0 {
		return
	}
	counter, value, isCounter := nodetest.ParseCounter(comment)
	if comment == "ok" && p.summary.Has(nodetest.Pass) && !p.summary.Has(nodetest.Fail) {
		counter, isCounter = nodetest.Fail, true // tape's way to say that none failed
	}
	switch {
	case isCounter:
		p.settle()
		if p.summary.Has(counter) && (p.finished() || !p.opened) {
			p.nextDocument()
		}
		p.summary.Set(counter, value, p.line)
	case p.version != 13:
	case nodetest.FailsRun(comment):
		p.emit.Error(result.RunError{Message: unescape(comment, p.version)})
	default:
		p.output.Add(unescape(comment, p.version), p.line)
		p.group = []string{strings.Clone(comment)}
	}
}

func (p *parser) bailOut(reason string) {
	p.settle()
	// A subtest's bail-out is repeated by each of its parents.
	if !p.bailed {
		p.emit.Error(result.RunError{Message: strings.TrimSpace("Bail out! " + unescape(reason, p.version)), File: p.file()})
	}
	p.bailed, p.opened = true, true
}

// finished reports whether the document has had all that it must have.
func (p *parser) finished() bool {
	top := p.levels[0]
	if p.node {
		return p.summary.Decisive() && top.planned
	}
	return p.bailed || len(p.levels) == 1 && top.planned && (top.planLast || top.count+len(top.loose) >= top.plan)
}

func (p *parser) Idle() bool {
	if p.prove != nil {
		return false
	}
	// Points with no start are the tail of a log, or what another runner's test printed.
	top := p.levels[0]
	startless := p.version == 0 && len(p.levels) == 1 && !top.planned && top.count > 0 && top.inOrder == 0
	return p.state != inYAML && (!p.opened || startless || p.finished())
}

func (p *parser) End() {
	if p.state == inYAML {
		p.closeYAML()
		p.emit.Doubt(result.CutShort, p.line, "the output stops inside a YAML block")
	}
	if top := p.levels[0]; !p.opened && !p.hasRead && len(top.loose) > 0 {
		p.admitLoose(top, 0)
	}
	if p.prove != nil {
		p.closeProve(false)
	}
	p.nextDocument()
}

// file is the file that is running, where the output says so.
func (p *parser) file() string {
	if p.prove != nil {
		return cmp.Or(p.prove.file, p.bats.file)
	}
	return p.bats.file
}
