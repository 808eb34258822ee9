package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

type demoComparison struct {
	Parity  bool           `json:"parity"`
	Counts  map[string]int `json:"counts"`
	Changes []struct {
		Class string `json:"class"`
		Name  string `json:"name"`
	} `json:"changes"`
}

func (c demoComparison) names(class string) []string {
	var names []string
	for _, change := range c.Changes {
		if change.Class == class && change.Name != "" {
			names = append(names, change.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func checkDemoRecovers(t *testing.T, call invocation) {
	t.Helper()
	got := printed[demoComparison](call.exits(0))
	maps.DeleteFunc(got.Counts, func(_ string, n int) bool { return n == 0 })
	if !got.Parity || !maps.Equal(got.Counts, map[string]int{"preserved": 2, "recovered": 4}) ||
		!slices.Equal(got.names("recovered"), []string{"basket-3", "basket-4", "ship-1", "ship-2"}) {
		t.Errorf("got %+v", got)
	}
}

func TestDemoRunsFourCellsAndLeavesNothing(t *testing.T) {
	live.Need(t, "tclsh", "awk")
	dir := t.TempDir()
	cmd := program(dir, "demo", "-r", "json")
	cmd.Env = append(os.Environ(), "TMPDIR="+dir, "RUNPARITY_DB="+filepath.Join(dir, "mine.db"))
	checkDemoRecovers(t, finish(t, cmd).prints("single-pipe", "single-pty", "multi-pipe", "multi-pty"))
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestDemoReplaysRecordingsWithoutTclshInAnyAwk(t *testing.T) {
	for _, awk := range []string{"awk", "mawk", "gawk"} {
		bin := t.TempDir()
		live.Need(t, "sh", "awk")
		if _, err := exec.LookPath(awk); err != nil {
			continue
		}
		for name, target := range map[string]string{"sh": "sh", "awk": awk} {
			path, _ := exec.LookPath(target)
			if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
				t.Fatal(err)
			}
		}
		cmd := program(bin, "demo", "-r", "json")
		cmd.Env = append(os.Environ(), "PATH="+bin)
		checkDemoRecovers(t, finish(t, cmd).says("tclsh is not installed"))
	}
}

func TestDemoPrintsCommandsThatWork(t *testing.T) {
	live.Need(t, "sh", "awk")
	dir := t.TempDir()
	var typed []string
	for line := range strings.Lines(invoke(t, dir, "demo", "try it").exits(0).stdout) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			typed = append(typed, command)
		}
	}
	again := inShell(t, dir, strings.Join(typed, ""))
	again.prints("Parity holds: 2 preserved, 4 recovered (in 4 captures)", "What will break it next")
	if len(typed) != 3 {
		t.Errorf("%q printed\n%s", typed, again.stdout)
	}
	invoke(t, dir, "demo", "try it").exits(0)
}

func TestVerifyFailsAFixThatAlsoHarmsASingleLineFailure(t *testing.T) {
	live.Need(t, "sh", "awk")
	for class, harm := range map[string]string{"lost": "/basket-2/d", "changed": `s/"80"/"8"/`} {
		got := printed[demoComparison](invoke(t, live.Path("demo", "project"), "verify", "-r", "json",
			"--before-parser", "awk -f old.awk", "--after-parser", "awk -f new.awk | sed '"+harm+"'", "recordings").exits(1))
		if got.Parity || !slices.Equal(got.names(class), []string{"basket-2"}) || got.Counts["recovered"] != 4 {
			t.Errorf("%s: %+v", class, got)
		}
	}
}
