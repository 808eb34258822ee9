package audit

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
	"runparity/fixtures/awkward/suites"
	"runparity/harness/parsers"
)

// parse is a parser that returns what a user's would print as JSON.
type parse func(log string) any

func (p parse) parser(t *testing.T) parsers.Parser {
	return func(_ context.Context, _ string, process capture.Capture) (*external.Output, error) {
		var log strings.Builder
		if err := capture.Copy(&log, process.Console); err != nil {
			t.Fatal(err)
		}
		printed := capture.Bytes(jsonvalue.Encode(p(log.String())))
		return adapters.ReadOutput(printed, external.Reading{Words: map[string]result.Status{}})
	}
}

func audited(t *testing.T, parser parsers.Parser, runners ...string) *Row {
	t.Helper()
	dialects, err := dialectsOf(runners)
	if err != nil {
		t.Fatal(err)
	}
	trial := &trial{parser: parser, row: &Row{}}
	if err := trial.run(t.Context(), dialects, false); err != nil {
		t.Fatal(err)
	}
	return trial.row
}

func described(row *Row) (findings []string) {
	for _, f := range row.Findings {
		findings = append(findings, fmt.Sprintf("%s: %s %q: %s", f.Severity, f.About, f.Dialects, f.sentence()))
	}
	return findings
}

func TestOwnReadersHaveNoFinding(t *testing.T) {
	t.Parallel()
	row := audited(t, parsers.Builtin(external.Reading{}))
	all, _ := builtIn()
	for _, d := range all {
		if !slices.Contains(row.Dialects, d.Name()) {
			t.Errorf("%s was not judged", d.Name())
		}
	}
	if row.Findings != nil || row.Sensitive != nil || row.Right != row.Judged {
		t.Errorf("sensitive to %q, and found:\n%s", row.Sensitive, strings.Join(described(row), "\n"))
	}
}

var (
	pytestResult = regexp.MustCompile(`(?m)^(\S+::.+?) (\w*?)(PASSED|FAILED|ERROR|SKIPPED|XFAIL|RERUN|SUBFAILED)\b`)
	pytestEnd    = regexp.MustCompile(`(?m)^=+ .* in [\d.]+s`)
	pytestReport = regexp.MustCompile(`(?m)^=+ (?:FAILURES|ERRORS|PASSES) =`)
)

// pytestVerbose reads pytest -v, and has the fault that is named after a difficulty.
func pytestVerbose(fault string) parse {
	return func(log string) any {
		if fault != "colour" {
			log = ansi.Strip(log)
		}
		results := log
		if fault != "lookalike" {
			results = pytestReport.Split(log, 2)[0]
		}
		statuses := map[string]string{}
		for _, m := range pytestResult.FindAllStringSubmatch(results, -1) {
			id, glued, status := m[1], m[2] != "", m[3]
			switch {
			case fault == "namesake":
				_, id, _ = strings.Cut(id, "::")
			case fault == "brackets":
				id = strings.Fields(id)[0]
			case fault == "expected" && status == "XFAIL":
				status = "FAILED"
			case fault == "subtest" && status == "SUBFAILED":
				return statuses
			case fault == "glued" && glued, fault == "error" && status == "ERROR":
				continue
			}
			if fault != "retry" || statuses[id] != "RERUN" {
				statuses[id] = status
			}
		}
		switch {
		case len(statuses) == 0, fault != "crash" && !pytestEnd.MatchString(log):
			return nil
		case fault != "load" && strings.Contains(log, "ERROR collecting"):
			statuses["collection"] = "ERROR"
		case fault == "green" && strings.Contains(log, "= 3 passed in"):
			statuses["collection"] = "ERROR"
		}
		return statuses
	}
}

var goLine = regexp.MustCompile(`^(?:=== (RUN|CONT|NAME) +(\S+)|(?:    )?\w* ?\w* ?\w*--- (PASS|FAIL|SKIP): (\S+))`)

// goVerbose reads go test -v with its messages. Its fault is to miss that another test now prints.
func goVerbose(fault string) parse {
	return func(log string) any {
		var tests []map[string]string
		printed, current := map[string]string{}, ""
		for line := range strings.Lines(log) {
			switch m := goLine.FindStringSubmatch(line); {
			case strings.HasPrefix(line, "FAIL\t") && !strings.Contains(log, "--- FAIL"):
				tests = append(tests, map[string]string{"name": strings.Fields(line)[1], "status": "FAIL"})
			case m == nil:
				printed[current] += line
			case m[3] != "":
				tests = append(tests, map[string]string{"name": m[4], "status": m[3], "message": printed[m[4]]})
			case fault != "parallel" || m[1] != "NAME":
				current = m[2]
			}
		}
		return tests
	}
}

var (
	tclPass    = regexp.MustCompile(`\+\+\+\+ (.+) PASSED`)
	tclClosing = regexp.MustCompile(`(?m)^==== (.+) FAILED\r*\n\r*\n`)
	tclResult  = regexp.MustCompile(`(?s)---- Result was:.*?---- Result should`)
	tclBanner  = regexp.MustCompile(`(?m)^==== .*FAILED`)
)

// tclVerbose reads tcltest. Its fault is to want two banners of one line each for a failure.
func tclVerbose(fault string) parse {
	return func(log string) any {
		if !strings.HasPrefix(log, "Tests running") {
			return nil
		}
		statuses := map[string]string{}
		for _, m := range tclPass.FindAllStringSubmatch(tclResult.ReplaceAllString(log, ""), -1) {
			statuses[m[1]] = "passed"
		}
		if strings.Contains(log, "Test file error") {
			statuses["a file"] = "failed"
		}
		if fault == "multiline" && len(tclBanner.FindAllString(log, -1))%2 == 1 {
			return statuses
		}
		for _, m := range tclClosing.FindAllStringSubmatch(log, -1) {
			statuses[m[1]] = "failed"
		}
		return statuses
	}
}

func TestAParserWithOneFaultGetsJustThatFinding(t *testing.T) {
	t.Parallel()
	type small struct {
		with     func(fault string) parse
		runner   string
		severity Severity
	}
	parsers := map[string]small{
		"green": {pytestVerbose, "pytest", Invented}, "error": {pytestVerbose, "pytest", FalseGreen},
		"namesake": {pytestVerbose, "pytest", FalseGreen}, "brackets": {pytestVerbose, "pytest", FalseGreen},
		"lookalike": {pytestVerbose, "pytest", FalseGreen}, "glued": {pytestVerbose, "pytest", FalseGreen},
		"subtest": {pytestVerbose, "pytest", FalseGreen}, "retry": {pytestVerbose, "pytest", WrongStatus},
		"expected": {pytestVerbose, "pytest", WrongStatus}, "load": {pytestVerbose, "pytest", FalseGreen},
		"crash": {pytestVerbose, "pytest", FalseGreen}, "colour": {pytestVerbose, "pytest", Lost},
		"parallel": {goVerbose, "go", WrongText}, "multiline": {tclVerbose, "tcltest", FalseGreen},
	}
	for _, difficulty := range suites.Difficulties[1:] {
		one := parsers[difficulty.Name]
		sound := audited(t, one.with("").parser(t), one.runner)
		faulty := audited(t, one.with(difficulty.Name).parser(t), one.runner)
		if sound.Findings != nil || sound.Judged < 8 {
			t.Errorf("%s: without the fault, %d are judged, with %q", difficulty.Name, sound.Judged, described(sound))
		}
		found := faulty.Findings
		if len(found) != 1 || found[0].About != difficulty.About || found[0].Severity != one.severity {
			t.Errorf("%s: want one %s, got %q", difficulty.Name, one.severity, described(faulty))
		}
	}
}

// changed is the sound parser of pytest -v, with each entry put in other words.
func changed(change func(id, status string) (string, any)) parse {
	return func(log string) any {
		statuses, _ := pytestVerbose("")(log).(map[string]string)
		entries := map[string]any{}
		for id, status := range statuses {
			if id, status := change(id, status); status != nil {
				entries[id] = status
			}
		}
		return entries
	}
}

func TestAParserIsJudgedInItsOwnWords(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(id, status string) (string, any){
		"dots":     func(id, s string) (string, any) { return strings.NewReplacer(".py::", ".", "/", ".").Replace(id), s },
		"a prefix": func(id, s string) (string, any) { return "[unit] " + id, s },
		"words of its own": func(id, s string) (string, any) {
			return id, map[string]any{"PASSED": "good", "FAILED": "bad", "ERROR": "ugly", "SKIPPED": "meh"}[s]
		},
		"numbers":  func(id, s string) (string, any) { return id, map[string]any{"PASSED": 0, "FAILED": 1, "ERROR": 1}[s] },
		"no skips": func(id, s string) (string, any) { return id, map[string]any{"PASSED": s, "FAILED": s, "ERROR": s}[s] },
	} {
		row := audited(t, changed(change).parser(t))
		if row.Findings != nil || !slices.Equal(row.runners, []string{"pytest"}) || row.Judged < 20 {
			t.Errorf("%s: %d of %q are judged, with %q", name, row.Judged, row.runners, described(row))
		}
	}
}

func TestNoHabitExcusesAGreenResultOfARedRun(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(id, status string) (string, any){
		"only passes": func(id, s string) (string, any) { return id, map[string]any{"PASSED": s}[s] },
		"all passes":  func(id, _ string) (string, any) { return id, "PASSED" },
	} {
		found := audited(t, changed(change).parser(t)).Findings
		if len(found) != 1 || found[0].Severity != FalseGreen || found[0].About != suites.Plain.About {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

// listed is the sound parser of pytest -v as an object with a list, which a fault then edits.
func listed(fault func(log string, run map[string]any, tests []map[string]string) []map[string]string) parse {
	return func(log string) any {
		statuses, _ := pytestVerbose("")(log).(map[string]string)
		var tests []map[string]string
		for _, id := range slices.Sorted(maps.Keys(statuses)) {
			tests = append(tests, map[string]string{"name": id, "status": statuses[id]})
		}
		if tests == nil {
			return nil
		}
		run := map[string]any{}
		run["tests"] = fault(log, run, tests)
		return run
	}
}

func TestListsOfIDsAndMapsOfMapsAreLearned(t *testing.T) {
	t.Parallel()
	idsOf := func(log string, words ...string) []string {
		statuses, _ := pytestVerbose("")(log).(map[string]string)
		ids := []string{}
		for _, id := range slices.Sorted(maps.Keys(statuses)) {
			if slices.Contains(words, statuses[id]) {
				ids = append(ids, id)
			}
		}
		return ids
	}
	for name, try := range map[string]struct {
		parse parse
		want  string // the one finding
	}{
		"two lists": {func(log string) any { return [][]string{idsOf(log, "PASSED"), idsOf(log, "FAILED", "ERROR")} }, ""},
		"errors left out": {
			func(log string) any { return [][]string{idsOf(log, "FAILED", "SUBFAILED"), idsOf(log, "PASSED")} },
			"a test ends in an error, not a failed assertion",
		},
		"failures": {func(log string) any { return idsOf(log, "FAILED", "ERROR") }, "the process dies in a test"},
		"a map for each file": {func(log string) any {
			files := map[string]map[string]string{}
			statuses, _ := pytestVerbose("")(log).(map[string]string)
			for id, status := range statuses {
				file, name, _ := strings.Cut(id, "::")
				if files[file] == nil {
					files[file] = map[string]string{}
				}
				files[file][name] = status
			}
			return files
		}, ""},
	} {
		row, got := audited(t, try.parse.parser(t), "pytest"), ""
		if len(row.Findings) > 0 {
			got = row.Findings[0].About
		}
		if got != try.want || row.Judged < 20 {
			t.Errorf("%s: %d are judged, with %q", name, row.Judged, described(row))
		}
	}
}

func TestNoHabitExcusesAFault(t *testing.T) {
	t.Parallel()
	type list = []map[string]string
	each := func(key string, value func(test map[string]string) string) parse {
		return listed(func(_ string, _ map[string]any, tests list) list {
			for _, test := range tests {
				test[key] = value(test)
			}
			return tests
		})
	}
	stating := func(fields map[string]any) parse {
		return listed(func(_ string, run map[string]any, tests list) list { maps.Copy(run, fields); return tests })
	}
	calls := 0
	for name, one := range map[string]struct {
		parse parse
		worst string // how its first finding opens
	}{
		"a duration in ids": {
			each("name", func(test map[string]string) string { return test["name"] + " (0.01s)" }),
			"wrong-text: an ordinary run",
		},
		"ids by chance": {
			each("name", func(test map[string]string) string { calls++; return fmt.Sprint(test["name"], " ", calls) }),
			"wrong-text: the same log is read twice",
		},
		"one message for all": {
			each("message", func(map[string]string) string { return "a cent is missing" }), "wrong-text: an ordinary run",
		},
		"always a success":         {stating(map[string]any{"success": true}), "false-green: an ordinary run"},
		"no failure in its totals": {stating(map[string]any{"passed": 3, "failed": 0}), "wrong-status: an ordinary run"},
		"each test twice": {
			listed(func(_ string, _ map[string]any, tests list) list { return slices.Concat(tests, tests) }),
			"invented: an ordinary run",
		},
		"a file that always fails": {
			listed(func(_ string, _ map[string]any, tests list) list {
				return append(tests, map[string]string{"name": "tests/test_cart.py", "status": "FAILED"})
			}),
			"invented: every test passes",
		},
		"an unknown word for a glued failure": {
			listed(func(log string, _ map[string]any, tests list) list {
				for _, test := range tests {
					if test["status"] == "FAILED" && strings.Contains(log, "connectingFAILED") {
						test["status"] = "UNKNOWN"
					}
				}
				return tests
			}),
			"wrong-status: a test's output is glued",
		},
		"other JSON for a hard log": {
			func(log string) any {
				if strings.Contains(log, "two words") {
					return []int{1}
				}
				return pytestVerbose("")(log)
			},
			"lost: an id holds spaces",
		},
		"totals without failures": {pytestTotals("passed"), "false-green: an ordinary run"},
	} {
		found := described(audited(t, one.parse.parser(t), "pytest -v"))
		if found == nil || !strings.HasPrefix(found[0], one.worst) {
			t.Errorf("%s: want %s, got %q", name, one.worst, found)
		}
	}
}

var pytestTotal = regexp.MustCompile(`(\d+) (passed|failed|error)`)

// pytestTotals copies some of the totals from pytest's last line.
func pytestTotals(words ...string) parse {
	return func(log string) any {
		last := pytestEnd.FindString(ansi.Strip(log))
		if last == "" {
			return nil
		}
		totals := map[string]int{"failed": 0}
		for _, m := range pytestTotal.FindAllStringSubmatch(last, -1) {
			n, _ := strconv.Atoi(m[1])
			totals["total"] += n
			if word := strings.Replace(m[2], "error", "failed", 1); slices.Contains(words, word) {
				totals[word] += n
			}
		}
		return totals
	}
}

func TestTheRunnersOwnTotalsAreRight(t *testing.T) {
	t.Parallel()
	for _, words := range [][]string{{"passed", "failed"}, {"failed"}} {
		row := audited(t, pytestTotals(words...).parser(t), "pytest -v")
		if row.Findings != nil || row.Judged < 20 || row.GivesOnly != "totals" {
			t.Errorf("%s: %d are judged for %q, with %q", words, row.Judged, row.GivesOnly, described(row))
		}
	}
	replayed, err := Cases(t.Context(), pytestTotals("passed", "failed").parser(t))
	if err != nil || len(replayed) < 20 {
		t.Fatalf("%d cases: %v", len(replayed), err)
	}
	for _, one := range replayed {
		if one.Expect.About == suites.Subtest.About {
			t.Errorf("%s has no totals to hold a parser to", one.Name)
		}
	}
}

// Such a parser also finds its lines inside go test -json, and gotestsum's retries would be failures to it.
func TestSetsInWhichAFailureWinsAreRightForGo(t *testing.T) {
	t.Parallel()
	outcome := regexp.MustCompile(`--- (PASS|FAIL): (\S+) \(`)
	sets := parse(func(log string) any {
		found := map[string][]string{"PASS": {}, "FAIL": {}}
		for _, m := range outcome.FindAllStringSubmatch(log, -1) {
			loses := m[1] == "PASS" && strings.Contains(log, "--- FAIL: "+m[2]+" ")
			if !loses && strings.Contains(log, "=== RUN   "+m[2]) {
				found[m[1]] = append(found[m[1]], m[2])
			}
		}
		if len(found["FAIL"]) == 0 && strings.Contains(log, "FAIL\t") {
			return nil
		}
		return found
	})
	row := audited(t, sets.parser(t), "go", "gotestsum")
	if row.Findings != nil || !slices.Equal(row.Dialects, []string{"go test -v", "go test -v on a pty"}) {
		t.Errorf("it reads %q, with %q", row.Dialects, described(row))
	}
}

// So does `runparity parse`, as a command.
func TestAParserMayRefuseALogWithNoResult(t *testing.T) {
	t.Parallel()
	refusals := 0
	refusing := func(ctx context.Context, name string, process capture.Capture) (*external.Output, error) {
		output, err := parsers.Builtin(external.Reading{})(ctx, name, process)
		if err == nil && output.Report.Format == "" {
			refusals++
			return &external.Output{Report: &result.Report{}, Crash: &external.Crash{Reason: "exited with 2"}}, nil
		}
		return output, err
	}
	if row := audited(t, refusing, "minitest"); row.Findings != nil || refusals == 0 {
		t.Errorf("%d refusals, with %q", refusals, described(row))
	}
}

func TestRightTotalsUnderOtherIDsAreNoReading(t *testing.T) {
	t.Parallel()
	n := 0
	row := audited(t, changed(func(_, s string) (string, any) { n++; return fmt.Sprint("x", n), s }).parser(t))
	if row.Unread == "" || row.Judged > 0 {
		t.Errorf("%d of %d are right", row.Right, row.Judged)
	}
}

func TestRecordingsAreCurrent(t *testing.T) {
	t.Parallel()
	all, err := suites.Load(suites.Embedded)
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	ofAMachine := regexp.MustCompile(`/tmp/|/root\b|\.cache/runparity`)
	for _, written := range all {
		for _, d := range written.Dialects {
			recorded, err := suites.ReadRecorded(suites.Embedded, written.Path(d))
			if err != nil || names[d.Name()] || recorded.Runs[suites.Plain.Name].Of == "" {
				t.Errorf("%s needs a name of its own and a plain recording: %v", d.Name(), err)
			}
			names[d.Name()] = true
			for _, suite := range written.Suites {
				run := recorded.Runs[suite.Name]
				if suite.RunsIn(d) && run.Of != written.Fingerprint(d, suite) {
					t.Errorf("%s, %s is stale: run just record -stale %s", d.Name(), suite.Name, written.Name)
				} else if path := ofAMachine.Find(run.Console); path != nil {
					t.Errorf("%s, %s holds %s", d.Name(), suite.Name, path)
				}
			}
		}
	}
}
