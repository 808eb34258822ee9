package textdiff

import (
	"strings"
	"testing"
)

func TestUnified(t *testing.T) {
	ten, long := "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n", strings.Repeat("x", 1000)
	for name, c := range map[string]struct{ before, after, want string }{
		"context is folded":       {ten + "a", ten + "b", "  … 7 equal lines|  8|  9|  10|- a|+ b"},
		"trailing blanks show":    {"a ", "a", "- a·|+ a"},
		"invalid bytes differ":    {"\xfe", "\xff", `- \xfe|+ \xff`},
		"escapes stay text":       {"", "\x1b[2J", `+ \x1b[2J`},
		"long lines show the gap": {long + "a", long + "b", "- …" + long[:100] + "a|+ …" + long[:100] + "b"},
	} {
		if got := strings.Join(Unified(c.before, c.after, false), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
