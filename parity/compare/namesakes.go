package compare

import (
	"math"
	"strings"
	"unicode"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

// namesakes finds the tests of a witness that share one entry in a map or a set, because the parser's ids
// do not tell them apart: TestTotal in two packages, or one test in two runs.
type namesakes struct {
	entered  result.Index // the witness's tests that have an entry, as far as the ids spell them
	depth    int          // how many of the innermost suites the ids spell
	onePerID bool
	// described is set where the ids are descriptions, for the tests that have one. Two may share a docstring.
	described bool
}

// wholePlace is the depth of ids that spell more than suites, or spell them in another way.
const wholePlace = math.MaxInt

func namesakesIn(output *external.Output, pairs []match.Pair) namesakes {
	n := namesakes{entered: result.Index{}, onePerID: output.OnePerID}
	complete := len(pairs) == len(output.Report.Tests)
	if complete || !output.OnePerID && !output.OnePerStatus {
		return n
	}
	var known []*result.Test
	for _, pair := range pairs {
		entry, own := pair.Before, pair.After
		if entry == nil || own == nil {
			continue
		}
		known = append(known, own)
		if entry.Key() == own.Shape().Description {
			n.described = true
		} else {
			n.depth = max(n.depth, spelledDepth(entry, own))
		}
	}
	for _, own := range known {
		n.entered.Add(n.asSpelled(own))
	}
	return n
}

func spelledDepth(entry, own *result.Test) (depth int) {
	rest := strings.Replace(entry.Key(), own.Name, "", 1) + entry.File
	for depth < len(own.Suite) {
		before, after, found := strings.Cut(rest, own.Suite[len(own.Suite)-1-depth])
		if !found {
			break
		}
		rest, depth = before+after, depth+1
	}
	if strings.ContainsFunc(rest, unicode.IsLetter) {
		return wholePlace
	}
	return depth
}

func (n namesakes) asSpelled(own *result.Test) *result.Test {
	if description := own.Shape().Description; n.described && description != "" {
		return &result.Test{Name: description, Status: own.Status}
	} else if n.depth == wholePlace {
		return own
	}
	return &result.Test{Name: own.Name, Suite: own.Suite[max(0, len(own.Suite)-n.depth):], Status: own.Status}
}

// standFor reports whether an entry also stands for a test that has none of its own. Only a failure stands for one.
func (n namesakes) standFor(own *result.Test) bool {
	for _, other := range n.entered.Find(n.asSpelled(own)) {
		if other.Status == own.Status || n.onePerID && own.Status != result.Failed {
			return true
		}
	}
	return false
}
