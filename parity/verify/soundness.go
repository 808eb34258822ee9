package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
