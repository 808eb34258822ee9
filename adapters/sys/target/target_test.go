package target_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/sys/target"
)

func TestOnlyTheJobSummaryIsAppendedTo(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(dir, "summary"))
	for name, want := range map[string]string{"summary": "ab", "other": "b"} {
		to := target.Target{Name: "markdown", File: filepath.Join(dir, name)}
		for _, text := range []string{"a", "b"} {
			out := to.Output(nil)
			_, _ = io.WriteString(out, text)
			_ = out.Close()
		}
		if got, err := os.ReadFile(to.File); string(got) != want {
			t.Errorf("%s holds %q (%v)", name, got, err)
		}
	}
}

func TestAFileIsWholeOrNotThere(t *testing.T) {
	dir := t.TempDir()
	to := target.Target{Name: "junit", File: filepath.Join(dir, "report.xml")}
	out := to.Output(nil)
	_, _ = io.WriteString(out, "<testsuites>")
	if _, err := os.Stat(to.File); err == nil {
		t.Error("a part of the report has its name")
	}
	out.Abort()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("an abandoned report left %v", left)
	}

	// A file that is there already, such as a private one, is written in place.
	if err := os.WriteFile(to.File, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	out = to.Output(nil)
	_, _ = io.WriteString(out, "<testsuites>")
	out.Abort()
	if got, err := os.ReadFile(to.File); err != nil || len(got) > 0 {
		t.Errorf("an abandoned report left %q (%v)", got, err)
	}
}

func TestDevStdoutIsStandardOutput(t *testing.T) {
	targets, err := target.Parse([]string{"json=/dev/stdout"}, []string{"detailed", "json"})
	if err != nil || len(targets) != 1 || targets[0] != (target.Target{Name: "json"}) {
		t.Errorf("got %v, %v", targets, err)
	}
}

func TestJSONCannotDriveATerminal(t *testing.T) {
	const text, want = "\"a\u009b2J £\u0085é\"\n", `"a\u009b2J £\u0085é"` + "\n"
	for cut := range len(text) {
		var got strings.Builder
		out := target.Target{Name: "json"}.Output(&got)
		_, _ = io.WriteString(out, text[:cut])
		_, _ = io.WriteString(out, text[cut:])
		if got.String() != want {
			t.Errorf("cut at %d: got %q", cut, &got)
		}
	}
}
