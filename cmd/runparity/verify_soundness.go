package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/view/terminal"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/verify"
)

// checkSound refuses a comparison in which the two sides were not really two versions of a parser.
func (p *parserPair) checkSound(ctx context.Context, c *compare.Comparison, all []*cases.Case) error {
	if p.before.line == "" || !c.Compared() {
		return nil
	}
	if crash := c.Captures[0].Before.Crash; crash != nil && crash.NotFound {
		return fmt.Errorf("the parser cannot start on the side of %s: %s", p.before.label, strings.TrimSpace(crash.Stderr))
	}
	one := all[telling(c)]
	if err := p.checkNoneShared(ctx, one); err != nil {
		return err
	}
	if p.before.export != nil {
		if err := p.checkExport(ctx, c, one); err != nil {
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
func (p *parserPair) checkExport(ctx context.Context, c *compare.Comparison, one *cases.Case) error {
	whole, err := p.before.parser(ctx, one.Name, one.Capture)
	trial := p.before.trial(one)
	trial.Whole = whole
	if err == nil {
		err = trial.CheckReadsRevision(ctx)
	}
	switch {
	case err != nil || !p.twoExports():
		return err
	case len(p.changed) == 0 && len(c.Changes) == 0:
		return sameTreeError(fmt.Sprintf("%s and %s are the same tree, but for untracked files that make no difference", p.before.label, p.after.label))
	}
	if err := p.checkNoSubstitute(ctx, trial); err != nil || len(c.Changes) > 0 || len(p.changed) == 0 {
		return err
	}
	if p.build != "" {
		if unused, err := trial.SameWhenUnbuilt(ctx); err != nil || !unused {
			return err
		}
	}
	if unread, err := trial.SameWhenBlank(ctx, p.changed); err != nil || !unread {
		return err
	}
	// A program that was installed from the working tree looks just like a change to a README.
	c.Notes = append(c.Notes, fmt.Sprintf("on %s the parser needs none of the %s, such as %s: if the change is to the parser, it is loaded from outside the export",
		one.Name, terminal.Count(len(p.changed), "changed file"), p.changed[0]))
	return trial.CheckNoneOpened(ctx, p.changed)
}

func (s *parserSide) trial(one *cases.Case) *verify.ExportTrial {
	return &verify.ExportTrial{Export: s.export, Label: s.label, Command: s.command, Case: one}
}

// checkNoSubstitute finds a parser that loads the changed code from the checkout, or from an installed copy.
func (p *parserPair) checkNoSubstitute(ctx context.Context, trial *verify.ExportTrial) error {
	loaded, err := trial.Loaded(ctx)
	for _, module := range p.before.export.Substitutes(p.after.export, loaded, p.changed) {
		err = cmp.Or(err, trial.RefuseSubstitute(module.Name, module.Path))
	}
	return err
}
