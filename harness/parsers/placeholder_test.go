package parsers

import (
	"strings"
	"testing"
)

func TestOnlyAPlaceholderBecomesThePath(t *testing.T) {
	for line, want := range map[string]string{
		`parse {} --in={} '{}' "{}"`:        `parse $F --in=$F $F $F`,
		`parse < {} | tee "$(basename {})"`: `parse < $F | tee "$(basename $F)"`,
		`python -c 'seen = {}' {}`:          `python -c 'seen = {}' $F`,
		`echo '{}'`:                         `echo '{}'`,
	} {
		if got := strings.ReplaceAll(withFile(line), `"$`+fileVariable+`"`, "$F"); got != want {
			t.Errorf("%s became %s", line, got)
		}
	}
}
