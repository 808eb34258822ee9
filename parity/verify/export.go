package verify

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/casefolder"
	"runparity/adapters/external"
	"runparity/parity/compare"
)

const loadFromHere = "make it load from the current folder, as PYTHONPATH=. or PYTHONPATH=src does"

// Export is the files of a revision. harness/revision has it, and describes these methods.
type Export interface {
	Files() []string
	Hollow(try func() error) error
	Blank(names []string, try func() error) error
	Escapes(run func(env []string) error) ([]string, error)
	Opened(names []string, run func() error) ([]string, error)
}

// ExportTrial runs a parser on one capture while files of its export are withheld, to see where its code comes from.
type ExportTrial struct {
	Export  Export
	Label   string // of the revision
	Command external.Command
	Case    *casefolder.Case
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

// CheckNoneEscapes finds a committed script that loads the changed code from the checkout.
func (t *ExportTrial) CheckNoneEscapes(ctx context.Context, changed []string) error {
	escaped, err := t.Export.Escapes(func(env []string) error {
		traced := t.Command
		traced.Env = slices.Concat(traced.Env, env)
		_, err := traced.Parser()(ctx, t.Case.Name, t.Case.Capture)
		return err
	})
	return cmp.Or(err, t.refuseEscaped(slices.DeleteFunc(escaped, func(name string) bool { return !slices.Contains(changed, name) })))
}

// CheckNoneOpened is CheckNoneEscapes for any language. Opening a file is weaker
// evidence than loading it, so it is asked only of a parser that needs none of its own copies.
func (t *ExportTrial) CheckNoneOpened(ctx context.Context, changed []string) error {
	opened, err := t.Export.Opened(changed, func() error {
		// An empty capture, since the real one may itself be a changed file.
		_, err := t.Command.Parser()(ctx, t.Case.Name, capture.Capture{Console: capture.Bytes(nil)})
		return err
	})
	return cmp.Or(err, t.refuseEscaped(opened))
}

func (t *ExportTrial) refuseEscaped(names []string) error {
	for _, name := range names {
		if isShim := strings.Contains(t.Command.Line, filepath.Base(name)); !isShim {
			return fmt.Errorf("the parser does not read its revision: in %s it loads %s from the working tree, as an editable install does: %s",
				t.Label, name, loadFromHere)
		}
	}
	return nil
}

// sameOutput is false for two outputs with no result, which a parser gives just as well without its files.
func sameOutput(a, b *external.Output) bool {
	if a.Crash != nil && b.Crash != nil {
		return *a.Crash == *b.Crash && !a.Crash.Hung
	}
	return a.Yields() && len(compare.Outputs(a, b, compare.Options{}).Changes) == 0
}
