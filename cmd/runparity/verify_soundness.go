package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/casefolder"
	"runparity/adapters/external"
	"runparity/adapters/terminal"
	"runparity/parity/compare"
)

// checkSound refuses a comparison in which the two sides were not really two versions of a parser.
func (p *parserPair) checkSound(ctx context.Context, c *compare.Comparison, cases []*casefolder.Case) error {
	if p.before.line == "" || c.Void() != "" {
		return nil
	}
	if crash := c.Captures[0].Before.Crash; crash != nil && crash.NotFound {
		return fmt.Errorf("the parser cannot start on the side of %s: %s", p.before.label, strings.TrimSpace(crash.Stderr))
	}
	if p.before.export != nil {
		if err := p.before.checkReadsRevision(ctx, cases[telling(c)]); err != nil {
			return err
		}
	}
	if p.twoExports() && len(p.changed) == 0 && len(c.Changes) == 0 {
		return sameTreeError(fmt.Sprintf("%s and %s are the same tree, but for untracked files that make no difference", p.before.label, p.after.label))
	}
	if !slices.ContainsFunc(c.Captures, func(one compare.Capture) bool { return one.Before.Crash == nil }) {
		c.Notes = append(c.Notes, "the earlier parser crashed on every capture, so only the witnesses stand behind this result")
	}
	return nil
}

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

// checkReadsRevision runs the parser again with its export's files removed.
func (s *parserSide) checkReadsRevision(ctx context.Context, one *casefolder.Case) error {
	whole, err := s.parser(ctx, one.Name, one.Capture)
	if err != nil {
		return err
	}
	return s.export.Hollow(func() error {
		switch hollow, err := s.parser(ctx, one.Name, one.Capture); {
		case err != nil || !sameOutput(whole, hollow):
			return err
		case whole.Crash != nil:
			return fmt.Errorf("the parser does not read its revision: in %s it %s with the export's files or without them. "+
				"A shim that is not committed is reached through $RUNPARITY_ROOT. It said:\n%s", s.label, whole.Crash.Reason, strings.TrimSpace(whole.Crash.Stderr))
		default:
			return fmt.Errorf("the parser does not read its revision: it gives the same output with the files of %s removed. "+
				"It may be an editable install, or be named by an absolute path: make it load from the current folder, as PYTHONPATH=. does", s.label)
		}
	})
}

// sameOutput is false for two outputs with no result, which a parser gives just as well without its files.
func sameOutput(a, b *external.Output) bool {
	if a.Crash != nil && b.Crash != nil {
		return *a.Crash == *b.Crash && !a.Crash.Hung
	}
	return a.Yields() && len(compare.Outputs(a, b, compare.Options{}).Changes) == 0
}

// checkChangeIsRead notices a script in the export that loads the changed code from elsewhere.
// A change to a README looks the same, so it is only noted. It spoils BEFORE's export.
func (p *parserPair) checkChangeIsRead(ctx context.Context, c *compare.Comparison, cases []*casefolder.Case) error {
	if !p.twoExports() || p.build != "" || len(c.Changes) > 0 || c.Void() != "" {
		return nil
	}
	one := cases[telling(c)]
	whole, err := p.before.parser(ctx, one.Name, one.Capture)
	if err == nil {
		err = p.before.export.Remove(p.changed)
	}
	if err != nil {
		return err
	}
	without, err := p.before.parser(ctx, one.Name, one.Capture)
	if err == nil && sameOutput(whole, without) {
		c.Notes = append(c.Notes, fmt.Sprintf("the parser gives the same output without the %s (such as %s): if the change is to the parser, it is loaded from outside the export",
			terminal.Count(len(p.changed), "changed file"), p.changed[0]))
	}
	return err
}
