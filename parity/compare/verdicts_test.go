package compare

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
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

func TestASecondEntryForATestRecoversNothing(t *testing.T) {
	w := own(with(run("cart/a=passed cart/b=failed"), func(r *result.Report) {
		r.Tests[0].ID, r.Tests[1].ID = "cart.a", "cart.b"
	}))
	unbuilt := own(with(run("a=passed"), func(r *result.Report) {
		r.Errors = []result.RunError{{File: "shop/tax", Message: "build failed: undefined: rate"}}
	}))
	checkVerdicts(t, map[string]verdictCase{
		"a better spelling": {w, `{"b": "fail"}`, `{"b": "fail", "cart.b": "fail"}`, "invented cart.b"},
		"a poorer one":      {w, `{"cart.b": "fail"}`, `{"b": "fail", "cart.b": "fail"}`, "invented b"},
		"beside a wrong one": {
			w, `{"a": "fail", "b": "fail"}`, `{"a": "fail", "b": "fail", "cart.a": "ok"}`, "invented cart.a",
		},
		"unlike its other ids": {
			w, `{"a": "ok", "b": "fail"}`, `{"a": "ok", "b": "fail", "cart.b": "fail"}`, "invented cart.b",
		},
		"the first was unlike them": {
			w, `{"cart.a": "ok", "b": "fail"}`, `{"cart.a": "ok", "b": "fail", "cart.b": "fail"}`, "recovered cart.b",
		},
		"a namesake is no second entry": {
			own(run("cart/b=failed tax/b=failed")), `{"cart.b": "fail"}`, `{"cart.b": "fail", "tax.b": "fail"}`,
			"recovered tax.b",
		},
		"for an error": {
			unbuilt, `{"a": "ok", "shop/tax": "fail"}`, `{"a": "ok", "shop/tax": "fail", "[build failed]": "fail"}`,
			"invented [build failed]",
		},
	})
}

func TestAnIDThatNamesNoTest(t *testing.T) {
	folded := own(with(run("a=passed"), func(r *result.Report) { r.Counts.Skipped = 2 }))
	w := own(with(run("a=passed b=passed c=passed d=passed e=passed"), func(r *result.Report) {
		r.Tests[4].Name = "tea[green leaf]"
	}))
	const usual = `"a": "ok", "b": "ok"`
	checkVerdicts(t, map[string]verdictCase{
		"a count is dropped": {folded, `{"a": "ok", "[2]": "skip"}`, `{"a": "ok"}`, "recovered [2]"},
		"with its place": {
			folded, `{"a": "ok", "[2] t.py:3: no": "skip"}`, `{"a": "ok"}`, "recovered [2] t.py:3: no",
		},
		"or is new":             {folded, `{"a": "ok"}`, `{"a": "ok", "[2]": "skip"}`, "invented [2]"},
		"a place may be a test": {folded, `{"a": "ok", "t.py:3": "skip"}`, `{"a": "ok"}`, "lost t.py:3"},
		"and so may a number":   {folded, `{"a": "ok", "1.2": "skip"}`, `{"a": "ok"}`, "lost 1.2"},
		"a cut id goes":         {w, `{"a": "ok", "tea[green": "ok"}`, `{"a": "ok"}`, "lost tea[green"},
		"a mangled id goes":     {w, `{"a": "ok", "b 3ms": "ok"}`, `{"a": "ok"}`, "lost b 3ms"},
		"a printed line goes":   {w, `{"a": "ok", "connected": "ok"}`, `{"a": "ok"}`, "recovered connected"},
		"two share their damage": {
			w, `{` + usual + `}`, `{` + usual + `, "c -": "ok", "d -": "ok"}`, "invented c -, invented d -",
		},
	})
}

func TestADocstringIsATestsID(t *testing.T) {
	described := func() *result.Report {
		return with(run("a=passed b=failed c=passed d=passed"), func(r *result.Report) {
			for i, docstring := range []string{"Saves.", "Works.", "Works."} {
				r.Tests[i+1].Edit().Description = docstring
			}
		})
	}
	native := NativeWitness(run("a=passed b=failed c=passed d=passed"), described(), false)
	for _, w := range []*Witness{own(described()), native} {
		checkVerdicts(t, map[string]verdictCase{
			"it is found":  {w, `{"a": "ok"}`, `{"a": "ok", "Saves.": "fail"}`, "recovered Saves."},
			"it is mended": {w, `{"Saves.": "ok"}`, `{"Saves.": "fail"}`, "recovered Saves."},
			"it is lost":   {w, `{"b": "fail", "Works.": "ok"}`, `{"b": "fail"}`, "lost Works."},
		})
		if got := scoreOf(t, w, `{"a": "ok", "Saves.": "fail", "Works.": "ok"}`); got != (Score{Right: 3}) {
			t.Errorf("one entry for two tests with one docstring scores %s", got)
		}
	}
}

func TestAParentThatAReportHasAsASuiteIsATest(t *testing.T) {
	const leaves = "parent/a=passed group/b=passed"
	w := NativeWitness(run(leaves), run(leaves+" parent=passed"), false)
	const both = `"a": "ok", "b": "ok"`
	checkVerdicts(t, map[string]verdictCase{
		"it is found":      {w, `{` + both + `}`, `{` + both + `, "parent": "ok"}`, "recovered parent"},
		"it is lost":       {w, `{` + both + `, "parent": "ok"}`, `{` + both + `}`, "lost parent"},
		"a suite is none":  {w, `{` + both + `}`, `{` + both + `, "group": "ok"}`, "invented group"},
		"the totals agree": {w, `{"passed": 2}`, `{"passed": 3}`, "recovered (totals)"},
	})
}

func TestAFieldStaysTheMeasureThatItWas(t *testing.T) {
	w := own(run("a=passed b=passed c=passed d=failed"))
	summary := func(passed int, field string) string {
		return fmt.Sprintf(`{"passed": %d, "failed": 1, %s}`, passed, field)
	}
	was := summary(1, `"pass_rate": 0.5`)
	checkVerdicts(t, map[string]verdictCase{
		"it follows":      {w, was, summary(3, `"pass_rate": 0.75`), "recovered (totals), recovered pass_rate"},
		"the other share": {w, was, summary(3, `"pass_rate": 0.25`), "recovered (totals), changed pass_rate"},
		"a percentage":    {w, was, summary(3, `"pass_rate": 75`), "recovered (totals), changed pass_rate"},
		"a total of passes alone": {
			w, `{"passed": 2, "failed": 0, "total": 2}`, summary(3, `"total": 3`), "recovered (totals), changed total",
		},
	})
}

func TestANewTestMustNotBringAnothersMessage(t *testing.T) {
	w := own(run("a=failed:leaks b=failed:hangs"))
	failure := func(message string) string {
		return fmt.Sprintf(`[{"name": "a", "status": "failed", "message": %q}]`, message)
	}
	checkVerdicts(t, map[string]verdictCase{
		"its own":       {w, `[]`, failure("it leaks"), "recovered a"},
		"its own words": {w, `[]`, failure("see the log"), "recovered a"},
		"another's":     {w, `[]`, failure("hangs"), "invented a"},
	})
}

func TestAnAcceptedResultKeepsItsWords(t *testing.T) {
	output := func(word, verdict string) string {
		return fmt.Sprintf(`{"tests": {"a": %s}, "status": %q}`, word, verdict)
	}
	accepted := func(edit func(*truth.Expect)) []*Witness {
		expect, path := &truth.Expect{}, filepath.Join(t.TempDir(), truth.FileName)
		expect.Accept(printed(t, output("false", "FAILED")))
		edit(expect)
		if err := expect.Save(path); err != nil {
			t.Fatal(err)
		}
		expect, err := truth.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		return []*Witness{WitnessOfTruth(expect, nil)}
	}
	current := accepted(func(*truth.Expect) {})
	older := accepted(func(e *truth.Expect) { e.VerdictWord, e.Tests[0].Word = nil, nil })
	for after, want := range map[string]string{
		output("false", "FAILED"):  "",
		output(`"FAIL"`, "FAILED"): "changed a",
		output("false", "FAIL"):    "changed (status word)",
	} {
		check := func(witnesses []*Witness) string {
			return told(Outputs(external.NoResult(), printed(t, after), Options{Golden: true, Witnesses: witnesses}))
		}
		if got, ofOlder := check(current), check(older); got != want || ofOlder != "" {
			t.Errorf("%s: got %q, want %q; by a file with no words, %q", after, got, want, ofOlder)
		}
	}
	checkVerdicts(t, map[string]verdictCase{
		"the accepted words are back": {
			current[0], output(`"FAIL"`, "FAIL"), output("false", "FAILED"), "recovered a, recovered (status word)",
		},
	})
}

func TestFrozenKeepsATestsFile(t *testing.T) {
	before := printed(t, `[{"name": "a", "status": "ok", "file": "src/a.js"}]`)
	after := printed(t, `[{"name": "a", "status": "ok", "file": "a.js"}]`)
	c := Outputs(before, after, Options{})
	c.Freeze(before, after)
	if got := told(c); got != "added (file)" || !c.Broken() {
		t.Errorf("got %q, broken: %t", got, c.Broken())
	}
}

func TestAMessageThatIsNoLongerMixedBringsNoRubbish(t *testing.T) {
	w := own(run("a=failed:leaks b=failed:hangs"))
	failures := func(a, b string) string {
		const failure = `{"name": %q, "status": "failed", "message": %q}`
		return fmt.Sprintf("["+failure+", "+failure+"]", "a", a, "b", b)
	}
	mixed := failures("step 1\nhangs", "leaks")
	checkVerdicts(t, map[string]verdictCase{
		"its lines move": {w, mixed, failures("leaks", "step 1\nhangs"), "recovered a, recovered b"},
		"a line is new":  {w, mixed, failures("leaks", "hangs\nundefined"), "recovered a, changed b"},
	})
}

func TestBetweenFormatsAParentIsComparedByItsSubtests(t *testing.T) {
	for _, one := range []struct{ junit, console, want string }{
		{"p/a=failed q/b=passed", "p/a=failed p=failed q/b=passed q=passed", ""},
		{"p/a=passed", "p/a=failed p=failed", "regressed p > a"},
		{"p/a=passed", "p/a=passed p=failed", "regressed p"},
		{"p/a=passed p=passed q/b=passed", "p/a=passed p=passed q/b=passed q=passed", "added q"},
	} {
		junit := with(run(one.junit), func(r *result.Report) { r.Format = "junit" })
		forth := Reports(junit, run(one.console), Options{Executions: true})
		back := Reports(run(one.console), junit, Options{Executions: true})
		if got := told(forth); got != one.want || back.Holds() != (one.want == "") {
			t.Errorf("%s to %s: got %q, want %q; and back, %q", one.junit, one.console, got, one.want, told(back))
		}
	}
}

func TestASummaryMayCountAnErrorAsAFailure(t *testing.T) {
	w := own(with(run("a=passed"), func(r *result.Report) { r.Errors = []result.RunError{{Message: "build failed"}} }))
	failing := func(n int) string { return fmt.Sprintf(`{"passed": 1, "failed": %d}`, n) }
	checkVerdicts(t, map[string]verdictCase{
		"it was green":   {w, failing(0), failing(1), "recovered (totals)"},
		"it counted two": {w, failing(2), failing(1), "recovered (totals)"},
		"it counts two":  {w, failing(1), failing(2), "changed (totals)"},
		"it turns green": {w, failing(1), failing(0), "regressed (verdict), recovered (totals)"},
		"there is none":  {own(run("a=passed")), failing(0), failing(1), "regressed (totals)"},
	})
}

func TestNamesakesAreToldApartByAFieldForTheirPackage(t *testing.T) {
	w := own(run("cart/total=failed tax/total=passed"))
	both := func(cart, tax string) string {
		const test = `{"name": "total", "package": %q, "status": %q}`
		return fmt.Sprintf("["+test+", "+test+"]", "cart", cart, "tax", tax)
	}
	checkVerdicts(t, map[string]verdictCase{
		"rightly": {w, `[]`, both("fail", "ok"), "recovered total, recovered total"},
		"swapped": {w, `[]`, both("ok", "fail"), "invented total, invented total"},
		"with none, a set of failures wins": {
			w, `{"passed": ["total"], "failed": []}`, `{"passed": [], "failed": ["total"]}`, "recovered total",
		},
	})
}
