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

// fewNames lists captures, and names only the first where their names are long.
func fewNames(captures []string, most int) string {
	const maxBytes = 80
	if list := terminal.List(captures, most); len(list) <= maxBytes || len(captures) == 1 {
		return list
	}
	return fmt.Sprintf("%s and %d more", captures[0], len(captures)-1)
}

// headline answers in one line. A false green comes before all else.
func (c *Comparison) headline(groups []Group) string {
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
	counts := c.distinctCounts(Change.label)
	for _, class := range append(slices.Clone(Classes), Renamed) {
		if n := counts[class]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, class))
		}
	}
	for _, one := range groups {
		switch {
		case one.Allowed != nil:
			allowed += one.Times
		case one.isOfTest():
		case one.Name != "":
			paths += one.Times
		case one.Breaks():
			wholeRun += one.Times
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
	compared := len(slices.DeleteFunc(slices.Clone(c.Captures), isBlind))
	switch {
	case c.Broken() && !slices.ContainsFunc(c.Changes, breaksUnfrozen) && slices.ContainsFunc(c.Changes, Change.Breaks):
		answer = "Parity is broken, as --frozen allows no difference"
	case c.Broken():
		answer = "Parity is broken"
	case compared < len(c.Captures):
		answer += fmt.Sprintf(" on %d of %d captures", compared, len(c.Captures))
	}
	answer += ": " + cmp.Or(strings.Join(parts, ", "), "no differences")
	if c.countsDistinctly() && (c.Broken() || compared == len(c.Captures)) {
		answer += fmt.Sprintf(" (in %d captures)", len(c.Captures))
	}
	return answer
}

func breaksUnfrozen(change Change) bool { return change.Breaks() && !change.Frozen }

// isBlind reports whether nothing was compared where there may have been something to compare.
func isBlind(one Capture) bool { return one.Empty != "" && !one.NoTestsFound }

// sums gives each side's counts and score over all captures. A side that no witness scored has no score.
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
	if c.countsDistinctly() {
		return c.census.summary(beforeSide, before), c.census.summary(afterSide, after)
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
func (n *CaptureNotes) Lines(most int) []string { return n.lines(terminal.List, most) }

func (n *CaptureNotes) lines(list func([]string, int) string, most int) (lines []string) {
	for _, text := range n.texts {
		lines = append(lines, text+" ("+list(n.captures[text], most)+")")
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
	texts := notes.lines(fewNames, maxNamedCaptures)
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
