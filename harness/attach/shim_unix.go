//go:build unix

package attach

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"runparity/adapters/sys/proc"
)

// Possible says whether this system has shims.
const Possible = true

// passedVariable names the last call that a shim passed on, and the program that got it.
const passedVariable = "RUNPARITY_PASSED"

// As a shell reports a program that it cannot start, and one that it cannot find.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// Shims start here and not in main, so that every program with this package, a test too, can be its own shim.
func init() {
	path := os.Getenv("PATH")
	if name := filepath.Base(os.Args[0]); name == anyProgram || hasShim(name) {
		os.Exit(shim(name, searchPath(path)))
	}
	// A runparity inside another's wrapper attaches to its own runners.
	if own := withoutShims(path); own != path {
		_ = os.Setenv("PATH", own)
	}
}

// searchPath is PATH, unless that has lost the shims. A script that kept a shim's path means the program behind it.
func searchPath(path string) []string {
	folders, own := filepath.SplitList(path), filepath.Dir(os.Args[0])
	if !isShimFolder(own) || slices.ContainsFunc(folders, isShimFolder) {
		return folders
	}
	first, err := os.ReadFile(filepath.Join(own, pathName))
	if err != nil {
		return folders
	}
	return append([]string{own}, filepath.SplitList(string(first))...)
}

func shim(name string, path []string) int {
	args, at := os.Args[1:], slices.IndexFunc(path, isShimFolder)
	// The program that the caller would have found stands behind the shims.
	searched := path[at+1:]
	if name == anyProgram && len(args) > 0 {
		name, args, searched = args[0], args[1:], path
	}
	dir, _ := os.Getwd()
	program, passed, err := find(name, args, dir, searched)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: command not found\n", name)
		return exitNotFound
	}
	// Python finds its library by its own argv[0], which must therefore not lead to a shim.
	argv := slices.Concat([]string{program}, args)
	if at >= 0 {
		if connection, err := net.Dial("unix", filepath.Join(path[at], socketName)); err == nil {
			if code, ran := followOrders(connection, startOf(name, argv, dir)); ran {
				return code
			}
			argv = reachThrough(path[at], argv)
		}
	}
	env := proc.Environ([]string{passedVariable + "=" + passed})
	if err = syscall.Exec(program, argv, env); err == syscall.ENOEXEC { //nolint:errorlint // a bare errno
		err = syscall.Exec("/bin/sh", slices.Concat([]string{"sh"}, argv), env)
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
	return exitCannotRun
}

// find returns the real program, and the value of passedVariable for it. A version manager
// such as pyenv may hand the same call back to a shim: it then means the next program on PATH.
func find(name string, args []string, dir string, path []string) (program, passed string, err error) {
	call := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", name, args, dir)))
	ownCall := fmt.Sprint(call, "-", os.Getpid())
	var found []string
	for _, folder := range slices.DeleteFunc(slices.Clone(path), isShimFolder) {
		one, err := proc.LookPath(filepath.Join(folder, name), dir, []string{"PATH=."})
		if err == nil && !slices.Contains(found, one) {
			found = append(found, one)
		}
	}
	if len(found) == 0 {
		return "", "", os.ErrNotExist
	}
	program = found[0]
	if earlier, got, _ := strings.Cut(os.Getenv(passedVariable), " "); earlier == call || earlier == ownCall {
		program = found[min(slices.Index(found, got)+1, len(found)-1)]
	}
	// A binary that starts its own command again in a new process means itself.
	if proc.ScriptHead(program) == "" {
		call = ownCall
	}
	return program, call + " " + program, nil
}

func startOf(name string, argv []string, dir string) Start {
	env := proc.Environ([]string{passedVariable, "PATH=" + withoutShims(os.Getenv("PATH"))})
	if usual, _ := proc.LookPath(name, dir, env); usual == argv[0] {
		argv = slices.Concat([]string{name}, argv[1:])
	}
	parent, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid()))
	stdout, stderr := StreamOf(os.Stdout), StreamOf(os.Stderr)
	return Start{Argv: argv, Dir: dir, Env: env, Stdout: stdout, Stderr: stderr, Parent: filepath.Base(parent)}
}

// StreamOf tells where a file leads.
func StreamOf(file *os.File) Stream {
	info, err := file.Stat()
	if err != nil {
		return Stream{}
	}
	stat := info.Sys().(*syscall.Stat_t)
	return Stream{
		Device: uint64(stat.Dev), Inode: stat.Ino, File: info.Mode().IsRegular(), //nolint:unconvert // Dev is signed on macOS
		Terminal: info.Mode()&os.ModeCharDevice != 0 && term.IsTerminal(int(file.Fd())),
	}
}
