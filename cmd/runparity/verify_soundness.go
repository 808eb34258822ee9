package main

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
	"runparity/adapters/terminal"
	"runparity/parity/compare"
)

const loadFromHere = "make it load from the current folder, as PYTHONPATH=. or PYTHONPATH=src does"

// checkSound refuses a comparison in which the two sides were not really two versions of a parser.
func (p *parserPair) checkSound(ctx context.Context, c *compare.Comparison, cases []*casefolder.Case) error {
	if p.before.line == "" || !c.Compared() {
		return nil
	}
	if crash := c.Captures[0].Before.Crash; crash != nil && crash.NotFound {
		return fmt.Errorf("the parser cannot start on the side of %s: %s", p.before.label, strings.TrimSpace(crash.Stderr))
	}
	if p.before.export != nil {
		if err := p.checkExport(ctx, c, cases[telling(c)]); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.Captures, func(one compare.Capture) bool { return one.Before.Crash == nil }) {
		return nil
	}
	if crash := c.Captures[0].Before.Crash; !c.Broken() && !slices.ContainsFunc(c.Changes, isRecovered) {
		return fmt.Errorf("nothing could be compared: %s crashed on every capture, and no witness confirms the later parser. On %s it %s:\n%s",
			p.before.label, c.Captures[0].Name, crash.Reason, strings.TrimSpace(crash.Stderr))
	}
	c.Notes = append(c.Notes, "the earlier parser crashed on every capture, so only the witnesses stand behind this result")
	return nil
}

func isRecovered(change compare.Change) bool { return change.Class == compare.Recovered }

// telling returns the capture of which BEFORE made the most.
func telling(c *compare.Comparison) int {
	weight := func(one compare.Capture) int {
		if one.Before.Crash != nil || one.Empty != "" {
			return -1
		}
		return one.Before.Counts.Total()
	}
	best := 0
	for i, one := range c.Captures {
		if weight(one) > weight(c.Captures[best]) {
			best = i
		}
	}
	return best
}

// checkExport tries BEFORE's parser on one capture, to see that its code comes from its export.
func (p *parserPair) checkExport(ctx context.Context, c *compare.Comparison, one *casefolder.Case) error {
	whole, err := p.before.parser(ctx, one.Name, one.Capture)
	trial := exportTrial{&p.before, one, whole}
	if err == nil {
		err = trial.checkReadsRevision(ctx)
	}
	switch {
	case err != nil || !p.twoExports():
		return err
	case len(p.changed) == 0 && len(c.Changes) == 0:
		return sameTreeError(fmt.Sprintf("%s and %s are the same tree, but for untracked files that make no difference", p.before.label, p.after.label))
	}
	if err := trial.checkNoneEscapes(ctx, p.changed); err != nil || p.build != "" || len(c.Changes) > 0 {
		return err
	}
	if unread, err := trial.sameWhenBlank(ctx, p.changed); err != nil || !unread {
		return err
	}
	// A program that was installed from the working tree looks just like a change to a README.
	c.Notes = append(c.Notes, fmt.Sprintf("on %s the parser needs none of the %s, such as %s: if the change is to the parser, it is loaded from outside the export",
		one.Name, terminal.Count(len(p.changed), "changed file"), p.changed[0]))
	return trial.checkNoneOpened(ctx, p.changed)
}

// exportTrial runs one parser on one capture while files of its export are withheld.
type exportTrial struct {
	side  *parserSide
	one   *casefolder.Case
	whole *external.Output // with nothing withheld
}

func (t *exportTrial) same(ctx context.Context, withhold func(try func() error) error) (same bool, err error) {
	err = withhold(func() error {
		output, err := t.side.parser(ctx, t.one.Name, t.one.Capture)
		same = err == nil && sameOutput(t.whole, output)
		return err
	})
	return same, err
}

func (t *exportTrial) sameWhenBlank(ctx context.Context, names []string) (bool, error) {
	return t.same(ctx, func(try func() error) error { return t.side.export.Blank(names, try) })
}

// checkReadsRevision also empties the files: a parser that prefers them may fall back on the checkout's when they are gone.
func (t *exportTrial) checkReadsRevision(ctx context.Context) error {
	same, err := t.same(ctx, t.side.export.Hollow)
	if same && err == nil {
		same, err = t.sameWhenBlank(ctx, t.side.export.Files())
	}
	switch crash := t.whole.Crash; {
	case err != nil || !same:
		return err
	case crash != nil:
		return fmt.Errorf("the parser does not read its revision: in %s it %s with the export's files or without them. "+
			"A shim that is not committed is reached through $RUNPARITY_ROOT. It said:\n%s", t.side.label, crash.Reason, strings.TrimSpace(crash.Stderr))
	default:
		return fmt.Errorf("the parser does not read its revision: it gives the same output with the files of %s removed. "+
			"It may be an editable install, or be named by an absolute path: %s", t.side.label, loadFromHere)
	}
}

// checkNoneEscapes finds a committed script that loads the changed code from the checkout.
func (t *exportTrial) checkNoneEscapes(ctx context.Context, changed []string) error {
	escaped, err := t.side.export.Escapes(func(env []string) error {
		traced := t.side.command
		traced.Env = slices.Concat(traced.Env, env)
		_, err := traced.Parser()(ctx, t.one.Name, t.one.Capture)
		return err
	})
	return cmp.Or(err, t.refuseEscaped(slices.DeleteFunc(escaped, func(name string) bool { return !slices.Contains(changed, name) })))
}

// checkNoneOpened is checkNoneEscapes for any language. Opening a file is weaker
// evidence than loading it, so it is asked only of a parser that needs none of its own copies.
func (t *exportTrial) checkNoneOpened(ctx context.Context, changed []string) error {
	opened, err := t.side.export.Opened(changed, func() error {
		// An empty capture, since the real one may itself be a changed file.
		_, err := t.side.parser(ctx, t.one.Name, capture.Capture{Console: capture.Bytes(nil)})
		return err
	})
	return cmp.Or(err, t.refuseEscaped(opened))
}

func (t *exportTrial) refuseEscaped(names []string) error {
	for _, name := range names {
		if isShim := strings.Contains(t.side.line, filepath.Base(name)); !isShim {
			return fmt.Errorf("the parser does not read its revision: in %s it loads %s from the working tree, as an editable install does: %s",
				t.side.label, name, loadFromHere)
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
