package node

import (
	"path/filepath"
	"slices"

	"runparity/adapters/result"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var reporting = plan.Reporting{
	Command: "node --test",
	Plan: func(request *plan.Request, reporter string) plan.Process {
		request.Install("truth.cjs", sideReporter)
		side := filepath.Join(request.Scratch, "truth.jsonl")
		argv := []string{
			"node", "--test", reporterFlag + "=" + jsrunner.FileURL(reporter), destinationFlag + "=stdout",
			reporterFlag + "=./truth.cjs", destinationFlag + "=truth.out",
		}
		return plan.Process{Argv: argv, Env: []string{workerVariable, plan.SideVariable + "=" + side}, Side: side}
	},
	EndedWell: func(code int, truth *result.Report) bool {
		return code == 0 || code == 1 && truth.Verdict() == result.VerdictFailed
	},
	// Node counts a file that crashes as a failed test. A reporter may as well show it as an error of the run.
	Crashed: func(truth *result.Report, crash result.RunError) {
		isFile := func(test *result.Test) bool { return result.SameFile(test.Name, crash.File) }
		truth.Tests = slices.DeleteFunc(truth.Tests, isFile)
		truth.Counts, truth.Errors = result.Tally(truth.Tests), append(truth.Errors, crash)
	},
}
