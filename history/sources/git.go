package sources

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/git"
)

func isCheckout(folder string) bool { return disk.Exists(folder, ".git") }

// list knows no interrupt: the sources of an interrupted run are stored too.
func (t *tree) list(args ...string) ([]string, error) {
	return git.Call{Dir: t.top}.List(context.Background(), args...)
}

// readCheckout lists the changes in the git checkout that holds root, if there is one that git accepts.
func readCheckout(root string, isOutput IsOutput) (tree, bool) {
	top := root
	for !isCheckout(top) {
		if filepath.Dir(top) == top {
			return tree{}, false
		}
		top = filepath.Dir(top)
	}
	status := tree{inner: map[string]State{}, top: top}
	entries, err := status.list("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=dirty") // addHidden looks into them
	if err != nil {
		return tree{}, false
	}
	for _, entry := range entries {
		status.note(entry)
	}
	err = status.addHidden(isOutput)
	return status, err == nil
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
