package checkevents_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"runparity/adapters"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/result"
)

func event(kind, rest string) string {
	return fmt.Sprintf(`{"v":2,"phase":"test","event":%q%s}`+"\n", kind, rest)
}

func finished(name, status string) string {
	return event("test_finished", fmt.Sprintf(`,"test":{"name":%q,"status":%q}`, name, status))
}

func TestStreams(t *testing.T) {
	start, started := event("run_started", ""), event("test_started", `,"test":{"name":"b"}`)
	end := func(status, counts string) string {
		return event("run_finished", fmt.Sprintf(`,"status":%q,"counts":{%s}`, status, counts))
	}
	named := event("output", `,"text":"failed: b","test":{"name":"b"}`)
	red := start + finished("a", "failed") + end("failed", `"failed":1,"total":1`)
	green := start + finished("a", "passed") + end("passed", `"passed":1,"total":1`)
	for name, c := range map[string]struct{ stream, want string }{
		"a rerun replaces":               {red + green, "untrusted, 1 passed, [run 1 (1 failed) did not pass"},
		"another phase adds up":          {red + strings.ReplaceAll(green, `"phase":"test"`, `"phase":"e2e"`), "failed, 1 passed, 1 failed"},
		"a failed v1 phase":              {green + `{"phase":"lint","status":"failed","exitCode":2}`, "failed, 1 passed, [], [lint ended as failed, with exit code 2]"},
		"a skipped phase":                {green + `{"v":2,"phase":"e2e","event":"skipped","reason":"none"}`, "passed, 1 passed"},
		"spaces and another key order":   {`{"event": "run_finished", "counts": {"passed": 4, "total": 4}, "phase": "test", "status": "passed", "v": 2}`, "passed, 4 passed"},
		"any other status fails":         {start + finished("a", "passed") + end("cancelled", `"passed":1`), "[test ended as cancelled]"},
		"passed with a bad exit code":    {start + finished("a", "passed") + event("run_finished", `,"status":"passed","exitCode":1`), "failed, 1 passed, [line 3"},
		"passed with a failure":          {start + finished("a", "failed") + end("passed", `"failed":1`), "failed, 1 failed, [line 3"},
		"a lost event":                   {start + finished("a", "passed") + end("passed", `"passed":2,"total":2`), "untrusted"},
		"fewer outcomes than tests":      {start + finished("a", "passed") + end("passed", `"passed":1,"total":5`), "untrusted"},
		"pending counted as skipped":     {start + finished("a", "passed") + finished("b", "pending") + end("passed", `"passed":1,"skipped":1,"total":2`), "passed, 1 passed, 1 pending"},
		"a test that never finishes":     {start + finished("a", "passed") + started, "failed, 1 passed, 1 failed"},
		"cut after a failure was named":  {start + finished("a", "passed") + named, "failed, 1 passed, 1 failed"},
		"a named failure counts once":    {start + started + named + finished("b", "failed") + end("failed", `"failed":1`), "failed, 1 failed, []"},
		"a damaged line":                 {strings.Replace(green, "\n", "\n{\"v\":2,\"pha\n", 1), "untrusted, 1 passed, [line 2"},
		"a cut line after a whole run":   {green + `{"v":2,"phase":"e2e","ev`, "untrusted, 1 passed, [line 4"},
		"a red run after a cut stream":   {start + "TAP version 13\nnot ok 1 - a\n1..1\n", "failed, 1 failed"},
		"a later version":                {strings.ReplaceAll(green, `"v":2`, `"v":3`), "version 3"},
		"a start over an unfinished run": {start + finished("x", "passed") + green, "untrusted, 2 passed"},
	} {
		report, err := adapters.Read(strings.NewReader(c.stream), adapters.Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprintf("%s, %s, %s, %s", report.Verdict(), report.Counts, report.Reasons(), report.Errors); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// writes keeps each Write apart.
type writes []string

func (w *writes) Write(data []byte) (int, error) {
	*w = append(*w, string(data))
	return len(data), nil
}

func TestConcurrentStreamsWriteWholeLinesAndAddUp(t *testing.T) {
	var out writes
	writer := checkevents.NewWriter(&out, time.Now)
	_ = writer.Stream("e2e", "").Skip("no target")
	var streams sync.WaitGroup
	for _, name := range []string{"api", "web", "cli"} {
		stream := writer.Stream("test", name)
		_ = stream.Start("go", "go test")
		streams.Go(func() {
			report := &result.Report{Counts: result.Counts{Passed: 200}, SummaryDetected: true}
			for i := range 200 {
				report.Tests = append(report.Tests, &result.Test{Name: fmt.Sprint("line\n", i), Status: result.Passed})
			}
			_ = report.Replay(stream)
		})
	}
	streams.Wait()
	_ = writer.Stream("lint", "").Exit(1, time.Second)
	for _, text := range out {
		if _, err := checkevents.Decode(text); err != nil || strings.Index(text, "\n") != len(text)-1 {
			t.Fatalf("%q is not one whole event: %v", text, err)
		}
	}
	report, err := adapters.Read(strings.NewReader(strings.Join(out, "")), adapters.Options{})
	if err != nil || report.Counts != (result.Counts{Passed: 600}) || !report.Trusted() || len(report.Errors) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}
