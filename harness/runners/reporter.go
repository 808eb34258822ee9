package runners

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"runparity/adapters"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

const (
	reporterTimeout = 30 * time.Second
	// suiteFolder stands for the temporary folder: golden files need the same one each time,
	// and a crashed file is named after its path.
	suiteFolder = "/suite"
)

// Reporter is a user's reporter for one runner.
type Reporter struct {
	Runner string
	path   string
	how    *plan.Reporting
}

// ReporterForms lists how a runner's reporter is named, as "node:FILE".
func ReporterForms() (forms []string) {
	for _, runner := range registry {
		if runner.Reporting != nil {
			forms = append(forms, runner.Name+":FILE")
		}
	}
	return forms
}

// ReporterNamed reads RUNNER:FILE. It returns nil for a name of any other form.
func ReporterNamed(name string) (*Reporter, error) {
	for _, runner := range registry {
		file, found := strings.CutPrefix(name, runner.Name+":")
		if !found || runner.Reporting == nil {
			continue
		}
		path, err := filepath.Abs(file)
		if info, statErr := os.Stat(path); err != nil || statErr != nil || info.IsDir() {
			return nil, fmt.Errorf("%s names no file: give the path of a reporter for %s", name, runner.Reporting.Command)
		}
		return &Reporter{runner.Name, path, runner.Reporting}, nil
	}
	return nil, nil
}

// Reported is one run under a user's reporter. It has a Truth or a Crash.
type Reported struct {
	Printed []byte
	Truth   *result.Report  // what the side reporter saw
	Crash   *external.Crash // what the reporter did to its runner
}

// Run writes test files to a temporary folder, and runs them. crashes are the files that are meant not to load.
func (r *Reporter) Run(ctx context.Context, files map[string]string, crashes []result.RunError) (Reported, error) {
	scratch, err := cleanup.TempDir("runparity-")
	if err != nil {
		return Reported{}, err
	}
	defer cleanup.Remove(scratch)
	dir := disk.RealPath(scratch) // as runners print it
	request := &plan.Request{Command: plan.Command{Dir: dir}, Scratch: dir}
	for name, text := range files {
		request.Install(name, []byte(text))
	}
	process := r.how.Plan(request, r.path)
	if err := request.Err(); err != nil {
		return Reported{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, reporterTimeout)
	defer cancel()
	answer, err := proc.Ask(ctx, proc.Spec{Argv: process.Argv, Dir: dir, Env: process.Env})
	if err != nil {
		return Reported{}, err
	}
	records, err := os.ReadFile(process.Side)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return Reported{}, err
	}
	moved := strings.NewReplacer(dir, suiteFolder, filepath.ToSlash(dir), suiteFolder)
	reported := Reported{Printed: []byte(moved.Replace(answer.Stdout)), Crash: &external.Crash{Stderr: answer.Stderr}}
	truth, err := adapters.Read(strings.NewReader(moved.Replace(string(records))), adapters.Options{})
	switch exit := answer.Exit; {
	case exit.TimedOut:
		reported.Crash.Reason = fmt.Sprintf("hung, and was ended after %s", reporterTimeout)
	case exit.Killed():
		reported.Crash.Reason = "was ended by a signal"
	case err != nil || !truth.SummaryDetected || !r.how.EndedWell(*exit.Code, truth):
		reported.Crash.Reason = fmt.Sprintf("stopped %s, which exited with %d", r.how.Command, *exit.Code)
	default:
		reported.Truth, reported.Crash = truth, nil
		for i := 0; i < len(crashes) && r.how.Crashed != nil; i++ {
			r.how.Crashed(truth, crashes[i])
		}
	}
	return reported, nil
}
