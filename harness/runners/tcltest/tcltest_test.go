package tcltest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/sys/shell"
	"runparity/fixtures/live"
	"runparity/harness/runners/plan"
)

func command(dir string, argv ...string) plan.Command {
	return plan.Command{Program: argv[0], Prefix: argv[:1], Args: argv[1:], Dir: dir, Env: []string{optionsVariable + "="}}
}

func TestOptionsJoinTheUsersOwn(t *testing.T) {
	for want, typed := range map[string][]string{
		"tclsh all.tcl -singleproc 1 -verbose 'body pass skip start error'": {"tclsh", "all.tcl"},
		"tclsh8.6 all.tcl -skip x -singleproc 1 -verbose 'pass skip start line'": {
			"tclsh8.6", "all.tcl", "-verb", "lp", "-single", "0", "-skip", "x",
		},
		"tclsh -encoding utf-8 all.tcl -verbose 'start skip pass' -singleproc 1": {
			"tclsh", "-encoding", "utf-8", "all.tcl", "-verbose", "start skip pass",
		},
		"tclsh stock.test -match 'stock-1.*' -verbose 'body pass skip start error'": {
			"tclsh", "stock.test", "-match", "stock-1.*",
		},
	} {
		request := &plan.Request{Command: command(live.Path("suites", "tcltest"), typed...), Mode: capture.Single}
		processes, err := Runner.Processes(t.Context(), request)
		planned := err == nil && len(processes) == 1
		if !planned || shell.Join(processes[0].Argv) != want || processes[0].Env != nil {
			t.Errorf("%q gave %+v, %v", typed, processes, err)
		}
	}
}

func TestOnlyScriptsThatUseTcltestAreRecognisedAndFound(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "tests"), 0o700); err != nil {
		t.Fatal(err)
	}
	for path, source := range map[string]string{
		"tap.tcl": "# unlike tcltest\nputs {ok 1}", "tests/all.tcl": "package require tcltest\ntcltest::runAllTests",
	} {
		live.Write(t, dir, path, source)
	}
	if Runner.Recognises(command(dir, "tclsh", "tap.tcl")) || Runner.Recognises(command(dir, "tclsh")) {
		t.Error("recognised a tclsh that runs no tcltest")
	}
	if got := Runner.Find(dir); !slices.Equal(got, []string{"tclsh", "tests/all.tcl", "-testdir", "tests"}) {
		t.Errorf("found %q", got)
	}
}

func TestListsReadAsPeopleTypeThem(t *testing.T) {
	got := splitList(` -verbose {pass {skip}}  -match "a b" -skip {}`)
	if want := []string{"-verbose", "pass {skip}", "-match", "a b", "-skip", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
