package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runparity/fixtures/live"
	"runparity/parity/compare"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	below := filepath.Join(t.TempDir(), "below")
	if err := os.Mkdir(below, 0o755); err != nil {
		t.Fatal(err)
	}
	live.Write(t, below, "../"+FileName, text)
	return Load(below)
}

func TestSettingsAreFoundAboveAndReadAsWindowsSavesThem(t *testing.T) {
	config, err := load(t, "\ufeff[parser]\r\ncommand = './parse'\r\ntimeout = 5\r\n")
	if err != nil || config.Parser.Command != "./parse" || config.Parser.Timeout.Duration != 5*time.Second {
		t.Errorf("%+v, %v", config, err)
	}
}

func TestAMistakeNamesItsLineAndItsRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"[parser]\ncomand = 'x'":       "line 2: unknown key parser.comand",
		"[parser]\ncaptures = 'logs'":  "line 2: this key takes a list",
		"[parser]\ntimeout = 'a bit'":  `line 2: "a bit" is no duration`,
		"parser = './parse'":           "line 1: this key takes a table",
		"[[allow]]\nprobe = 'color'":   `line 2: no allowance applies to the probe "color": use one of colour, crlf`,
		"[[allow]]\ncommand = 'check'": "use one of diff, verify, matrix",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAnAllowanceAppliesOnlyToItsCommands(t *testing.T) {
	config, err := load(t, `allow = [
		{test = "any", reason = "r"},
		{test = "nightly", command = "matrix", reason = "r"},
		{test = "saved", capture = "*", reason = "r"},
	]`)
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{"diff": "any", "matrix": "any nightly", "verify": "any saved"} {
		list, err := config.AllowList(command)
		if err != nil {
			t.Fatal(err)
		}
		var allowed []string
		for _, name := range []string{"any", "nightly", "saved"} {
			if list.Find(compare.AllowQuery{Name: name}) != nil {
				allowed = append(allowed, name)
			}
		}
		if got := strings.Join(allowed, " "); got != want {
			t.Errorf("%s allows %q", command, got)
		}
	}
}
