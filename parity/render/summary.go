package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/view/terminal"
	"runparity/parity/compare"
)

// maxNamedCaptures is how many captures one line names.
const maxNamedCaptures = 4

// Headline answers in one line. A false green comes before all else.
func Headline(c *compare.Comparison) string {
	if at := slices.IndexFunc(c.Changes, func(one compare.Change) bool { return one.FalseGreen && one.Breaks() }); at >= 0 {
		one := c.Changes[at]
		return fmt.Sprintf("FALSE GREEN in %s: %s, says %s. Parity is broken.", one.Capture, one.Detail, one.Witness)
	}
	if !c.Broken() && c.Void() != "" {
		return "Nothing was proved: " + c.Void()
	}
	var parts []string
	wholeRun, paths, allowed := 0, 0, 0
	for _, class := range compare.Classes {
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
	for _, more := range []struct {
		n    int
		noun string
	}{{wholeRun, "whole-run change"}, {paths, "JSON difference"}, {allowed, "allowed difference"}, {len(c.Findings), "probe finding"}} {
		if more.n > 0 {
			parts = append(parts, terminal.Count(more.n, more.noun))
		}
	}
	if len(parts) == 0 {
		parts = []string{"no differences"}
	}
	answer := "Parity holds"
	if compared := len(slices.DeleteFunc(slices.Clone(c.Captures), isBlind)); c.Broken() {
		answer = "Parity is broken"
	} else if compared < len(c.Captures) {
		answer += fmt.Sprintf(" on %d of %d captures", compared, len(c.Captures))
	}
	return answer + ": " + strings.Join(parts, ", ")
}

// isBlind reports whether nothing was compared where there may have been something to compare.
func isBlind(one compare.Capture) bool { return one.Empty != "" && !one.NoTestsFound }

// Scores adds up each side's scores. A side that no witness scored is nil.
func Scores(c *compare.Comparison) (before, after *compare.Score) {
	add := func(sum, score *compare.Score) *compare.Score {
		if sum == nil {
			return score
		} else if score == nil {
			return sum
		}
		return new(sum.Plus(*score))
	}
	for _, one := range c.Captures {
		before, after = add(before, one.Before.Score), add(after, one.After.Score)
	}
	return before, after
}

// Warnings lists what does not break parity but should be read. Each is said once, with its captures.
func Warnings(c *compare.Comparison) []string {
	var texts []string
	captures := map[string][]string{}
	add := func(text, name string) {
		if captures[text] == nil {
			texts = append(texts, text)
		}
		captures[text] = append(captures[text], name)
	}
	for _, one := range c.Captures {
		if one.StillGreen != "" {
			add(fmt.Sprintf("both sides are green, but %s contradicts them", one.StillGreen), one.Name)
		}
	}
	for _, one := range c.Captures {
		if isBlind(one) && len(c.Captures) > 1 {
			add("not compared: "+one.Empty, one.Name)
		}
		if one.ByTotals {
			add("the parser's ids match no witness, so only its totals were judged", one.Name)
		}
		if one.Contradicted != "" {
			add(fmt.Sprintf("%s contradicts both sides: the parser was wrong and still is", one.Contradicted), one.Name)
		}
	}
	for i, text := range texts {
		texts[i] = text + " (" + terminal.List(captures[text], maxNamedCaptures) + ")"
	}
	for _, notice := range c.Notices {
		texts = append(texts, Notice(notice))
	}
	return texts
}

// Notice says that an allowance is stale or has expired.
func Notice(notice compare.Notice) string {
	entry := notice.Allowance
	if notice.Expired {
		return fmt.Sprintf("the allowance for %s expired on %s and no longer applies: %s", entry, entry.Expires.Format(time.DateOnly), entry.Reason)
	}
	return fmt.Sprintf("the allowance for %s is stale, as nothing here needed it: %s", entry, entry.Reason)
}
