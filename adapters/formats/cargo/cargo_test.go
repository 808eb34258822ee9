package cargo_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

func heading(hash int) string {
	return fmt.Sprintf("     Running tests/it.rs (target/debug/deps/it-%016x)\n", hash)
}

func summary(word string, passed, failed int) string {
	return fmt.Sprintf("\ntest result: %s. %d passed; %d failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n\n", word, passed, failed)
}

func TestLogs(t *testing.T) {
	const (
		green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted

		complaint = "error: test failed, to rerun pass `--test it`\n"
	)
	pass := "running 1 test\ntest a ... ok\n" + summary("ok", 1, 0)
	fail := "running 1 test\ntest a ... FAILED\n\nfailures:\n\nfailures:\n    a\n" + summary("FAILED", 0, 1)
	for name, c := range map[string]struct {
		log, counts string
		verdict     result.Verdict
		errors      int
	}{
		"a rerun of a binary replaces it":        {heading(1) + fail + complaint + heading(1) + pass, "1 passed", result.VerdictUntrusted, 0},
		"a namesake in another package does not": {heading(1) + fail + complaint + heading(2) + pass, "1 passed, 1 failed", red, 0},
		"nor one without a heading":              {fail + pass, "1 passed, 1 failed", red, 0},
		"summaries alone add up":                 {summary("FAILED", 1, 1) + summary("ok", 2, 0), "3 passed, 1 failed", red, 0},
		"the head is missing":                    {"test b ... ok\n" + summary("ok", 2, 0), "2 passed", unsure, 0},
		"a line is missing":                      {"running 2 tests\ntest b ... ok\n" + summary("ok", 2, 0), "2 passed", unsure, 0},
		"the summary is another's":               {"running 2 tests\ntest b ... ok\n" + summary("ok", 1, 0), "1 passed", unsure, 0},
		"cut after the next heading":             {heading(1) + pass + heading(2), "1 passed", unsure, 0},
		"a harness of its own comes last":        {heading(1) + pass + heading(2) + "all good\n", "1 passed", green, 0},
		"a harness of its own fails":             {heading(1) + pass + heading(2) + complaint, "1 passed", red, 1},
		"a binary crashes after its summary":     {heading(1) + pass + complaint, "1 passed", red, 1},
		"stderr overtakes stdout":                {heading(1) + strings.Replace(fail, "failures:", complaint+heading(2)+"failures:", 1) + pass, "1 passed, 1 failed", red, 0},
		"exit(0) before a red binary, with -q":   {"running 2 tests\n." + "\n" + fail, "1 failed", red, 0},
		"a test runs libtest":                    {"running 1 test\ntest outer ... \n" + fail + "ok\n" + summary("ok", 1, 0), "1 passed", green, 0},
		"a test prints a result line":            {"running 1 test\ntest a ... \ntest ghost ... ok\nok\n" + summary("ok", 1, 0), "1 passed", green, 0},
		"output that ends in ok, then an abort":  {"running 1 test\ntest a ... water is ok\n", "1 failed", red, 0},
		"a slow test never ends":                 {"running 2 tests\ntest a ... ok\ntest b has been running for over 60 seconds\n", "1 passed, 1 failed", red, 0},
		"trybuild's cases are one test": {
			"running 1 test\ntest tests/ui/a.rs ... ok\ntest tests/ui/b.rs [should pass] ... ok\ntest ui ... ok\n" + summary("ok", 1, 0), "1 passed", green, 0,
		},
		"a harness that counts files": {"running 1 test\ntest tests/ui/a.rs ... ok\n" + summary("ok", 1, 0), "1 passed", green, 0},
		"wasm-bindgen-test":           {"running 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 filtered out\n", "1 passed", green, 0},
		"benchmarks": {
			"running 1 test\ntest sums   ... bench:         812 ns/iter (+/- 9)\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 1 measured; 0 filtered out",
			"1 passed", green, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := adapters.Read(strings.NewReader(c.log), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if report.Counts.String() != c.counts || report.Verdict() != c.verdict || len(report.Errors) != c.errors {
				t.Errorf("got %s, %s, %q, %v; want %s, %s", report.Verdict(), report.Counts, report.Reasons(), report.Errors, c.verdict, c.counts)
			}
		})
	}
}

func TestNamesakesKeepTheirOwnOutcomesAndText(t *testing.T) {
	section := func(message string) string {
		return "---- row stdout ----\nthread 'row' panicked at tests/it.rs:1:1:\n" + message + "\n\n"
	}
	log := "running 3 tests\ntest row ... FAILED\ntest row ... ok\ntest row ... FAILED\n\nfailures:\n\n" +
		section("first") + section("second") + "failures:\n    row\n    row\n" + summary("FAILED", 1, 2)
	report, err := adapters.Read(strings.NewReader(log), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, test := range report.Tests {
		got = append(got, test.Status.String()+" "+test.Shape().Message)
	}
	if strings.Join(got, ", ") != "failed first, passed , failed second" || !report.Trusted() {
		t.Errorf("got %q, %q", got, report.Reasons())
	}
}
