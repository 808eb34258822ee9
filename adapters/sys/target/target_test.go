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
			out, closeOut, err := to.Open(nil)
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.WriteString(out, text)
			_ = closeOut()
		}
		if got, err := os.ReadFile(to.File); string(got) != want {
			t.Errorf("%s holds %q (%v)", name, got, err)
		}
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
		out, _, _ := target.Target{Name: "json"}.Open(&got)
		_, _ = io.WriteString(out, text[:cut])
		if _, _ = io.WriteString(out, text[cut:]); got.String() != want {
			t.Errorf("cut at %d: got %q", cut, &got)
		}
	}
}
