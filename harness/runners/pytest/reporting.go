package pytest

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/pyrunner"
)

//go:embed runparity_trial.py
var trialPlugin []byte

// pytest's exit codes, beside 0 and 1.
const exitInterrupted, exitNoTests = 2, 5

// ImportError: Error importing plugin "shop.report": No module named 'shop'
var noModule = regexp.MustCompile(`No module named '(.+)'`)

var reporting = plan.Reporting{
	Plan: planTrial,
	EndedWell: func(code int, truth *result.Report) bool {
		notCollected := code == exitInterrupted && len(truth.Errors) > 0 || code == exitNoTests
		return notCollected && len(truth.Tests) == 0 || plan.ExitsOneIfRed(code, truth)
	},
	NotFound: func(trial plan.Trial, stderr string) bool {
		module := noModule.FindStringSubmatch(stderr)
		return module != nil && strings.HasPrefix(trial.Reporter+".", module[1]+".")
	},
	Installer: "pip install",
	Example:   "pytest:junitxml -- --junitxml=out.xml",
	ToFiles:   true,
}

func planTrial(request *plan.Request, trial plan.Trial) (plan.Process, error) {
	command := &request.Command
	// An environment that the user has activated comes before one that only lies there.
	var active string
	if folder := command.Getenv("VIRTUAL_ENV"); folder != "" {
		active = command.LookPath(folder + "/bin/pytest")
	}
	program := cmp.Or(active, trial.Nearest(pyrunner.InVirtualEnvironment("pytest")...),
		command.LookPath("pytest"), command.LookPath("pytest-3"))
	if program == "" {
		return plan.Process{}, plan.NotInstalled("pytest", "pip install pytest")
	}
	command.Prefix = []string{program}
	request.Install("pytest/runparity_trial.py", trialPlugin)
	// The side plugin comes last, since it takes their folder off the path.
	args := []string{"-p", "runparity_trial", "-p", pluginModule, "-o", "cache_dir=" + request.NewPath("")}
	process := plan.Process{Argv: command.With(slices.Concat(args, command.Args)...)}
	process.Env = append(installPlugin(request),
		"RUNPARITY_TRIED="+trial.Reporter, "RUNPARITY_HERE="+trial.Here, "PYTHONDONTWRITEBYTECODE=1",
		// Other plugins would print too, or shuffle the tests.
		"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "PYTEST_PLUGINS", "PYTEST_ADDOPTS")
	request.AddSide(&process)
	return process, nil
}
