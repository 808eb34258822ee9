package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

// awkParser reads flat TAP into a map of id to status. It knows nothing of colour, prefixes or the plan.
const awkParser = `/^(not )?ok / {
	status = /^not/ ? "FAIL" : "PASS"
	sub(/^[^-]*- /, ""); sub(/\r+$/, "")
	out = out sep "\"" $0 "\": \"" status "\""; sep = ","
}
END { print "{" out "}" }`

const (
	awkCommand = "awk -f parse.awk"
	greenTill  = "TAP version 13\n1..2\nok 1 - opens\nok 2 - closes\n"
	redTill    = "TAP version 13\n1..3\nok 1 - opens\nok 2 - counts\nnot ok 3 - pays\n"
)

func tapCaptures(t *testing.T) string {
	live.Need(t, "sh", "awk")
	return live.Folder(t, tree{
		"runparity.toml": "", "parse.awk": awkParser, "logs/green.log": greenTill, "logs/red.log": redTill,
	})
}

// verifier returns a way to verify one parser over the captures at path.
func verifier(t *testing.T, dir, path string) func(parser string, flags ...string) invocation {
	return func(parser string, flags ...string) invocation {
		t.Helper()
		return invoke(t, dir, append([]string{"verify", path, "--parser", parser}, flags...)...)
	}
}

func verifyBetween(t *testing.T, dir, before, after string, more ...string) invocation {
	t.Helper()
	return invoke(t, dir, append([]string{"verify", "--before-parser", before, "--after-parser", after}, more...)...)
}

func TestVerifyGivesAParserTheCaptureInEveryWay(t *testing.T) {
	dir := tapCaptures(t)
	live.Write(t, dir, "it's a case/output.log", redTill)
	live.Write(t, dir, "it's a case/expect.json", `{"exitCode": 3, "approved": false}`)
	const checks = `test "$RUNPARITY_CAPTURE:$RUNPARITY_EXIT_CODE" = "it's a case:3" &&
		awk -f "$RUNPARITY_ROOT/parse.awk" {} </dev/null; exit 1`
	result := verifyBetween(t, dir, "builtin", checks, "-r", "json", "it's a case/output.log").exits(0).changes()
	if result.Counts["preserved"] != 3 || result.Captures[0].Witness != "the runner's summary and exit code" {
		t.Errorf("%+v", result)
	}
}

func TestIDsThatMatchInOneCaptureAreJudgedInAll(t *testing.T) {
	dir := tapCaptures(t)
	live.Write(t, dir, "logs/red.log", "TAP version 13\n1..1\n\x1b[32mok 1 - opens\x1b[0m\n# ok 9 - ghost\n")
	before := "sed 's/^# //' | " + awkCommand
	verifyBetween(t, dir, before, awkCommand, "logs/red.log").exits(1).
		prints("lost       ghost", "only its totals were judged")
	verifyBetween(t, dir, before, awkCommand, "-r", "json", "logs").exits(0).changes("recovered ghost")
}

func TestVerifyRecordsFourCellsAndReplaysThemFromTheHistory(t *testing.T) {
	live.Need(t, "node")
	dir := tapCaptures(t)
	live.Write(t, dir, "a.test.mjs", `import test from 'node:test';
		test('opens', () => {}); test('pays', () => { throw 1 });`)
	args := []string{"-r", "json", "--", live.Node(t, 22), "--test", "a.test.mjs"}
	result := verifyBetween(t, dir, "echo null", "runparity parse -r json -", args...).exits(0)
	judged := printed[judgement](result)
	fourCells := len(judged.Captures) == 4 && strings.HasSuffix(judged.Captures[3].Name, "-multi-pty")
	if !fourCells || judged.Counts["recovered"] != 2 || judged.Changes[0].Witness != "the runner's native report" {
		t.Errorf("%s", result.stdout)
	}
	// Node prints TAP on a pipe and spec on a terminal, as the parser would see it in real use.
	verifyBetween(t, dir, "builtin", awkCommand, "--history", "2", "--ignore", "message").exits(1).
		prints("2 captures", "run-4-multi-pty")
}

func TestAcceptMakesAGoldenCorpusForOneParser(t *testing.T) {
	dir := tapCaptures(t)
	live.Write(t, dir, "logs/case/output.log", redTill)
	live.Write(t, dir, "logs/case/expect.json", `{"about": "kept", "ticket": 7, "approved": false}`)
	verify := verifier(t, dir, "logs")
	verify(awkCommand, "--accept").exits(0).says("accepted the result of 3 captures")
	written, _ := os.ReadFile(filepath.Join(dir, "logs/case/expect.json"))
	fields := []string{`"about": "kept"`, `"ticket": 7`, `"name": "pays"`, `"verdict": "failed"`}
	mustContain(t, "expect.json", string(written), fields)
	if result := verify(awkCommand, "-r", "json").exits(0).changes(); result.Counts["preserved"] != 4 {
		t.Errorf("%v", result.Counts)
	}
	const renamed, allGreen = "sed s/closes/shuts/ | " + awkCommand, "sed 's/^not //' | " + awkCommand
	verify(renamed, "-r", "json").exits(1).changes("lost closes", "invented shuts")
	verify(allGreen).exits(1).prints("FALSE GREEN")
	verify(allGreen, "--accept").exits(1).says("red.log was not accepted: the result is green")
	verify(awkCommand).exits(0)
	verify("exit 1", "--accept").exits(1).says("red.log was not accepted")
	verify(renamed, "--accept").exits(0).prints("allowed: accepted")
	verify(renamed).exits(0)
}

func TestTheWordingOfTruthDecidesNothing(t *testing.T) {
	live.Need(t, "sh")
	const (
		whole     = `echo '[{"name": "opens", "status": "ok"}, {"name": "pays", "status": "fail", "message": "no change"}]'`
		noMessage = `echo '[{"name": "opens", "status": "ok"}, {"name": "pays", "status": "fail"}]'`
		renamed   = `echo '[{"name": "x1", "status": "ok"}, {"name": "x2", "status": "fail", "message": "no change"}]'`
	)
	old := live.Folder(t, filesBelow(t, live.Path("stored", "v1", "accepted")))
	fresh := live.Folder(t, map[string]string{"output.log": filesBelow(t, old)["output.log"]})
	invoke(t, fresh, "verify", "--parser", whole, "--accept", ".").exits(0)
	for _, dir := range []string{old, fresh} {
		accepted := filesBelow(t, dir)["expect.json"]
		mustContain(t, "expect.json", accepted, []string{"Accepted with"})
		for _, text := range []string{accepted, strings.Replace(accepted, "Accepted with", "Checked by Ann after", 1)} {
			live.WriteAll(t, dir, map[string]string{"expect.json": text})
			golden := func(parser string) invocation {
				return invoke(t, dir, "verify", "--parser", parser, "--golden", "-r", "json", ".")
			}
			golden(whole).exits(0).changes()
			golden(noMessage).exits(1).changes("changed pays message")
			golden(renamed).exits(1).prints(`"lost"`)
		}
	}
}

func TestProbesReportEachFindingOnceAndShrinkIt(t *testing.T) {
	dir := tapCaptures(t)
	firstRunOnly := `awk '/^TAP version/ && seen++ { exit } 1' | ` + awkCommand
	findings := func(args ...string) string {
		var found []string
		args = append([]string{"verify", "-r", "json", "--probe", "--parser", firstRunOnly}, args...)
		for _, probe := range printed[judgement](invoke(t, dir, args...).exits(1)).Probes {
			found = append(found, probe.Perturbation)
		}
		return strings.Join(found, " ")
	}
	if got := findings("--shrink", "small", "logs"); got != "colour timestamps truncate append" {
		t.Errorf("findings: %s", got)
	}
	shrunk := map[string]string{"colour": "ok 2 - closes\n", "truncate": "ok 2 - counts\nnot ok 3 - pays\n"}
	for name, want := range shrunk {
		if got, _ := os.ReadFile(filepath.Join(dir, "small", name, "output.log")); string(got) != want {
			t.Errorf("%s was shrunk to %q", name, got)
		}
	}
	if got := findings("small/append-green", "small/append"); !strings.Contains(got, "append") {
		t.Errorf("the shrunk runs show only: %s", got)
	}
	var known string
	for _, name := range []string{"colour", "timestamps", "truncate", "append"} {
		known += "[[allow]]\nreason = 'not in our logs'\nprobe = '" + name + "'\n"
	}
	live.WriteAll(t, dir, map[string]string{"runparity.toml": known})
	invoke(t, dir, "verify", "--probe", "--parser", firstRunOnly, "logs").exits(0).prints("allowed: not in our logs")
}

func TestAShrunkCaseStillBreaksTheSameTest(t *testing.T) {
	dir := tapCaptures(t)
	live.WriteAll(t, dir, map[string]string{"logs/red.log": redTill + "# ok 9 - ghost\n"})
	worse := "grep -v counts | sed 's/^# //' | " + awkCommand
	verifyBetween(t, dir, awkCommand, worse, "--shrink", "small", "-r", "json", "logs").exits(1).
		changes("lost counts", "invented ghost")
	shrunk := map[string]string{"small/lost-counts": "lost counts", "small/invented-ghost": "invented ghost"}
	for folder, change := range shrunk {
		verifyBetween(t, dir, awkCommand, worse, "-r", "json", folder).exits(1).changes(change)
		if kept, _ := os.ReadFile(filepath.Join(dir, folder, "output.log")); strings.Count(string(kept), "\n") > 2 {
			t.Errorf("%s holds %q", folder, kept)
		}
	}
}

func TestBuiltinMatchesTheCorpusAndSurvivesItsProbes(t *testing.T) {
	invoke(t, t.TempDir(), "verify", "--parser", "builtin", "--golden", "--probe", live.Path("cases")).exits(0).
		prints("0 wrong, 0 missed, 0 invented", "no finding")
}
