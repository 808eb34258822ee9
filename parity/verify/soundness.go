package verify

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/view/terminal"
	"runparity/harness/parsers"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// checkSound refuses a comparison in which the two sides were not really two versions of a parser.
func (j *job) checkSound(ctx context.Context, c *compare.Comparison) error {
	if j.before.line == "" || !c.Compared() {
		return nil
	}
	if crash := c.Captures[0].Before.Crash; crash != nil && crash.NotFound {
		return fmt.Errorf("the parser cannot start on the side of %s: %s",
			j.before.label, strings.TrimSpace(crash.Stderr))
	}
	fullest := slices.MaxFunc(c.Captures, func(a, b compare.Capture) int { return weight(a) - weight(b) })
	one := j.cases[j.indexOf(fullest.Name)]
	if err := j.checkNoneShared(ctx, one); err != nil {
		return err
	}
	if j.before.export != nil {
		if err := j.checkExport(ctx, c, one); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.Captures, func(one compare.Capture) bool { return one.Before.Crash == nil }) {
		return nil
	}
	if crash := c.Captures[0].Before.Crash; !c.Broken() && !slices.ContainsFunc(c.Changes, isRecovered) {
		return fmt.Errorf("nothing could be compared: %s crashed on every capture, "+
			"and no witness confirms the later parser. On %s it %s:\n%s",
			j.before.label, c.Captures[0].Name, crash.Reason, strings.TrimSpace(crash.Stderr))
	}
	c.Notes = append(c.Notes,
		"the earlier parser crashed on every capture, so only the witnesses stand behind this result")
	return nil
}

func isRecovered(change compare.Change) bool { return change.Class == compare.Recovered }

// weight is how much BEFORE made of a capture.
func weight(one compare.Capture) int {
	if one.Before.Crash != nil || one.Empty != "" {
		return -1
	}
	return one.Before.Counts.Total()
}

const loadFromHere = "make it load from the current folder, as PYTHONPATH=. or PYTHONPATH=src does"

// exportCheck runs BEFORE's parser on one capture with files of its export withheld, to see where its code is from.
type exportCheck struct {
	*side
	capture *cases.Case
	whole   *external.Output // what the parser gives with nothing withheld
}

// checkExport refuses an earlier parser that is not that of its revision.
func (j *job) checkExport(ctx context.Context, c *compare.Comparison, one *cases.Case) error {
	// A loader that has its code in memory would not miss the files.
	afresh := j.before
	afresh.unload()
	afresh.parser = afresh.command.Parser()
	whole, err := afresh.parser(ctx, one.Name, one.Capture)
	if err != nil {
		return err
	}
	check := exportCheck{&afresh, one, whole}
	if err := check.readsRevision(ctx); err != nil || !j.twoExports() {
		return err
	}
	if len(j.changed) == 0 && len(c.Changes) == 0 {
		return sameTreeError(fmt.Sprintf("%s and %s are the same tree, but for untracked files that make no difference",
			j.before.label, j.after.label))
	}
	// The changed code may be loaded from the checkout, or from an installed copy.
	loaded, err := check.loaded(ctx, one)
	for _, module := range check.export.Substitutes(j.after.export, loaded, j.changed) {
		err = cmp.Or(err, check.refuseSubstitute(module.Name, module.Path))
	}
	if err != nil || len(c.Changes) > 0 || len(j.changed) == 0 {
		return err
	}
	if j.Build != "" {
		if unused, err := check.same(ctx, check.export.WithoutBuild); err != nil || !unused {
			return err
		}
	}
	if unread, err := check.sameWhenBlank(ctx, j.changed); err != nil || !unread {
		return err
	}
	// A program that was installed from the working tree looks just like a change to a README.
	c.Notes = append(c.Notes, fmt.Sprintf(
		"on %s the parser needs none of the %s, such as %s: if the change is to the parser, "+
			"it is loaded from outside the export",
		one.Name, terminal.Count(len(j.changed), "changed file"), j.changed[0]))
	return check.opensNone(ctx, j.changed)
}

func (c exportCheck) same(ctx context.Context, withhold func(try func() error) error) (same bool, err error) {
	err = withhold(func() error {
		output, err := c.parser(ctx, c.capture.Name, c.capture.Capture)
		same = err == nil && sameOutput(c.whole, output)
		return err
	})
	return same, err
}

// sameWhenBlank reports whether the output stays as it is with the named files emptied.
func (c exportCheck) sameWhenBlank(ctx context.Context, names []string) (bool, error) {
	return c.same(ctx, func(try func() error) error { return c.export.WithEmptyFiles(names, try) })
}

// readsRevision fails if the parser needs none of the export's files.
// It also empties the files: a parser that prefers them may fall back on the checkout's when they are gone.
func (c exportCheck) readsRevision(ctx context.Context) error {
	same, err := c.same(ctx, c.export.WithoutRevision)
	if same && err == nil {
		same, err = c.sameWhenBlank(ctx, c.export.Files())
	}
	switch crash := c.whole.Crash; {
	case err != nil || !same:
		return err
	case crash != nil:
		return fmt.Errorf("the parser does not read its revision: in %s it %s with the export's files or without them. "+
			"A shim that is not committed is reached through $RUNPARITY_ROOT. It said:\n%s",
			c.label, crash.Reason, strings.TrimSpace(crash.Stderr))
	default:
		return fmt.Errorf("the parser does not read its revision: it gives the same output with the files of %s removed. "+
			"It may be an editable install, or be named by an absolute path: %s", c.label, loadFromHere)
	}
}

// loaded returns the modules that the parser loads, in the languages that can be traced.
func (s *side) loaded(ctx context.Context, one *cases.Case) ([]string, error) {
	return s.export.Loaded(func(env []string) error {
		traced := s.command
		traced.Env = slices.Concat(traced.Env, env)
		_, err := traced.Parser()(ctx, one.Name, one.Capture)
		return err
	})
}

// opensNone finds a committed script, in any language, that takes the changed code from the checkout. Opening
// a file is weaker evidence than loading it, so it is asked only of a parser that needs none of its own copies.
func (c exportCheck) opensNone(ctx context.Context, changed []string) error {
	opened, err := c.export.Opened(changed, func() error {
		// An empty capture, since the real one may itself be a changed file.
		_, err := c.parser(ctx, c.capture.Name, emptyCapture)
		return err
	})
	for _, name := range opened {
		err = cmp.Or(err, c.refuseSubstitute(name, ""))
	}
	return err
}

// refuseSubstitute is the error for a module that is loaded in place of a revision's
// file. An empty path means the working tree's own file, which only a shim may be.
func (c exportCheck) refuseSubstitute(name, path string) error {
	switch {
	case path != "":
		return fmt.Errorf("the parser does not read its revision: in %s it loads %s in place of %s: "+
			"install it with --build, or %s", c.label, path, name, loadFromHere)
	case !parsers.IsLoader(c.line) && strings.Contains(c.line, filepath.Base(name)):
		return nil
	default:
		return fmt.Errorf("the parser does not read its revision: in %s it loads %s from the working tree, "+
			"as an editable install does: %s", c.label, name, loadFromHere)
	}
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
