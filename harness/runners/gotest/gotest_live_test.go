package gotest_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

const (
	cart = "example.com/shop/cart"
	tax  = "example.com/shop/tax"
)

func suite(t *testing.T, args ...string) harness.Suite {
	t.Helper()
	live.Need(t, "go")
	return harness.Suite{Command: append([]string{"go", "test"}, args...),
		Dir: live.Suite(t, "gotest"), Env: []string{"GOFLAGS=", "GOWORK=off"}}
}

func run(t *testing.T, suite harness.Suite, options harness.Options) (report *result.Report, console string) {
	t.Helper()
	var shown strings.Builder
	options.Console = &shown
	execution, err := harness.Run(t.Context(), suite, options)
	if err != nil {
		t.Fatal(err)
	}
	execution.Close()
	return execution.Report, shown.String()
}

// outcomes lists what every format states of the tests.
func outcomes(report *result.Report) []string {
	var listed []string
	for _, test := range report.Tests {
		listed = append(listed, strings.TrimSpace(test.FullName()+" "+test.Status.String()+" "+test.Shape().Message))
	}
	slices.Sort(listed)
	return listed
}

var whole = []string{
	cart + " > Example failed got:\n11\nwant:\n10",
	cart + " > TestNew passed",
	cart + " > TestTotal failed",
	cart + " > TestTotal/empty skipped cart_test.go:16: no cart",
	cart + " > TestTotal/empty_(a|b) passed",
	cart + " > TestTotal/two_items failed cart_test.go:17: total = 7,\n    want 8",
	tax + " > TestNew passed",
}

var pidLine = regexp.MustCompile(`pid \d+`)

func TestModesAreRealAndAgree(t *testing.T) {
	for _, cell := range capture.FullGrid().Cells() {
		report, console := run(t, suite(t, "./..."), harness.Options{Cell: cell})
		if diff := cmp.Diff(whole, outcomes(report)); diff != "" || !report.Trusted() || report.Format != "gotest-json" {
			t.Errorf("%s: %s %q\n%s", cell, report.Format, report.Reasons(), diff)
		}
		pids := slices.Compact(pidLine.FindAllString(console, -1))
		if want := map[capture.Mode]int{capture.Single: 2, capture.Multi: 3}[cell.Mode()]; len(pids) != want {
			t.Errorf("%s ran in %q", cell, pids)
		}
		if strings.Contains(console, `"Action"`) || !strings.Contains(console, "--- FAIL: TestTotal") {
			t.Errorf("%s showed people:\n%s", cell, console)
		}
	}
}

func TestTheConsoleAgreesWithTheEvents(t *testing.T) {
	verbose, _ := run(t, suite(t, "-v", "./..."), harness.Options{})
	if diff := cmp.Diff(whole, outcomes(verbose)); diff != "" || verbose.Format != "gotest-text" {
		t.Errorf("-v, read as %s:\n%s", verbose.Format, diff)
	}
	plain, _ := run(t, suite(t, "./..."), harness.Options{Additions: plan.AddSideOnly})
	if diff := cmp.Diff([]string{whole[0], whole[2], whole[5]}, outcomes(plain)); diff != "" {
		t.Errorf("without -v:\n%s", diff)
	}
}

func TestSelectionIsExact(t *testing.T) {
	all := suite(t, "./...")
	if packages, err := runnertest.Files(t, all); err != nil || !slices.Equal(packages, []string{cart, tax}) {
		t.Errorf("packages %q, %v", packages, err)
	}
	if report, _ := run(t, all, harness.Options{Files: []string{tax}}); !slices.Equal(outcomes(report), whole[6:]) {
		t.Errorf("a package selected %q", outcomes(report))
	}
	report, _ := run(t, all, harness.Options{Tests: []*result.Test{
		{Suite: []string{cart}, Name: "TestTotal/empty_(a|b)"}, {Suite: []string{tax}, Name: "TestNew"},
	}})
	if want := []string{cart + " > TestTotal passed", whole[4], whole[6]}; !slices.Equal(outcomes(report), want) {
		t.Errorf("two tests selected %q", outcomes(report))
	}
	report, _ = run(t, all, harness.Options{Tests: []*result.Test{{Suite: []string{cart}, Name: "TestNe"}}})
	if report.Verdict() != result.VerdictUntrusted {
		t.Errorf("a name that no test has gave %s", report.Verdict())
	}
}

func TestMultiKeepsTheUsersRunAndReportsAPackageThatIsMissing(t *testing.T) {
	report, _ := run(t, suite(t, "./cart", "./absent", "-run", "Tot(al|s)/two"),
		harness.Options{Cell: capture.CellOf(capture.Multi, "")})
	if !slices.Equal(outcomes(report), []string{whole[2], whole[5]}) ||
		len(report.Errors) != 1 || report.Errors[0].File != "./absent" {
		t.Errorf("%q with %+v", outcomes(report), report.Errors)
	}
}
