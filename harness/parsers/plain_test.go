package parsers

import (
	"strings"
	"testing"

	"runparity/adapters/capture"
)

func TestAParserOfAFormatGetsPlainLines(t *testing.T) {
	for raw, want := range map[string]string{
		"a\r\nb\r\r\nc\rd\x1b[0m\r":    "a\nb\nc\rd\x1b[0m\r",
		"\xff\xfea\x00\r\x00\n\x00":    "a\n",
		strings.Repeat("a\r\n", 10000): strings.Repeat("a\n", 10000),
	} {
		var got strings.Builder
		if err := capture.Copy(&got, plainConsole{capture.Bytes(raw)}); err != nil || got.String() != want {
			t.Errorf("%.40q: got %.40q, %v", raw, got.String(), err)
		}
	}
}
