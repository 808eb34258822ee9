package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/view/terminal"
)

// maxNamedCaptures is how many captures one line names.
const maxNamedCaptures = 4

// headline answers in one line. A false green comes before all else.
func (c *Comparison) headline() string {
	for _, one := range c.Changes {
		if one.FalseGreen && one.Breaks() {
			return fmt.Sprintf("FALSE GREEN in %s: %s, says %s. Parity is broken.", one.Capture, one.Detail, one.Witness)
		}
	}
	if !c.Broken() && c.Void() != "" {
		return "Nothing was proved: " + c.Void()
	}
	var parts []string
	wholeRun, paths, allowed := 0, 0, 0
	for _, class := range Classes {
		if n := c.Counts[class]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, class))
		}
	}
	for _, one := range c.Changes {
		switch {
		case one.Allowed != nil:
			allowed++
		case one.Before != nil || one.After != nil:
		case one.Name != "":
			paths++
		case one.Breaks():
			wholeRun++
		}
	}
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, terminal.Count(n, noun))
		}
	}
	count(wholeRun, "whole-run change")
	count(paths, "JSON difference")
	count(allowed, "allowed difference")
	count(len(c.Findings), "probe finding")
	answer := "Parity holds"
	if compared := len(slices.DeleteFunc(slices.Clone(c.Captures), isBlind)); c.Broken() {
		answer = "Parity is broken"
	} else if compared < len(c.Captures) {
		answer += fmt.Sprintf(" on %d of %d captures", compared, len(c.Captures))
	}
	return answer + ": " + cmp.Or(strings.Join(parts, ", "), "no differences")
}

// isBlind reports whether nothing was compared where there may have been something to compare.
func isBlind(one Capture) bool { return one.Empty != "" && !one.NoTestsFound }

// sums adds up each side's counts and scores. A side that no witness scored has no score.
func (c *Comparison) sums() (before, after Summary) {
	add := func(sum *Summary, side Summary) {
		sum.Counts = sum.Counts.Plus(side.Counts)
		if side.Score != nil {
			sum.Score = new(side.Score.Plus(*cmp.Or(sum.Score, &Score{})))
		}
	}
	for _, one := range c.Captures {
		add(&before, one.Before)
		add(&after, one.After)
	}
	return before, after
}

// CaptureNotes says each sentence once, with the captures that it holds for.
type CaptureNotes struct {
	texts    []string
	captures map[string][]string
}

// Add notes that a sentence holds for a capture. All that is said of one capture is added in a row.
func (n *CaptureNotes) Add(text, capture string) {
	if n.captures == nil {
		n.captures = map[string][]string{}
	}
	if names := n.captures[text]; names == nil || names[len(names)-1] != capture {
		n.texts, n.captures[text] = union(n.texts, text), append(names, capture)
	}
}

// Lines names at most so many captures after each sentence.
func (n *CaptureNotes) Lines(most int) (lines []string) {
	for _, text := range n.texts {
		lines = append(lines, text+" ("+terminal.List(n.captures[text], most)+")")
	}
	return lines
}

// warnings lists what does not break parity but should be read.
func (c *Comparison) warnings() []string {
	var notes CaptureNotes
	for _, one := range c.Captures {
		if one.StillGreen != "" {
			notes.Add(fmt.Sprintf("both sides are green, but %s contradicts them", one.StillGreen), one.Name)
		}
	}
	for _, one := range c.Captures {
		if isBlind(one) && len(c.Captures) > 1 {
			notes.Add("not compared: "+one.Empty, one.Name)
		}
		if one.ByTotals {
			notes.Add("the parser's ids match no witness, so only its totals were judged", one.Name)
		}
		if one.Contradicted != "" {
			notes.Add(fmt.Sprintf("%s contradicts both sides: the parser was wrong and still is", one.Contradicted), one.Name)
		}
	}
	texts := notes.Lines(maxNamedCaptures)
	for _, notice := range c.Notices {
		texts = append(texts, notice.String())
	}
	return texts
}

// String says that an allowance is stale or has expired.
func (n Notice) String() string {
	entry := n.Allowance
	if n.Expired {
		day := entry.Expires.Format(time.DateOnly)
		return fmt.Sprintf("the allowance for %s expired on %s and no longer applies: %s", entry, day, entry.Reason)
	}
	return fmt.Sprintf("the allowance for %s is stale, as nothing here needed it: %s", entry, entry.Reason)
}
