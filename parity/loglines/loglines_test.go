package loglines

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

func find(t *testing.T, log string, query Query) Lines {
	t.Helper()
	found, err := Find(capture.Bytes(log), []Query{{Names: []string{"another"}}, query})
	if err != nil {
		t.Fatal(err)
	}
	return found[1]
}

func TestFind(t *testing.T) {
	byName := func(names ...string) Query { return Query{Names: names} }
	for _, c := range []struct {
		about, log string
		query      Query
		want       []string
	}{
		{
			"namesakes, but no longer name and no subtest",
			"--- FAIL: TestTotal (0.00s)\n--- PASS: TestTotals (0.00s)\n" +
				"--- PASS: TestTotal/a (0.00s)\n--- PASS: TestTotal (0.00s)",
			byName("TestTotal"), []string{"1 | --- FAIL: TestTotal (0.00s)", "4 | --- PASS: TestTotal (0.00s)"},
		},
		{"an id cut at a space", "x\nPASSED a.py::t[a b]\n", byName("a.py::t[a"), []string{"2 | PASSED a.py::t[a b]"}},
		{"an id that lost its end", "PASSED t[1]\n", byName("t"), []string{"1 | PASSED t[1]"}},
		{"colour and CRLF", "\x1b[32mok\x1b[0m adds\r\n", byName("\x1b[0m adds"), []string{"1 | ok adds"}},
		{"a name with a line break", "ok one\ntwo\n", byName("one\ntwo"), []string{"1 | ok one"}},
		{"an id made of several lines", "cart\n  ✓ adds up\n", byName("cart > adds up"), []string{"2 |   ✓ adds up"}},
		{"the surest name", "a.py::t ok\nb.py::t ok\n", byName("b.py::t", "t"), []string{"2 | b.py::t ok"}},
		{
			"a span, without its blank lines", "F\nwhy\n\nbecause\nend\n",
			Query{Spans: []result.Span{{}, result.Lines(2, 4)}}, []string{"2 | why", "4 | because"},
		},
		{"nothing", "a\nb\n", byName("c", ""), nil},
		{"a run of which nothing is known", "a\n\nb", OfRun(nil), []string{"1 | a", "3 | b"}},
		{
			"an error outside tests", "a\nno such module\nb\n",
			OfRun(&result.Report{Errors: []result.RunError{{Message: "no such module"}}}), []string{"2 | no such module"},
		},
	} {
		if got := find(t, c.log, c.query).Numbered(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.about, got, c.want)
		}
	}
}

func TestOneFailureStandsOutAmongManyNamesakes(t *testing.T) {
	log := strings.Repeat("=== RUN TestA\n--- PASS: TestA\n", 50) + "--- FAIL: TestA\n"
	found := find(t, log, OfTest(nil, &result.Test{Name: "TestA"}))
	want := []string{"--- PASS: TestA", "--- FAIL: TestA"}
	if got := found.Best(2).Texts(); len(found) != Most || !slices.Equal(got, want) {
		t.Errorf("got %q of %d lines", got, len(found))
	}
}

func TestLongLineKeepsTheName(t *testing.T) {
	pad := strings.Repeat("é\xff ", 5000)
	text := find(t, pad+"FAIL adds "+pad, Query{Names: []string{"adds"}})[0].Text
	if !strings.Contains(text, "FAIL adds") || len(text) > 2*maxBytes || strings.Contains(text, "\xff") {
		t.Errorf("got %q", text)
	}
}

func BenchmarkFind(b *testing.B) {
	var log []byte
	var queries []Query
	for i := range 100_000 {
		name := fmt.Sprintf("tests/test_cart.py::test_total[%d]", i)
		log = fmt.Appendf(log, "%s PASSED\n", name)
		if i%100 == 0 {
			queries = append(queries, Query{Names: []string{name}})
		}
	}
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if _, err := Find(capture.Bytes(log), queries); err != nil {
			b.Fatal(err)
		}
	}
}
