package jsondiff

import (
	"strings"
	"testing"

	"runparity/adapters/jsonvalue"
)

func TestDiff(t *testing.T) {
	for _, c := range []struct{ before, after, ignore, want string }{
		{`{"a": 1, "b": [1, 2.0]}`, `{"b": [1, 2], "a": 1e0}`, "", ""},
		{`{"a": 1, "b": 2, "c": null}`, `{"b": "2", "c": 3, "d": 4}`, "", "-a ~b +c +d"},
		{`9007199254740993`, `9007199254740992`, "", "~."},
		{`{"a": [1]}`, `{"a": {"0": 1}}`, "", "~a"},
		{`[1, 2, 3]`, `[0, 1, 2, 3]`, "", "+[0]"},
		{`[1, 2]`, `[2, 1]`, "", "~[0] ~[1]"},
		{`[{"id": 1, "v": 1}, {"id": 2, "v": 2}]`, `[{"id": 3, "v": 1}, {"id": 2, "v": 3}]`, "", "-[id=1] ~[id=2].v +[id=3]"},
		{
			`[{"id": 1, "name": "a"}, {"id": 2, "name": "b"}]`, `[{"id": 1, "name": "b"}, {"id": 2, "name": "a"}]`, "",
			"~[name=a].id ~[name=b].id",
		},
		{`[{"sku": "a", "v": 1}, {"sku": "b", "v": 1}]`, `[{"sku": "b", "v": 1}, {"sku": "a", "v": 2}]`, "", "~[sku=a].v"},
		{
			`[{"file": "a", "name": "x"}, {"file": "b", "name": "x"}]`,
			`[{"file": "b", "name": "x"}, {"file": "a", "name": "x"}]`, "", "",
		},
		{`[{"n": 1, "v": 2}, {"n": 2, "v": 3}]`, `[{"n": 2, "v": 4}, {"n": 1, "v": 2}]`, "", "~[n=2].v"},
		{`[{"n": 1}, {"n": 2}]`, `[{"n": 1}, {"n": 3}]`, "", "~[1].n"},
		{
			`[{"path": ["a", "x"], "v": 1}, {"path": ["a", "y"], "v": 1}]`,
			`[{"path": ["a", "y"], "v": 1}, {"path": ["a", "x"], "v": 1}]`, "", "",
		},
		{
			`[{"file": "a", "name": "x", "v": 0}, {"file": "a", "name": "y", "v": 0}, {"file": "b", "name": "x", "v": 0}]`,
			`[{"file": "b", "name": "x", "v": 1}, {"file": "a", "name": "y", "v": 0}, {"file": "a", "name": "x", "v": 0}]`,
			"", "~[file=b,name=x].v",
		},
		{`{"r": [{"t": 1, "v": 1}], "t": 1}`, `{"r": [{"t": 2, "v": 1}], "t": 2}`, "t", ""},
		{`{"r": [{"t": 1, "v": 1}], "t": 1}`, `{"r": [{"t": 2, "v": 1}], "t": 2}`, "$.t", "~r[0].t"},
		{`{"r": [{"t": 1, "v": 1}], "t": 1}`, `{"r": [{"t": 2, "v": 1}], "t": 2}`, "r.t", "~t"},
		{`{"r": [{"t": 1, "v": 1}], "t": 1}`, `{"r": [{"t": 2, "v": 1}], "t": 2}`, "r.*.t", "~t"},
		{`{"r": [{"t": 1, "v": 1}], "t": 1}`, `{"r": [{"t": 2, "v": 1}], "t": 2}`, "r[].t", "~t"},
		{`{"r": [{"t": 1, "v": 1}], "t": 1}`, `{"r": [{"t": 2, "v": 1}], "t": 2}`, "/r/*/t", "~t"},
		{
			`[{"id": "a.b", "v": 1}, {"id": "c", "v": 1}]`, `[{"id": "a.b", "v": 2}, {"id": "c", "v": 2}]`, "[id=a.b].v",
			"~[id=c].v",
		},
	} {
		read := func(text string) any {
			value, err := jsonvalue.Decode(strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			return jsonvalue.ParsePath(c.ignore).Remove(value)
		}
		var got []string
		for _, found := range Diff(read(c.before), read(c.after), Options{}) {
			got = append(got, map[Kind]string{Replaced: "~", Inserted: "+", Removed: "-"}[found.Kind]+found.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s against %s without %q: got %q, want %s", c.before, c.after, c.ignore, got, c.want)
		}
	}
}
