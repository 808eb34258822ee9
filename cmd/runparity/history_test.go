package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

const (
	greenTAP = "TAP version 13\nok 1 - adds\nok 2 - rounds\n1..2\n"
	redTAP   = "TAP version 13\nok 1 - adds\nnot ok 2 - rounds\n1..2\n"
)

func storedRuns(t *testing.T, dir string, args ...string) []listedRun {
	t.Helper()
	return printed[runList](invoke(t, dir, append([]string{"history", "-r", "json"}, args...)...).exits(0)).Runs
}

func TestHistoryTakesLogsAndGivesThemBack(t *testing.T) {
	windows := "\xef\xbb\xbf" + strings.ReplaceAll(redTAP, "\n", "\r\n")
	dir := live.Folder(t, map[string]string{"green.log": greenTAP, "red.log": windows})
	invoke(t, dir, "history", "import", "--label", "base", "--commit", "aaaa", "green.log").exits(0).prints("Imported 1 run.")
	invoke(t, dir, "history", "import", "--commit", "bbbb", "--exit-code", "1", "red.log").exits(0)
	invoke(t, dir, "history", "import", "--label", "base", "--commit", "aaaa", "green.log").exits(0).prints("Imported 0 runs", "already held 1")

	invoke(t, dir, "history").exits(0).prints("1 passed, 1 failed", "base")
	if runs := storedRuns(t, dir, "--verdict", "passed"); len(runs) != 1 || runs[0].ID != 1 || runs[0].Label != "base" {
		t.Errorf("the passed runs are %+v", runs)
	}
	invoke(t, dir, "history", "show", "base").exits(0)
	shown := invoke(t, dir, "history", "show", "last", "-r", "json").exits(1)
	if parsed := invoke(t, dir, "parse", "--exit-code", "1", "red.log", "-r", "json"); shown.stdout != parsed.stdout {
		t.Errorf("show prints\n%s\nand parse\n%s", shown.stdout, parsed.stdout)
	}
	if flagFirst := invoke(t, dir, "history", "-r", "json", "show", "last").exits(1); flagFirst.stdout != shown.stdout {
		t.Errorf("with -r before show it prints %s", flagFirst.stdout)
	}
	invoke(t, dir, "history", "-r", "json", "--limit", "1").exits(0).prints(`"label": ""`)
	if raw := invoke(t, dir, "history", "raw", "2", "--test", "rounds").exits(0); raw.stdout != windows {
		t.Errorf("raw prints %q", raw.stdout)
	}
	invoke(t, dir, "history", "test", "rounds").exits(0).
		prints(".F", "began to fail in run 2 at commit bbbb, after a pass in run 1 at commit aaaa", "runparity history raw 2 --test rounds")
	timeline := printed[testTimeline](invoke(t, dir, "history", "test", "rounds", "-r", "json").exits(0))
	if timeline.Flaky || timeline.Cells[0].FirstFailure.Commit != "bbbb" || len(timeline.Cells[0].Outcomes) != 2 {
		t.Errorf("the timeline is %+v", timeline)
	}

	invoke(t, dir, "history", "export", "out/one.bundle", "base").exits(0).prints("Exported 1 run")
	invoke(t, dir, "--db", "other.db", "history", "import", "out").exits(0).prints("Imported 1 run.")
	invoke(t, dir, "history", "prune", "--older-than", "0d").exits(0).prints("Dropped 1 run", "Kept 1 labelled run")
}

func TestAGreenLogDoesNotHideARedOneOfItsImport(t *testing.T) {
	dir := live.Folder(t, map[string]string{"linux.log": redTAP, "mac.log": greenTAP, "later.log": greenTAP + "# later\n"})
	invoke(t, dir, "history", "import", "--label", "ci", "linux.log", "mac.log").exits(0).says("run 1: failed")
	invoke(t, dir, "history", "import", "--label", "ci", "--gate", "linux.log", "mac.log").exits(1).prints("Imported 0 runs")
	invoke(t, dir, "history", "import", "--label", "ci", "--gate", "mac.log").exits(0)
	invoke(t, dir, "history", "show", "ci").exits(1).prints("PASSED").says("one of 2", "run 1: failed")
	invoke(t, dir, "history", "show", "2").exits(0).says("run 1: failed")
	invoke(t, dir, "history", "prune", "--older-than", "0d", "--labelled").exits(0).prints("Dropped 0 runs")

	invoke(t, dir, "history", "import", "--label", "ci", "later.log").exits(0)
	invoke(t, dir, "history", "show", "ci").exits(0)
	invoke(t, dir, "history", "prune", "--older-than", "0d", "--labelled").exits(0).prints("Dropped 2 runs")
}

func TestHistoryMistakesGetOneLineAndChangeNothing(t *testing.T) {
	dir := live.Folder(t, map[string]string{"green.log": greenTAP, "red.log": redTAP, "notes.txt": "hello\n", "cut.bundle": "PK\x03\x04"})
	invoke(t, dir, "history", "import", "green.log").exits(0)
	path := filepath.Join(dir, ".runparity", "history.db")
	before, _ := os.ReadFile(path)
	for args, want := range map[string]string{
		"shwo":                               `unknown history command "shwo"`,
		"show 9":                             `no stored run is "9"`,
		"show 1 2":                           "takes one RUN",
		"--label x show 1":                   "show takes no --label",
		"--label x test adds":                "leave out a filter",
		"show --verdict failed":              "not defined",
		"raw 1 --side":                       "no native report",
		"raw 1 --capture 2":                  "has 1 capture",
		"test d":                             "fits 2 tests",
		"test nothing":                       "no stored run names",
		"test adds --label x":                "leave out a filter",
		"import":                             "found no file",
		"import missing.log":                 "missing.log",
		"import red.log notes.txt":           "no known format was found",
		"import red.log cut.bundle":          "cut.bundle: the bundle is damaged",
		"import --label 7 red.log":           "could be mistaken",
		"export green.log":                   "is no bundle",
		"export x.bundle --label no":         "no stored run fits",
		"import -":                           "no standard input",
		"-r json=.runparity/history.db":      "would overwrite a database",
		"show -r json=.runparity/history.db": "would overwrite a database",
		"prune":                              "--older-than AGE",
		"prune --older-than 30":              "is no age",
		"prune --older-than=-1d":             "is no age",
		"prune --max-size 500":               "is no size",
		"prune --max-size 1,5GB":             "is no size",
	} {
		call := invoke(t, dir, strings.Fields("history "+args)...).exits(2).says(want)
		if call.stdout != "" || strings.Count(call.stderr, "\n") != 1 {
			t.Errorf("%s prints %q and says %q", args, call.stdout, call.stderr)
		}
	}
	if after, err := os.ReadFile(path); err != nil || !slices.Equal(before, after) {
		t.Errorf("the history changed (%v)", err)
	}
}

func TestCommandsThatReadAHistoryCreateNone(t *testing.T) {
	dir := t.TempDir()
	invoke(t, dir, "history", "-r", "json").exits(0).prints(`"runs": []`).says("no history at")
	invoke(t, dir, "history", "prune", "--max-size", "1MB").exits(0)
	for _, args := range []string{"show last", "raw last", "test a", "export x.bundle", "import missing.bundle"} {
		invoke(t, dir, strings.Fields("history "+args)...).exits(2)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}

func TestStoredNamesCannotDriveTheTerminal(t *testing.T) {
	dir := live.Folder(t, map[string]string{"r.xml": `<testsuite tests="1" failures="1"><testcase name="evil&#x202e;name"><failure message="a&#x202e;b"/></testcase></testsuite>`})
	imported := invoke(t, dir, "history", "import", "--variant", "v\x1b[2J", "--commit", "\x1b[2J", "r.xml").exits(0)
	for _, call := range []invocation{imported, invoke(t, dir, "history", "test", "evil").exits(0), invoke(t, dir, "history", "show").exits(1)} {
		if strings.ContainsAny(call.stdout+call.stderr, "\x1b\u202e") {
			t.Errorf("printed %q and %q", call.stdout, call.stderr)
		}
	}
	_, command, _ := strings.Cut(invoke(t, dir, "history", "test", "evil").stdout, "$ ")
	inShell(t, dir, command).exits(0).prints("<testsuite")
}
