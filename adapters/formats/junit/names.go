package junit

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// caseName is all that most readers know a case by. GitLab shows only the first of those that share one.
type caseName struct{ class, name string }

// names gives each case of a document a caseName of its own. The rider keeps the real one.
// It keeps hashes, which take a fraction of the memory; a collision would only number a name without need.
type names struct {
	seed           maphash.Seed
	inSeveralFiles map[caseName]bool
	given          map[uint64]int32 // how often each was asked for
}

func newNames(tests []*result.Test) names {
	n := names{seed: maphash.MakeSeed(), inSeveralFiles: map[caseName]bool{}, given: make(map[uint64]int32, len(tests))}
	first := make(map[uint64]*result.Test, len(tests))
	for _, test := range tests {
		plain := caseName{suitePath(test), test.Name}
		if other := first[n.hash(plain)]; other == nil {
			first[n.hash(plain)] = test
		} else if other.File != test.File {
			n.inSeveralFiles[plain] = true
		}
	}
	return n
}

func (n names) hash(name caseName) uint64 { return maphash.Comparable(n.seed, name) }

func suitePath(test *result.Test) string { return strings.Join(test.Suite, result.SuiteSeparator) }

// of names a test, which is at position in the suite of that path. Namesakes are told
// apart by their files where that is enough, since a file stays the same from run to run.
func (n names) of(test *result.Test, path string, position int) caseName {
	wanted := caseName{cmp.Or(path, test.File, "tests"), test.Name}
	if path != "" && test.File != "" && n.inSeveralFiles[wanted] {
		wanted.class = test.File + result.SuiteSeparator + path
	}
	if strings.TrimSpace(test.Name) == "" {
		wanted.name = fmt.Sprintf("unnamed test %d", position)
	}
	return n.unique(wanted)
}

// unique numbers a name that is taken, as it will be written.
func (n names) unique(wanted caseName) caseName {
	wanted = caseName{terminal.Block(wanted.class), terminal.Block(wanted.name)}
	free := wanted
	for n.given[n.hash(free)] > 0 {
		n.given[n.hash(wanted)]++
		free.name = fmt.Sprintf("%s (%d)", wanted.name, n.given[n.hash(wanted)])
	}
	n.given[n.hash(free)] = 1
	return free
}
