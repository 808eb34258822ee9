package rspec

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/format"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const opening = `{"version"`

// rspec-core 3.12, on the line of whatever an example printed last:
//
//	{"version":"3.12.0","seed":4,"examples":[{"id":"./spec/shelf_spec.rb[1:1]","description":"sorts",...
var documentHead = regexp.MustCompile(`^\{"version": ?"[34]\.\d+\.\d+[\w.]*", ?"(?:seed": ?\d+, ?"(?:examples|messages)|examples|messages)": ?\[`)

func sniffJSON(line lines.Line) format.Strength {
	if at := strings.Index(line.Text, opening); at >= 0 && documentHead.MatchString(line.Text[at:]) {
		return format.Strong
	}
	return format.None
}

type example struct {
	ID              string   `json:"id"`
	Description     string   `json:"description"`
	FullDescription string   `json:"full_description"`
	Status          string   `json:"status"`
	File            string   `json:"file_path"`
	Line            int32    `json:"line_number"`
	Seconds         *float64 `json:"run_time"`
	PendingMessage  string   `json:"pending_message"`
	Exception       struct {
		Class     string   `json:"class"`
		Message   string   `json:"message"`
		Backtrace []string `json:"backtrace"`
	} `json:"exception"`
}

func (e *example) test() *result.Test {
	name := strings.TrimSpace(e.Description)
	test := &result.Test{Name: name, Suite: suiteOf(e.FullDescription, name), ID: e.ID, File: e.File, Line: e.Line}
	// A shared example is written in one file and runs as part of another, which its id names.
	if at := strings.LastIndexByte(e.ID, '['); at > 0 && e.ID[:at] != e.File {
		test.File, test.Line = e.ID[:at], 0
	}
	test.File = strings.TrimPrefix(test.File, "./")
	if e.Seconds != nil {
		test.Took(time.Duration(*e.Seconds * float64(time.Second)))
	}
	switch test.Status, _ = result.ParseStatus(e.Status); {
	case test.Status == result.Failed:
		frames := slices.DeleteFunc(e.Exception.Backtrace, isRSpecFrame)
		test.Detail = failure(e.Exception.Class, ansi.Strip(e.Exception.Message), strings.Join(frames, "\n"))
	case test.Status == result.Pending:
		test.Detail = pendingReason(e.PendingMessage)
	case e.Status == "":
		// It called exit.
		test.MarkUnfinished()
	}
	return test
}

// isRSpecFrame knows the dozens of frames that the console leaves out too.
func isRSpecFrame(frame string) bool {
	return strings.Contains(frame, "/lib/rspec/") || strings.Contains(frame, "/rspec:")
}

// jsonReport reads one document, and never holds more than one example of it.
type jsonReport struct {
	emit       result.Emit
	version    string
	summary    *totals
	summaryAt  result.Span
	errors     int
	unfinished int
}

func decodeJSON(document format.Document, emit result.Emit) error {
	if err := skipToOpening(document); err != nil {
		return err
	}
	report := jsonReport{emit: emit}
	if err := jsonwalk.Document(reopened{document, io.MultiReader(strings.NewReader(opening), document)}, report.member); err != nil {
		return err
	}
	if report.summary == nil {
		return errors.New("it has no summary")
	}
	emit = emit.At(report.summaryAt)
	report.summary.emitUntold(emit, report.errors)
	claim := report.summary.counts()
	claim.Passed, claim.Failed = claim.Passed-report.unfinished, claim.Failed+report.unfinished
	if report.unfinished > 0 {
		emit.Doubt(result.NotAllRan, 0, "RSpec exited within an example")
	}
	emit.End(result.Ending{Complete: true, Claim: claim, Stated: result.AllStatuses, Version: report.version, Restates: true})
	return nil
}

func skipToOpening(document io.Reader) error {
	next := make([]byte, 1)
	for matched := 0; matched < len(opening); {
		switch _, err := io.ReadFull(document, next); {
		case err != nil:
			return err
		case next[0] == opening[matched]:
			matched++
		case next[0] == '{':
			matched = 1
		case matched != 1 || next[0] > ' ':
			matched = 0
		}
	}
	return nil
}

// reopened is a document with the opening that skipToOpening took from it.
type reopened struct {
	format.Document
	whole io.Reader
}

func (r reopened) Read(buffer []byte) (int, error) { return r.whole.Read(buffer) }

func (r *jsonReport) member(walker jsonwalk.Walker, key string) (err error) {
	switch key {
	case "version":
		return walker.Read(&r.version)
	case "summary":
		r.summaryAt, err = walker.ReadSpan(&r.summary)
		return err
	case "messages":
		return walker.Array(func() error { return r.message(walker) })
	case "examples":
		return walker.Array(func() error { return r.example(walker) })
	default:
		return walker.Skip()
	}
}

func (r *jsonReport) message(walker jsonwalk.Walker) error {
	var text string
	span, err := walker.ReadSpan(&text)
	if failure, found := readError(ansi.Strip(text)); found {
		r.errors++
		r.emit.At(span).Error(failure)
	}
	return err
}

func (r *jsonReport) example(walker jsonwalk.Walker) error {
	var read example
	span, err := walker.ReadSpan(&read)
	if err != nil {
		return err
	}
	if read.Status == "" {
		r.unfinished++
	}
	r.emit.At(span).Test(read.test())
	return nil
}
