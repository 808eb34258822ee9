//go:build unix

package sources

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"runparity/fixtures/live"
)

func shellIn(t *testing.T, dir, script string) {
	t.Helper()
	const commit = `commit() { git add -A; git -c user.name=dev -c user.email=dev@example.com commit -qm step; }; `
	cmd := exec.Command("sh", "-ec", commit+script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func isLog(path string, _ time.Time) bool { return strings.HasSuffix(path, ".log") }

// step is a script, and a name for the sources after it: equal names mean equal sources.
type step struct{ script, sources string }

func follow(t *testing.T, steps []step) []State {
	t.Helper()
	dir := t.TempDir()
	var states []State
	for i, step := range steps {
		shellIn(t, dir, step.script)
		states = append(states, Read(dir, isLog))
		for j, earlier := range steps[:i] {
			if same := states[i].Fingerprint == states[j].Fingerprint; same != (step.sources == earlier.sources) {
				t.Errorf("after %q and after %q, same is %t", earlier.script, step.script, same)
			}
		}
	}
	return states
}

func TestSourcesInGit(t *testing.T) {
	live.Need(t, "git")
	states := follow(t, []step{
		{"git init -q; echo 1 >'a b'; echo 1 >kept.log; echo ignored >.gitignore; commit", "clean"},
		{"echo x >ignored; echo x >run.log; mkdir __pycache__; echo x >__pycache__/a", "clean"},
		{"echo 2 >'a b'", "two"},
		{"git add 'a b'", "two"},
		{"echo 3 >'a b'", "three"},
		{"rm 'a b'", "deleted"},
		{"git reset -q --hard", "clean"},
		{"echo 2 >kept.log", "tracked log"},
		{"git reset -q --hard; mkdir t; echo 1 >t/new", "untracked"},
		{"echo 2 >t/new", "untracked again"},
		{"cd t; git init -q; commit", "inner checkout"},
		{"echo 3 >t/new", "inner edit"},
	})
	clean, dirty := states[0], states[2]
	sameCommit := len(clean.Commit) >= 40 && dirty.Commit == clean.Commit
	if clean.Dirty || !dirty.Dirty || !sameCommit {
		t.Errorf("clean is %+v, and dirty %+v", clean, dirty)
	}
}

func TestSourcesWithoutGit(t *testing.T) {
	states := follow(t, []step{
		{"echo 1 >a", "one"},
		{"touch a; echo x >run.log; mkdir node_modules target; touch node_modules/m target/CACHEDIR.TAG", "one"},
		{"echo 2 >a", "two"},
		{"mv a b", "renamed"},
	})
	if states[0].Fingerprint == "" || states[0].Dirty {
		t.Errorf("the state is %+v", states[0])
	}
}

func TestEditsThatGitIsToldToHide(t *testing.T) {
	live.Need(t, "git")
	const start = `git init -q; echo 1 >assumed; echo 1 >'"skipped"'; ln -s assumed link
		git init -q sub; git init -q sub/deep
		(cd sub/deep; echo 1 >a; commit; cd ..; echo 1 >a; echo 1 >assumed
		 git submodule -q add ./deep deep; git config -f .gitmodules submodule.deep.ignore all; commit
		 git update-index --assume-unchanged assumed)
		git submodule -q add ./sub sub; git config -f .gitmodules submodule.sub.ignore dirty; commit
		git update-index --assume-unchanged assumed link; git update-index --skip-worktree '"skipped"'`
	states := follow(t, []step{
		{start, "clean"},
		{"echo x >sub/run.log", "clean"},
		{"echo 2 >sub/a", "submodule"},
		{"echo 3 >sub/a", "submodule again"},
		{"echo 1 >sub/a; echo 2 >sub/deep/a", "nested submodule"},
		{"echo 1 >sub/deep/a; echo 2 >sub/assumed", "assumed in a submodule"},
		{"echo 1 >sub/assumed; echo 2 >assumed", "assumed"},
		{"rm assumed", "deleted"},
		{`echo 1 >assumed; echo 2 >'"skipped"'`, "skipped"},
		{`echo 1 >'"skipped"'; ln -sf sub/a link`, "link"},
		{"ln -sf assumed link", "clean"},
		{`rm '"skipped"'`, "sparse"},
		{"echo 1 >sub/new", "untracked in a submodule"},
	})
	for i, state := range states {
		edited := i >= 2 && i <= 9
		if (state.Edits != "") != edited || state.Dirty != (edited || i == 12) {
			t.Errorf("after step %d the state is %+v", i, state)
		}
	}
}
