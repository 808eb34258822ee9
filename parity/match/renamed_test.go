package match

import (
	"strings"
	"testing"

	"runparity/adapters/result"
)

func TestRenamedNeedsARuleThatHoldsThroughout(t *testing.T) {
	tests := func(names string) (all []*result.Test) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, &result.Test{Name: name, Status: result.Passed})
		}
		return all
	}
	for about, c := range map[string]struct{ gone, fresh, kept, want string }{
		"a prefix":               {"a b lost", "p/a p/b", "", "a=p/a b=p/b"},
		"a suffix":               {"a(s) b(s)", "b a", "c", "a(s)=a b(s)=b"},
		"every separator":        {"m.s.a m.b", "m::b m::s::a", "c", "m.s.a=m::s::a m.b=m::b"},
		"one pair shows no rule": {"test_err x", "test_err_2 y", "", ""},
		"an id was spared":       {"a b", "p/a p/b", "c", ""},
		"other numbers":          {"a-1 b-1", "a-2 b-2", "", ""},
	} {
		var got []string
		for _, pair := range Renamed(tests(c.gone), tests(c.fresh), tests(c.kept)) {
			got = append(got, pair.Before.Name+"="+pair.After.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", about, got, c.want)
		}
	}
}
