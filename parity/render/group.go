package render

import (
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/parity/compare"
)

// Group is one change, with all the captures that show it.
type Group struct {
	compare.Change
	Captures []string
	Times    int // more than the captures, where namesakes changed alike
}

// Groups folds changes that differ only in their capture, and sorts them for
// reading: false greens, crashes, then the rest. It leaves out the tests that were lost to a crash.
func Groups(c *compare.Comparison) []Group {
	crashed := map[string]bool{}
	for _, one := range c.Captures {
		crashed[one.Name] = one.After.Crash != nil
	}
	status := func(test *result.Test) string {
		if test == nil {
			return ""
		}
		return compare.StatusWord(test)
	}
	var groups []Group
	index := map[string]int{}
	for _, one := range c.Changes {
		if crashed[one.Capture] && one.Crash == nil {
			continue
		}
		key := fmt.Sprintf("%q", []string{
			string(one.Class), one.Name, status(one.Before), status(one.After), one.Detail, string(one.Witness),
			one.ReplacedBy, one.Allowed.Why(), fmt.Sprint(one.Differences),
		})
		at, seen := index[key]
		if !seen {
			at, index[key] = len(groups), len(groups)
			groups = append(groups, Group{Change: one})
		}
		group := &groups[at]
		if group.Times++; !seen || group.Captures[len(group.Captures)-1] != one.Capture {
			group.Captures = append(group.Captures, one.Capture)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return urgency(b.Change) - urgency(a.Change) })
	return groups
}

func urgency(change compare.Change) int {
	switch {
	case change.FalseGreen:
		return 3
	case change.Crash != nil:
		return 2
	case change.Class == compare.Regressed:
		return 1
	default:
		return 0
	}
}

// Title names a change and says what happened, on one line.
func Title(change compare.Change) string {
	var title string
	switch before, after := change.Before, change.After; {
	case before == nil && after == nil && change.Name == "":
		return change.Detail
	case before == nil && after == nil:
		return change.Name
	case before == nil:
		title = fmt.Sprintf("%s (%s)", change.Name, compare.StatusWord(after))
	case after == nil:
		title = fmt.Sprintf("%s (was %s)", change.Name, compare.StatusWord(before))
	case compare.StatusWord(before) != compare.StatusWord(after):
		title = fmt.Sprintf("%s (%s → %s)", change.Name, compare.StatusWord(before), compare.StatusWord(after))
	default:
		title = fmt.Sprintf("%s (%s)", change.Name, compare.StatusWord(after))
	}
	if change.Detail != "" {
		title += ": " + change.Detail
	}
	return title
}
