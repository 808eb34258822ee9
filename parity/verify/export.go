package verify

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/parsers"
)

const loadFromHere = "make it load from the current folder, as PYTHONPATH=. or PYTHONPATH=src does"

// Export is the files of a revision. harness/revision has it, and describes these methods.
type Export interface {
	Files() []string
	Hollow(try func() error) error
	Blank(names []string, try func() error) error
	Unbuilt(try func() error) error
	Lend(ctx context.Context, try func() error) error
	Loaded(run func(env []string) error) ([]string, error)
	Opened(names []string, run func() error) ([]string, error)
}

// ExportTrial runs a parser on one capture while files of its export are withheld, to see where its code comes from.
type ExportTrial struct {
	Export  Export
	Label   string // of the revision
	Command parsers.Command
	Case    *cases.Case
	Whole   *external.Output // what the parser gives with nothing withheld
}

func (t *ExportTrial) same(ctx context.Context, withhold func(try func() error) error) (same bool, err error) {
	err = withhold(func() error {
		output, err := t.Command.Parser()(ctx, t.Case.Name, t.Case.Capture)
		same = err == nil && sameOutput(t.Whole, output)
		return err
	})
	return same, err
}

// SameWhenBlank reports whether the output stays as it is with the named files emptied.
func (t *ExportTrial) SameWhenBlank(ctx context.Context, names []string) (bool, error) {
	return t.same(ctx, func(try func() error) error { return t.Export.Blank(names, try) })
}

// CheckReadsRevision fails if the parser needs none of the export's files.
// It also empties the files: a parser that prefers them may fall back on the checkout's when they are gone.
func (t *ExportTrial) CheckReadsRevision(ctx context.Context) error {
	same, err := t.same(ctx, t.Export.Hollow)
	if same && err == nil {
		same, err = t.SameWhenBlank(ctx, t.Export.Files())
	}
	switch crash := t.Whole.Crash; {
	case err != nil || !same:
		return err
	case crash != nil:
		return fmt.Errorf("the parser does not read its revision: in %s it %s with the export's files or without them. "+
			"A shim that is not committed is reached through $RUNPARITY_ROOT. It said:\n%s", t.Label, crash.Reason, strings.TrimSpace(crash.Stderr))
	default:
		return fmt.Errorf("the parser does not read its revision: it gives the same output with the files of %s removed. "+
			"It may be an editable install, or be named by an absolute path: %s", t.Label, loadFromHere)
	}
}

// SameWhenUnbuilt reports whether the output stays as it is without what the build has made.
func (t *ExportTrial) SameWhenUnbuilt(ctx context.Context) (bool, error) {
	return t.same(ctx, t.Export.Unbuilt)
}

// Loaded returns the modules that the parser loads, in the languages that can be traced.
func (t *ExportTrial) Loaded(ctx context.Context) ([]string, error) {
	return t.Export.Loaded(func(env []string) error {
		traced := t.Command
		traced.Env = slices.Concat(traced.Env, env)
		_, err := traced.Parser()(ctx, t.Case.Name, t.Case.Capture)
		return err
	})
}

// CheckNoneOpened finds a committed script, in any language, that takes the changed code from the checkout. Opening
// a file is weaker evidence than loading it, so it is asked only of a parser that needs none of its own copies.
func (t *ExportTrial) CheckNoneOpened(ctx context.Context, changed []string) error {
	opened, err := t.Export.Opened(changed, func() error {
		// An empty capture, since the real one may itself be a changed file.
		_, err := t.Command.Parser()(ctx, t.Case.Name, capture.Capture{Console: capture.Bytes(nil)})
		return err
	})
	for _, name := range opened {
		err = cmp.Or(err, t.RefuseSubstitute(name, ""))
	}
	return err
}

// RefuseSubstitute is the error for a module that is loaded in place of a revision's
// file. An empty path means the working tree's own file, which only a shim may be.
func (t *ExportTrial) RefuseSubstitute(name, path string) error {
	switch {
	case path != "":
		return fmt.Errorf("the parser does not read its revision: in %s it loads %s in place of %s: "+
			"install it with --build, or %s", t.Label, path, name, loadFromHere)
	case strings.Contains(t.Command.Line, filepath.Base(name)):
		return nil
	default:
		return fmt.Errorf("the parser does not read its revision: in %s it loads %s from the working tree, "+
			"as an editable install does: %s", t.Label, name, loadFromHere)
	}
}

// NeedsPackages reports whether a parser reads some capture differently once its export is lent the packages that
// it lacks. Every capture is tried: a parser may fall back on other code in silence, and for a few lines only.
func (t *Trial) NeedsPackages(ctx context.Context, export Export, parser parsers.Parser) (bool, error) {
	without := make([]*external.Output, len(t.Cases))
	err := t.each(ctx, len(t.Cases), func(ctx context.Context, i int) (err error) {
		without[i], err = parser(ctx, t.Cases[i].Name, t.Cases[i].Capture)
		return err
	})
	if err != nil {
		return false, err
	}
	var needs atomic.Bool
	err = export.Lend(ctx, func() error {
		return t.each(ctx, len(t.Cases), func(ctx context.Context, i int) error {
			with, err := parser(ctx, t.Cases[i].Name, t.Cases[i].Capture)
			// Go and Bundler refuse the packages of another revision, which is no sign that they are needed.
			if err == nil && with.Crash == nil && (without[i].Crash != nil || differ(without[i], with)) {
				needs.Store(true)
			}
			return err
		})
	})
	return needs.Load(), err
}

func differ(a, b *external.Output) bool {
	return len(compare.Outputs(a, b, compare.Options{}).Changes) > 0
}

// sameOutput is false for two outputs with no result, which a parser gives just as well without its files.
func sameOutput(a, b *external.Output) bool {
	if a.Crash != nil && b.Crash != nil {
		return *a.Crash == *b.Crash && !a.Crash.Hung
	}
	return a.Yields() && !differ(a, b)
}
