package reporters

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"runparity/adapters/reporters/checkout"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

const maxAnnotationLines = 60

// The escapes of GitHub's workflow commands, as in @actions/core.
var (
	annotationText     = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// gitHub prints annotations. GitHub shows only the first few of a step, so problems of the whole run come first.
func gitHub(out *output) hooks {
	here, _ := os.Getwd()
	files := checkout.New(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), here), here)
	annotate := func(level, file string, line int32, title, text string) {
		fmt.Fprintf(out, "::%s ", level)
		if file != "" {
			fmt.Fprintf(out, "file=%s,", annotationProperty.Replace(terminal.Line(file)))
			if line > 0 {
				fmt.Fprintf(out, "line=%d,", line)
			}
		}
		out.line("title=%s::%s", annotationProperty.Replace(terminal.Line(title)),
			annotationText.Replace(terminal.Block(view.Excerpt(text, maxAnnotationLines, view.ExcerptBytes))))
	}
	return hooks{
		fatal: func(fatal result.RunError) {
			file, line := files.PlaceOf(fatal)
			text := account(result.Shape{Message: fatal.Message, Trace: fatal.Trace})
			annotate("error", file, line, "Error outside any test", text)
		},
		summary: func(s *summary) error {
			for _, doubt := range s.doubts {
				annotate("error", "", 0, "The result is not trusted", doubt)
			}
			if s.unnamed.Failed > 0 {
				text := terminal.Count(s.unnamed.Failed, "test") + " failed that the output does not name"
				annotate("error", "", 0, "Failures with no name", text)
			}
			// The log shows an annotation's text without its title.
			for _, test := range s.failures {
				told := tell(test.Shape())
				rows := []string{strings.TrimSpace(TitleOf(test) + "\n" + told.text)}
				if !told.textHasDiff() {
					rows = append(rows, told.Unified(false)...)
				}
				annotate("error", files.PathOf(test), lineOf(test), TitleOf(test), strings.Join(rows, "\n"))
			}
			if lines := s.supersededLines(); len(lines) > 0 {
				annotate("warning", "", 0, "An earlier run was replaced", strings.Join(lines, "\n"))
			}
			for _, test := range s.flaky {
				annotate("warning", files.PathOf(test), lineOf(test), TitleOf(test), TitleOf(test)+"\n"+remark(test))
			}
			for _, warning := range s.warnings {
				annotate("warning", "", 0, "runparity", warning)
			}
			out.line("%s", cmp.Or(terminal.Line(s.answer), s.heading()+"  "+s.totals()))
			return nil
		},
	}
}

// lineOf looks in the trace where a runner such as Jest states a test's file and not its line.
func lineOf(test *result.Test) int32 {
	_, after, _ := strings.Cut(test.Failure().Trace, "/"+test.File+":")
	digits := after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
	line, _ := strconv.ParseInt(digits, 10, 32)
	return cmp.Or(test.Line, int32(line))
}
