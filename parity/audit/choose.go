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
	if h.grasp() != unread || !h.names.Has(result.Passed) || 2*h.found < tests {
		return 0
	}
	return max(1, h.found+tests-len(h.faults))
}

// choose returns the dialects that a parser is meant for. Runners print alike, so a parser often reads a part of
// another's output by chance: only the runners that it reads best count, unless the user has named them.
// A dialect that it nearly reads is returned too, and is judged on its plain recording alone.
func choose(all []*habits, named bool) (chosen []*habits, leftOut []string) {
	ofRunner, best, nearest := map[string]grasp{}, unread, 0
	for _, h := range all {
		ofRunner[h.Runner], best = max(ofRunner[h.Runner], h.grasp()), max(best, h.grasp())
		nearest = max(nearest, h.nearness())
	}
	for _, h := range all {
		own := ofRunner[h.Runner]
		h.onlyFailures = own == failuresOnly
		meant := named || own == best
		switch {
		case h.grasp() == unread && own > failuresOnly:
			meant = meant && h.nearness() > 0 && len(h.faults) > 0 && h.faults[0].severity == FalseGreen
		case h.grasp() == unread:
			meant = h.nearness() > 0 && (named || best <= failuresOnly && h.nearness() == nearest)
		case h.grasp() == failuresOnly && own > failuresOnly:
			meant = meant && !h.namesPasses()
		}
		if meant {
			chosen = append(chosen, h)
		} else if own == roughly && best > own && !named && !slices.Contains(leftOut, h.Runner) {
			leftOut = append(leftOut, h.Runner)
		}
	}
	return chosen, leftOut
}

// namesPasses reports whether the dialect gives passing tests by name.
func (d *dialect) namesPasses() bool {
	named := func(test truth.Test) bool { return test.Status == result.Passed && !test.Optional }
	return slices.ContainsFunc(d.plain().expect.Tests, named)
}
