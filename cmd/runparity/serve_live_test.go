package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"runparity/fixtures/live"
)

func TestEveryServedViewLeadsToTheNextAndKeepsHostileNamesAsText(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	dir := repositoryWith(t, tree{"t": hostileSuite})
	address := serve(t, dir, "serve")
	b.open(address).isSound().shows("runparity run")
	b.open("about:blank") // the overview would load again by itself
	for range 2 {
		invoke(t, dir, "matrix", "--reruns", "0", "--label", "<b>night", "--", "./t").exits(1)
	}
	again := func(texts ...string) { t.Helper(); b.do(chromedp.Reload()).isSound().shows(texts...) }

	b.open(address)
	again("Red", hostileName, "Duration")
	b.follow(hostileName, "test")
	again("It failed in 2 of 4 runs", "runparity flaky --tty pty")
	b.follow("The newest, in run 4", "run")
	again("FAILED", "<img src=x>")
	b.until(`document.querySelector(".chosen > summary > span").textContent`, hostileName).follow("Log, line", "log")
	again("not ok - </script>", "on a pty")
	b.until(`document.querySelector(".log .chosen").innerText.includes("not ok")`, "true").follow(hostileName, "run")
	b.follow("Compare with pipe", "compare")
	again("run 3", "run 4", hostileName)
	b.follow("", "logs")
	again("on a pty")
	b.until(`new Set([...document.querySelectorAll(".log section")].map((log) =>
		Math.round(log.querySelector(".chosen").getBoundingClientRect().top))).size`, "1")
	b.follow("Runs", "runs")
	again("<b>night", "1 of 2 cells")
	b.follow("3-4", "runs")
	again("2 runs made together", "runparity matrix --from 3")
	b.follow("Compare", "compare").isSound().follow("Live", "live").isSound()
	b.open(address+"run?id=99").isSound().shows("There is no run 99", "pruned")
}

// waitingSuite fails a test, and goes on once there is a file named go.
var waitingSuite = tapScript(`printf 'not ok - rounds <img src=x>\n  ---\n  message: off by a cent\n  ...\n'`,
	"echo 'ok - adds'", "until [ -e go ] || [ ! -e t ]; do sleep 0.05; done; echo 'ok - ships'")

func startRun(t *testing.T, dir string) *exec.Cmd {
	t.Helper()
	run := program(dir, "run", "--", "./t")
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Process.Kill(); _ = run.Wait() })
	return run
}

func TestALiveFailureShowsBeforeItsRunEndsWhichThenBecomesTheStoredRun(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	dir := live.Folder(t, tree{"t": waitingSuite})
	b.open(serve(t, dir, "serve"))
	startRun(t, dir)
	b.follow("./t", "live").shows("rounds <img src=x>", "off by a cent", "1 failed").isSound()
	if runs := storedRuns(t, dir); len(runs) > 0 {
		t.Fatalf("the run has ended: %v", runs)
	}
	live.Write(t, dir, "go", "")
	b.shows("FAILED: 2 passed, 1 failed").until(`location.href.endsWith("/run?id=1")`, "true")
}

func TestAnOverviewThatStaysOpenFollowsTheHistory(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	dir := live.Folder(t, tree{"out.tap": greenTAP})
	invoke(t, dir, "run", "--", "cat", "out.tap").exits(0)
	b.open(serve(t, dir, "serve") + "#q=rounds").shows("Green")
	live.Write(t, dir, "out.tap", redTAP)
	invoke(t, dir, "run", "--", "cat", "out.tap").exits(1)
	b.shows("Red: 1 newly failing").until(`document.getElementById("filter").value`, "rounds")
}

func TestAKilledRunShowsAsInterrupted(t *testing.T) {
	t.Parallel()
	live.Slow(t)
	b := newBrowser(t)
	dir := live.Folder(t, tree{"t": waitingSuite})
	b.open(serve(t, dir, "serve") + "live")
	run := startRun(t, dir)
	b.shows("1 failed")
	if err := run.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	b.shows("interrupted")
}

func TestTheDemoServesAHistoryThatItRan(t *testing.T) {
	t.Parallel()
	live.Need(t, "git")
	b := newBrowser(t)
	dir := t.TempDir()
	address := serve(t, dir, "demo", "--serve", "shop")
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("the first line is %q", address)
	}
	b.open(address).isSound().shows("1 newly failing", "1 still failing", "1 flaky", "Flake rate").
		follow("tax is rounded", "test").isSound().shows("runparity bisect")
}
