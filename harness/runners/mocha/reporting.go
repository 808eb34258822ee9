package mocha

import (
	"runparity/adapters/result"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var reporting = plan.Reporting{
	Plan: func(request *plan.Request, trial plan.Trial) (plan.Process, error) {
		process, err := script.Try(request, trial, "mocha", "**/*.test.js", "--reporter", trial.Reporter)
		process.Env = append(process.Env, "MOCHA_OPTIONS")
		return process, err
	},
	// Mocha exits with the number of its failures.
	EndedWell: func(code int, truth *result.Report) bool { return code <= truth.Counts.Failed+len(truth.Errors) },
	NotFound:  jsrunner.NotFound("Could not load reporter"),
	Installer: jsrunner.Installer,
	Example:   "mocha:xunit -- --reporter-option output=out.xml",
	ToFiles:   true,
}
