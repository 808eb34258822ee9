package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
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
		BorrowFromGit()
		if found, err := exec.LookPath("sh"); found != sh {
			t.Errorf("with git in %s: found %q, %v", gitFolder, found, err)
		}
	}
}
