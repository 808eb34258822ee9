package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/sys/disk"
	"runparity/fixtures/live"
	"runparity/parity/check"
	"runparity/parity/parse"
)

// eventsIn lists the whole lines of a stream as "phase:event", with the status or the test's name where there is one.
func eventsIn(t *testing.T, path string) string {
	t.Helper()
	text, _ := os.ReadFile(path)
	var events []string
	for line := range strings.Lines(string(text)) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		event, err := checkevents.Decode(line)
		if err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		if event.Event == checkevents.TestFinished {
			event.Status = strings.ToLower(event.Test.Result().Name)
		}
		events = append(events, strings.TrimSuffix(event.Phase+":"+string(event.Event)+":"+event.Status, ":"))
	}
	return strings.Join(events, " ")
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func TestFreshRepositoriesGiveTestEventsBeforeTheRunEnds(t *testing.T) {
	for sample, needs := range map[string][]string{
		"check-go": {"go", "make"}, "check-python": {"pytest", "just"}, "check-rust": {"cargo"}, "check-js": {"npm"},
	} {
		t.Run(sample, func(t *testing.T) {
			t.Parallel()
			live.Need(t, needs...)
			dir := live.Suite(t, sample)
			live.WriteAll(t, dir, map[string]string{"hold": ""})
			events, done := filepath.Join(dir, ".fg", "check-events.ndjson"), make(chan invocation, 1)
			go func() { done <- invoke(t, dir, "check") }()
			await(t, "the first test", func() bool { return len(done) > 0 || strings.Contains(eventsIn(t, events), "first") })
			if early := eventsIn(t, events); strings.Contains(early, "test:run_finished") {
				t.Errorf("the first test came with the end: %s", early)
			}
			_ = os.Remove(filepath.Join(dir, "hold"))
			(<-done).exits(0).prints("2 passed", "check: passed")
			for _, file := range []string{events, filepath.Join(dir, ".fg", "ctrf.json")} {
				invoke(t, dir, "parse", file).exits(0).prints("2 passed")
			}
		})
	}
}

func forge(commands map[string]string) map[string]string {
	text := ""
	for section, command := range commands {
		text += "[" + section + "]\ncommand = '''" + command + "'''\n"
	}
	return tree{"forge-ci.toml": text, "green": tapScript("echo 'ok - a'"), "skips": tapScript("echo 'ok - b # SKIP'")}
}

func TestAFailedPhaseStopsNoOtherAndNeverCountsInALaterCheck(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, forge(map[string]string{"lint": "echo untidy; exit 3", "test": "./green", "build": "true"}))
	events := filepath.Join(dir, "elsewhere", "events.ndjson")
	check := func(args ...string) invocation {
		cmd := program(dir, append([]string{"check"}, args...)...)
		cmd.Env = append(os.Environ(), check.EventsVariable+"="+events)
		return finish(t, cmd)
	}
	check().exits(1).prints("untidy\n", "ok - a\n", "lint exited with code 3")
	const want = "typecheck:skipped lint:run_started test:run_started e2e:skipped build:run_started " +
		"lint:run_finished:failed test:test_finished:a test:run_finished:passed build:run_finished:passed"
	if got := eventsIn(t, events); got != want {
		t.Errorf("got %s", got)
	}
	invoke(t, dir, "parse", ".fg/ctrf.json").exits(1)

	if out := check("test", "-r", "json").exits(0).says("ok - a\n"); !strings.HasPrefix(out.stdout, "{") {
		t.Errorf("stdout is not the reporter's: %s", out.stdout)
	}
	invoke(t, dir, "parse", "--follow", events).exits(0).prints("1 passed")
	check("build").exits(0)
}

func TestConcurrentCommandsGetAStreamEach(t *testing.T) {
	t.Parallel()
	live.Need(t, "npm", "node")
	// Each test ends only once the other has begun.
	meets := func(own, other, then string) string {
		return `const fs = require('fs'); require('node:test').test('same', async () => { fs.writeFileSync('` + own + `', '');
			while (!fs.existsSync('` + other + `')) await new Promise(go => setTimeout(go, 10)); ` + then + ` })`
	}
	dir := live.Folder(t, map[string]string{
		"package.json": `{"scripts": {
			"test": "npm run api & npm run web & wait", "api": "true && node --test a.js", "web": "node --test b.js"
		}}`,
		"a.js": meets("a", "b", "throw new Error('no')"), "b.js": meets("b", "a", ""),
	})
	invoke(t, dir, "check", "--timeout", "2m", "test").exits(1).prints("1 passed, 1 failed (exact)")
	events := filepath.Join(dir, ".fg", "check-events.ndjson")
	got := eventsIn(t, events)
	if !strings.HasPrefix(got, "test:run_started test:run_started ") || strings.Count(got, "run_finished") != 2 {
		t.Errorf("got %s", got)
	}
	invoke(t, dir, "parse", events).exits(1).prints("1 passed", "1 failed")
}

func TestFollowingOutlastsASilentTest(t *testing.T) {
	t.Parallel()
	const start = `{"v":2,"phase":"test","event":"run_started"}
{"v":2,"phase":"test","event":"output","text":"failed: slow","test":{"name":"slow"}}
`
	const slow = `{"name":"slow","status":"failed","message":"at last"}`
	const end = `{"v":2,"phase":"test","event":"test_finished","test":` + slow + `}
{"v":2,"phase":"test","event":"run_finished","status":"failed"}
`
	dir := live.Folder(t, tree{"events": start})
	done := make(chan invocation, 1)
	go func() { done <- invoke(t, dir, "parse", "--follow", "events") }()
	select {
	case early := <-done:
		t.Fatalf("it gave up on an open stream: %s", early.stdout)
	case <-time.After(2 * parse.FollowQuiet):
	}
	file, err := os.OpenFile(filepath.Join(dir, "events"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, _ = file.WriteString(end)
	if followed := (<-done).exits(1).prints("at last"); strings.Count(followed.stderr, "test: failed slow") != 1 {
		t.Errorf("the failure is not named once: %s", followed.stderr)
	}
}

func TestARunnerInsideAScriptStillNamesItsTests(t *testing.T) {
	t.Parallel()
	live.Need(t, "pytest")
	files := forge(map[string]string{"test": "export A=1; pytest -q"})
	files["test_a.py"] = "def test_hidden(): pass\n"
	dir := live.Folder(t, files)
	invoke(t, dir, "check").exits(0).prints("1 passed (exact)")
	events := filepath.Join(dir, ".fg", "check-events.ndjson")
	if got := eventsIn(t, events); !strings.Contains(got, "test:test_finished:test_hidden") {
		t.Errorf("got %s", got)
	}
}

func TestAnOutputThatBreaksChangesNoResult(t *testing.T) {
	t.Parallel()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	defer full.Close()
	dir := live.Folder(t, forge(map[string]string{"lint": "echo tidy", "test": "./green"}))
	invoke(t, dir, "check", "-r", "events=/dev/full").exits(2).says("reporter events")
	invoke(t, dir, "parse", ".fg/check-events.ndjson").exits(0)

	unread := program(dir, "check")
	unread.Stdout = full
	if err := unread.Run(); err != nil {
		t.Error(err)
	}
}

func TestASecondCheckLeavesARunningOnesEventsAlone(t *testing.T) {
	t.Parallel()
	const waits = "touch began; until [ -e go ]; do sleep 0.05; done"
	dir := live.Folder(t, forge(map[string]string{"lint": waits, "test": "./green"}))
	done := make(chan invocation, 1)
	go func() { done <- invoke(t, dir, "check", "--timeout", "2m") }()
	await(t, "the first check", func() bool { return disk.Exists(dir, "began") })
	second := invoke(t, dir, "check", "test")
	live.WriteAll(t, dir, map[string]string{"go": ""})
	(<-done).exits(0)
	second.exits(2).says("another check")
	invoke(t, dir, "parse", ".fg/check-events.ndjson").exits(0).prints("1 passed")
}
