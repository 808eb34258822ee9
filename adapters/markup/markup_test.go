package markup

import (
	"strings"
	"testing"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Text("a | <b> *c* [d](e)"), `a \| \<b\> \*c\* \[d\](e)`},
		{Text("1. two\nlines"), `1\. two\\nlines`},
		{Text("- note: :tada: @team"), `\- note: \:tada: \@&#8203;team`},
		{Code("a`b"), "`` a`b ``"},
		{Code("a.js:3"), "`a.js:3`"},
		{Fence("text", "````\n\x1b[2J\n"), "`````text\n````\n\\x1b[2J\n`````\n"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestDiffMarksWholeWordsThatDiffer(t *testing.T) {
	var out strings.Builder
	(&Page{&out}).Diff("a", "b", "same\n<é>\nis true\ngone", "same\n<è>\nis false")
	for _, want := range []string{
		"<tr><td>same</td><td>same</td></tr>",
		`<td class="left">&lt;<mark>é</mark>&gt;</td><td class="right">&lt;<mark>è</mark>&gt;</td>`,
		`<td class="left">is <mark>true</mark></td>`,
		`<td class="left">gone</td><td></td>`,
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s is missing from\n%s", want, &out)
		}
	}
}
