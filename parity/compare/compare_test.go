package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
)

// run builds a trusted report from tests written as suite/name=status, with :message and @file if wanted.
func run(tests string) *result.Report {
	report := &result.Report{SummaryDetected: true, Format: "tap"}
	for entry := range strings.FieldsSeq(tests) {
		entry, file, _ := strings.Cut(entry, "@")
		entry, message, _ := strings.Cut(entry, ":")
		path, word, _ := strings.Cut(entry, "=")
		names := strings.Split(path, "/")
		test := &result.Test{Name: names[len(names)-1], Suite: names[:len(names)-1], File: file}
		test.Status, _ = result.ParseStatus(word)
		test.Edit().Message = message
		report.Tests = append(report.Tests, test)
	}
	report.Counts = result.Tally(report.Tests)
	return report
}

func with(report *result.Report, edit func(*result.Report)) *result.Report {
	edit(report)
	return report
}

func quiet(tests string, passes int) *result.Report {
	return with(run(tests), func(r *result.Report) { r.Counts.Passed += passes })
}

func cut(tests string) *result.Report {
	return with(run(tests), func(r *result.Report) {
		r.SummaryDetected, r.Doubts = false, []result.Doubt{{Kind: result.Reported, Text: "cut short"}}
	})
}

func printed(t *testing.T, json string) *external.Output {
	t.Helper()
	output, err := adapters.ReadOutput(capture.Bytes(json), external.Reading{})
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// told lists the changes as "class name", or "class (field)" for a whole run.
func told(c *Comparison) string {
	var all []string
	for _, change := range c.Changes {
		name := change.Name
		if name == "" {
			name = "(" + change.Fields()[0] + ")"
		}
		all = append(all, fmt.Sprint(change.Class, " ", name))
	}
	return strings.Join(all, ", ")
}

func TestDifferentExecutions(t *testing.T) {
	exit := func(code int) func(*result.Report) { return func(r *result.Report) { r.WeighExit(code) } }
	erred := func(message string) func(*result.Report) {
		return func(r *result.Report) { r.Errors = []result.RunError{{Message: message}} }
	}
	junit := func(r *result.Report) { r.Format = "junit" }
	for name, c := range map[string]struct {
		before, after *result.Report
		want          string
	}{
		"every class without a witness": {
			run("a=failed b=passed c=passed d=passed e=failed:x"),
			run("a=passed b=failed c=skipped e=failed:y f=passed g=failed"),
			"fixed a, regressed b, changed c, lost d, changed e, added f, regressed g",
		},
		"a newly filled field":    {run("a=failed"), run("a=failed:why"), "added a"},
		"an emptied field":        {run("a=failed:why"), run("a=failed"), "changed a"},
		"a test that moves suite": {run("s/a=passed"), run("t/a=passed"), "lost s > a, added t > a"},
		"namesakes by file first": {
			run("a=passed@x a=failed@y"), run("a=failed@x a=passed@y"), "regressed a, fixed a",
		},
		"namesakes by outcome next": {
			run("a=passed a=failed:1 a=failed:2"), run("a=failed:2 a=failed:1 a=passed"), "",
		},
		"a file named only on failure": {run("a=passed a=failed@x"), run("a=passed a=passed"), "fixed a"},
		"one namesake fewer":           {run("a=passed a=passed"), run("a=passed"), "lost a"},
		"suites spelled by another format": {
			run("t.py/A/x=passed t.py/B/x=failed"), with(run("t.B/x=failed t.A/x=passed"), junit), "",
		},
		"and namesakes that swap in them": {
			run("t.py/A/x=passed t.py/B/x=failed"), with(run("t.B/x=passed t.A/x=failed"), junit),
			"regressed t.A > x, fixed t.B > x",
		},
		"quiet passes":                     {run("a=passed b=passed c=failed"), quiet("c=failed", 2), ""},
		"fewer quiet passes":               {run("a=passed b=passed c=failed"), quiet("c=failed", 1), "lost (totals)"},
		"a failure joins the quiet passes": {quiet("c=failed", 2), quiet("", 3), "fixed c"},
		"a failure is gone from a quiet":   {quiet("c=failed", 2), quiet("", 2), "lost c"},
		"a failure is no longer named": {
			run("a=failed"), with(run(""), func(r *result.Report) { r.Counts.Failed = 1 }), "lost a",
		},
		"a quiet pass fails":       {quiet("", 3), quiet("c=failed", 2), "regressed c"},
		"a trusted AFTER confirms": {cut("a=passed"), run("a=passed b=failed"), "recovered b, recovered (trust)"},
		"but never for what BEFORE had": {
			cut("a=failed b=failed:x c=passed"), run("a=passed b=failed:y"),
			"fixed a, changed b, lost c, recovered (trust)",
		},
		"AFTER is cut after the last test": {run("a=passed"), cut("a=passed"), "regressed (trust)"},
		"an error outside tests":           {run("a=passed"), with(run("a=passed"), erred("hook")), "regressed (errors)"},
		"an error with another process id": {
			with(run("a=passed"), erred("pid 12 died")), with(run("a=passed"), erred("pid 34 died")), "",
		},
		"only the exit code turns it red":   {cut("a=passed"), with(cut("a=passed"), exit(1)), "regressed (verdict)"},
		"another exit code of the same red": {with(run("a=failed"), exit(1)), with(run("a=failed"), exit(101)), ""},
	} {
		if got := told(Reports(c.before, c.after, Options{Executions: true})); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWitnessesJudgeTwoParsers(t *testing.T) {
	reading := func(report *result.Report) []*Witness { return []*Witness{WitnessOf(OwnReading, report)} }
	shop := reading(run("s/a=passed s/b=failed:short s/c=failed s/d=pending"))
	approved := WitnessOfTruth(&truth.Expect{Verdict: truth.Verdicts{result.VerdictFailed}, Tests: []truth.Test{
		{Name: "a", Status: result.Failed, Expected: new("3"), Detail: []string{"short"}},
	}}, run("s/a=passed").Tests)
	values := reading(with(run("s/a=failed"), func(r *result.Report) {
		r.Tests[0].Edit().Shape = result.Shape{Expected: "3 jars", Actual: "4 jars"}
	}))
	summary := func(failures string) string { return `{"passed": 1, "failed": 2, "failures": [` + failures + `]}` }
	listed := func(beside string) string { return `{"tests": {"a": "ok", "b": "fail", "d": "skip"}, ` + beside + `}` }
	failure := func(fields string) string { return `[{"name": "s::a", "status": "failed", ` + fields + `}]` }
	for name, c := range map[string]struct {
		witnesses           []*Witness
		before, after, want string
	}{
		"ids in each spelling": {
			shop, `null`, `{"a": "ok", "s::b": "fail", "s > c": "fail", "s.d": "xfail"}`,
			"recovered a, recovered s > c, recovered s.d, recovered s::b",
		},
		"ids as unittest prints them": {
			shop, `{"a (s)": "ok"}`, `{"a (s)": "ok", "b (s)": "ok", "c (s.c)": "fail"}`,
			"invented b (s), recovered c (s.c)",
		},
		"an id that is only near": {
			shop, `{"b": "fail"}`, `{"b": "fail", "s::a ": "ok", "x::c": "fail"}`, "invented s::a , invented x::c",
		},
		"a status mended or broken": {
			shop, `{"a": "fail", "b": "fail", "c": "fail"}`, `{"a": "ok", "b": "ok", "c": "fail"}`,
			"recovered a, regressed b",
		},
		"wrong in another way":    {shop, `{"a": "skip", "b": "fail"}`, `{"a": "todo", "b": "fail"}`, "changed a"},
		"new with a wrong status": {shop, `{"b": "fail"}`, `{"b": "fail", "c": "ok"}`, "invented c"},
		"skipped for pending":     {shop, `{"b": "fail"}`, `{"b": "fail", "d": "skip"}`, "added d"},
		"a phantom is gone":       {shop, `{"b": "fail", "x": "ok"}`, `{"b": "fail"}`, "recovered x"},
		"a failed one, too early": {shop, `{"b": "fail", "x": "fail"}`, `{"b": "fail"}`, "lost x"},
		"and with all failures": {
			shop, `{"b": "fail", "x": "fail"}`, `{"b": "fail", "c": "fail"}`, "recovered x, recovered c",
		},
		"no phantom to a quiet one": {
			reading(quiet("b=failed", 2)), `{"b": "fail", "x": "ok"}`, `{"b": "fail", "y": "ok"}`, "lost x, added y",
		},
		"more than it counts": {
			reading(quiet("b=failed", 1)), `{"b": "fail", "x": "ok"}`, `{"b": "fail", "x": "ok", "y": "ok"}`,
			"invented y",
		},
		"foreign ids, wrong totals": {shop, `{"2": "fail"}`, `{"2": "fail", "3": "fail"}`, "regressed 3"},
		"a summary is mended": {
			shop, `{"passed": 1, "failed": 1}`, `{"passed": 1, "failed": 2}`, "recovered (totals)",
		},
		"its total follows": {
			shop, `{"passed": 1, "failed": 1, "total": 2}`, `{"passed": 1, "failed": 2, "total": 3}`,
			"recovered (totals), recovered total",
		},
		"its total alone changes": {
			shop, `{"passed": 1, "failed": 2, "total": 4}`, `{"passed": 1, "failed": 2, "total": 3}`, "changed total",
		},
		"a summary is broken": {
			shop, `{"passed": 1, "failed": 2}`, `{"passed": 2, "failed": 1}`, "regressed (totals)",
		},
		"a map carries no text": {nil, "1..1\nnot ok 1 - a\n  ---\n  message: why\n  ...\n", `{"a": "fail"}`, ""},
		"a list has lost it": {
			nil, `[{"name": "a", "status": "fail", "message": "why"}]`, `{"a": "fail"}`, "changed a",
		},
		"a summary names no test":    {nil, "1..2\nok 1 - a\nnot ok 2 - b\n", `{"passed": 1, "failed": 1}`, ""},
		"a map has lost their names": {nil, `{"a": "ok"}`, `{"passed": 1, "failed": 0}`, "lost a"},
		"a count is gone": {
			shop, `{"passed": 1, "failed": 2, "skipped": 1}`, `{"passed": 1, "failed": 2}`, "lost (totals)",
		},
		"a count is new": {
			shop, `{"passed": 1, "failed": 2}`, `{"passed": 1, "failed": 2, "skipped": 1}`, "added (totals)",
		},
		"a list loses its summary": {nil, listed(`"passed": 1, "failed": 1`), listed(`"summary": null`), "lost (summary)"},
		"gains one":                {shop, listed(`"summary": null`), listed(`"passed": 1, "failed": 1`), ""},
		"gains a wrong one": {
			reading(run("a=passed b=failed d=skipped")), listed(`"summary": null`), listed(`"passed": 1, "failed": 0`),
			"regressed (trust)",
		},
		"gains one over a quiet log": {
			reading(quiet("b=failed", 2)), `{"tests": []}`, `{"tests": {"b": "fail"}, "passed": 2, "failed": 1}`,
			"recovered b, recovered (totals)",
		},
		"has one wrong in a new way": {
			nil, listed(`"passed": 0, "failed": 1`), listed(`"passed": 1, "failed": 0`), "changed (trust)",
		},
		"counts fewer skips": {
			nil, listed(`"passed": 1, "failed": 1, "skipped": 1`), listed(`"passed": 1, "failed": 1, "skipped": 0`),
			"regressed (trust)",
		},
		"loses its errors": {nil, listed(`"errors": ["hook"]`), listed(`"summary": null`), "lost (errors)"},
		"or gains some":    {nil, listed(`"summary": null`), listed(`"errors": ["hook"]`), "regressed (errors)"},
		"namesakes in two groups": {
			nil, `[{"group": "x", "name": "a", "ok": true}, {"group": "y", "name": "a", "ok": false}]`,
			`[{"group": "y", "name": "a", "ok": true}, {"group": "x", "name": "a", "ok": false}]`, "regressed a, fixed a",
		},
		"a summary is gone":        {shop, `{"passed": 1, "failed": 2}`, `null`, "lost (totals)"},
		"and with no witness":      {nil, `{"passed": 1, "failed": 2}`, `null`, "lost (totals)"},
		"true passes, false green": {shop, `null`, `{"a": "ok"}`, "regressed (verdict), recovered a"},
		"an unknown word":          {nil, `{"a": "ok", "b": "MAYBE"}`, `{"a": "ok", "b": "LATER"}`, "changed b"},
		"the same bytes, no mask": {
			nil, failure(`"message": "took 1ms"`), failure(`"message": "took 2ms"`), "changed s::a",
		},
		"only stamps are ignored": {
			nil, failure(`"at": "2030-01-01T00:00:00Z", "log": "a"`),
			failure(`"log": "b", "at": "2031-01-01T00:00:00Z"`), "changed s::a",
		},
		"beside the totals": {
			nil, `{"passed": 1, "failed": 0, "tool": "a", "time": 1}`,
			`{"passed": 1, "failed": 0, "tool": "b", "time": 1}`, "changed tool",
		},
		"a summary's failure changes": {
			shop, summary(`{"name": "b", "body": "x"}`), summary(`{"name": "b", "body": "y"}`), "changed b",
		},
		"or loses its name": {nil, summary(`"b", "c"`), summary(`"c"`), "lost b"},
		"or all do": {
			shop, summary(`"b", "c"`), `{"passed": 1, "failed": 2, "failures": null}`, "lost b, lost c",
		},
		"even beside a format":      {nil, "1..3\nok 1 - a\nnot ok 2 - b\nnot ok 3 - c\n", summary(`"c"`), "lost b"},
		"or gains it":               {shop, summary(`"c"`), summary(`"b", "c"`), "recovered b"},
		"a list of failures alone":  {shop, `{"failures": []}`, `{"failures": [{"name": "b"}]}`, "recovered b"},
		"a summary without pending": {shop, `null`, `{"passed": 1, "failed": 2, "skipped": 0}`, "recovered (totals)"},
		"or with them as skipped":   {shop, `null`, `{"passed": 1, "failed": 2, "skipped": 1}`, "recovered (totals)"},
		"but no more than that":     {shop, `null`, `{"passed": 1, "failed": 2, "skipped": 2}`, "invented (totals)"},
		"a failure in other JSON": {
			nil, `{"run": {"n": 1, "failed": []}}`, `{"run": {"n": 1, "failed": ["a"], "errors": []}}`,
			"added run.errors, regressed run.failed[0]",
		},
		"a failed entry stood for an error": {
			reading(with(run(""), func(r *result.Report) { r.Errors = []result.RunError{{Message: "t.py did not load"}} })),
			`{"t.py": "ERROR"}`, `{}`, "lost t.py",
		},
		"values are filled in": {
			values, failure(`"message": "x"`), failure(`"message": "x", "expected": "'3 jars'\n", "actual": "4"`),
			"added s::a",
		},
		"the wrong way round": {
			values, failure(`"message": "x"`), failure(`"message": "x", "expected": "4 jars", "actual": "3 jars"`),
			"changed s::a",
		},
		"a test is found with its values": {values, `null`, failure(`"expected": "3 jars"`), "recovered s::a"},
		"or with others":                  {values, `null`, failure(`"expected": "7 jars"`), "invented s::a"},
		"a reading confirms no new text": {
			shop, `[{"id": "b", "status": "failed", "message": "x"}]`,
			`[{"id": "b", "status": "failed", "message": "short"}]`, "changed b",
		},
		"a native report does": {
			[]*Witness{WitnessOf(Native, run("s/a=failed:short"))}, failure(`"message": "x"`),
			failure(`"message": "short"`), "recovered s::a",
		},
		"expect.json does": {
			[]*Witness{approved}, failure(`"expected": "33"`), failure(`"expected": 3`), "recovered s::a",
		},
		"not what it confirmed already": {
			[]*Witness{approved}, failure(`"message": "too short"`), failure(`"message": "short"`), "changed s::a",
		},
		"a field filled wrongly": {
			[]*Witness{approved}, failure(`"message": "short"`), failure(`"message": "short", "expected": "4"`),
			"changed s::a",
		},
		"the strongest witness decides": {
			append([]*Witness{approved}, shop...), `{"s::a": "ok", "x": "fail"}`, `{"s::a": "fail"}`,
			"recovered s::a, recovered x",
		},
	} {
		if got := told(Outputs(printed(t, c.before), printed(t, c.after), Options{Witnesses: c.witnesses})); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAParserThatIsWrongOnBothSidesGetsAWarning(t *testing.T) {
	output := printed(t, `{"a": "ok"}`)
	c := Outputs(output, output, Options{Witnesses: []*Witness{WitnessOf(Native, run("a=passed b=failed"))}})
	one := c.Captures[0]
	warned := one.Contradicted == Native && one.StillGreen == Native
	if !c.Holds() || !warned || *one.After.Score != (Score{Right: 1, Missed: 1}) {
		t.Errorf("%+v", one)
	}
}

func TestGoldenChecksTheFailuresThatASummaryNames(t *testing.T) {
	approved := WitnessOfTruth(&truth.Expect{
		Verdict: truth.Verdicts{result.VerdictFailed}, Counts: map[string]int{"passed": 1, "failed": 1},
		Tests: []truth.Test{{Name: "a", Status: result.Passed}, {Name: "b", Status: result.Failed}},
	}, nil)
	for failures, want := range map[string]string{``: "", `"b"`: "", `"a"`: "regressed a, lost b"} {
		output := printed(t, `{"passed": 1, "failed": 1, "failures": [`+failures+`]}`)
		c := Outputs(external.NoResult(), output, Options{Golden: true, Witnesses: []*Witness{approved}})
		if got := told(c); got != want || want == "" && c.Counts[Preserved] != 2 {
			t.Errorf("%s: %q, %v", failures, got, c.Counts)
		}
	}
}

func TestOrderNeverMattersAndNoFlippedStatusIsHidden(t *testing.T) {
	entry := rapid.StringMatching(`(s/)?[ab]=(passed|failed:[12]|skipped)(@[xy])?`)
	rapid.Check(t, func(t *rapid.T) {
		tests := rapid.SliceOfN(entry, 1, 12).Draw(t, "tests")
		shuffled := rapid.Permutation(tests).Draw(t, "shuffled")
		compared := func() *Comparison {
			return Reports(run(strings.Join(tests, " ")), run(strings.Join(shuffled, " ")), Options{Executions: true})
		}
		if c := compared(); !c.Holds() || c.Counts[Preserved] != len(tests) {
			t.Fatalf("reordered: %s", told(c))
		}
		if at := slices.IndexFunc(shuffled, func(test string) bool { return strings.Contains(test, "passed") }); at >= 0 {
			shuffled[at] = strings.Replace(shuffled[at], "passed", "failed", 1)
			if compared().Holds() {
				t.Fatalf("parity holds with %s", shuffled[at])
			}
		}
	})
}
