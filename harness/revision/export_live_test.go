package revision_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"runparity/fixtures/live"
	"runparity/harness/revision"
)

const setUp = `
git() { command git -c user.name=test -c user.email=test@example.com -c protocol.file.allow=always "$@"; }
git init -q lib && (cd lib && echo one > code && git add . && git commit -qm one)
git init -q app && cd app && mkdir sub
echo 'kept export-ignore' > .gitattributes && echo ignored > .gitignore
echo old > kept && echo old > sub/deleted && ln -s kept link
git submodule -q add ../lib lib && git add . && git commit -qm first
echo new > kept && rm sub/deleted && echo two > lib/code && echo new > untracked && echo new > ignored
`

func TestExportsHoldTheirRevision(t *testing.T) {
	live.Need(t, "git", "sh")
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", setUp)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	repository, err := revision.Open(t.Context(), filepath.Join(dir, "app", "sub"))
	if err != nil {
		t.Fatal(err)
	}
	export := func(commit string, want map[string]string) *revision.Export {
		e, err := repository.Export(t.Context(), commit, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(e.Close)
		for name, content := range want {
			if got, _ := os.ReadFile(filepath.Join(e.Dir(), "..", name)); string(got) != content {
				t.Errorf("%s of %q holds %q, want %q", name, commit, got, content)
			}
		}
		return e
	}
	head := export("HEAD",
		map[string]string{"link": "old\n", "sub/deleted": "old\n", "lib/code": "one\n", "untracked": "", "ignored": ""})
	working := export("",
		map[string]string{"link": "new\n", "sub/deleted": "", "lib/code": "two\n", "untracked": "new\n", "ignored": ""})
	changed, err := head.Changed(t.Context(), working)
	if err != nil || !slices.Equal(changed, []string{"kept", "lib/code", "sub/deleted"}) {
		t.Errorf("changed: %q, %v", changed, err)
	}
}
