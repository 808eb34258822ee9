package history

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"
)

func TestTheDocumentedQueries(t *testing.T) {
	h := newHistory(t)
	for i, outcomes := range []string{"cart/adds:p cart/rounds:p", "cart/adds:r cart/rounds:f"} {
		recording, report := recordingOf(""), reportOf(outcomes)
		recording.Started = time.Date(2026, 3, 1+i, 12, 0, 0, 0, time.UTC)
		report.Tests[0].Took(time.Duration(1+i) * time.Millisecond)
		must(h.Add(Meta{Label: "nightly"}, recording, report))
	}
	var answers []string
	page := must(os.ReadFile("../docs/stored-formats.md"))
	for _, block := range regexp.MustCompile("(?s)```sql(.*?)```").FindAllSubmatch(page, -1) {
		rows := must(h.db.Query(string(block[1])))
		values := make([]string, len(must(rows.Columns())))
		must(0, rows.Close())
		var targets []any
		for i := range values {
			targets = append(targets, &values[i])
		}
		answer := ""
		must(0, eachRow(h.db, string(block[1]), nil, targets, func() { answer += fmt.Sprint(values) }))
		answers = append(answers, answer)
	}
	want := []string{"[cart rounds cart/rounds went wrong]", "[adds 1.5]", "[ pipe 1 2]",
		"[2026-03-01 passed 1][2026-03-02 failed 1]"}
	if !slices.Equal(answers, want) {
		t.Errorf("the answers are %q, want %q", answers, want)
	}
}
