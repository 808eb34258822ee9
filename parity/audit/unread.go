package audit

import (
	"cmp"
	"fmt"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/view/terminal"
	"runparity/harness/parsers"
)

// firstAnswers is what a parser made of the plain recordings, which tells why it reads none.
type firstAnswers struct {
	asked, crashes int
	crash          *external.Crash // the last
	fullest        *habits         // of the dialect in which it names most tests
}

func (a *firstAnswers) count(output *external.Output) {
	a.asked++
	if output.Crash != nil {
		a.crashes, a.crash = a.crashes+1, output.Crash
	}
}

// whyUnread also returns what the parser said, where that helps.
func (a *firstAnswers) whyUnread(hangs bool) (why, said string) {
	const most = 120
	// One that crashes only where it has found a test finds nothing anywhere else.
	blamesCrash := a.crash != nil && (hangs || a.crashes > a.asked/2 || a.fullest == nil)
	switch {
	case blamesCrash:
		why = parsers.Describe(a.crash)
		if strings.HasSuffix(why, strings.TrimSpace(a.crash.Stderr)) {
			return why, ""
		}
		return why, a.crash.Stderr
	case a.fullest == nil:
		return "it finds no test in any plain recording: if it is for another runner, use verify on your own logs", ""
	case a.fullest.first.Kind == external.Plain:
		return "it gives JSON with neither tests nor totals: return a map of id to status, a list of tests or a summary",
			jsonvalue.Text(a.fullest.first.JSON)
	}
	report := a.fullest.first.Report
	gives := report.Counts.String()
	if tests := report.Tests; len(tests) > 0 {
		gives += fmt.Sprintf(", such as %q", terminal.Shorten(cmp.Or(tests[0].FullName(), tests[0].ID), most))
		if a.fullest.found == 0 {
			said = "No id holds a test's name as the log spells it. Audit the parser without the step that changes names."
		}
	}
	return fmt.Sprintf("it reads no plain recording: of %s it makes %s", a.fullest.Name(), gives), said
}
