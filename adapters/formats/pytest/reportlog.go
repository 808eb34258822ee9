package pytest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Two of pytest's exit codes.
const (
	exitInterrupted   = 2
	exitInternalError = 3
)

// pytest 9.1.1, pytest-reportlog 1.0.0:
//
//	{"pytest_version": "9.1.1", "$report_type": "SessionStart"}
//	{"nodeid": "test_a.py::test_b", "location": ["test_a.py", 3, "test_b"], "outcome": "passed", "longrepr": null, "when": "call", "duration": 0.0001, "$report_type": "TestReport"}
//	{"exitstatus": 0, "$report_type": "SessionFinish"}
type record struct {
	Type       string          `json:"$report_type"`
	Version    string          `json:"pytest_version"`
	ExitStatus int             `json:"exitstatus"`
	NodeID     string          `json:"nodeid"`
	Worker     string          `json:"worker_id"`
	Location   json.RawMessage `json:"location"`
	Outcome    string          `json:"outcome"`
	When       string          `json:"when"`
	WasXFail   *string         `json:"wasxfail"`
	Seconds    float64         `json:"duration"`
	LongRepr   json.RawMessage `json:"longrepr"`
}

func sniffReportLog(line lines.Line) format.Strength {
	for _, opening := range [...]string{`{"pytest_version":`, `{"nodeid":`, `{"$report_type":`} {
		if strings.HasPrefix(line.Text, opening) && strings.Contains(line.Text, `"$report_type"`) {
			return format.Strong
		}
	}
	return format.None
}

func (r *record) outcome() outcome {
	switch {
	case r.Outcome == "failed" && (r.When == "setup" || r.When == "teardown"):
		return errored
	case r.Outcome == "failed":
		return failed
	case r.Outcome == "rerun":
		return rerun
	case r.Outcome == "skipped" && r.WasXFail != nil:
		return xfailed
	case r.Outcome == "skipped":
		return skipped
	case r.Outcome != "passed" || r.When != "call":
		return unknown
	case r.WasXFail != nil:
		return xpassed
	default:
		return passed
	}
}

// underway is a test whose teardown has not been reported.
type underway struct {
	test     *result.Test
	worker   string
	line     int
	retrying bool // the reports up to the next setup belong to an attempt that does not count
}

type logParser struct {
	emit    result.Emit
	names   namer
	version string
	// By node id, and nil between runs. Under xdist's --dist each, every worker runs every test.
	running map[string][]*underway
	// The collectors that failed, which each xdist worker reports again.
	broken map[string]bool
}

func (p *logParser) Idle() bool { return p.running == nil }

func (p *logParser) Line(line lines.Line) {
	if strings.TrimSpace(line.Text) == "" || p.Idle() && sniffReportLog(line) == format.None {
		return
	}
	var next record
	err := json.Unmarshal([]byte(line.Text), &next)
	if err == nil && next.Type == "SessionStart" {
		p.End()
		p.version = next.Version
	} else if p.Idle() {
		p.emit.Doubt(result.CutShort, line.Number, "the report log starts here, after the start of its session")
	}
	if p.Idle() {
		p.running, p.broken = map[string][]*underway{}, map[string]bool{}
	}
	if err == nil {
		err = p.read(&next, line.Number)
	}
	if err != nil || next.Type == "" {
		p.emit.Doubt(result.Damaged, line.Number, "a record of the report log is damaged")
	}
}

func (p *logParser) read(next *record, line int) error {
	repr, err := readLongRepr(next.LongRepr)
	switch next.Type {
	case "CollectReport":
		p.collected(next, repr)
	case "TestReport":
		p.report(next, repr, line)
	case "SubTestReport":
		if next.Outcome == "failed" {
			test := p.find(next, line).test
			conclude(test, failed, "")
			explain(test, repr.message, repr.trace, result.At(line))
		}
	case "SessionFinish":
		p.finish(next.ExitStatus, line)
	}
	return err
}

func (p *logParser) collected(next *record, repr longRepr) {
	if next.Outcome == "passed" || p.broken[next.NodeID] {
		return
	}
	if next.Outcome != "skipped" {
		p.broken[strings.Clone(next.NodeID)] = true
		p.emit.Error(collectionError(next.NodeID, causeOf(repr.trace), repr.trace))
		return
	}
	module := p.names.test(next.NodeID)
	module.File, _, _ = strings.Cut(module.ID, "::")
	conclude(module, skipped, bareReason(repr.message))
	p.emit.Test(module)
}

func (p *logParser) find(next *record, line int) *underway {
	id := withoutGroup(next.NodeID)
	for _, entry := range p.running[id] {
		// The report of a crash names no worker, and another worker may repeat the test.
		if entry.worker == next.Worker || next.When == "???" || entry.retrying && next.When == "setup" {
			entry.worker = next.Worker
			return entry
		}
	}
	entry := &underway{test: p.names.test(id), worker: next.Worker, line: line}
	var file string
	var index *int32
	if readTuple(next.Location, &file, &index) == nil && index != nil && result.SameFile(file, entry.test.File) {
		entry.test.Line = *index + 1
	}
	p.running[id] = append(p.running[id], entry)
	p.emit.Start(entry.test)
	return entry
}

func (p *logParser) report(next *record, repr longRepr, line int) {
	entry := p.find(next, line)
	test, how := entry.test, next.outcome()
	if next.When == "setup" {
		entry.retrying, test.Duration = false, 0
	}
	test.Took(test.Duration + time.Duration(next.Seconds*float64(time.Second)))
	if how == unknown || test.Status == result.Failed {
		test.Span = test.Span.Near(result.At(line))
	} else {
		test.Span = result.At(line).Near(test.Span)
	}
	switch {
	case how == rerun:
		test.AddFailedAttempt(result.Shape{Message: repr.message, Trace: repr.trace})
		retry(test)
		entry.retrying = true
		return
	case entry.retrying && next.When != "???":
		return
	case how.fails():
		conclude(test, how, "")
		explain(test, repr.message, repr.trace, result.At(line))
	case next.WasXFail != nil && how != unknown:
		conclude(test, how, bareReason(*next.WasXFail))
	case how != unknown:
		conclude(test, how, bareReason(repr.message))
	}
	if next.When != "setup" && next.When != "call" {
		p.forget(entry)
		p.emit.Test(test)
	}
}

func (p *logParser) forget(entry *underway) {
	id := entry.test.ID
	if p.running[id] = slices.DeleteFunc(p.running[id], func(other *underway) bool { return other == entry }); len(p.running[id]) == 0 {
		delete(p.running, id)
	}
}

func (p *logParser) finish(status, line int) {
	switch {
	case status == exitInternalError:
		p.emit.Error(result.RunError{Message: "pytest had an internal error"})
	case status == exitInterrupted && len(p.broken) == 0:
		p.emit.Doubt(result.Interrupted, line, "pytest was interrupted")
	}
	p.close(true)
	p.emit.Exit(0, status)
}

func (p *logParser) close(complete bool) {
	unfinished := slices.Concat(slices.Collect(maps.Values(p.running))...)
	slices.SortFunc(unfinished, func(a, b *underway) int { return a.line - b.line })
	for _, entry := range unfinished {
		if entry.test.Status != result.Failed {
			entry.test.Flaky = false
			entry.test.ClearOutcomeText()
			entry.test.MarkUnfinished()
		}
		p.emit.Test(entry.test)
	}
	p.emit.End(result.Ending{Complete: complete, Version: p.version})
	*p = logParser{emit: p.emit}
}

func (p *logParser) End() {
	if !p.Idle() {
		p.close(false)
	}
}
