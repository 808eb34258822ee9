package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/sys/shell"
	"runparity/fixtures/live"
)

type matrixDocument struct {
	Parity bool `json:"parity"`
	Cells  []struct {
		Name   string `json:"name"`
		Run    int    `json:"run"`
		Reruns int    `json:"reruns"`
	} `json:"cells"`
	Changes []struct {
		Name       string            `json:"name"`
		Cause      string            `json:"cause"`
		Class      string            `json:"class"`
		Statuses   map[string]string `json:"statuses"`
		Detail     string            `json:"detail"`
		KnownFlaky map[string]int    `json:"knownFlaky"`
	} `json:"changes"`
	Slowdowns []struct {
		Name string `json:"name"`
	} `json:"slowdowns"`
}

// rows lists each change as "name: cause", with the class in place of the cause "baseline".
func (d matrixDocument) rows() string {
	rows := map[string]bool{}
	for _, change := range d.Changes {
		rows[change.Name+": "+strings.Replace(change.Cause, "baseline", change.Class, 1)] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(rows)), "; ")
}

func nodeVariant(t *testing.T, name string, major int) string {
	return name + "=" + shell.Join([]string{live.Node(t, major), "--test"})
}

func TestEightCellsWithOneTerminalTestGiveOneRow(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	dir := live.Suite(t, "terminal")
	got := printed[matrixDocument](invoke(t, dir, "matrix", "--reruns", "1", "-r", "json",
		"--variant", nodeVariant(t, "node22", 22), "--variant", nodeVariant(t, "node25", 25)).exits(1))
	if len(got.Cells) != 8 || got.rows() != "draws a table: single+pty" {
		t.Fatalf("got %+v", got)
	}
	statuses := got.Changes[0].Statuses
	if statuses["single/pty/node25"] != "failed" || statuses["multi/pty/node25"] != "passed" || got.Cells[1].Reruns != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestACrashedFileIsOneRow(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, map[string]string{
		"a.test.js": `const { test } = require("node:test"); test("kept", () => {});`,
		"b.test.js": `const { test } = require("node:test"); if (process.env.OLD) throw new Error("no such module");
			for (const n of [1, 2, 3]) test("lost " + n, () => {});`,
	})
	node := shell.Quote(live.Node(t, 22))
	got := printed[matrixDocument](invoke(t, dir, "matrix", "--tty", "pipe", "--reruns", "0", "-r", "json",
		"--variant", "old=OLD=1 "+node+" --test", "--variant", "new="+node+" --test").exits(1))
	if got.rows() != "b.test.js: old" || !strings.Contains(got.Changes[0].Detail, "3 tests not reached") {
		t.Errorf("got %+v", got)
	}
}

// tapScript prints a TAP run. Each of its lines is a shell command that prints one point.
func tapScript(points ...string) string {
	return fmt.Sprintf("#!/bin/sh\necho 'TAP version 13'\n%s\necho 1..%d\n", strings.Join(points, "\n"), len(points))
}

const everyThirdTime = `printf . >>tries; [ $(($(wc -c <tries) % 3)) = 1 ] && printf 'not '; echo 'ok - coin'`

func TestABaselineMarksATestThatIsKnownToBeFlaky(t *testing.T) {
	t.Parallel()
	dir := repositoryWith(t, map[string]string{"t": tapScript(everyThirdTime), ".gitignore": "tries\n"})
	invoke(t, dir, "run", "--repeat", "3", "--label", "nightly", "--", "./t").exits(1)
	call := invoke(t, dir, "matrix", "--tty", "pipe", "--baseline", "nightly", "-r", "json", "--", "./t").exits(1)
	got := printed[matrixDocument](call)
	if got.rows() != "coin: regressed" {
		t.Fatalf("got %+v", got)
	}
	if known := got.Changes[0].KnownFlaky; known["failures"] != 2 || known["runs"] != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestMergedShardsAreComparedWithTheNightBefore(t *testing.T) {
	t.Parallel()
	dir := repositoryWith(t, tree{"run": "#!/bin/sh\necho 1..$#\ncat \"$@\"\n", "a.t": "ok - a\n", "b.t": "ok - b\n"})
	night := func() {
		inShell(t, dir, `for i in 1 2; do
			runparity --db $i.db matrix --mode single --shard $i/2 --label night --files '*.t' -- ./run {files}
			runparity --db $i.db history export $i.bundle last
		done
		runparity history import 1.bundle; runparity history import 1.bundle 2.bundle`).exits(0)
	}
	compare := []string{"matrix", "--from", "night", "--baseline", "night", "-r", "json"}
	night()
	invoke(t, dir, compare...).exits(2).says("no earlier run")
	night()
	invoke(t, dir, compare...).exits(0)
	live.WriteAll(t, dir, map[string]string{"b.t": "not ok - b\n"})
	night()
	if got := printed[matrixDocument](invoke(t, dir, compare...).exits(1)); got.rows() != "b: regressed" {
		t.Errorf("got %s", got.rows())
	}
}
