package jsrunner

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/harness/runners/plan"
)

// Try starts the program of the reporter's project, or else that on PATH, with args and then those of the user.
func (s Script) Try(request *plan.Request, trial plan.Trial, program string, args ...string) (plan.Process, error) {
	path := cmp.Or(trial.Nearest("node_modules/.bin/"+program), request.Command.LookPath(program))
	if path == "" {
		return plan.Process{}, plan.NotInstalled(program, Installer+" "+program)
	}
	request.Command.Prefix = []string{path}
	process := s.Process(request, slices.Concat(args, request.Command.Args))
	// A reporter that lies in no project can still require the runner that it is for.
	script, _ := filepath.EvalSymlinks(path)
	if modules := inModules.FindString(script); modules != "" {
		process.Env = append(process.Env, request.Command.Prepend("NODE_PATH", modules, string(os.PathListSeparator)))
	}
	return process, LinkPackage(request, trial)
}

var (
	inModules   = regexp.MustCompile(`^.*[/\\]node_modules\b`)
	packageName = regexp.MustCompile(`^(@[^/]+/)?[^/]+`)
)

// Installer is the command that adds a package to a project.
const Installer = "npm install --save-dev"

// NotFound is the plan.Reporting.NotFound of a runner that says these words. They can also mean that a reporter
// throws or lacks a package of its own, so they count only where its package is not there.
func NotFound(words string) func(plan.Trial, string) bool {
	return func(trial plan.Trial, stderr string) bool {
		return strings.Contains(stderr, words) && trial.Nearest(packageOf(trial)) == ""
	}
}

func packageOf(trial plan.Trial) string {
	return filepath.Join("node_modules", packageName.FindString(trial.Reporter))
}

// LinkPackage lets the runner find a reporter that is named by its package, as it would in the project.
// A link to all of node_modules would let the runner keep its caches there.
func LinkPackage(request *plan.Request, trial plan.Trial) error {
	if trial.IsPath() {
		return nil
	}
	name := packageOf(trial)
	installed, link := trial.Nearest(name), filepath.Join(request.Scratch, name)
	if installed == "" {
		return nil // the runner's own, or one that the runner will say it lacks
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(installed, link))
}
