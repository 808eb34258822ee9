package verify

import (
	"cmp"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
)

// accept writes each result as the truth of its capture. A crash, JSON without tests, or a false green is no truth.
func (j *job) accept(comparison *compare.Comparison) error {
	accepted := map[string]bool{}
	for i, one := range j.cases {
		output := j.results[i].after
		if output.Crash != nil || output.Kind == external.Plain {
			j.session.Say("%s was not accepted: the parser gave neither tests nor totals for it", one.Name)
			continue
		}
		if red := comparison.Captures[i].RedBy; red != "" && output.Verdict() == result.VerdictPassed {
			j.session.Say("%s was not accepted: the result is green, but the run failed, says %s; "+
				"if that is wrong, write %s yourself", one.Name, red, one.TruthPath())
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
	j.session.Say("accepted the result of %s as the truth", terminal.Count(len(accepted), "capture"))
	return nil
}
