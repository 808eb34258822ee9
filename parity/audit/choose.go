package audit

import (
	"slices"

	"runparity/adapters/result"
	"runparity/parity/cases/truth"
)

// grasp is how well a parser reads a dialect, or the best dialect of a runner.
type grasp uint8

const (
	unread grasp = iota
	failuresOnly
	roughly // a test's id changes with its status, or other lines are taken for tests
	whole
)

func (h *habits) grasp() grasp {
	switch {
	case !h.readsRightly():
		return unread
	case !h.givesPasses():
		return failuresOnly
	case h.uneven, h.LooksCommon, slices.ContainsFunc(h.faults, func(f fault) bool { return f.severity == Invented }):
		return roughly
	default:
		return whole
	}
}

// nearness is above 0 for a dialect that is misread, though the parser names half of its tests and a pass among them.
func (h *habits) nearness() int {
	tests := len(h.plain().expect.Tests)
	misread := h.grasp() == unread && len(h.faults) > 0
	if !misread || h.LooksCommon || !h.givesPasses() || 2*h.found < tests {
		return 0
	}
	return max(1, h.found+tests-len(h.faults))
}

// choose returns the dialects that a parser is meant for, and the other runners of which it reads much.
// Runners print alike, so a parser often reads a part of another's output by chance: only the runners that it
// reads best count, unless the user has named them. One that it misreads is judged on its plain recording alone.
func choose(all []*habits, named bool) (chosen []*habits, leftOut []string) {
	ofRunner, best, nearest := map[string]grasp{}, unread, 0
	for _, h := range all {
		ofRunner[h.Runner], best = max(ofRunner[h.Runner], h.grasp()), max(best, h.grasp())
		nearest = max(nearest, h.nearness())
	}
	isMeant := func(h *habits) bool {
		own := ofRunner[h.Runner]
		switch {
		case h.grasp() == unread && own <= failuresOnly: // what it comes nearest to, if it reads no runner's passes
			return h.nearness() > 0 && (named || best <= failuresOnly && h.nearness() == nearest)
		case !named && own < best:
			return false
		case h.grasp() == unread: // it is for another dialect of this runner, but must not call this one green
			return h.nearness() > 0 && h.faults[0].severity == FalseGreen
		default: // a parser of pytest -rA finds the failures of -v, and is not meant for that
			return h.grasp() > failuresOnly || own == failuresOnly || !h.namesPasses()
		}
	}
	isJudged := map[string]bool{}
	for _, h := range all {
		h.onlyFailures = ofRunner[h.Runner] == failuresOnly
		if isMeant(h) {
			chosen, isJudged[h.Runner] = append(chosen, h), true
		} else if h.grasp() == roughly || h.nearness() > 0 {
			leftOut = append(leftOut, h.Runner)
		}
	}
	slices.Sort(leftOut)
	return chosen, slices.DeleteFunc(slices.Compact(leftOut), func(runner string) bool { return isJudged[runner] })
}

// namesPasses reports whether the dialect gives passing tests by name.
func (d *dialect) namesPasses() bool {
	named := func(test truth.Test) bool { return test.Status == result.Passed && !test.Optional }
	return slices.ContainsFunc(d.plain().expect.Tests, named)
}
