package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func TestARealShellReadsJoinedWordsBack(t *testing.T) {
	live.Need(t, "sh")
	words := []string{"", "a b", "it's", "$HOME", "`id`", "a\nb", "*", "~", "#", `\`, "é\x01", "a;b", "{a,b}"}
	output, err := exec.Command("sh", "-c", Join(append([]string{"printf", `%s\0`}, words...))).Output()
	if got := strings.Split(string(output), "\x00"); err != nil || !slices.Equal(got[:len(got)-1], words) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyASimpleCommandBecomesWords(t *testing.T) {
	for line, want := range map[string]string{
		`node --test "$DIR/a b" shell_t*.go`: "node|--test|src/a b|shell_test.go",
		`TZ=UTC jest {files}`:                "env|TZ=UTC|jest|{files}",
		`a && b`:                             "sh|-c|a && b",
		`rm -r tmp/$$`:                       "sh|-c|rm -r tmp/$$",
		`a '$$' $UNSET`:                      "a|$$",
		`exit 0`:                             "sh|-c|exit 0",
		`a > out`:                            "sh|-c|a > out",
		`a $(b)`:                             "sh|-c|a $(b)",
	} {
		if words := Read(line, ".", []string{"DIR=src"}).Words; strings.Join(words, "|") != want {
			t.Errorf("%s gives %q", line, words)
		}
	}
}
