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
	cmd := exec.Command("sh", "-ec", `commit() { git add -A; git -c user.name=dev -c user.email=dev@example.com commit -qm step; }; `+script)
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
	if clean, dirty := states[0], states[2]; clean.Dirty || len(clean.Commit) < 40 || !dirty.Dirty || dirty.Commit != clean.Commit {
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
