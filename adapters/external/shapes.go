package external

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
)

// recognise finds the tests or totals in a JSON value.
func (r Reading) recognise(value any) *Output {
	if value == nil {
		return NoResult()
	}
	run := &runObject{list: testList{Reading: r}}
	if r.isStatusMap(value) {
		run.listed = run.list.addAll(value, result.Other)
		return run.output(value)
	}
	fields, isObject := objectOf(value)
	// Two lists of two ids look like two pairs of an id and a status.
	_, knowsLists := r.Words[listWord(0)]
	switch {
	case knowsLists && run.readByPlace(value):
		run.listed = true
	case isObject && run.read(fields):
	case isObject && run.list.addAll([]any{value}, result.Other): // JSON lines, of which there is one
		run.listed = true
	case !statesVerdict(value) && run.list.addAll(value, result.Other):
		run.listed = true
	case isHollow(value):
		return &Output{Report: &result.Report{}, JSON: value}
	case run.readByPlace(value), run.readByGroup(value):
		run.listed = true
	default:
		return &Output{Kind: Plain, Report: &result.Report{}, JSON: value}
	}
	return run.output(value)
}

// isHollow reports whether a value is only the frame of a result, as {"suites": [], "total": 0} is.
func isHollow(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return isHollow(slices.Collect(maps.Values(value)))
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isHollow(item) })
	default:
		return value == nil || value == "" || value == false || value == jsonvalue.Number("0")
	}
}

// isStatusMap reports whether a value is surely a map of id to status, even with an id such as "name".
func (r Reading) isStatusMap(value any) bool {
	entries, isObject := value.(map[string]any)
	for _, entry := range entries {
		if word, _ := entry.(string); r.statusOf(word) == result.Other {
			return false
		}
	}
	return isObject
}

// statesVerdict keeps {"tool": "jest", "status": "passed"} from being read as two tests.
func statesVerdict(value any) bool {
	fields, _ := objectOf(value)
	return fields.take("status verdict ok success", isScalar)
}

// runObject is an object that holds a run: its tests, its totals, or both.
type runObject struct {
	list     testList
	listed   bool // every test is named
	claim    result.Counts
	stated   result.StatusSet
	report   result.Report
	rest     any
	opinion  bool          // it tells of trust or of errors
	byStatus bool          // it has a list for each status
	said     result.Status // its verdict
	word     any
	notes
}

func (r *runObject) read(fields object) bool {
	r.listed = fields.take("tests results testresults cases testcases entries statuses", func(value any) bool {
		return r.list.addAll(value, result.Other)
	})
	readInner := func(value any) bool {
		inner, ok := objectOf(value)
		return ok && r.read(inner)
	}
	if !r.listed && fields.take("results", readInner) {
		fields.left["results"], r.rest = r.rest, fields.left
		return true
	}
	r.readCounts(fields)
	r.peek(fields)
	var inner object
	if fields.take("summary totals counts stats", func(value any) (ok bool) { inner, ok = objectOf(value); return ok }) {
		r.readCounts(inner)
		r.peek(inner)
		if len(inner.left) > 0 {
			fields.left["summary"] = inner.left
		}
	}
	hasTotals := r.stated.Has(result.Passed) || r.stated.Has(result.Failed) && hasTotal(fields, inner)
	if !r.listed && len(r.list.tests) == 0 && !hasTotals {
		*r = runObject{list: testList{Reading: r.list.Reading}}
		return false
	}
	r.readOpinion(fields)
	r.rest = fields.left
	return true
}

func hasTotal(objects ...object) bool {
	return slices.ContainsFunc(objects, func(o object) bool { return o.keys["total"] != "" || o.keys["tests"] != "" })
}

// readCounts takes numbers such as "passed": 3, and lists such as "failed": ["a"].
func (r *runObject) readCounts(fields object) {
	hadList := r.listed
	for _, key := range slices.Sorted(maps.Keys(fields.keys)) {
		status := countedStatus(key)
		if status == result.Other {
			continue
		}
		fields.take(key, func(value any) bool {
			if isScalar(value) {
				n, err := strconv.Atoi(jsonvalue.Text(value))
				if err == nil && n >= 0 {
					r.claim.Add(status, n)
					r.stated |= result.SetOf(status)
				}
				return err == nil && n >= 0
			}
			_, isList := value.([]any)
			had := len(r.list.tests)
			added := isList && !hadList && key != "errors" && r.list.addAll(value, status)
			for _, test := range r.list.tests[had:] {
				r.list.noteWord(test, fields.keys[key])
			}
			r.listed = r.listed || added && status == result.Passed
			r.byStatus = r.byStatus || added
			return added
		})
	}
}

// readOpinion takes what follows from the tests, so that it is judged with them.
func (r *runObject) readOpinion(fields object) {
	var errors []any
	if fields.take("errors", into(&errors)) {
		r.opinion = true
	}
	for _, text := range errors {
		r.report.Errors = append(r.report.Errors, result.RunError{Message: jsonvalue.Text(text)})
	}
	for _, key := range []string{"summarydetected", "trusted", "complete"} {
		var holds bool
		if fields.take(key, into(&holds)) {
			r.opinion, r.complete = true, holds
			if !holds {
				r.report.Doubt(result.Reported, fields.keys[key]+" is false")
			}
		}
	}
	var whole result.Test
	readVerdict := func(value any) bool {
		isVerdict := Reading{}.setStatus(&whole, value)
		if isVerdict {
			r.word = value
		}
		return isVerdict
	}
	if !fields.take("verdict status success ok result outcome", readVerdict) {
		return
	}
	r.opinion, r.said = true, whole.Status
	switch red := r.claim.Failed > 0 || result.Tally(r.list.tests).Failed > 0 || len(errors) > 0; {
	case whole.Status == result.Failed && !red && r.report.Trusted():
		r.report.Errors = append(r.report.Errors, result.RunError{Message: "the run is said to have failed"})
	case whole.Status == result.Passed && red:
		r.report.Doubt(result.TotalsDisagree, "the run is said to have passed, beside its failures")
	case whole.Status == result.Other:
		r.report.Doubt(result.Reported, fmt.Sprintf("the run is said to be %q", whole.RawStatus()))
	}
}

// contradicts weighs the totals against the list. A list may name no pass at all, as a quiet log does.
func (r *runObject) contradicts(named result.Counts) bool {
	return r.claim.Failed != named.Failed || named.Passed > 0 && r.claim.Passed != named.Passed ||
		r.stated.Has(result.Skipped) && r.claim.Skipped+r.claim.Pending < named.Skipped
}

func (r *runObject) output(value any) *Output {
	report := &r.report
	report.Tests, report.Counts = r.list.tests, result.Tally(r.list.tests)
	report.Format, report.SummaryDetected = "json", r.stated != 0
	named := report.Counts
	for _, status := range result.Statuses {
		// Totals may count as skipped what the list calls pending: that is no unnamed test.
		if !r.listed || r.claim.Total() > named.Total() {
			report.Counts.Add(status, max(0, r.claim.Of(status)-named.Of(status)))
		}
	}
	if r.listed && r.stated.Has(result.Passed) && r.contradicts(named) {
		report.Doubt(result.TotalsDisagree, fmt.Sprintf("the totals say %s, but the list has %s", r.claim, named))
	}
	if named.Other > 0 {
		report.Doubt(result.UnknownOutcome, "some statuses are unknown")
	}
	output := &Output{Kind: Tests, Report: report, JSON: value, Rest: r.rest, Extras: r.list.extras}
	output.Concludes, output.OnePerID = r.opinion || r.listed && r.stated != 0, r.list.isMap
	output.OnePerStatus, output.Words = r.byStatus, r.list.words
	output.Said.Status, output.Said.Word = r.said, r.word
	if !r.listed {
		output.Kind, report.Uncounted = Totals, result.SetOf(result.Passed, result.Skipped, result.Pending)&^r.stated
	}
	output.complete, output.flaws = r.complete, r.flaws(report)
	return output
}
