package terminal_test

import (
	"io"
	"strings"
	"testing"

	"runparity/adapters/view/terminal"
)

func TestCommandsOfCIServersAreBrokenWhereverAWriteEnds(t *testing.T) {
	const harmless = "a::b\n✓ ::c\n: :d\n#[test] # #a[1] ## [x] ##a b[1]\n"
	for text, want := range map[string]string{
		harmless:                      harmless,
		"::error::x\n \t::add-mask::": ":\\:error::x\n \t:\\:add-mask::",
		"a\r\u00a0\u3000::group::":    "a\r\u00a0\u3000:\\:group::",
		"a ##[error]b ###[group]":     `a ##\[error]b ###\[group]`,
		"é##teamcity[x] ##vso[task]":  `é##teamcity\[x] ##vso\[task]`,
	} {
		for cut := range len(text) {
			var got strings.Builder
			out := terminal.PlainEscapes.Writer(&got)
			_, _ = io.WriteString(out, text[:cut])
			_, _ = io.WriteString(out, text[cut:])
			if got.String() != want {
				t.Errorf("cut at %d: got %q, want %q", cut, &got, want)
			}
		}
	}
}
