package proving_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/reporters"
	"runparity/fixtures/awkward"
	"runparity/harness/parsers"
	"runparity/parity/compare"
	"runparity/parity/match"
	"runparity/parity/proving"
)

var extraFields = regexp.MustCompile(`(?m)^  runparity: .*\n|<properties>.*</properties>|^##teamcity\[testMetadata.*\n`)

// printoutsOf spoils a built-in reporter's output, which is first stripped to what other readers see.
func printoutsOf(t *testing.T, name, pattern, replacement string) []proving.Printout {
	t.Helper()
	var printouts []proving.Printout
	for _, one := range awkward.Cases() {
		var out bytes.Buffer
		set, err := reporters.Open([]string{name}, reporters.Setting{Stdout: &out})
		if err == nil {
			err = one.Report().Replay(set)
		}
		if err != nil {
			t.Fatal(err)
		}
		printed := regexp.MustCompile(pattern).ReplaceAll(extraFields.ReplaceAll(out.Bytes(), nil), []byte(replacement))
		process := capture.Capture{Console: capture.Bytes(printed)}
		read, err := parsers.Builtin(external.Reading{})(t.Context(), one.Name, process)
		if err != nil {
			t.Fatal(err)
		}
		printouts = append(printouts, proving.Printout{Case: one.Name, Truth: one.Report(), Printed: printed, Read: read})
	}
	return printouts
}

func faults(comparison *compare.Comparison) string {
	var all []string
	for _, change := range comparison.Changes {
		all = append(all, fmt.Sprint(change.Capture, ": ", change.Class, " ", change.Fields(), " ", change.Detail))
	}
	return strings.Join(all, "\n")
}

func TestWhatAFormatCannotCarryIsListedApart(t *testing.T) {
	for name, want := range map[string]string{
		"tap": "a line break in a name", "junit": "the status pending", "teamcity": "the status pending",
	} {
		comparison, err := proving.Check(printoutsOf(t, name, "^$", ""))
		if err != nil {
			t.Fatal(err)
		}
		notes := strings.Join(comparison.Notes, "\n")
		if !comparison.Holds() || !strings.Contains(notes, name+" cannot carry "+want) {
			t.Errorf("%s has the faults\n%s\nand the notes\n%s", name, faults(comparison), notes)
		}
	}
}

func TestTAPWithNoVersionLineMayDoubleItsBackslashes(t *testing.T) {
	comparison, err := proving.Check(printoutsOf(t, "tap", "TAP version 13\n", ""))
	if err != nil || !comparison.Holds() {
		t.Errorf("%v\n%s", err, faults(comparison))
	}
}

func TestEachKindOfFaultIsCaught(t *testing.T) {
	for _, c := range []struct{ reporter, pattern, replacement, want string }{
		{"tap", `\\#`, "#", "todo-in-name: changed [verdict] this failed run reads back as passed"},
		{"tap", `(?m)^not (ok 2 - will.*)# TODO`, "$1# SKIP", "pending: changed"},
		{"teamcity", `(?m)^##teamcity\[buildProblem.*`, "", "crashed-file: changed [verdict output] this failed run"},
		{"tap", `(?m)^1\.\.1$`, "ok 1\n1..1", "empty-run: invented"},
		{"tap", `(?m)^not (ok \d+ - has a twin)`, "$1", "namesakes: fixed"},
		{"tap", `(?m)^1\.\.3$`, "1..4", "all-pass: regressed"},
		{"tap", `größe`, "gr??e", "non-ascii: lost"},
		{"tap", `but got`, "but had", "quotes: changed [message output]"},
		{"tap", `order > saves`, "cart > saves", "namesakes: changed [suite output]"},
		{"junit", `\\x01`, "\x01", "control-bytes: changed [output] the output is not well-formed"},
		{"junit", `&lt;b&gt;`, "&amp;lt;b&amp;gt;", "markup: changed [name output]"},
		{"json", `wraps a line\\n`, "wraps a line ", "newline-in-name: changed [name output]"},
		{"teamcity", `a\|\|n`, "a|n", "service-message: changed [name output]"},
	} {
		comparison, err := proving.Check(printoutsOf(t, c.reporter, c.pattern, c.replacement))
		if err != nil {
			t.Fatal(err)
		}
		if got := faults(comparison); !strings.Contains(got, c.want) {
			t.Errorf("%s with %s replaced: got\n%s\nwant %s", c.reporter, c.pattern, got, c.want)
		}
	}
}

func TestABaselineIgnoresTimesAndLineEndingsAndNothingElse(t *testing.T) {
	baseline := proving.Baseline(t.TempDir())
	printed := func(text string) []proving.Printout {
		return []proving.Printout{{Case: "one", Truth: awkward.Cases()[0].Report(), Printed: []byte(text)}}
	}
	if _, err := baseline.Compare(printed("")); err == nil {
		t.Error("an empty folder served as a baseline")
	}
	const first = "3 passed (1.5ms) at 2026-01-02T03:04:05Z\n<a time=\"0.1\"> duration_ms: 4\n"
	if err := baseline.Accept(printed(first)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(string(baseline), "one.txt")
	golden, _ := os.ReadFile(path)
	if err := os.WriteFile(path, bytes.ReplaceAll(golden, []byte("\n"), []byte("\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	for passed, holds := range map[string]bool{"3": true, "4": false} {
		const later = " passed (2s) at 2027-11-12T13:14:15.161Z\n<a time=\"7\"> duration_ms: 0.25\n"
		comparison, err := baseline.Compare(printed(passed + later))
		if err != nil || comparison.Holds() != holds {
			t.Errorf("with %s passed: %+v, %v", passed, comparison, err)
		}
	}
}

func TestMasksHoldOnAnotherDayAndInAnotherFolder(t *testing.T) {
	layouts := []string{
		time.ANSIC, time.UnixDate, time.RubyDate, time.RFC1123, time.RFC1123Z, time.RFC3339Nano, time.DateTime,
		time.DateOnly, time.TimeOnly,
		time.Kitchen, "2006-01-02 15:04", "2006/01/02 15:04:05", "02.01.2006, 15:04:05", "1/2/2006, 3:04:05\u202fPM",
		"02 Jan 2006, 03:04 PM",
		"Monday, January 2, 2006 at 3:04 PM", "Mon Jan 02 2006 15:04:05 GMT-0700 (Some Standard Time)",
	}
	for _, moment := range []time.Time{
		time.Date(2026, 12, 31, 23, 59, 58, 5e8, time.UTC), time.Date(2027, 5, 3, 8, 1, 2, 0, time.FixedZone("CEST", 7200)),
	} {
		t.Chdir(t.TempDir())
		folder, _ := os.Getwd()
		for _, layout := range layouts {
			text := "at " + moment.Format(layout) + " in " + folder + ": 3 passed, a.js:10:15, May pass"
			if got := match.MaskOutput(text); got != "at <time> in <folder>: 3 passed, a.js:10:15, May pass" {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}
