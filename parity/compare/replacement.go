package compare

import (
	"slices"
	"strings"

	"runparity/adapters/result"
)

// maxGuesses caps the pairs of ids that are tried for likeness, which is quadratic.
const maxGuesses = 250_000

// linkReplacements puts each id that is gone beside the new id that took its
// place: one that a witness knows as the same test, or else the most alike.
// It changes no class.
func linkReplacements(changes []Change, witnesses panel) {
	var gone, fresh []*Change
	known := map[*result.Test]*Change{}
	for i := range changes {
		if change := &changes[i]; change.After == nil {
			gone = append(gone, change)
		} else if change.Before == nil {
			fresh = append(fresh, change)
			if _, by := witnesses.judge(change.After); by != nil && by.knows[change.After] != nil {
				known[by.knows[change.After]] = change
			}
		}
	}
	link := func(old, successor *Change) bool {
		if successor != nil {
			old.ReplacedBy, successor.Replaces = successor.Name, old.Name
		}
		return successor != nil
	}
	gone = slices.DeleteFunc(gone, func(old *Change) bool {
		_, by := witnesses.judge(old.Before)
		return by != nil && link(old, known[by.knows[old.Before]])
	})
	for _, old := range gone[:min(len(gone), maxGuesses/max(1, len(fresh)))] {
		link(old, mostAlike(old, fresh))
	}
}

// mostAlike wants one id inside the other, or most of both in common at their ends.
func mostAlike(old *Change, fresh []*Change) *Change {
	var best *Change
	bestShare := 0.0
	for _, change := range fresh {
		short, long := old.Name, change.Name
		if len(short) > len(long) {
			short, long = long, short
		}
		shared := len(short)
		if !strings.Contains(long, short) {
			if shared = sharedEnds(short, long); old.Before.Status != change.After.Status || shared*4 < len(short)*3 || differInDigits(short, long) {
				continue
			}
		}
		if share := float64(shared) / float64(len(long)); change.Replaces == "" && share > bestShare {
			best, bestShare = change, share
		}
	}
	return best
}

func sharedEnds(short, long string) int {
	head, tail := 0, 0
	for head < len(short) && short[head] == long[head] {
		head++
	}
	for head+tail < len(short) && short[len(short)-1-tail] == long[len(long)-1-tail] {
		tail++
	}
	return head + tail
}

// differInDigits tells price-1.2 and price-1.3, which are two tests, from two spellings of one.
func differInDigits(a, b string) bool {
	digits := func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}
	return strings.Map(digits, a) != strings.Map(digits, b)
}
