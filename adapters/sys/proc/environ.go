package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
)

// Environ returns runparity's environment with changes: NAME=value sets, a bare NAME unsets.
func Environ(changes []string) []string {
	env := os.Environ()
	for _, change := range changes {
		name, _, sets := strings.Cut(change, "=")
		env = slices.DeleteFunc(env, func(entry string) bool { return defines(entry, name) })
		if sets {
			env = append(env, change)
		}
	}
	return env
}

// Getenv returns a variable of env, or "".
func Getenv(env []string, name string) string {
	for _, entry := range env {
		if defines(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

func defines(entry, name string) bool {
	defined, _, _ := strings.Cut(entry, "=")
	return defined == name || runtime.GOOS == "windows" && strings.EqualFold(defined, name)
}

// LookPath finds a program as a shell in dir with env would; exec.LookPath knows only runparity's own.
func LookPath(program, dir string, env []string) (string, error) {
	folders := filepath.SplitList(Getenv(env, "PATH"))
	if filepath.Base(program) != program {
		folders = []string{""}
	}
	for _, folder := range folders {
		candidate := filepath.Join(folder, program)
		if !filepath.IsAbs(candidate) {
			candidate, _ = filepath.Abs(filepath.Join(dir, candidate))
		}
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	if filepath.Base(program) != program {
		return "", fmt.Errorf("cannot start %s: there is no executable file at that path", program)
	}
	return "", fmt.Errorf("cannot start %s: command not found; install it or add it to PATH", program)
}

// ScriptHead returns the start of a file that begins with #!, or else "".
func ScriptHead(path string) string {
	if head := disk.Head(path, 256); strings.HasPrefix(head, "#!") {
		return head
	}
	return ""
}
