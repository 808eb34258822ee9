package gotestsum_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
	"runparity/adapters/formats/gotest"
	"runparity/adapters/formats/gotestsum"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

func TestRunsBesideGoTest(t *testing.T) {
	const (
		ok      = "✓  cart (5ms)\n"
		bad     = "✖  cart (5ms)\n"
		green   = "\nDONE 2 tests in 0.010s\n"
		red     = "\nDONE 2 tests, 1 failure in 0.010s\n\n"
		rerun   = "\nDONE 2 runs, 3 tests, 1 failure in 0.100s\n"
		section = "\n=== Failed\n=== FAIL: cart TestA (0.00s)\n"
		verbose = "=== RUN   TestB\n--- PASS: TestB (0.00s)\nPASS\nok  \tshop\t0.010s\n"
		unbuilt = "FAIL\tshop [build failed]\n"
		warning = "\n=== Errors\nld: warning: ignoring a library\n\nDONE 2 tests, 1 error in 0.010s\n"
	)
	for name, c := range map[string]struct{ log, want string }{
		"a bare summary":                   {green, "passed: 2 passed"},
		"hidden sections":                  {bad + red, "failed: 1 passed, 1 failed"},
		"and another run":                  {bad + red + ok + green, "failed: 3 passed, 1 failed"},
		"a kill after a failure":           {ok + "✖  stock (5ms)\n", "failed: no tests counted, doubted"},
		"a kill, and another run":          {ok + ok + green, "untrusted: 2 passed, doubted"},
		"a pass is missing":                {"PASS cart.TestA (0.00s)\n" + green, "untrusted: 2 passed, doubted"},
		"a linker warns":                   {ok + warning, "untrusted: 2 passed, doubted"},
		"go test first":                    {verbose + ok + green, "passed: 3 passed"},
		"go test after it":                 {ok + green + verbose, "passed: 3 passed"},
		"go test could not build":          {unbuilt + green, "failed: 2 passed"},
		"DONE counts a test that was lost": {verbose + green, "passed: 2 passed"},
		"a section names one":              {verbose + section + red, "failed: 1 passed, 1 failed"},
		"standard-quiet":                   {"ok  \tshop\t0.010s\n" + green, "passed: 2 passed"},

		"a test of go test prints DONE": {strings.Replace(verbose, "\n", red, 1), "passed: 1 passed"},
		"a rerun that ran nothing": {
			bad + red + ok + section + "\nDONE 2 runs, 2 tests, 1 failure in 0.100s\n", "failed: 1 passed, 1 failed",
		},
		"a rerun under dots": {"[cart]·✖" + red + "·" + section + rerun, "passed: 2 passed"},
		"a rerun under testdox": {
			" ✖ A (0.00s)\n" + red + "cart:\n ✓ A (0.00s)\n" + section + rerun, "passed: 2 passed",
		},
		"the last rerun fails outside its tests": {bad + red + bad + section + rerun, "failed: 2 passed"},
		"a rerun under standard-verbose is killed": {
			"=== RUN   TestA\n--- FAIL: TestA (0.00s)\n" + verbose + red + verbose,
			"failed: 1 passed, 1 failed, doubted",
		},
		"a rerun is killed": {bad + red + ok, "failed: no tests counted, doubted"},
		"a build error before Go 1.24": {
			ok + "\n=== Errors\nstock/a.go:3:2: undefined: x\n\nDONE 2 tests, 1 error in 0.010s\n", "failed: 2 passed",
		},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEachFormatTellsCachedResults(t *testing.T) {
	for _, log := range []string{
		"✓  cart (cached) (coverage: 80.0% of statements)", "PASS cart.TestA (0.00s)\n  PASS Package cart (cached)",
		"ok  \tshop/cart\t(cached)", " 0 tests in 0.000s\n    🖴  cart ·",
	} {
		cached := false
		parser := gotestsum.Around(gotest.Text).New(func(event result.Event) {
			cached = cached || event.Ending != nil && event.Ending.Cached
		})
		for i, text := range strings.Split(log+"\n\nDONE 1 tests in 0.000s", "\n") {
			parser.Line(lines.Line{Text: text, Number: i + 1})
		}
		parser.End()
		if !cached {
			t.Errorf("%q is not cached", log)
		}
	}
}

func TestALargeRunIsNotHeldToItsEnd(t *testing.T) {
	finished := 0
	parser := gotestsum.Around(gotest.Text).New(func(event result.Event) {
		if event.Kind == result.TestFinished {
			finished++
		}
	})
	for i := range 12_000 {
		end := fmt.Sprintf("FAIL\tp%d\t0.1s", i)
		for _, text := range []string{"=== RUN   TestA", "--- FAIL: TestA (0.00s)", "FAIL", end} {
			parser.Line(lines.Line{Text: text})
		}
	}
	if finished < 6000 {
		t.Errorf("only %d of 12,000 tests came out before the end", finished)
	}
}
