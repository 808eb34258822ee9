package tcltest

import (
	"cmp"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/harness/runners/plan"
)

// What runAllTests of tcltest 2.5.5 says, before the files of each folder.
var announcements = map[string]capture.Mode{
	"Test files sourced into current interpreter": capture.Single,
	"Test files run in separate interpreters":     capture.Multi,
}

// confirm checks the mode against the console, since a script has the last word on its options.
func confirm(request *plan.Request, script script) func(capture.Blob) error {
	wanted := request.Mode
	if wanted == capture.AsTyped || script.isTestFile() {
		return nil
	}
	return func(console capture.Blob) error {
		announced := map[capture.Mode]bool{}
		ranTests := false
		split := lines.NewWriter(func(line lines.Line) {
			if mode, ok := announcements[line.Text]; ok {
				announced[mode] = true
			}
			ranTests = ranTests || strings.Contains(line.Text, ":\tTotal\t") || strings.HasSuffix(line.Text, " PASSED")
		})
		err := cmp.Or(capture.Copy(split, console), split.Close())
		needsRunAllTests := wanted == capture.Multi || script.startsProcesses()
		switch {
		case err != nil:
			return err
		case len(announced) > 1 || len(announced) == 1 && !announced[wanted]:
			return request.NoMode(script.path +
				" sets -singleproc itself; let it call `configure {*}$argv` after its own settings")
		case len(announced) == 0 && ranTests && needsRunAllTests:
			return request.NoMode(script.path + " runs the files itself, and only runAllTests obeys -singleproc")
		default:
			return nil
		}
	}
}
