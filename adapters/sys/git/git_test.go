package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func TestAShellIsFoundBesideGit(t *testing.T) {
	for _, gitFolder := range []string{"cmd", "mingw64/bin"} {
		root := t.TempDir()
		sh := filepath.Join(root, "usr/bin/sh")
		for _, program := range []string{sh, filepath.Join(root, gitFolder, "git")} {
			_ = os.MkdirAll(filepath.Dir(program), 0o700)
			if err := os.WriteFile(program, nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		t.Setenv("PATH", filepath.Join(root, gitFolder))
		BorrowShell()
		if found, err := exec.LookPath("sh"); found != sh {
			t.Errorf("with git in %s: found %q, %v", gitFolder, found, err)
		}
	}
}

func TestAHookDoesNotChooseTheCheckout(t *testing.T) {
	live.Need(t, "git")
	const awkward = "a \"b\"\n\\c"
	call := Call{Dir: live.Folder(t, map[string]string{"empty": "", awkward: "1\n"}), Config: []string{"a.b=c"}}
	t.Setenv("GIT_DIR", filepath.Join(t.TempDir(), "other"))
	_, err := call.Run(t.Context(), "status")
	if err == nil || !strings.Contains(err.Error(), "git status: fatal: not a git") {
		t.Errorf("outside a checkout: %v", err)
	}
	if _, err := call.Run(t.Context(), "config", "a.none"); err == nil || err.Error() != "git config: exit status 1" {
		t.Errorf("a silent failure: %v", err)
	}
	if _, err := call.Run(t.Context(), "init", "-q"); err != nil {
		t.Fatal(err)
	}
	if value, err := call.Run(t.Context(), "config", "a.b"); value != "c\n" {
		t.Errorf("the setting is %q, %v", value, err)
	}
	files, err := call.List(t.Context(), "ls-files", "-z", "--others")
	if !slices.Equal(files, []string{awkward, "empty"}) {
		t.Fatalf("listed %q, %v", files, err)
	}
	ids, err := call.Hash(t.Context(), files)
	if !strings.HasPrefix(ids[awkward], "d00491f") || !strings.HasPrefix(ids["empty"], "e69de29") {
		t.Errorf("hashed %q, %v", ids, err)
	}
}
