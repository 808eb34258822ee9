package rspec

import (
	_ "embed"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/harness/runners/plan"
)

//go:embed runparity_trial.rb
var trialLoader []byte

var reporting = plan.Reporting{
	Plan:      planTrial,
	EndedWell: plan.ExitsOneIfRed,
	NotFound: func(trial plan.Trial, stderr string) bool {
		// RSpec looks for the class Shop::MyFormatter in shop/my_formatter.
		file, asPath := noFile.FindStringSubmatch(stderr), strings.NewReplacer("::", "/", "_", "").Replace
		return file != nil && strings.EqualFold(asPath(file[1]), asPath(trial.Reporter))
	},
	Installer: "gem install",
	Example:   "rspec:json -- --out out.json",
	ToFiles:   true,
}

// LoadError: cannot load such file -- shop/my_formatter
var noFile = regexp.MustCompile(`cannot load such file -- (\S+)`)

// ownSpelling is what --format takes: a class, or a formatter of RSpec's.
var ownSpelling = regexp.MustCompile(`^([A-Z][\w:]*|d|doc|documentation|h|html|p|progress|j|json|f|failures)$`)

func planTrial(request *plan.Request, trial plan.Trial) (plan.Process, error) {
	process := plan.Process{Env: []string{"SPEC_OPTS"}}
	command := &request.Command
	// Without a lockfile, Bundler would write one into the project.
	lock := trial.Nearest("Gemfile.lock")
	switch project := filepath.Dir(lock); {
	case lock != "" && plan.Mentions(project, "Gemfile.lock", "rspec-core") && command.LookPath("bundle") != "":
		command.Prefix = []string{"bundle", "exec", "rspec"}
		process.Env = append(process.Env, "BUNDLE_GEMFILE="+filepath.Join(project, "Gemfile"))
	case command.LookPath("rspec") != "":
		command.Prefix = []string{"rspec"}
	default:
		return process, plan.NotInstalled("rspec", "gem install rspec")
	}
	formatter := trial.Reporter
	if !ownSpelling.MatchString(formatter) {
		process.Env = append(process.Env, "RUNPARITY_TRIED="+formatter)
		formatter = "RunparityTrial::FORMATTER"
	}
	// An empty file of options takes the place of ~/.rspec.
	args := []string{
		"--options", request.Install("options", nil), "--require", request.Install("runparity_trial.rb", trialLoader),
		"-I", filepath.Join(trial.Here, "lib"), "-I", filepath.Join(trial.Here, "spec"), "--format", formatter,
	}
	if lib := trial.Nearest("lib"); trial.IsPath() && lib != "" {
		args = append(args, "-I", lib)
	}
	process.Argv = withListener(request, slices.Concat(args, command.Args))
	request.AddSide(&process)
	return process, nil
}
