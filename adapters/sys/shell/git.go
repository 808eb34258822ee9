package shell

import (
	"os"
	"os/exec"
	"path/filepath"
)

// BorrowFromGit adds the sh, env and awk of Git for Windows to the end of PATH
// when no sh is there, since its installer puts only git on PATH.
func BorrowFromGit() {
	if _, err := exec.LookPath("sh"); err == nil {
		return
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return
	}
	// git.exe is in cmd, bin or mingw64\bin of the installation.
	for _, up := range []string{"../..", "../../.."} {
		tools := filepath.Join(git, up, "usr", "bin")
		if _, err := exec.LookPath(filepath.Join(tools, "sh")); err == nil {
			_ = os.Setenv("PATH", os.Getenv("PATH")+string(filepath.ListSeparator)+tools)
			return
		}
	}
}
