package jest

import (
	"path/filepath"
	"slices"

	"runparity/adapters/result"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var reporting = plan.Reporting{
	Plan: func(request *plan.Request, trial plan.Trial) (plan.Process, error) {
		// Jest is verbose by itself where there is one file, and a case with two must not differ in that.
		return script.Try(request, trial, "jest", "--reporters="+trial.Reporter, "--verbose", "--runInBand",
			"--no-watchman", "--transform={}", "--cacheDirectory="+filepath.Join(request.Scratch, "cache"))
	},
	EndedWell: plan.ExitsOneIfRed,
	NotFound:  jsrunner.NotFound("Could not resolve a module for a custom reporter"),
	Installer: jsrunner.Installer,
	Example:   "jest:./reporter.js -- --outputFile=out.json",
	// A reporter may say through getLastError that a red run is red. That error is of no file.
	Correct: func(truth *result.Report, crashes []result.RunError) {
		if truth.Counts.Failed > 0 || len(crashes) > 0 {
			truth.Errors = slices.DeleteFunc(truth.Errors, func(one result.RunError) bool { return one.File == "" })
		}
	},
	ToFiles:  true,
	ToStderr: true, // as the log method of Jest's BaseReporter does
}
