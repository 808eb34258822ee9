package reporters_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
)

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAFileIsCreatedOnlyForAReport(t *testing.T) {
	dir := t.TempDir()
	events, fresh := filepath.Join(dir, "events.jsonl"), filepath.Join(dir, "new", "deep", "fresh.xml")
	var out bytes.Buffer
	open(t, &out, "events="+events, "junit="+fresh).Close()
	if entries, _ := os.ReadDir(dir); len(entries) > 0 || out.Len() > 0 {
		t.Errorf("an abandoned run left %v and printed %q", entries, &out)
	}
	for spec, want := range map[string]string{"tapp": "junit", "raw": "no captured"} {
		if _, err := reporters.Open([]string{spec}, reporters.Setting{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("-r %s: got %v, want %q", spec, err, want)
		}
	}
	if err := reportOf(pass("a")).Replay(open(t, &out, "events="+events, "junit="+fresh)); err != nil {
		t.Fatal(err)
	}
	mustHold(t, contentOf(t, events)+contentOf(t, fresh)+out.String(), "run_finished", "</testsuites>", "PASSED")
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAFailedReporterIsNamedAndTheOthersGoOn(t *testing.T) {
	for _, name := range []string{"detailed", "compact", "json", "events", "teamcity", "html"} {
		path := filepath.Join(t.TempDir(), "out.tap")
		set, _ := reporters.Open([]string{name, "tap=" + path}, reporters.Setting{Stdout: closedPipe{}})
		err := reportOf(pass("a")).Replay(set)
		if !errors.Is(err, syscall.EPIPE) || !strings.Contains(err.Error(), "reporter "+name) {
			t.Errorf("%s: got %v", name, err)
		}
		mustHold(t, contentOf(t, path), "ok 1 - a\n1..1\n")
	}
}

func TestTheReportIsTheLastWord(t *testing.T) {
	replaced, kept, unheard := fail("a", result.Shape{}), pass("a"), pass("b")
	for _, name := range []string{"json", "events", "tap", "junit"} {
		var out bytes.Buffer
		set := open(t, &out, name)
		emit := result.Emit(func(event result.Event) { _ = set.Event(event) })
		emit.Start(pass("turns out to be a suite"))
		emit.Test(replaced)
		emit.Error(result.RunError{Message: "of the replaced run"})
		emit.Preview(kept)
		emit.Test(kept)
		report := reportOf(kept, unheard)
		if err := set.Finish(report); err != nil {
			t.Fatal(err)
		}
		read := readBack(t, out.String())
		if diff := cmp.Diff(identities(report), identities(read)); diff != "" || read.Verdict() != result.VerdictPassed {
			t.Errorf("%s is %s:\n%s", name, read.Verdict(), diff)
		}
	}
}

func TestLiveReportersWriteBeforeTheEnd(t *testing.T) {
	for name, want := range map[string]string{"events": `"name":"a"`, "teamcity": "testFailed name='a'", "compact": "F"} {
		var out bytes.Buffer
		set := open(t, &out, name)
		_ = set.Event(result.Event{Kind: result.TestFinished, Test: fail("a", result.Shape{})})
		mustHold(t, out.String(), want)
		if !set.Streams() {
			t.Errorf("%s does not say that it streams", name)
		}
	}
}

func TestEventsDoNotWaitForTheTextThatARunnerPrintsLast(t *testing.T) {
	var out bytes.Buffer
	set := open(t, &out, "events")
	emit := result.Emit(func(event result.Event) { _ = set.Event(event) })
	good, bad, spoilt, unplaced := pass("good"), fail("bad", result.Shape{}), pass("spoilt"), pass("unplaced")
	for _, test := range []*result.Test{good, bad, spoilt} {
		emit.PreviewNamed(test)
	}
	emit.Preview(unplaced)
	mustHold(t, out.String(), `"name":"good","status":"passed"`, `"text":"failed: bad"`)
	if strings.Contains(out.String(), "unplaced") {
		t.Errorf("a test was written before its suite was known:\n%s", &out)
	}
	bad.Edit().Message, spoilt.Status, unplaced.Suite = "1 is not 2", result.Failed, []string{"shop"}
	report := reportOf(good, bad, spoilt, unplaced)
	for _, test := range report.Tests {
		emit.Test(test)
	}
	if err := set.Finish(report); err != nil {
		t.Fatal(err)
	}
	mustHold(t, out.String(), `"counts":{"passed":2,"failed":2,"skipped":0,"total":4},"test":{"name":"unplaced"`,
		`"withdrawn":[2]`, "1 is not 2")
	read := readBack(t, out.String())
	if !read.Trusted() || read.Counts != report.Counts || strings.Count(out.String(), `"name":"good"`) != 1 {
		t.Errorf("read %s %q from:\n%s", read.Counts, read.Reasons(), &out)
	}
}

func TestRawPrintsEveryProcessUnchanged(t *testing.T) {
	var out bytes.Buffer
	set, _ := reporters.Open([]string{"raw"}, reporters.Setting{Stdout: &out, Recording: func() *capture.Recording {
		return &capture.Recording{Captures: []capture.Capture{
			{Console: capture.Bytes("\x1b[1ma\r\r\n")}, {Console: capture.Bytes("\xff")},
		}}
	}})
	if err := set.Finish(reportOf()); err != nil || out.String() != "\x1b[1ma\r\r\n\xff" {
		t.Errorf("got %q, %v", &out, err)
	}
}
