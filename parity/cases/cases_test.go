package cases

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/parity/cases/truth"
)

const redTAP = "TAP version 13\r\nok 1 - adds\r\nnot ok 2 - rounds\r\n1..2\r\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestACaseReadsBackAsItWasWritten(t *testing.T) {
	written := Of("", &capture.Recording{
		Dir: "/home/dev/shop", Cell: capture.CellOf(capture.Multi, capture.PTY), Runner: "prove", RunnerVersion: "3.48",
		Env: map[string]string{"TERM": "xterm"},
		Captures: []capture.Capture{{
			Name: "t/a.t", Command: []string{"prove", "t/a.t"}, Formats: []string{"tap"}, Attempt: 1,
			Console: capture.Bytes(redTAP + "\xff"), Side: capture.Bytes("side"), Exit: capture.Exit{Code: new(1)},
		}},
	})[0]
	check(t, written.Write(t.TempDir()))
	read, err := Read(written.Folder)
	check(t, err)
	if read.Name != "shop-multi-pty-t-a.t-retry-1" || read.Expect.IsApproved() {
		t.Errorf("%s has the approved truth %+v", read.Name, read.Expect)
	}
	drafted := []truth.Test{{Name: "adds", Status: result.Passed}, {Name: "rounds", Status: result.Failed}}
	if !cmp.Equal(read.Expect.Tests, drafted) || read.Expect.Counts["failed"] != 1 || read.Expect.Verdict[0] != "failed" {
		t.Errorf("the draft is %+v", read.Expect)
	}
	read.Expect = nil
	if diff := cmp.Diff(written, read, cmp.Transformer("text", func(blob capture.Blob) string {
		var text strings.Builder
		check(t, capture.Copy(&text, blob))
		return text.String()
	})); diff != "" {
		t.Error(diff)
	}
}

func TestWriteStaysInItsFolderAndReplacesNothing(t *testing.T) {
	const approved = `{"verdict": "passed"}`
	root := live.Folder(t, map[string]string{"cases/taken/output.log": "earlier", "cases/taken/expect.json": approved})
	names := []string{
		"taken", "taken", "../up", "..", ".", "", "/absolute", `..\up`,
		"NUL", ".hidden", "a\x1b[2J\x00", strings.Repeat("é", 300),
	}
	for _, name := range names {
		one := &Case{Name: name, Capture: capture.Capture{Console: capture.Bytes("no tests here")}}
		check(t, one.Write(filepath.Join(root, "cases")))
		if filepath.Dir(one.Folder) != filepath.Join(root, "cases") {
			t.Errorf("%q went to %s", name, one.Folder)
		}
	}
	cases, err := Find(root)
	check(t, err)
	if len(cases) != len(names)+1 {
		t.Errorf("%d cases are found", len(cases))
	}
	text, err := os.ReadFile(filepath.Join(root, "cases", "taken", truth.FileName))
	if err != nil || string(text) != approved {
		t.Errorf("the approved truth is now %q (%v)", text, err)
	}
}

func TestAFailedWriteLeavesNoCase(t *testing.T) {
	root := t.TempDir()
	missing := capture.File(filepath.Join(root, "missing"))
	one := &Case{Name: "a", Expect: &truth.Expect{}, Capture: capture.Capture{Console: missing}}
	err := one.Write(root)
	if entries, _ := os.ReadDir(root); err == nil || len(entries) > 0 {
		t.Errorf("%v is left after %v", entries, err)
	}
}

func TestFindWalksCasesAndLooseLogs(t *testing.T) {
	root := live.Folder(t, map[string]string{
		"README.md": "", ".git/config": "", "loose.log": "", "loose.log~": "", "loose.log.expect.json": `{"exitCode": 4}`,
		"junit/bare/output.xml": "", "logs/output.log": "", "logs/other.log": "",
		"tap/red/output.log": "", "tap/red/output.log.orig": "",
		"tap/red/expect.json": "\xef\xbb\xbf{\"exitCode\": 3, \"tty\": true}\r\n",
	})
	cases, err := Find(root, filepath.Join(root, "loose.log"), filepath.Join(root, "tap", "red", "output.log"))
	check(t, err)
	var names []string
	for _, one := range cases {
		names = append(names, one.Name)
	}
	want := []string{"junit/bare", "logs/other.log", "logs/output.log", "loose.log", "tap/red", "loose.log-2", "red"}
	if !slices.Equal(names, want) {
		t.Fatalf("found %q, want %q", names, want)
	}
	if red := cases[4]; *red.Capture.Exit.Code != 3 || red.Cell.TTY() != capture.PTY || *cases[3].Capture.Exit.Code != 4 {
		t.Errorf("read %+v", red)
	}
}

func TestBrokenCasesAreNamed(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"holds 0 files":         {"expect.json": "{}"},
		"holds 2 files":         {"expect.json": "{}", "output.log": "", "output.xml": ""},
		"no valid expect.json":  {"output.log": "", "expect.json": "{"},
		"no valid capture.json": {"output.log": "", "capture.json": "["},
		"states no version":     {"output.log": "", "capture.json": "{}"},
		"a newer runparity":     {"output.log": "", "capture.json": `{"version": 2, "cell": 7}`},
	} {
		if _, err := Find(live.Folder(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
