package gotest_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/gotest"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

// withDefaults gives a suite the file that go env -w writes.
func withDefaults(t *testing.T, project harness.Suite, goflags string) harness.Suite {
	t.Helper()
	live.Write(t, project.Dir, "go.env", "GOFLAGS="+goflags+"\n")
	project.Env = append(project.Env, "GOENV="+filepath.Join(project.Dir, "go.env"))
	return project
}

func TestFailfastIsSeenWhereverItIsSet(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	inVariable := suite(t, "./cart")
	inVariable.Env = append(inVariable.Env, "GOFLAGS=-failfast")
	for _, project := range []harness.Suite{
		suite(t, "-failfast", "./cart"), suite(t, "./cart", "-args", "-test.failfast"),
		inVariable, withDefaults(t, suite(t, "./cart"), "-failfast"),
	} {
		live.Write(t, project.Dir, "cart/a_test.go",
			"package cart\nimport \"testing\"\nfunc TestFirst(t *testing.T) { t.Fail() }\n")
		if report := runnertest.RanAll(t, project, harness.Options{}, false); report.Counts.Passed > 0 {
			t.Errorf("%q did not stop", project.Command)
		}
	}
	overruled := withDefaults(t, suite(t, "-failfast=false", "./..."), "-failfast")
	runnertest.RanAll(t, overruled, harness.Options{}, true)
	runnertest.RanAll(t, overruled, harness.Options{Cell: capture.CellOf(capture.Multi, "")}, true)
}

func TestATestThatEndsItsProcessLeavesOthersOut(t *testing.T) {
	t.Parallel()
	project := suite(t, "./tax")
	live.Write(t, project.Dir, "tax/a_test.go", `package tax
import ("os"; "testing")
func TestFails(t *testing.T) { t.Error("no") }
func TestEnds(t *testing.T) { if os.Getenv("END") == "panic" { panic("no") }; os.Exit(1) }
`)
	for _, end := range []string{"END=panic", "END=exit"} {
		project.Env = append(project.Env, end)
		for _, additions := range []plan.Additions{plan.AddAll, plan.AddSideOnly} {
			runnertest.RanAll(t, project, harness.Options{Additions: additions}, false)
		}
	}
}

func TestTheUsersFlagsStayAndNothingIsCached(t *testing.T) {
	t.Parallel()
	project := withDefaults(t, suite(t, "./tax"), "-tags=integration")
	live.Write(t, project.Dir, "tax/tagged_test.go",
		"//go:build integration\npackage tax\nimport \"testing\"\nfunc TestTagged(t *testing.T) {}\n")
	var pids []string
	for _, additions := range []plan.Additions{plan.AddForPipe, plan.AddForPipe} {
		execution := runnertest.Run(t, project, harness.Options{Additions: additions})
		runnertest.Pick(t, execution.Report, tax+" > TestTagged")
		var events strings.Builder
		if err := capture.Copy(&events, execution.Recording.Captures[0].Console); err != nil {
			t.Fatal(err)
		}
		pids = append(pids, pidLine.FindString(events.String()))
	}
	if pids[0] == pids[1] {
		t.Errorf("the second run repeats %q", pids[0])
	}
}

func TestARetryKeepsTheProfile(t *testing.T) {
	t.Parallel()
	project := suite(t, "-coverprofile=cover.out", "./cart")
	live.WriteAll(t, project.Dir, map[string]string{
		"cart/cart.go":      "package cart\nfunc used() int { return 1 }\n",
		"cart/used_test.go": "package cart\nimport \"testing\"\nfunc TestUsed(t *testing.T) { used() }\n",
	})
	runnertest.RetryKeepsReports(t, project, "cover.out")
}

func TestOneShardBuildsThePackagesWithoutTests(t *testing.T) {
	t.Parallel()
	project := suite(t, "-run", "TestNew", "./...")
	live.Write(t, project.Dir, "cmd/shop/main.go", "package main\nfunc main() { missing() }\n")
	files, err := runnertest.Files(t, project)
	if err != nil {
		t.Fatal(err)
	}
	var verdicts []result.Verdict
	for shard := range slices.Chunk(files, 1) {
		verdicts = append(verdicts, runnertest.Run(t, project, harness.Options{Files: shard}).Report.Verdict())
	}
	if !slices.Equal(verdicts, []result.Verdict{result.VerdictFailed, result.VerdictPassed}) {
		t.Errorf("the shards of %q gave %v", files, verdicts)
	}
}

func TestMultiIsRefusedWhereTestMainHidesTheList(t *testing.T) {
	t.Parallel()
	project := suite(t, "./cart")
	live.Write(t, project.Dir, "cart/main_test.go", `package cart
import ("flag"; "testing")
func TestMain(m *testing.M) { if flag.Parse(); flag.Lookup("test.list").Value.String() == "" { m.Run() } }
`)
	runnertest.RefusesMode(t, project, capture.Multi, "TestMain")
}

func TestQuestionsAreNoRuns(t *testing.T) {
	runnertest.Recognises(t, gotest.Runner, "", map[string]bool{
		"go test -c=false": true, "go test -run help": true, "go build ./...": false, "go run test": false,
		"go version": false, "go help test": false, "go test -c ./a": false, "go test ./a -list .": false,
		"go test -h": false, "env GOFLAGS=-n go test": false,
	})
}
