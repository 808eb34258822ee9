package compare

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/result"
)

// verdictCase is a change of a parser, with the changes that are told of it. Where nothing is proved, want says so.
type verdictCase struct {
	witness             *Witness
	before, after, want string
}

func checkVerdicts(t *testing.T, cases map[string]verdictCase) {
	t.Helper()
	for name, one := range cases {
		var options Options
		if one.witness != nil {
			options.Witnesses = []*Witness{one.witness}
		}
		c := Outputs(printed(t, one.before), printed(t, one.after), options)
		got := told(c)
		if c.Void() != "" {
			got = strings.TrimPrefix(got+", not proved", ", ")
		}
		if got != one.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, one.want)
		}
	}
}

func own(report *result.Report) *Witness { return WitnessOf(OwnReading, report) }

func counting(passed, failed int) *Witness {
	return WitnessOf(RunnerEnding, &result.Report{Counts: result.Counts{Passed: passed, Failed: failed}})
}

func TestAStatusWordIsPartOfTheContract(t *testing.T) {
	w := own(run("a=passed b=failed"))
	list := func(a, b string) string {
		return fmt.Sprintf(`[{"name": "a", "status": %s}, {"name": "b", "status": %s}]`, a, b)
	}
	checkVerdicts(t, map[string]verdictCase{
		"a map":             {w, `{"a": "PASSED", "b": "FAILED"}`, `{"a": "PASS", "b": "ERROR"}`, "changed a, changed b"},
		"only the case":     {nil, `{"a": "PASSED"}`, `{"a": "passed"}`, "changed a"},
		"a list":            {w, list(`true`, `false`), list(`"passed"`, `false`), "changed a"},
		"a map to a list":   {w, `{"a": "ok", "b": "fail"}`, list(`"ok"`, `"fail"`), ""},
		"the key of a list": {w, `{"passed": ["a"], "failed": ["b"]}`, `{"passed": ["a"], "failing": ["b"]}`, "changed b"},
		"a new test":        {w, `{"b": "FAILED"}`, `{"a": "OK", "b": "FAILED"}`, "recovered a"},
		"a word is mended":  {w, `{"a": "ok", "b": "WEIRD"}`, `{"a": "ok", "b": "fail"}`, "recovered b"},
		"but not all words": {w, `{"a": "GOOD", "b": "BAD"}`, `{"a": "PASSED", "b": "FAILED"}`, "changed a, changed b"},
		"the verdict's word": {
			w, `{"passed": 1, "failed": 1, "status": "failed"}`, `{"passed": 1, "failed": 1, "status": "FAIL"}`,
			"changed (status word)",
		},
	})
}

func TestANewPassMustFitAllThatIsKnown(t *testing.T) {
	ending := func(tests string) *Witness {
		return (&Witness{Source: RunnerEnding, Verdict: result.VerdictFailed}).Glimpsing(cut(tests))
	}
	named := own(run("a=passed z=passed b=failed c=failed"))
	checkVerdicts(t, map[string]verdictCase{
		"failures only": {own(quiet("b=failed c=failed", 5)), `{"b": "fail"}`, `{"b": "fail", "c": "ok"}`, "invented c"},
		"a quiet pass":  {own(quiet("b=failed c=failed", 5)), `{"b": "fail"}`, `{"b": "fail", "x": "ok"}`, "added x"},
		"passes that nothing counts": {
			own(with(run(""), func(r *result.Report) { r.Uncounted = result.SetOf(result.Passed) })),
			`{}`, `{"BenchmarkA": "ok"}`, "added BenchmarkA",
		},
		"a run with no pass": {own(run("")), `{}`, `{"a": "ok"}`, "invented a"},
		"too many": {
			counting(1, 2), `{"a": "ok", "b": "fail"}`, `{"a": "ok", "b": "fail", "c": "ok"}`, "invented c",
		},
		"room for it": {
			counting(2, 1), `{"a": "ok", "b": "fail"}`, `{"a": "ok", "b": "fail", "c": "ok"}`, "added c",
		},
		"private ids, and a failure is missing": {named, `{"1": "fail"}`, `{"1": "fail", "2": "ok"}`, "not proved"},
		"private ids, and none is": {
			named, `{"1": "fail", "2": "fail"}`, `{"1": "fail", "2": "fail", "3": "ok"}`, "added 3",
		},
		"an untrusted log": {ending("b=failed c=failed"), `{"b": "fail"}`, `{"b": "fail", "c": "ok"}`, "invented c"},
		"which has the pass": {
			ending("a=passed b=failed c=failed"), `{"b": "fail"}`, `{"a": "ok", "b": "fail"}`, "added a",
		},
		"and confirms nothing": {ending("b=failed c=failed"), `{"b": "fail"}`, `{"b": "fail", "c": "fail"}`, "regressed c"},
		"or has other ids":     {ending("b=failed c=failed"), `{"1": "fail"}`, `{"1": "fail", "2": "ok"}`, "not proved"},
	})
}

func TestTotalsAloneRecoverNoNamedTest(t *testing.T) {
	w := own(run("a=passed b=failed"))
	checkVerdicts(t, map[string]verdictCase{
		"made-up ids":    {w, `{}`, `{"x1": "ok", "x2": "fail"}`, "invented x1, invented x2"},
		"made-up passes": {own(run("a=passed")), `null`, `{"x1": "ok"}`, "invented x1"},
		"the wrong test": {w, `null`, `{"a": "fail", "b": "ok"}`, "invented a, invented b"},
		"a summary blames it": {
			w, `{"passed": 1, "failed": 1}`, `{"passed": 1, "failed": 1, "failures": ["x"]}`, "invented x",
		},
		"no names to go by":      {counting(1, 1), `null`, `{"x1": "ok", "x2": "fail"}`, "added x1, not proved"},
		"private ids, unchanged": {w, `{"1": "ok", "2": "fail"}`, `{"1": "ok", "2": "fail"}`, ""},
		"one turns failed":       {w, `{"1": "ok", "2": "ok"}`, `{"1": "fail", "2": "ok"}`, "not proved"},
		"one turns passed":       {w, `{"1": "fail", "2": "fail"}`, `{"1": "fail", "2": "ok"}`, "not proved"},
		"two trade places":       {w, `{"1": "ok", "2": "fail"}`, `{"1": "fail", "2": "ok"}`, "regressed 1, fixed 2"},
		"totals recover totals":  {w, `{"passed": 0, "failed": 1}`, `{"passed": 1, "failed": 1}`, "recovered (totals)"},
	})
	for _, w := range []*Witness{counting(1, 0), own(quiet("", 1))} {
		output := printed(t, `{"a": "ok"}`)
		if one := Outputs(output, output, Options{Witnesses: []*Witness{w}}).Captures[0]; one.After.Score != nil {
			t.Errorf("a witness that names no test scores %s", one.After.Score)
		}
	}
}

func TestAFieldThatRestatesTheResultIsJudgedWithIt(t *testing.T) {
	w := own(run("a=passed b=passed c=failed"))
	green := func(field string) string { return `{"passed": 2, "failed": 0, ` + field + `}` }
	red := func(field string) string { return `{"passed": 2, "failed": 1, ` + field + `}` }
	cases := map[string]verdictCase{
		"the flag alone":     {w, red(`"green": true`), red(`"green": false`), "recovered green"},
		"and the reverse":    {w, red(`"green": false`), red(`"green": true`), "changed green"},
		"an unknown flag":    {w, red(`"cached": true`), red(`"cached": false`), "changed cached"},
		"a new flag lies":    {w, red(`"x": 1`), red(`"x": 1, "green": true`), "invented green"},
		"all of it reversed": {w, red(`"fine": false`), green(`"fine": true`), "regressed (verdict), regressed (totals)"},
		"no witness":         {nil, green(`"fine": true`), red(`"fine": false`), "regressed (totals)"},
		"a list of failures": {
			w, `{"tests": {"a": "ok", "c": "ok"}, "failures": []}`, `{"tests": {"a": "ok", "c": "fail"}, "failures": ["c"]}`,
			"recovered c, recovered failures[0]",
		},
		"which blames another": {
			w, `{"tests": {"a": "ok", "c": "ok"}, "failures": []}`, `{"tests": {"a": "ok", "c": "fail"}, "failures": ["a"]}`,
			"recovered c, regressed failures[0]",
		},
	}
	for values, class := range map[[3]string]Class{
		{"green", "true", "false"}: Recovered, {"shippable", "true", "false"}: Recovered,
		{"blocked", "false", "true"}: Recovered, {"light", `"green"`, `"red"`}: Recovered,
		{"n", "2", "3"}: Recovered, {"score", "1.0", "0.67"}: Recovered, {"percent", "100", "66"}: Recovered,
		{"exit_code", "0", "2"}: Recovered, {"line", `"2 good, 0 bad"`, `"2 good, 1 bad"`}: Recovered,
		{"green", "false", "true"}: Changed, {"total", "2", "99"}: Changed, {"n", "7", "3"}: Changed,
		{"light", `"red"`, `"green"`}: Changed, {"tool", `"jest"`, `"mocha"`}: Changed, {"score", "1.0", "0.9"}: Changed,
		{"line", `"2 good, 0 bad"`, `"2 fine, 1 bad"`}: Changed, {"green", "true", `"false"`}: Changed,
	} {
		field := func(value string) string { return fmt.Sprintf("%q: %s", values[0], value) }
		want := fmt.Sprintf("recovered (totals), %s %s", class, values[0])
		cases[fmt.Sprint(values)] = verdictCase{w, green(field(values[1])), red(field(values[2])), want}
	}
	checkVerdicts(t, cases)
}

func TestATextIsRecoveredOnlyOnEvidence(t *testing.T) {
	const tax, again, total = `t.go:3: tax is 3`, `t.go:4: tax again`, `t.go:9: total is 7`
	w := own(with(run("TestTax=failed TestTotal=failed TestFine=passed"), func(r *result.Report) {
		r.Tests[0].Edit().Message, r.Tests[1].Edit().Message = tax+"\n"+again, total
		r.Tests[1].Edit().Trace = "printed by total"
	}))
	for _, field := range []string{"message", "trace", "output"} {
		says := func(ofTax, ofTotal string) string {
			return fmt.Sprintf(`{"TestTax": {"status": "fail", %[1]q: %[2]q}, "TestTotal": {"status": "fail", %[1]q: %[3]q}}`,
				field, ofTax, ofTotal)
		}
		const both, taxed, totalled = tax + "\n" + again, "recovered TestTax", "recovered TestTotal"
		right, mixed := says(both, total), says(tax, again+"\n"+total)
		checkVerdicts(t, map[string]verdictCase{
			field + " is sorted out":   {w, mixed, right, taxed + ", " + totalled},
			field + " is mixed":        {w, right, mixed, "changed TestTax, changed TestTotal"},
			field + " with no witness": {nil, mixed, right, "changed TestTax, changed TestTotal"},
			field + " was swapped":     {w, says(total, both), right, taxed + ", " + totalled},
			field + " has no locations": {
				w, says("total is 7", "tax is 3"), says("tax is 3", "total is 7"), taxed + ", " + totalled,
			},
			field + " was joined":       {w, says(both, tax+"; "+total), right, totalled},
			field + " had a pass's log": {w, says(both, "=== NAME  TestFine\nhello\n"+total), right, totalled},
			field + " was cut short":    {w, says("t.go:3: tax", total), right, taxed},
			field + " runs on": {
				w, says("t.go:3: tax", total), says(both+"\nFAIL shop 0.1s", total), "changed TestTax",
			},
			field + " is reworded":       {w, says(both, "7 was the total"), right, "changed TestTotal"},
			field + " loses a prefix":    {w, says(both, "Error: "+total), right, "changed TestTotal"},
			field + " gains a location":  {w, says(both, "total is 7"), right, "changed TestTotal"},
			field + " drops the stray":   {w, mixed, says(tax, total), "changed TestTotal"},
			field + " drops a location":  {w, mixed, says(both, "total is 7"), taxed + ", changed TestTotal"},
			field + " drops its own":     {w, mixed, says(both, "failed"), taxed + ", changed TestTotal"},
			field + " drops its print":   {w, says(both, tax+"\n"+total+"\nprinted by total"), right, "changed TestTotal"},
			field + " is still mixed":    {w, says(both, both+"\n"+total), says(both, tax+"\n"+total), "changed TestTotal"},
			field + " is filled wrongly": {w, says(both, ""), says(both, tax), "changed TestTotal"},
		})
	}
}

func TestAFailedEntryMayStandForAnErrorOutsideTheTests(t *testing.T) {
	const cause = "label/a_test.go:5:2: undefined: print"
	unbuilt := func(tests string, packages ...string) *Witness {
		return own(with(run(tests), func(r *result.Report) {
			for _, name := range packages {
				r.Errors = append(r.Errors, result.RunError{Message: "build failed: " + cause, File: name})
			}
		}))
	}
	w, red := unbuilt("shop/TestA=passed", "shop/label"), unbuilt("TestB=failed", "shop/label")
	failed := func(ids ...string) string {
		return `{"TestA": "ok", "` + strings.Join(ids, `": "fail", "`) + `": "fail"}`
	}
	phantoms, one := failed("FAIL", "shop/label"), failed("[build failed]")
	entry := func(name, message string) string {
		return fmt.Sprintf(`{"name": %q, "status": "fail", "message": %q}`, name, message)
	}
	checkVerdicts(t, map[string]verdictCase{
		"two become one":  {w, phantoms, one, "recovered FAIL, recovered shop/label, recovered [build failed]"},
		"one becomes two": {w, one, phantoms, "lost [build failed], invented FAIL, recovered shop/label"},
		"it is found": {
			w, `{"TestA": "ok"}`, failed("shop/label [build failed]"), "recovered shop/label [build failed]",
		},
		"it is dropped": {w, one, `{"TestA": "ok"}`, "regressed (verdict), lost [build failed]"},
		"though the run stays red": {
			red, `{"TestB": "fail", "[build failed]": "fail"}`, `{"TestB": "fail"}`, "lost [build failed]",
		},
		"a bare name may then go": {
			red, `{"TestB": "fail", "shop/label": "fail"}`, `{"TestB": "fail"}`, "recovered shop/label",
		},
		"it is renamed": {
			w, one, failed("shop/label [build failed]"), "lost [build failed], recovered shop/label [build failed]",
		},
		"a ghost test":    {w, `{"TestA": "ok"}`, failed("shop/label::TestGhost"), "invented shop/label::TestGhost"},
		"another package": {w, `{"TestA": "ok"}`, failed("shop/tax [build failed]"), "invented shop/tax [build failed]"},
		"no such error":   {unbuilt("TestA=passed"), `{"TestA": "ok"}`, one, "invented [build failed]"},
		"a second entry":  {w, one, failed("[build failed]", "shop/label"), "invented shop/label"},
		"two errors, one entry": {
			unbuilt("TestA=passed", "p", "q"), failed("p [build failed]", "q [build failed]"), one,
			"lost p [build failed], lost q [build failed], recovered [build failed]",
		},
		"a line that any failure has": {
			own(with(run("TestB=failed"), func(r *result.Report) {
				r.Tests[0].Edit().Trace, r.Errors = "most recent call", []result.RunError{{Trace: "most recent call\nno module"}}
			})),
			"[" + entry("TestB", "") + "]", "[" + entry("TestB", "") + "," + entry("ghost", "most recent call") + "]",
			"invented ghost",
		},
		"the cause is lost": {
			w, "[" + entry("Failure", "") + "," + entry("label", cause) + "]", "[" + entry("[build failed]", "") + "]",
			"recovered Failure, lost label, recovered [build failed]",
		},
	})
}
