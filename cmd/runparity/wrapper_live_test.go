package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func ranIn(t *testing.T, dir string) string {
	t.Helper()
	path := filepath.Join(dir, "ran.txt")
	text, _ := os.ReadFile(path)
	_ = os.Remove(path)
	return strings.Join(strings.Fields(string(text)), " ")
}

// pyFailsOnce needs noteInPython before it.
const pyFailsOnce = `def test_once():
    note('once')
    assert open('ran.txt').read().count('once') > 1
`

func TestModesAreRealBehindMake(t *testing.T) {
	t.Parallel()
	live.Need(t, "make", "node")
	notesProcess := `process.env.SEEN = process.pid;`
	dir := live.Folder(t, tree{
		"Makefile": "test:\n\tnode --test a.js b.js\n",
		"a.js":     notesProcess + nodeTest("a"), "b.js": notesProcess + nodeTest("b"),
	})
	for mode, apart := range map[string]bool{"single": false, "multi": true} {
		invoke(t, dir, "run", "--mode", mode, "--", "make", "test").exits(0).says("attached to node")
		if ran := strings.Fields(ranIn(t, dir)); len(ran) != 4 || (ran[1] != ran[3]) != apart {
			t.Errorf("%s: %q", mode, ran)
		}
	}
	invoke(t, dir, "matrix", "--", "make", "test").exits(0).says("single/pipe (2 passed)", "multi/pty (2 passed)")
}

func TestARetryBehindAWrapperPicksItsTestsAndReachesTheNextRunner(t *testing.T) {
	t.Parallel()
	live.Need(t, "pytest", "bats")
	dir := live.Folder(t, tree{
		"test.sh":     "#!/bin/sh\nbats before.bats && pytest -q && bats after.bats\n",
		"before.bats": batsTest("before"), "test_a.py": pyTest("steady") + pyFailsOnce, "after.bats": batsTest("after"),
	})
	invoke(t, dir, "run", "--retries", "1", "--", "./test.sh").exits(0).prints("4 passed", "flaky")
	if ran := ranIn(t, dir); ran != "before steady once once after" {
		t.Errorf("ran %s", ran)
	}
}

func TestAFailFastStopIsNeverRetriedIntoAPass(t *testing.T) {
	t.Parallel()
	live.Need(t, "make", "pytest")
	dir := live.Folder(t, tree{
		"Makefile":        "test:\n\tpytest -c ci/settings.ini --rootdir . test_a.py\n",
		"ci/settings.ini": "[pytest]\naddopts = -x\n",
		"test_a.py":       noteInPython + pyFailsOnce + "def test_bad(): note('bad')\n",
	})
	invoke(t, dir, "run", "--retries", "1", "--", "make", "test").exits(1).prints("test_bad")
}

func TestShardsBehindAWrapperCoverEveryRunnerOnce(t *testing.T) {
	t.Parallel()
	live.Need(t, "node", "bats")
	dir := live.Folder(t, tree{
		"test.sh": "#!/bin/sh\nnode --test a.js b.js c.js && bats d.bats\n",
		"a.js":    nodeTest("a"), "b.js": nodeTest("b"), "c.js": nodeTest("c"), "d.bats": batsTest("d"),
		"mixed.sh": "#!/bin/sh\nbats d.bats; echo 1..1; echo ok 1 - elsewhere\n",
	})
	for _, shard := range []string{"1/2", "2/2"} {
		invoke(t, dir, "run", "--shard", shard, "--", "./test.sh").exits(0)
	}
	if ran := slices.Sorted(slices.Values(strings.Fields(ranIn(t, dir)))); strings.Join(ran, " ") != "a b c d" {
		t.Errorf("ran %q", ran)
	}
	invoke(t, dir, "run", "--shard", "1/1", "--", "./mixed.sh").exits(2).says("cannot be sharded")
}

func TestFlakyNamesAPolluterBehindMake(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	live.Need(t, "make", "pytest")
	dir := live.Folder(t, tree{
		"Makefile": "test:\n\tcd api && SHOP=open pytest -q\n",
		"api/test_a.py": `import os
cart = []
def test_fills(): cart.append(os.environ['SHOP'])
def test_is_empty(): assert not cart
`,
	})
	found := invoke(t, dir, "flaky", "--repeat", "1", "--", "make", "test").exits(1).prints("test_fills")
	at := strings.Index(found.stdout, "cd ./api && env SHOP=open pytest")
	if at < 0 {
		t.Fatalf("no command of the runner's own:\n%s", found.stdout)
	}
	line, _, _ := strings.Cut(found.stdout[at:], "\n")
	inShell(t, dir, line).exits(1).prints("1 failed, 1 passed")
}

func TestASignalForAShimReachesItsRunner(t *testing.T) {
	t.Parallel()
	live.Need(t, "node")
	dir := live.Folder(t, tree{
		"test.sh": "#!/bin/sh\nnode --test a.js &\nuntil [ -e began ]; do sleep .05; done; kill $!; wait\n",
		"a.js": `require('node:test').test('hangs', async () => {
			require('fs').writeFileSync('began', '');
			await new Promise(go => setTimeout(go, 1e5));
		})`,
	})
	killed := invoke(t, dir, "run", "--timeout", "1m", "--", "./test.sh")
	if killed.code == 0 || strings.Contains(killed.stdout, "timed out") {
		t.Errorf("a runner that its script killed gives:\n%s", killed.stdout)
	}
}

func TestAHiddenFailureIsStillRedWhenItsCaptureIsReadAgain(t *testing.T) {
	t.Parallel()
	live.Need(t, "bats")
	dir := live.Folder(t, tree{
		"test.sh":  "#!/bin/sh\nbats bad.bats >log; bats good.bats\n",
		"bad.bats": batsTest("bad"), "good.bats": batsTest("good"),
	})
	invoke(t, dir, "run", "--save", "saved", "--", "./test.sh").exits(1).prints("1 passed", "1 failed")
	saved, _ := filepath.Glob(filepath.Join(dir, "saved", "*"))
	again := invoke(t, dir, "diff", "-r", "json", "last", saved[0])
	if !strings.Contains(again.stdout, "the console does not show") {
		t.Errorf("the saved capture hides the failure:\n%s%s", again.stdout, again.stderr)
	}
}

func TestAVersionManagerThatHandsACallBackDoesNotLoop(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, tree{
		"manager/go": `#!/bin/sh
for dir in $(echo $PATH | tr : ' '); do
	[ $dir/go != $0 -a -x $dir/go ] && exec $dir/go "$@"
done
`,
		"system/go": "#!/bin/sh\necho 1..1; echo ok 1 - the system has it\n",
		"test.sh":   "#!/bin/sh\ngo version\n",
	})
	run := program(dir, "run", "--timeout", "1m", "--", "./test.sh")
	run.Env = append(os.Environ(), "PATH="+dir+"/manager:"+dir+"/system:/usr/bin:/bin")
	finish(t, run).exits(0).prints("1 passed")
}

func TestNoSecretIsStoredOrShown(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	live.Need(t, "make", "node")
	const token, password, plain = "tok-0123456789", "hunter2hunter2", "a-plain-value"
	// In two halves, so that the Makefile itself does not hold the password.
	database := "postgres://shop:" + password[:7] + "$$(echo " + password[7:] + ")@db/shop"
	dir := live.Folder(t, tree{
		"runparity.toml": `[suites.line]
command = 'env KEY=$API_TOKEN NAME=$SHOP_NAME node --test a.js'
[suites.recipe]
command = 'make test'
`,
		"Makefile": "test:\n\t@KEY=$$API_TOKEN DATABASE_URL=" + database + " node --test a.js\n",
		"a.js": `require('node:test').test('connects', () => {
			console.log(process.env.KEY);
			throw new Error(process.env.KEY + ' ' + process.env.DATABASE_URL);
		})`,
	})
	var shown strings.Builder
	for _, args := range [][]string{
		{"run", "--save", "saved", "-r", "junit=line.xml", "line"}, {"run", "--save", "saved", "-r", "raw", "recipe"},
		{"check"}, {"run", "--verbose", "line"}, {"run", "--verbose", "recipe"},
		{"flaky", "--repeat", "1", "--suite", "line"}, {"flaky", "--repeat", "1", "--suite", "recipe"},
		{"matrix", "--mode", "multi", "-r", "markdown", "line"},
		{"history", "list"}, {"history", "raw", "1"}, {"history", "raw", "2"},
	} {
		call := program(dir, args...)
		call.Env = append(os.Environ(), "API_TOKEN="+token, "SHOP_NAME="+plain)
		done := finish(t, call)
		shown.WriteString(done.stdout + done.stderr)
	}
	placeholders := []string{"KEY=$API_TOKEN NAME=$SHOP_NAME", "masked_API_TOKEN", "masked_DATABASE_URL"}
	mustContain(t, "the output", shown.String(), placeholders)
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		shown.Write(text)
		return nil
	})
	for _, value := range []string{token, password, plain} {
		if at := strings.Index(shown.String(), value); at >= 0 {
			t.Errorf("%s leaks: %q", value, shown.String()[max(0, at-200):at])
		}
	}
}

func TestWhatAScriptHidesOrLeavesBehindIsNoPass(t *testing.T) {
	t.Parallel()
	live.Need(t, "bats")
	const smoke = "echo 1..2; echo ok 1 - smoke; echo ok 2 - fire"
	const leak = "==7==ERROR: LeakSanitizer: detected memory leaks"
	for name, c := range map[string]struct {
		script, shows string
		code          int
	}{
		"a failure in a variable":     {"out=$(bats bad.bats 2>&1); " + smoke, "its output was hidden", 3},
		"a failure in the null file":  {"bats bad.bats >/dev/null 2>&1; " + smoke, "its output was hidden", 3},
		"a line that ends in an echo": {"bats good.bats >log; echo 1..1; echo not ok 1 good", "1 failed", 1},
		"a crash after a runner":      {"bats good.bats; echo '" + leak + "'", "a sanitizer's report", 1},
		"but not one before it":       {"echo Segmentation fault; bats good.bats", "1 passed", 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := live.Folder(t, tree{"bad.bats": batsTest("bad"), "good.bats": batsTest("good")})
			invoke(t, dir, "run", "--", "sh", "-c", c.script).exits(c.code).prints(c.shows)
		})
	}
}

// The script prints what gotestsum --rerun-fails does around its calls of a runner.
func TestAFailureThatTheWrapperRetriesIsFlaky(t *testing.T) {
	t.Parallel()
	live.Need(t, "bats")
	const script = `out=$(bats rises.bats $ALSO 2>&1); out=$(COOL=1 bats rises.bats 2>&1); cat console.txt`
	dir := live.Folder(t, tree{
		"rises.bats": `@test "TestRises" { [ "$COOL" ]; }` + "\n", "bad.bats": batsTest("bad"),
		"console.txt": `FAIL dough.TestRises (0.00s)
FAIL dough

DONE 1 tests, 1 failure in 0.034s

PASS dough.TestRises (re-run 1) (0.00s)
PASS dough

=== Failed
=== FAIL: dough TestRises (0.00s)

DONE 2 runs, 2 tests, 1 failure in 0.247s
`})
	invoke(t, dir, "run", "--", "sh", "-c", script).exits(0).prints("1 passed (1 flaky)")
	invoke(t, dir, "run", "--", "sh", "-c", "ALSO=bad.bats; "+script).exits(3).prints("its output was hidden")
}

func TestRunsLastCountsTheLastOfAScriptsRunners(t *testing.T) {
	t.Parallel()
	live.Need(t, "bats")
	dir := live.Folder(t, tree{"a.bats": `@test "connects" { [ "$DB" = up ]; }` + "\n"})
	const script = "DB=down bats a.bats || DB=up bats a.bats"
	invoke(t, dir, "run", "--", "sh", "-c", script).exits(1)
	invoke(t, dir, "run", "--runs", "last", "--", "sh", "-c", script).exits(0).prints("replaced", "connects")
}

func TestARetryRunsWholeWhatItCannotSafelyNarrow(t *testing.T) {
	t.Parallel()
	live.Need(t, "bats")
	const tests = `@test "once" { [ -e began ] || ! touch began; }
@test "queries" { [ "$DB" != postgres ]; }
`
	retry := func(dir string, shellArgs ...string) invocation {
		return invoke(t, dir, append([]string{"run", "--retries", "1", "--", "sh"}, shellArgs...)...)
	}
	loop := live.Folder(t, tree{"a.bats": tests})
	retry(loop, "-ec", "DB=sqlite bats a.bats; DB=postgres bats a.bats").exits(1).prints("queries")

	redirected := live.Folder(t, tree{"a.bats": tests, "good.bats": batsTest("good")})
	retry(redirected, "-c", "bats good.bats >>all.tap; bats a.bats >a.tap").exits(0).prints("flaky")
	report, _ := os.ReadFile(filepath.Join(redirected, "a.tap"))
	if !strings.Contains(string(report), "queries") || ranIn(t, redirected) != "good good" {
		t.Errorf("the retry left the report:\n%s", report)
	}

	const crashes = `echo 1..1; [ -e began ] && exec echo ok 1 - a
		touch began; echo not ok 1 - a; echo Segmentation fault; exit 139`
	retry(t.TempDir(), "-c", crashes).exits(1).prints("a crash after the tests")
}

func TestModesNeedTestsInAnAttachedRunner(t *testing.T) {
	t.Parallel()
	live.Need(t, "node")
	const script = "echo 1..1; echo ok 1 - a; node --test"
	invoke(t, t.TempDir(), "run", "--mode", "multi", "--", "sh", "-c", script).exits(2).says("has no multi mode")
}

func TestGosCacheIsNoRepeat(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	live.Need(t, "make", "go")
	dir := live.Folder(t, tree{
		"go.mod": goModule, "a_test.go": "package shop\nimport \"testing\"\nfunc TestA(*testing.T) {}",
		"Makefile": "test:\n\tgo test -v ./...\nunseen:\n\t$$(go env GOROOT)/bin/go test -v ./...\n",
	})
	invoke(t, dir, "flaky", "--repeat", "2", "--", "make", "unseen").exits(2).says("cached results")
	if raw := invoke(t, dir, "run", "-r", "raw", "--", "make", "test").exits(0); strings.Contains(raw.stdout, "(cached)") {
		t.Errorf("got %s", raw.stdout)
	}
}

func TestASecretThatOnlyARunnerGetsIsMaskedInAllOfItsWrapper(t *testing.T) {
	t.Parallel()
	live.Need(t, "pytest")
	const token = "tok-0123456789"
	dir := live.Folder(t, tree{
		"test.sh": `#!/bin/sh
export API_TOKEN=` + token + `
echo 1..1; echo not ok 1 - logs in with $API_TOKEN; sleep .1
pytest $1 $2$API_TOKEN
`,
		"test_a.py": pyTest("good"),
	})
	for _, args := range [][]string{
		{"-r", "json", "--", "./test.sh", "-k", "good.or."},
		{"--shard", "1/2", "--", "./test.sh", "--no-such-flag"},
	} {
		done := invoke(t, dir, append([]string{"run", "-r", "junit=report.xml"}, args...)...)
		report, _ := os.ReadFile(filepath.Join(dir, "report.xml"))
		// Progress comes before any runner has the secret.
		_, message, _ := strings.Cut(done.stderr, "runparity: ")
		shown := done.stdout + message + string(report)
		if strings.Contains(shown, token) || !strings.Contains(shown, "masked_API_TOKEN") {
			t.Errorf("%q shows:\n%s", args, shown)
		}
	}
}
