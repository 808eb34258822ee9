// Package revision copies git revisions, and the working tree, to folders of
// their own. It only reads the checkout: no worktree, stash, index or lock is made there.
//
// A build may do anything to an export, so an export shares nothing with the checkout. Installed packages are
// copied, and the links, scripts and variables that name the checkout are made to name the export.
package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"runparity/adapters/sys/git"
)

// ErrNoRepository says that a folder is in no git checkout.
var ErrNoRepository = errors.New("this is no git checkout")

// Repository is a git checkout.
type Repository struct {
	Root   string
	Prefix string // the way from Root to the folder that it was opened in
}

// Open finds the checkout that holds dir.
func Open(ctx context.Context, dir string) (*Repository, error) {
	out, err := (&Repository{Root: dir}).git().Run(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, ErrNoRepository
	} else if err != nil {
		return nil, err
	}
	root, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	return &Repository{filepath.FromSlash(root), filepath.FromSlash(prefix)}, nil
}

// Resolve returns the short id of the commit that a revision names.
func (r *Repository) Resolve(ctx context.Context, revision string) (string, error) {
	// A search such as :/text would take a suffix for a part of its text.
	id, err := r.git().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil {
		id, err = r.git().Run(ctx, "rev-parse", "--verify", "--quiet", "--short", strings.TrimSpace(id)+"^{commit}")
	}
	if err != nil {
		return "", fmt.Errorf("unknown revision %q: name a commit, branch or tag of %s "+
			"(a shallow clone may need git fetch --unshallow)", revision, r.Root)
	}
	return strings.TrimSpace(id), nil
}

func (r *Repository) git() git.Call {
	// A split index would put a shared part into .git, and a sparse one would leave files out.
	return git.Call{Dir: r.Root, Config: []string{
		"core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false", "core.hooksPath=" + os.DevNull,
	}}
}
