package reporters_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func manyTests(n int) *result.Report {
	tests := make([]*result.Test, n)
	suite := []string{"shop", "cart"}
	for i := range tests {
		tests[i] = pass(fmt.Sprint("adds item ", i))
		if i%100 == 99 {
			tests[i] = fail(tests[i].Name, result.Shape{Message: "wrong total", Expected: "3", Actual: "4"})
		}
		tests[i].Suite, tests[i].File = suite, "cart.test.js"
	}
	return reportOf(tests...)
}

func TestAProgramGetsEveryEvent(t *testing.T) {
	live.Need(t, "sh")
	report := manyTests(3000)
	if read := readBack(t, shown(t, "exec:cat", report)); read.Counts != report.Counts || !read.Trusted() {
		t.Errorf("got %s %q", read.Counts, read.Reasons())
	}
}

func TestAProgramThatMisbehavesIsNamed(t *testing.T) {
	live.Need(t, "sh")
	for _, c := range []struct {
		command, patience, want string
		tests                   int
	}{
		{"exit 3", "1m", "exit status 3", 3000},
		{"no-such-reporter", "1m", "exit status 127", 1},
		{"kill -9 $$", "1m", "failed with signal: killed", 1},
		{"true", "1m", "stopped reading", 1},
		{"head -n 1", "1m", "stopped reading", 3000},
		{"sleep 600 | cat", "200ms", "stopped reading", 3000},
		{"cat; sleep 600", "500ms", "was ended after 500ms", 1},
	} {
		t.Setenv("RUNPARITY_REPORTER_TIMEOUT", c.patience)
		var out bytes.Buffer
		path := filepath.Join(t.TempDir(), "report.json")
		err := manyTests(c.tests).Replay(open(t, &out, "exec:"+c.command, "json="+path))
		said := fmt.Sprint(err)
		if !strings.Contains(said, "reporter exec:"+c.command) || !strings.Contains(said, c.want) {
			t.Errorf("%s: got %v, want %q", c.command, err, c.want)
		}
		if read := readBack(t, contentOf(t, path)); len(read.Tests) != c.tests {
			t.Errorf("%s: the other reporter wrote %d tests", c.command, len(read.Tests))
		}
	}
}
