package main

import (
	"cmp"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
)

// accept writes each result as the truth of its capture. A crash, JSON without tests, or a false green is no truth.
func (a *app) accept(comparison *compare.Comparison, all []*cases.Case, results []*external.Output) error {
	accepted := map[string]bool{}
	for i, one := range all {
		output := results[i]
		if output.Crash != nil || output.Kind == external.Plain {
			a.say("%s was not accepted: the parser gave neither tests nor totals for it", one.Name)
			continue
		}
		if red := comparison.Captures[i].RedBy; red != "" && output.Verdict() == result.VerdictPassed {
			a.say("%s was not accepted: the result is green, but the run failed, says %s; if that is wrong, write %s yourself", one.Name, red, one.TruthPath())
			continue
		}
		expect := cmp.Or(one.Expect, &truth.Expect{
			Command: shell.Join(one.Capture.Command), TTY: one.Cell.TTY() == capture.PTY, ExitCode: one.Capture.Exit.Code,
		})
		expect.Accept(output.Report, output.Verdict())
		if output.Concludes {
			expect.Trusted = new(output.Report.Trusted())
		}
		if err := expect.Save(one.TruthPath()); err != nil {
			return err
		}
		accepted[one.Name] = true
	}
	comparison.Accept(accepted)
	a.say("accepted the result of %s as the truth", terminal.Count(len(accepted), "capture"))
	return nil
}
