package jserror

import (
	"hash/maphash"
	"slices"

	"runparity/adapters/result"
)

// Failures holds failed tests until the runner prints their errors, under a
// heading that may fit several namesakes or be repeated for one test.
type Failures struct {
	held     []*result.Test
	headings map[uint64]namesakes // by hash: the headings would take as much room as the tests
}

type namesakes struct {
	tests []*result.Test
	taken int
}

var seed = maphash.MakeSeed()

// Hold previews a failed test whose error will come under the heading.
func (f *Failures) Hold(emit result.Emit, heading string, test *result.Test) {
	emit.Preview(test)
	f.held = append(f.held, test)
	f.file(heading, test)
}

func (f *Failures) file(heading string, test *result.Test) {
	if f.headings == nil {
		f.headings = map[uint64]namesakes{}
	}
	key := maphash.String(seed, heading)
	f.headings[key] = namesakes{append(f.headings[key].tests, test), f.headings[key].taken}
}

// Take returns the test that an error under the heading belongs to, or nil.
// again says that it was returned before.
func (f *Failures) Take(heading string) (test *result.Test, again bool) {
	key := maphash.String(seed, heading)
	group, found := f.headings[key]
	if !found {
		return nil, false
	}
	if again = group.taken == len(group.tests); !again {
		group.taken++
		f.headings[key] = group
	}
	return group.tests[group.taken-1], again
}

// Rename files under another heading the next test that waits under one, if there is any.
func (f *Failures) Rename(from, to string) bool {
	test, again := f.Take(from)
	if test == nil || again {
		return false
	}
	f.file(to, test)
	return true
}

// Drop leaves out the held tests that turned out to be none.
func (f *Failures) Drop(isNone func(*result.Test) bool) { f.held = slices.DeleteFunc(f.held, isNone) }

// Release hands over every test that is held.
func (f *Failures) Release(emit result.Emit) {
	for _, test := range f.held {
		emit.Test(test)
	}
	*f = Failures{}
}
