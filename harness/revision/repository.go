// Package revision copies git revisions, and the working tree, to folders of
// their own. It only reads the checkout: no worktree, stash, index or lock is made there.
package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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
	out, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel", "--show-prefix")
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
	id, err := git(ctx, r.Root, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil {
		id, err = git(ctx, r.Root, nil, "rev-parse", "--verify", "--quiet", "--short", strings.TrimSpace(id)+"^{commit}")
	}
	if err != nil {
		return "", fmt.Errorf("unknown revision %q: name a commit, branch or tag of %s (a shallow clone may need git fetch --unshallow)", revision, r.Root)
	}
	return strings.TrimSpace(id), nil
}

// list returns the entries that a git command separates with NUL.
func (r *Repository) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := git(ctx, r.Root, nil, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// HookVariables tie git to one checkout. A hook sets them, and nothing that runs in an export may inherit them.
var HookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	// A split index would put a shared part into .git, and a sparse one would leave files out.
	settings := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(HookVariables, name)
	})
	cmd.Env = slices.Concat(inherited, []string{"GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"}, env)
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}
