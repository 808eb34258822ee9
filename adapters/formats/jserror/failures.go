package jserror

import "runparity/adapters/result"

// Failures holds failed tests until the runner prints their errors, under a
// heading that may fit several namesakes or be repeated for one test.
type Failures struct {
	held    []*result.Test
	waiting map[string][]*result.Test
	last    map[string]*result.Test
}

// Hold previews a failed test whose error will come under the heading.
func (f *Failures) Hold(emit result.Emit, heading string, test *result.Test) {
	if f.waiting == nil {
		f.waiting, f.last = map[string][]*result.Test{}, map[string]*result.Test{}
	}
	emit.Preview(test)
	f.held, f.waiting[heading] = append(f.held, test), append(f.waiting[heading], test)
}

// Take returns the test that an error under the heading belongs to, or nil.
// again says that it was returned before.
func (f *Failures) Take(heading string) (test *result.Test, again bool) {
	namesakes := f.waiting[heading]
	if len(namesakes) == 0 {
		return f.last[heading], f.last[heading] != nil
	}
	if f.waiting[heading] = namesakes[1:]; len(namesakes) == 1 {
		delete(f.waiting, heading)
	}
	f.last[heading] = namesakes[0]
	return namesakes[0], false
}

// Rename moves the next test that waits under one heading to another, if there is one.
func (f *Failures) Rename(from, to string) bool {
	if len(f.waiting[from]) == 0 {
		return false
	}
	f.waiting[to], f.waiting[from] = append(f.waiting[to], f.waiting[from][0]), f.waiting[from][1:]
	return true
}

// Release hands over every test that is held.
func (f *Failures) Release(emit result.Emit) {
	for _, test := range f.held {
		emit.Test(test)
	}
	*f = Failures{}
}
