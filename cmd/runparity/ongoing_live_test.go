//go:build unix

package main

import (
	"bufio"
	"database/sql"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runparity/adapters/sys/disk"
	"runparity/fixtures/live"
	"runparity/history/ongoing"
)

// gated fails a test, and goes on only once the file named by $GATE is there.
const gated = `printf '1..3\nok 1 - adds\nnot ok 2 - rounds\n  ---\n  message: 2 is not 3\n  ...\n'
until [ -e "$GATE" ]; do sleep 0.05; done
echo ok 3 - sums
`

// heldCall is a call of runparity whose suite waits at its gate.
type heldCall struct {
	*exec.Cmd
	*ongoing.Call
	open func()
}

// hold returns once the call shows a failure.
func hold(t *testing.T, dir, history string, args ...string) heldCall {
	t.Helper()
	live.Need(t, "sh")
	gates := t.TempDir()
	held := heldCall{Cmd: program(dir, args...), open: func() { live.Write(t, gates, "open", "") }}
	held.Env = append(os.Environ(), "GATE="+filepath.Join(gates, "open"))
	if err := held.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = held.Process.Kill(), held.Wait() })
	live.Await(t, "a failure", func() bool {
		for _, call := range ongoing.Beside(filepath.Join(dir, history)).Calls() {
			if call.Running() && len(call.Failures) > 0 && call.Failures[0].Message != "" {
				held.Call = call
			}
		}
		return held.Call != nil
	})
	return held
}

const ownHistory = ".runparity/history.db"

// pagesOf serves a project, and returns a way to get a page.
func pagesOf(t *testing.T, dir string) func(address string) string {
	t.Helper()
	server := program(dir, "serve")
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	site, _ := bufio.NewReader(stdout).ReadString('\n')
	return func(address string) string {
		t.Helper()
		answer, err := http.Get(strings.TrimSpace(site) + address)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		page, _ := io.ReadAll(answer.Body)
		_, body, _ := strings.Cut(string(page), "<body>")
		return body
	}
}

func TestAMatrixWhoseGreenCellsDifferIsNotServedAsGreen(t *testing.T) {
	t.Parallel()
	live.Need(t, "sh")
	dir := t.TempDir()
	live.Write(t, dir, "t.sh", "echo ok - adds; if [ -t 1 ]; then echo ok - draws; echo 1..2; else echo 1..1; fi\n")
	invoke(t, dir, "matrix", "--reruns", "0", "--", "sh", "t.sh").exits(1)
	page := pagesOf(t, dir)
	for address, want := range map[string]string{
		"": `<header class="warn">`, "live": "parity failed", "run?id=1": "sh t.sh</a>: failed",
	} {
		if got := page(address); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q:\n%s", address, want, got)
		}
	}
}

func TestAKilledMatrixShowsAsInterrupted(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, tree{"t.sh": gated})
	get := pagesOf(t, dir)
	held := hold(t, dir, ownHistory, "matrix", "--", "env", "MY_TOKEN=hunter2-hunter2", "sh", "t.sh")
	address, file := "live?id="+held.Group, filepath.Join(dir, ".runparity", "live", held.Group)
	mustContain(t, "the page", get(address), []string{"running", "rounds", "2 is not 3", "waiting"})
	if content := disk.Head(file, 10_000); !strings.Contains(content, "MY_TOKEN=masked_MY_TOKEN") {
		t.Errorf("the command is not masked in %s", content)
	}
	_, _ = held.Process.Kill(), held.Wait()
	if err := os.Chtimes(file, time.Time{}, time.Now().Add(-ongoing.Silence)); err != nil {
		t.Fatal(err)
	}
	page := get(address)
	mustContain(t, "the page", page, []string{"interrupted", "2 is not 3", "not started"})
	if strings.Contains(page, "running") || strings.Contains(page, `class="good"`) {
		t.Errorf("it still runs, or is green:\n%s", page)
	}
}

func TestARunStaysLiveUntilALockedHistoryHasTakenIt(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, tree{"t.sh": gated, "green.tap": greenTAP})
	invoke(t, dir, "history", "import", "green.tap").exits(0)
	get, held := pagesOf(t, dir), hold(t, dir, ownHistory, "run", "--", "sh", "t.sh")
	holder, err := sql.Open("sqlite", filepath.Join(dir, ownHistory))
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	if _, err := holder.Exec(writeLock); err != nil {
		t.Fatal(err)
	}
	held.open()
	address := "live?id=" + held.Group
	live.Await(t, "the run's verdict", func() bool {
		return strings.Contains(get(address), `<b class="bad">failed</b> <strong>pipe`)
	})
	_, _ = holder.Close(), held.Wait()
	mustContain(t, "the page", get(address), []string{"FAILED", "run 2"})
	if disk.Exists(dir, ".runparity", "live") {
		t.Error("the folder is left")
	}
}

func TestProgressIsNeitherASourceNorAReport(t *testing.T) {
	t.Parallel()
	const report = `<testsuite tests="1"><testcase name="adds"/></testsuite>`
	files := tree{"t.sh": gated, "green.tap": greenTAP, "report.txt": report}
	for name, dir := range map[string]string{"in git": repositoryWith(t, files), "outside": live.Folder(t, files)} {
		run := []string{"run", "--db", "out/runs.db", "--", "cat", "green.tap"}
		invoke(t, dir, run...).exits(0)
		held := hold(t, dir, "out/runs.db", "run", "--db", "out/runs.db", "--", "sh", "t.sh")
		// Dated in no run, it is no run's output.
		live.Write(t, filepath.Join(dir, "out", "runs.db.runparity-live"), "AHEAD", "{}")
		ahead := filepath.Join(dir, "out", "runs.db.runparity-live", "AHEAD")
		if err := os.Chtimes(ahead, time.Time{}, time.Now().Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
		invoke(t, dir, run...).exits(0)
		if runs := storedRuns(t, dir, "--db", "out/runs.db"); runs[0].Sources != runs[1].Sources || runs[0].Sources == "" {
			t.Errorf("%s: the sources were %q, and are %q", name, runs[1].Sources, runs[0].Sources)
		}
		const writes = "cp report.txt out/a.xml; echo '<testsuite/' > out/runs.db.runparity-live/AHEAD"
		invoke(t, dir, "run", "--db", "out/runs.db", "--results", "out/**/*", "--", "sh", "-c", writes).exits(0)
		held.open()
	}
}

func TestARunIsNoWorseForAFolderThatCannotBeMade(t *testing.T) {
	dir := live.Folder(t, tree{"forge-ci.toml": "[lint]\ncommand = 'true'", ".runparity/live": "a file in the way"})
	if checked := invoke(t, dir, "check").exits(0); strings.Contains(checked.stderr, "live") {
		t.Errorf("it says %s", checked.stderr)
	}
}
