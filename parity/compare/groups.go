package compare

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/result"
)

// Group is one change, with all the captures that show it.
type Group struct {
	Change
	Captures []string
	Times    int // more than the captures, where namesakes changed alike
}

// Groups folds changes that differ only in their capture, and sorts them for
// reading: false greens, crashes, then the rest. It leaves out the tests that were lost to a crash.
func (c *Comparison) Groups() []Group {
	crashed := map[string]bool{}
	for _, one := range c.Captures {
		crashed[one.Name] = one.After.Crash != nil
	}
	var groups []Group
	index := map[string]int{}
	for _, one := range c.Changes {
		if crashed[one.Capture] && one.Crash == nil {
			continue
		}
		key := fmt.Sprintf("%q", []string{
			string(one.Class), one.Name, statusIfAny(one.Before), statusIfAny(one.After), one.Detail,
			string(one.Witness), one.ReplacedBy, one.Allowed.Why(), fmt.Sprint(one.Differences),
		})
		at, seen := index[key]
		if !seen {
			at, index[key] = len(groups), len(groups)
			groups = append(groups, Group{Change: one})
		}
		group := &groups[at]
		group.Times++
		if !seen || group.Captures[len(group.Captures)-1] != one.Capture {
			group.Captures = append(group.Captures, one.Capture)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return urgency(b.Change) - urgency(a.Change) })
	return groups
}

func urgency(change Change) int {
	switch {
	case change.FalseGreen:
		return 3
	case change.Crash != nil:
		return 2
	case change.Class == Regressed:
		return 1
	default:
		return 0
	}
}

// title names a change and says what happened, on one line.
func (c Change) title() string {
	before, after := statusIfAny(c.Before), statusIfAny(c.After)
	var what string
	switch {
	case c.Before == nil && c.After == nil:
		return cmp.Or(c.Name, c.Detail)
	case c.After == nil:
		what = "was " + before
	case c.Before == nil || before == after:
		what = after
	default:
		what = before + " → " + after
	}
	if c.Detail == "" {
		return fmt.Sprintf("%s (%s)", c.Name, what)
	}
	return fmt.Sprintf("%s (%s): %s", c.Name, what, c.Detail)
}

func statusIfAny(test *result.Test) string {
	if test == nil {
		return ""
	}
	return StatusWord(test)
}
