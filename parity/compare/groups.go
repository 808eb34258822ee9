package compare

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/parity/match"
)

// Group is one change, with all the captures that show it. A renamed test is one, and has both sides.
type Group struct {
	Change
	Captures []string
	Times    int     // the most that one capture shows it: namesakes may change alike
	Alike    []Group // further changes of the same kind, for which this one stands as an example
}

// joined returns the changes, with one in the place of the two of each renamed test.
func (c *Comparison) joined() []Change {
	var changes []Change
	at := map[*rename]int{}
	for _, one := range c.Changes {
		if first, met := at[one.rename]; met {
			changes[first] = join(changes[first], one)
			continue
		} else if one.rename != nil {
			at[one.rename] = len(changes)
		}
		changes = append(changes, one)
	}
	return changes
}

// join goes by the graver of the two.
func join(old, fresh Change) Change {
	if old.Before == nil {
		old, fresh = fresh, old
	}
	gravity := func(one Change) int {
		return slices.Index([]bool{breaksUnfrozen(one), one.Breaks(), one.Allowed != nil, true}, true)
	}
	both := old
	if gravity(fresh) < gravity(old) {
		both = fresh
	}
	both.Name, both.ReplacedBy, both.Replaces = old.Name, fresh.Name, ""
	both.Before, both.After, both.Detail = old.Before, fresh.After, ""
	if fresh.Class.Breaks() && fresh.Detail != noSuchTest {
		both.Detail = fresh.Detail
	}
	both.Differences = old.rename.differences
	if len(both.Lines) == 0 {
		both.Lines = fresh.Lines
	}
	if len(both.excerpt) == 0 {
		both.excerpt = fresh.excerpt
	}
	return both
}

// label is the class as people read it. A mangled id that became the true one is recovered.
func (c Change) label() Class {
	if c.rename != nil && c.Class.Breaks() {
		return Renamed
	}
	return c.Class
}

func (c Change) test() *result.Test { return cmp.Or(c.After, c.Before) }

// steadyName is the same in each capture, though one id of a renamed test may hold a time.
func (c Change) steadyName() string {
	if c.rename == nil {
		return c.Name
	}
	old, fresh := match.NameOf(c.rename.old), match.NameOf(c.rename.fresh)
	if len(fresh) < len(old) {
		return fresh
	}
	return old
}

// Signature is equal for changes that are the same fault, whatever the capture and the values that differ.
func (c Change) Signature() string { return c.kind() + statusIfAny(c.test()) + " " + c.steadyName() }

// kind is a signature without the test.
func (c Change) kind() string {
	parts := append(c.Fields(), string(c.label()), fmt.Sprint(c.FalseGreen))
	if !c.renamedInItsStatus() {
		parts = append(parts, statusIfAny(c.Before), statusIfAny(c.After))
	}
	if c.rename != nil {
		parts = append(parts, c.rename.how())
	}
	if c.Crash != nil {
		parts = append(parts, c.Crash.Reason, c.Crash.LastWords())
	}
	if word, found := c.respelt(); found {
		parts = append(parts, word.Before, word.After)
	}
	return fmt.Sprintf("%q", parts)
}

func (c Change) renamedInItsStatus() bool {
	return c.rename != nil && StatusWord(c.rename.old) == StatusWord(c.rename.fresh)
}

// respelt returns the two words for the status of a test that differs in nothing else.
func (c Change) respelt() (Difference, bool) {
	if len(c.Differences) != 1 || c.Differences[0].Field != StatusWordField {
		return Difference{}, false
	}
	return c.Differences[0], true
}

// Groups folds changes that differ only in their capture, and sorts them for
// reading: false greens, crashes, then the rest. It leaves out the tests that were lost to a crash.
func (c *Comparison) Groups() []Group {
	crashed := map[string]bool{}
	for _, one := range c.Captures {
		crashed[one.Name] = one.After.Crash != nil
	}
	var groups []Group
	var inCapture []int // how often the latest capture of each group shows it
	index := map[string]int{}
	for _, one := range c.joined() {
		if crashed[one.Capture] && one.Crash == nil {
			continue
		}
		key := fmt.Sprintf("%s %q %q %q", one.Signature(), one.Detail, one.Allowed.Why(), one.Differences)
		at, seen := index[key]
		if !seen {
			at, index[key] = len(groups), len(groups)
			groups, inCapture = append(groups, Group{Change: one}), append(inCapture, 0)
		}
		group := &groups[at]
		if !seen || group.Captures[len(group.Captures)-1] != one.Capture {
			group.Captures, inCapture[at] = append(group.Captures, one.Capture), 0
		}
		inCapture[at]++
		group.Times = max(group.Times, inCapture[at])
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return urgency(b.Change) - urgency(a.Change) })
	return groups
}

// NoteShrunk gives the change that a group shows the group's Shrunk.
func (c *Comparison) NoteShrunk(group Group) {
	for i, one := range c.Changes {
		if one.Capture != group.Capture || one.rename != group.rename {
			continue
		}
		if one.rename != nil || one.Name == group.Name && one.kind() == group.kind() {
			c.Changes[i].Shrunk = group.Shrunk
		}
	}
}

func urgency(change Change) int {
	switch {
	case change.FalseGreen:
		return 3
	case change.Crash != nil:
		return 2
	case change.rename == nil && change.Class == Regressed, change.rename != nil && !change.renamedInItsStatus():
		return 1
	case change.Frozen:
		return -1
	default:
		return 0
	}
}

// fewestFolded is how many changes of a kind make a row of their own, with one as the example.
const fewestFolded = 3

// FoldByRule lets one group stand for all tests that were renamed in one way, or whose status was respelt in one way.
func FoldByRule(groups []Group) []Group {
	return foldAlike(groups, func(group Group) bool {
		_, respelt := group.respelt()
		return respelt || group.rename != nil
	})
}

func foldAlike(groups []Group, may func(Group) bool) (folded []Group) {
	kinds, members := make([]string, len(groups)), map[string][]Group{}
	for i, group := range groups {
		if may(group) {
			kinds[i] = fmt.Sprint(group.kind(), group.Detail, group.Allowed.Why(), group.Breaks(), group.Name == "")
			members[kinds[i]] = append(members[kinds[i]], group)
		}
	}
	shown := map[string]bool{}
	for i, group := range groups {
		if alike := members[kinds[i]]; len(alike) >= fewestFolded {
			group.Alike = alike[1:]
		}
		if !shown[kinds[i]] {
			folded = append(folded, group)
		}
		shown[kinds[i]] = group.Alike != nil
	}
	return folded
}

// extent returns how many distinct tests a group stands for, with those that are alike, and their captures.
func (g Group) extent() (tests int, captures []string) {
	times, met := map[string]int{}, map[string]bool{}
	for _, one := range append([]Group{g}, g.Alike...) {
		name := one.steadyName()
		tests += max(0, one.Times-times[name])
		times[name] = max(times[name], one.Times)
		for _, capture := range one.Captures {
			if !met[capture] {
				captures, met[capture] = append(captures, capture), true
			}
		}
	}
	return tests, captures
}

// title names a change and says what happened, on one line.
func (c Change) title() string {
	name := c.Name
	if c.ReplacedBy != "" {
		name += " → " + c.ReplacedBy
	}
	if !c.isOfTest() {
		return cmp.Or(name, c.Detail)
	}
	return name + c.WhatHappened()
}

// WhatHappened follows the name of a test, as in " (passed → failed)".
func (c Change) WhatHappened() string {
	before, after := statusIfAny(c.Before), statusIfAny(c.After)
	what := before + " → " + after
	if c.After == nil {
		what = "was " + before
	} else if c.Before == nil || before == after {
		what = after
	}
	if c.Detail == "" {
		return fmt.Sprintf(" (%s)", what)
	}
	return fmt.Sprintf(" (%s): %s", what, c.Detail)
}

func statusIfAny(test *result.Test) string {
	if test == nil {
		return ""
	}
	return StatusWord(test)
}
