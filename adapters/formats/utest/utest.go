// Package utest reads the JSON report of utest, the test framework of ucode.
package utest

import (
	"cmp"
	"fmt"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is the output of utest -r json.
var Format = format.Format{
	Name:       "utest",
	About:      "the JSON report of ucode's utest (-r json)",
	Confidence: result.Exact,
	Carries:    result.Message,
	Cues:       cue.List(`"fatals":`, `"TEST_RESULT"`),
	Sniff:      sniff,
	Decode:     decode,
}

const sniffedBytes = 4 << 10

// { "stats": { "total": 5, "passed": 1, "failed": 1, "errors": 1, "fatals": 0, ...
func sniff(line lines.Line) format.Strength {
	text, isObject := strings.CutPrefix(strings.TrimLeft(line.Text[:min(len(line.Text), sniffedBytes)], " \t"), "{")
	if !isObject {
		return format.None
	}
	switch key, _, _ := strings.Cut(text, ":"); strings.TrimSpace(key) {
	case `"stats"`, `"bundles"`, `"results"`, `"failures"`, `"files"`, `"duration_ms"`, `"seed"`:
		if strings.Contains(text, `"fatals":`) || strings.Contains(text, `"TEST_RESULT"`) {
			return format.Strong
		}
	}
	return format.None
}

type stats struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errors  int `json:"errors"`
	Fatals  int `json:"fatals"`
	Skipped int `json:"skipped"`
	Ignored int `json:"ignored"`
}

// { "event": "TEST_RESULT", "suite": "test/zone_test.uc", "status": "PASS", "error": null, "path": [ { "id": 0, "name": "root" }, ... ] }
type entry struct {
	Event  string `json:"event"`
	File   string `json:"suite"`
	Status string `json:"status"`
	Error  string `json:"error"`
	Path   []struct {
		Name string `json:"name"`
	} `json:"path"`
}

var statuses = map[string]result.Status{
	"PASS": result.Passed, "FAIL": result.Failed, "ERROR": result.Failed, "SKIP": result.Skipped, "IGNORE": result.Skipped,
}

type reader struct {
	emit    result.Emit
	stats   *stats
	statsAt result.Span
	fatals  int
}

func decode(document format.Document, emit result.Emit) error {
	r := &reader{emit: emit}
	err := jsonwalk.Document(document, r.member)
	if err == nil {
		r.emit = emit.At(r.statsAt)
		r.end()
	}
	return err
}

func (r *reader) member(walker jsonwalk.Walker, key string) (err error) {
	switch key {
	case "stats":
		r.statsAt, err = walker.ReadSpan(&r.stats)
		return err
	case "results":
		return walker.Array(func() error { return r.entry(walker) })
	default: // "failures" repeats entries of "results"
		return walker.Skip()
	}
}

func (r *reader) entry(walker jsonwalk.Walker) error {
	var e entry
	span, err := walker.ReadSpan(&e)
	if err != nil {
		return err
	}
	switch e.Event {
	case "FATAL":
		r.fatals++
		message, trace, _ := strings.Cut(e.Error, "\n")
		r.emit.Error(result.RunError{Message: cmp.Or(message, "fatal error"), File: e.File, Trace: trace, Span: span})
	case "TEST_RESULT":
		r.emit.At(span).Test(e.test())
	}
	return nil
}

func (e *entry) test() *result.Test {
	test := &result.Test{File: e.File, Status: statuses[e.Status]}
	for i, step := range e.Path {
		if i == len(e.Path)-1 {
			test.Name = step.Name
		} else if i > 0 || step.Name != "root" {
			test.Suite = append(test.Suite, step.Name)
		}
	}
	if e.Error != "" {
		test.Edit().Message = e.Error
	}
	if e.Status != "PASS" && e.Status != "FAIL" && e.Status != "SKIP" {
		test.Edit().RawStatus = strings.ToLower(e.Status)
	}
	return test
}

func (r *reader) end() {
	if r.stats == nil {
		r.emit.Doubt(result.CutShort, 0, "the utest report has no stats")
		r.emit.End(result.Ending{})
		return
	}
	s := r.stats
	claim := result.Counts{Passed: s.Passed, Failed: s.Failed + s.Errors, Skipped: s.Skipped + s.Ignored}
	if s.Fatals > r.fatals {
		r.emit.Error(result.RunError{Message: fmt.Sprintf("the stats count %d fatal errors, of which the results show %d", s.Fatals, r.fatals)})
	}
	if s.Total != claim.Total() {
		r.emit.Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the stats count %d tests, but %d outcomes", s.Total, claim.Total()))
	}
	r.emit.End(result.Ending{Complete: true, Claim: claim, Stated: result.SetOf(result.Passed, result.Failed, result.Skipped)})
}
