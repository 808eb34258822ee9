// Package ctrf reads and writes the Common Test Report Format, which is also runparity's own report.
package ctrf

import (
	"fmt"
	"regexp"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is a CTRF document, indented or on one line.
var Format = format.Format{
	Name:       "ctrf",
	About:      "a CTRF report, from runparity or from a runner's CTRF reporter",
	Confidence: result.Exact,
	Cues:       cue.List(`"reportFormat"`, `"results"`),
	Sniff:      sniff,
	Decode:     decode,
}

var (
	// {"reportFormat": "CTRF", "specVersion": "0.0.0", ...      junit-to-ctrf 0.0.14
	declared = regexp.MustCompile(`^"reportFormat"\s*:\s*"CTRF"`)
	// {"results": {"tool": {"name": "jest"}, "summary": ...     reports from before reportFormat
	undeclared = regexp.MustCompile(`^"results"\s*:\s*\{.*(?:"tool"\s*:\s*\{\s*"(?:name|version)"|` +
		`"summary"\s*:\s*\{\s*"(?:tests|passed|failed)"|"tests"\s*:\s*\[\s*\{\s*"(?:name|status|duration)")`)
)

// maxHead is how far past a key the patterns look.
const maxHead = 8 << 10

func sniff(line lines.Line) format.Strength {
	text := strings.TrimLeft(line.Text, " \t")
	if strings.HasPrefix(text, "{") && (holds(text, `"reportFormat"`, declared) || holds(text, `"results"`, undeclared)) {
		return format.Strong
	}
	return format.None
}

func holds(text, key string, pattern *regexp.Regexp) bool {
	at := strings.Index(text, key)
	return at >= 0 && pattern.MatchString(text[at:min(len(text), at+maxHead)])
}

type tool struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

type summary struct {
	Tests    whole   `json:"tests"`
	Passed   whole   `json:"passed"`
	Failed   whole   `json:"failed"`
	Skipped  whole   `json:"skipped"`
	Pending  whole   `json:"pending"`
	Other    whole   `json:"other"`
	Start    float64 `json:"start"`
	Stop     float64 `json:"stop"`
	Duration float64 `json:"duration,omitzero"`
}

func (s *summary) counts() result.Counts {
	return result.Counts{Passed: int(s.Passed), Failed: int(s.Failed), Skipped: int(s.Skipped), Pending: int(s.Pending), Other: int(s.Other)}
}

type reader struct {
	emit      result.Emit
	tool      tool
	summary   *summary
	summaryAt result.Span
	extra     RunExtra
	extraAt   result.Span
	entry     Test // the last one read
	todos     int  // pending tests that the summary counts as other
}

func decode(document format.Document, emit result.Emit) error {
	r := &reader{emit: emit}
	err := jsonwalk.Document(document, func(walker jsonwalk.Walker, key string) error {
		if key != "results" {
			return walker.Skip()
		}
		return walker.Object(func(key string) error { return r.result(walker, key) })
	})
	if err == nil {
		r.emit = emit.At(r.summaryAt)
		r.end()
	}
	return err
}

func (r *reader) result(walker jsonwalk.Walker, key string) (err error) {
	switch key {
	case "tool":
		return walker.Read(&r.tool)
	case "summary":
		r.summaryAt, err = walker.ReadSpan(&r.summary)
		return err
	case "extra":
		r.extraAt, err = walker.ReadSpan(&r.extra)
		return err
	case "tests":
		return walker.Array(func() error { return r.test(walker) })
	default:
		return walker.Skip()
	}
}

func (r *reader) test(walker jsonwalk.Walker) error {
	span, err := walker.ReadSpan(&r.entry)
	if err != nil {
		return err
	}
	test := r.entry.Result()
	test.Span = span
	// jest-ctrf-json-reporter 0.0.9: "status": "other", "rawStatus": "todo"
	if test.Status == result.Other && r.entry.RawStatus == "todo" && r.entry.Extra.Ours.ID == "" {
		test.Status = result.Pending
		r.todos++
	}
	r.emit.Test(test)
	return nil
}

func (r *reader) end() {
	if r.summary == nil {
		r.emit.Doubt(result.CutShort, 0, "the CTRF report has no summary")
		r.emit.End(result.Ending{})
		return
	}
	claim := r.summary.counts().Plus(result.Counts{Pending: r.todos, Other: -r.todos})
	if claim.Total() != int(r.summary.Tests) {
		r.emit.Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the summary says %d tests, but its statuses add up to %d", r.summary.Tests, claim.Total()))
	}
	if r.extra.Run == nil {
		r.emit.End(result.Ending{Complete: true, Claim: claim, Stated: result.AllStatuses, Version: r.tool.Version})
		return
	}
	r.emit.End(r.extra.Restore(r.emit, claim, r.extraAt))
}
