package terminal_test

import (
	"io"
	"testing"

	"runparity/adapters/view/terminal"
)

func TestTextCannotDriveATerminal(t *testing.T) {
	for text, want := range map[string][2]string{
		"größe 価格":           {"größe 価格", "größe 価格"},
		"a\n\tb\r":           {`a\n\tb\r`, "a\n\tb\\r"},
		"\x1b[2J\u009b\xff":  {`\x1b[2J\u009b\xff`, `\x1b[2J\u009b\xff`},
		"passed\u202edeliaf": {`passed\u202edeliaf`, `passed\u202edeliaf`},
	} {
		if got := [2]string{terminal.Line(text), terminal.Block(text)}; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestOffATerminalOnlyForceColorPaints(t *testing.T) {
	for forced, want := range map[string]string{"": "a", "0": "a", "1": "\x1b[31ma\x1b[0m"} {
		t.Setenv("FORCE_COLOR", forced)
		if got := terminal.PaintFor(io.Discard).Bad("a"); got != want {
			t.Errorf("FORCE_COLOR=%s gives %q", forced, got)
		}
	}
}
