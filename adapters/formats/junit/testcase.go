package junit

import (
	"cmp"
	"strings"

	"runparity/adapters/formats/carry"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// note is a <failure>, an <error> or a <skipped>.
type note struct{ element, kind, message, body string }

func (r *reader) note(start xmlscan.Token) (note, error) {
	read := note{element: start.Name, kind: start.Attributes.Get("type"), message: start.Attributes.Get("message")}
	var err error
	read.body, err = r.content(start)
	return read, err
}

// summary is the message or, where a runner writes none, the text before the stack.
func (n note) summary() string {
	if n.message != "" {
		return n.message
	}
	text, _, _ := strings.Cut(n.body, "\n    at ")
	text, _, _ = strings.Cut(text, "\n\n/")
	return strings.TrimSpace(text)
}

func (n note) runError(subject, file string) result.RunError {
	message, _, _ := strings.Cut(cmp.Or(n.summary(), n.kind, n.element), "\n")
	return result.RunError{Message: message, File: cmp.Or(file, subject), Trace: n.body}
}

// entry is a <testcase> as it was written.
type entry struct {
	test      *result.Test
	classname string
	class     string // PHPUnit's, with its namespace
	status    string // an attribute of googletest, ctest, behave and Ginkgo
	result    string // the like, of googletest and Qt
	timestamp string
	fault     *note // the first; the traces of all are in traces
	faults    int
	traces    lines.Text
	skip      *note
	flake     *note
	output    string
	rider     string // in a report of runparity's own
}

func (r *reader) testcase(start xmlscan.Token, in *scope, seen *tally) error {
	a, first := start.Attributes, r.scanner.Opened()
	e := entry{
		test:      &result.Test{Name: a.Get("name"), File: cmp.Or(a.Get("file"), in.file)},
		classname: a.Get("classname"), class: a.Get("class"), status: a.Get("status"), result: a.Get("result"),
	}
	if r.dialect == googletest {
		e.timestamp = a.Get("timestamp")
	}
	e.test.Line = int32(a.Count("line"))
	if duration, stated := xmlscan.Seconds(a.Get("time")); stated {
		e.test.Took(duration)
	}
	if r.dialect == generic && e.classname == "test" {
		r.dialect = node
	}
	err := r.scanner.Children(start, nil, func(child xmlscan.Token) error {
		if child.Name == "testcase" {
			return r.testcase(child, in, seen)
		}
		return r.readOutcome(child, &e)
	})
	e.test.Span = r.scanner.Since(first)
	// A failure stands even if the file is cut inside it.
	if err == nil || e.fault != nil {
		r.conclude(&e, in, seen)
	}
	return err
}

func (r *reader) readOutcome(child xmlscan.Token, e *entry) error {
	switch child.Name {
	case "failure", "error":
		fault, err := r.note(child)
		if e.faults++; e.fault == nil {
			e.fault = &fault
		} else if !strings.Contains(fault.body, fault.message) {
			e.traces.AddString(fault.message)
		}
		e.traces.AddString(fault.body)
		return err
	case "skipped", "ignored": // the second is TestNG's
		skip, err := r.note(child)
		e.skip = &skip
		return err
	case "flakyFailure", "flakyError":
		flake, err := r.note(child)
		e.flake = &flake
		e.test.AddFailedAttempt(result.Shape{Message: flake.summary(), Trace: flake.body})
		e.test.Retries++
		return err
	case "properties":
		return r.scanner.Children(child, nil, func(property xmlscan.Token) error {
			if property.Attributes.Get("name") == carry.Key {
				e.rider = property.Attributes.Get("value")
			}
			return r.scanner.Discard(property)
		})
	case "rerunFailure", "rerunError":
		e.test.Retries++
	case "system-out", "system-err":
		if e.fault != nil && e.fault.body == "" {
			output, err := r.content(child)
			e.output = strings.TrimSpace(e.output + "\n" + output)
			return err
		}
	}
	return r.scanner.Discard(child)
}

func (r *reader) conclude(e *entry, in *scope, seen *tally) {
	// The mark also stands on a case with a real failure, which only the header then tells.
	if !e.mayFail() {
		seen.faults += e.faults
	}
	if e.fault != nil && e.fault.kind == carry.DoubtMark {
		seen.optional++
		r.emit.At(e.test.Span).Restate(e.fault.message)
		return
	}
	if failure, is := r.dialect.runError(e, in); is {
		seen.optional++
		r.emit.At(e.test.Span).Error(failure)
		return
	}
	test := e.test
	e.decide()
	if test.Status == result.Passed && e.isStub() {
		seen.optional++
		r.emit.At(e.test.Span).Doubt(result.Interrupted, 0, "a case has neither a name nor an outcome, as pytest writes the test in which it was interrupted")
		return
	}
	if test.Status == result.Passed && r.dated && isEpoch(e.timestamp) {
		test.Status = result.Other
		r.unstarted++
	}
	if e.rider == "" {
		r.dialect.adapt(e, in)
	}
	seen.cases++
	seen.children++
	switch test.Status {
	case result.Failed:
		seen.failing++
		if e.faults == 0 {
			seen.faults++
		}
	case result.Skipped, result.Pending:
		seen.skips++
		if e.skip != nil && e.skip.element == "ignored" {
			seen.ignored++
		}
	}
	if test.Retries > 0 && r.dialect != nextest {
		seen.rerun = true
		seen.faults += int(test.Retries)
		seen.optional += int(test.Retries)
	}
	if e.rider != "" {
		carry.Apply(e.rider, test)
	}
	if r.dialect != pytest && r.dialect != jest || e.rider != "" {
		r.finish(test)
		return
	}
	if test.RawStatus() == "error" {
		seen.optional++
	}
	r.held = append(r.held, test)
}

// ctest fails on these, and yet writes them as skipped (CMake 3.25).
var notRunFailures = map[string]bool{
	"Unable to find executable": true, "Required Files Missing": true, "Fixture dependency failed": true,
}

func (e *entry) decide() {
	test := e.test
	switch {
	case e.isPending():
		test.Status, test.Edit().Message = result.Pending, e.skip.message
	case e.isRisky():
		test.Status, test.Edit().RawStatus, test.Edit().Message = result.Passed, "risky", e.fault.summary()
	case e.fault != nil:
		test.Status = result.Failed
		detail := test.Edit()
		detail.Message, detail.Trace = e.fault.summary(), cmp.Or(strings.TrimSpace(e.traces.String()), e.output)
		// gotestsum's message is always this word.
		if detail.Message == "Failed" && strings.HasPrefix(detail.Trace, "=== RUN ") {
			detail.Message = cmp.Or(goLog(detail.Trace), detail.Message)
		}
		if e.fault.element == "error" {
			detail.RawStatus = "error"
		}
	case e.skip != nil:
		test.Status = result.Skipped
		if reason := goLog(e.skip.summary()); reason != "" {
			test.Edit().Message = reason
		}
		if e.status == "notrun" && notRunFailures[e.skip.message] {
			test.Status = result.Failed
		}
	default:
		if test.Status = statusOf(e.status); test.Status == result.Passed || statusOf(e.result) == result.Failed {
			test.Status = statusOf(e.result)
		}
		if test.Flaky = e.flake != nil && test.Status == result.Passed; test.Flaky {
			test.Edit().Shape = result.Shape{Message: e.flake.summary(), Trace: e.flake.body}
		}
	}
}

// <testcase time="0.000" />    pytest 9.1
func (e *entry) isStub() bool { return e.test.Name == "" && e.classname == "" && e.rider == "" }

// The errors that PHPUnit 9 writes for a test which passes, and proves little or breaks a strict setting.
var riskyErrors = map[string]bool{
	"RiskyTestError": true, "OutputError": true, "UnintentionallyCoveredCodeError": true,
	"CoveredCodeNotExecutedException": true, "MissingCoversAnnotationException": true,
}

func (e *entry) isRisky() bool {
	if e.faults != 1 {
		return false
	}
	class, isOwn := strings.CutPrefix(e.fault.kind, `PHPUnit\Framework\`)
	return isOwn && riskyErrors[class]
}

// mayFail knows Catch2's mark on a case with a failed assertion that it forgives.
func (e *entry) mayFail() bool {
	return e.skip != nil && e.skip.message == "TEST_CASE tagged with !mayfail"
}

// Node's todo and Catch2's !mayfail keep their <failure> beside the <skipped>.
func (e *entry) isPending() bool {
	if e.skip == nil {
		return false
	}
	return e.skip.kind == "todo" || e.mayFail() ||
		e.fault == nil && (e.skip.kind == "pytest.xfail" || e.status == "pending")
}

// statusOf reads an attribute of a case that holds no outcome. An unknown word is never a pass.
func statusOf(attribute string) result.Status {
	switch strings.ToLower(attribute) {
	case "", "run", "completed", "ok", "pass", "passed", "success", "successful", "succeeded":
		return result.Passed
	case "fail", "failed", "failure", "error", "errored", "timeout", "timedout", "aborted", "cancelled", "canceled":
		return result.Failed
	case "notrun", "disabled", "skip", "skipped", "ignored", "untested":
		return result.Skipped
	case "pending", "xfail":
		return result.Pending
	default:
		return result.Other
	}
}
