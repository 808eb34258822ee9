package harness

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/harness/runners/plan"
)

var (
	// A false alarm costs only time, so any mention will do that is neither a comment nor switched off.
	stopsEarly      = regexp.MustCompile(`(?i)\bbail\b|fail[-_]?fast|exitfirst|max-?fail|stepwise|--sw\b|--abort|--next-failure`)
	switchedOff     = regexp.MustCompile(`(?im)^\s*(#|//).*|--no-[\w-]+|\w+["']?\s*[:=]\s*(0|false)\b`)
	shortFlagToStop = map[string]*regexp.Regexp{
		"pytest": regexp.MustCompile(`(?m)(^|[\s"'=])-[a-z]*x[a-z]*\b`),
		"mocha":  regexp.MustCompile(`(?m)(^|[\s"'])-b\b`),
		"jest":   regexp.MustCompile(`(?m)(^|[\s"'])-b\b`),
	}
	runnerSettings = []string{
		"pytest.{ini,toml}", ".pytest.{ini,toml}", "pyproject.toml", "setup.cfg", "tox.ini", "package.json", ".mocharc*",
		"{jest,vitest,vite}.config.*", ".rspec*", "spec/*_helper.rb",
	}
)

// MayHaveStopped reports whether these failures can have kept other tests from
// running. Such a run ends with a proper summary, so its output does not tell.
func (s Suite) MayHaveStopped(failures []*result.Test) bool {
	runner, request := s.request(Options{})
	command := request.Command
	if slices.ContainsFunc(failures, (*result.Test).Panicked) ||
		command.Program == "cargo" && !slices.Contains(command.Args, "--no-fail-fast") {
		return true
	}
	texts := slices.Clone(command.Args)
	for _, variable := range []string{"PYTEST_ADDOPTS", "GOFLAGS", "SPEC_OPTS", "MOCHA_OPTIONS"} {
		texts = append(texts, strings.Fields(command.Getenv(variable))...)
	}
	files, _ := plan.Glob(s.Dir, runnerSettings...)
	for _, file := range files {
		text, _ := lines.ReadFile(filepath.Join(s.Dir, file))
		texts = append(texts, string(text))
	}
	text := switchedOff.ReplaceAllString(strings.Join(texts, "\n"), "")
	short := shortFlagToStop[runner.Name]
	return stopsEarly.MatchString(text) || short != nil && short.MatchString(text)
}
