package sources

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func isCheckout(folder string) bool { return exists(filepath.Join(folder, ".git")) }

// gitStatus gets the commit and the changes from one call, as each costs milliseconds.
func gitStatus(root string) (tree, bool) {
	top := root
	for !isCheckout(top) {
		if filepath.Dir(top) == top {
			return tree{}, false
		}
		top = filepath.Dir(top)
	}
	output, err := exec.Command("git", "-C", top, "--no-optional-locks", "status",
		"--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all").Output()
	if err != nil {
		return tree{}, false
	}
	status := tree{top: top}
	for entry := range strings.SplitSeq(string(output), "\x00") {
		status.note(entry)
	}
	return status, true
}

// note reads one entry of git-status(1), "Porcelain Format Version 2":
//
//	# branch.oid 5d41402abc4b2a76b9719d911017c592a0c3f1e2
//	1 .M N... 100644 100644 100644 <in HEAD> <in the index> src/price.tcl
//	? tests/new.test
func (t *tree) note(entry string) {
	if commit, found := strings.CutPrefix(entry, "# branch.oid "); found && commit != "(initial)" {
		t.commit = commit
	}
	kind, path, _ := strings.Cut(entry, " ")
	if fields, tracked := map[string]int{"1": 8, "u": 10}[kind]; tracked {
		parts := strings.SplitN(path, " ", fields)
		t.changes = append(t.changes, change{path: parts[len(parts)-1], tracked: true})
	} else if kind == "?" && !slices.ContainsFunc(strings.Split(path, "/"), isProduct) {
		t.changes = append(t.changes, change{path: path})
	}
}
