package jest

import (
	"path/filepath"

	"runparity/harness/runners/plan"
)

var reporting = plan.Reporting{
	Command: "jest",
	Plan: func(request *plan.Request, trial plan.Trial) (plan.Process, error) {
		return script.Try(request, trial, "jest", "--reporters="+trial.Reporter, "--runInBand", "--no-watchman",
			"--transform={}", "--cacheDirectory="+filepath.Join(request.Scratch, "cache"))
	},
	EndedWell: plan.ExitsOneIfRed,
	ToFiles:   true,
	ToStderr:  true, // as the log method of Jest's BaseReporter does
}
