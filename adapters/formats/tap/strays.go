package tap

import (
	"strings"

	"runparity/adapters/result"
)

// strays pairs Perl's diagnostics with their points by name. They go to
// stderr, which under prove runs ahead of or behind the points, or comes without them.
type strays struct {
	blocks  []*stray
	byName  map[string][]*stray
	waiting []*result.Test
}

type stray struct {
	name  string
	rows  []string
	span  result.Span
	outer bool // not from a subtest
	used  bool
}

func (s *strays) add(rows []string, span result.Span, outer bool) {
	if strings.HasPrefix(strings.TrimLeft(rows[0], " "), "Failed (TODO)") {
		return
	}
	if s.byName == nil {
		s.byName = map[string][]*stray{}
	}
	name, _ := parsePerlFailure(rows[0])
	block := &stray{name: name, rows: rows, span: span, outer: outer}
	s.blocks, s.byName[name] = append(s.blocks, block), append(s.byName[name], block)
}

// explain gives a failed test the oldest unused block that names it.
func (s *strays) explain(test *result.Test) {
	if blocks := s.byName[test.Name]; len(blocks) > 0 && test.Status == result.Failed {
		readPerlFailure(test, blocks[0].rows, blocks[0].span)
		blocks[0].used, s.byName[test.Name] = true, blocks[1:]
	}
}

// await keeps a failed test whose diagnostics may still come.
func (s *strays) await(test *result.Test) bool {
	waits := test.Status == result.Failed && test.Shape().Trace == ""
	if waits {
		s.waiting = append(s.waiting, test)
	}
	return waits
}

func (s *strays) release(emit result.Emit) {
	for _, test := range s.waiting {
		s.explain(test)
		emit.Test(test)
	}
	s.waiting = nil
}

// failures returns a test for each block that names an outer test, where no points were printed.
func (s *strays) failures() []*result.Test {
	var tests []*result.Test
	for _, block := range s.blocks {
		if block.outer && !block.used {
			test := &result.Test{Name: block.name, Status: result.Failed}
			readPerlFailure(test, block.rows, block.span)
			tests = append(tests, test)
		}
	}
	return tests
}
