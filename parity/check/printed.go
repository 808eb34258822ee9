package check

import (
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/harness"
)

// printed keeps both ends of a phase's output, in clean lines, for the pages that say why it failed.
type printed struct {
	*lines.Writer
	text lines.Text
}

func newPrinted() *printed {
	p := &printed{}
	p.Writer = lines.NewWriter(func(line lines.Line) {
		if !line.Erased {
			line.Return = false // a page cannot write over a line
			p.text.Add(line)
		}
	})
	return p
}

// ends is called once all is written.
func (p *printed) ends() string {
	_ = p.Close() // it has taken all that is text
	return strings.Trim(p.text.String(), "\n")
}

// unexplainedOutput is what a run of tests printed, if it did not pass and nothing in its report leads to the cause.
func unexplainedOutput(execution *harness.Execution) string {
	report := execution.Report
	explains := func(fatal result.RunError) bool { return fatal.Trace != "" }
	explained := len(report.Failures()) > 0 || slices.ContainsFunc(report.Errors, explains)
	if explained || report.Verdict() == result.VerdictPassed {
		return ""
	}
	output := newPrinted()
	for _, process := range execution.Recording.Captures {
		_ = capture.Copy(output, process.Console) // the page is worth having without it
	}
	return output.ends()
}
