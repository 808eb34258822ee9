package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

const reporterTimeout = 30 * time.Second

// Reporter is a user's reporter for one runner.
type Reporter struct {
	Runner string
	title  string // of the runner
	trial  plan.Trial
	args   []string // for the runner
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

// likeAPath tells ./out and tap.mjs from the names of packages, modules and classes.
var likeAPath = regexp.MustCompile(`^$|^[./\\~]|\.([cm]?[jt]s|py|rb)$`)

// ReporterNamed reads RUNNER:FILE and RUNNER:NAME. It returns nil for a name of any other form.
func ReporterNamed(name string, args []string) (*Reporter, error) {
	for _, runner := range registry {
		reporter, found := strings.CutPrefix(name, runner.Name+":")
		if !found || runner.Reporting == nil {
			continue
		}
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		// A folder counts only where it is spelled as one: mocha:spec is Mocha's own reporter.
		info, err := os.Stat(reporter)
		switch isPath := likeAPath.MatchString(reporter); {
		case err == nil && (isPath || !info.IsDir()):
			reporter = filepath.Clean(disk.From(here, reporter))
		case isPath:
			return nil, fmt.Errorf("%s names no file: give the path of a reporter for %s", name, runner.Title())
		}
		trial := plan.Trial{Reporter: reporter, Here: here}
		return &Reporter{runner.Name, runner.Title(), trial, args, runner.Reporting}, nil
	}
	return nil, nil
}

// ReadsFiles reports whether a file that the reporter writes can be its report.
func (r *Reporter) ReadsFiles() bool { return r.how.ToFiles }

// Example shows how a reporter of this runner is given an option. A runner that ReadsFiles has one.
func (r *Reporter) Example() string { return "runparity reporter " + r.how.Example }

// The places to which a reporter writes, beside files.
const (
	Stdout = "standard output"
	Stderr = "standard error"
)

// Reported is one run under a user's reporter. It has a Truth or a Crash.
type Reported struct {
	// Written is by place: Stdout, Stderr or, since a file's name may hold the time, a pattern such as "*.xml".
	Written map[string][]byte
	Stderr  string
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
	scratch = disk.RealPath(scratch) // as runners print it
	dir := filepath.Join(scratch, "suite")
	request := &plan.Request{Command: plan.Command{Dir: dir, Args: r.args}, Scratch: scratch}
	for name, text := range files {
		request.Install(filepath.Join("suite", name), []byte(text))
	}
	process, err := r.how.Plan(request, r.trial)
	if err := cmp.Or(err, request.Err(), os.MkdirAll(dir, 0o700)); err != nil {
		return Reported{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, reporterTimeout)
	defer cancel()
	answer, err := proc.Ask(ctx, proc.Spec{Argv: process.Argv, Dir: dir, Env: append(process.Env, "PWD="+dir)})
	if err != nil {
		return Reported{}, err
	}
	records, err := os.ReadFile(process.Side)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return Reported{}, err
	}
	written, err := r.written(answer, dir, files)
	if err != nil {
		return Reported{}, err
	}
	// Golden files need the same folder each time, and a crashed file is named after its path.
	moved := strings.NewReplacer(dir, "/suite", filepath.ToSlash(dir), "/suite", scratch, "/runparity")
	for place, text := range written {
		written[place] = []byte(moved.Replace(string(text)))
	}
	reported := Reported{Written: written, Stderr: ansi.Strip(moved.Replace(answer.Stderr))}
	truth, _ := adapters.Read(strings.NewReader(moved.Replace(string(records))), adapters.Options{})
	if reason := r.whyStopped(answer, truth); reason != "" {
		if !r.trial.IsPath() && r.how.NotFound(r.trial, reported.Stderr) {
			return Reported{}, fmt.Errorf("%s finds no reporter named %s: give the path of its file, "+
				"or install its package with `%s`", r.title, r.trial.Reporter, r.how.Installer)
		}
		said := r.withoutOthersFrames(cmp.Or(reported.Stderr, troubleOf(truth)))
		reported.Crash = &external.Crash{Reason: reason, Stderr: said}
		return reported, nil
	}
	if r.how.Correct != nil {
		r.how.Correct(truth, crashes)
	}
	reported.Truth = truth
	return reported, nil
}

// written gathers what the run printed, and the files that it added to the suite's.
func (r *Reporter) written(answer proc.Answer, dir string, suite map[string]string) (map[string][]byte, error) {
	written := map[string][]byte{Stdout: []byte(answer.Stdout)}
	if r.how.ToStderr {
		written[Stderr] = []byte(answer.Stderr)
	}
	if !r.how.ToFiles {
		return written, nil
	}
	folder := os.DirFS(dir)
	return written, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "node_modules" {
			return fs.SkipDir // a runner's caches
		}
		if _, ours := suite[name]; ours || !entry.Type().IsRegular() {
			return nil
		}
		text, err := fs.ReadFile(folder, name)
		place := "*" + filepath.Ext(name)
		if len(written[place]) > 0 {
			text = slices.Concat(written[place], []byte("\n"), text)
		}
		written[place] = text
		return err
	})
}

// whyStopped completes "the reporter ...". It is empty where the runner came to its own end.
func (r *Reporter) whyStopped(answer proc.Answer, truth *result.Report) string {
	switch exit := answer.Exit; {
	case exit.TimedOut:
		return fmt.Sprintf("hung, and was ended after %s", reporterTimeout)
	case exit.Killed():
		return "was ended by a signal"
	case truth == nil || !truth.SummaryDetected || !r.how.EndedWell(*exit.Code, truth):
		return fmt.Sprintf("stopped %s, which exited with %d", r.title, *exit.Code)
	default:
		return ""
	}
}

// othersFrame is a line of a stack trace that lies in Node or in a package:
//
//	at Module._load (node:internal/modules/cjs/loader:1216:25)
var othersFrame = regexp.MustCompile(`(?m)^ +at .*(\bnode:|node_modules|\(<anonymous>).*[^{\n]$\n?`)

// withoutOthersFrames keeps those of the reporter, which may be a package too.
func (r *Reporter) withoutOthersFrames(stderr string) string {
	return othersFrame.ReplaceAllStringFunc(stderr, func(frame string) string {
		if strings.Contains(frame, r.trial.Reporter) {
			return frame
		}
		return ""
	})
}

// troubleOf is for a runner that tells only its own console, which is silenced, what a reporter threw.
func troubleOf(truth *result.Report) string {
	if truth == nil || len(truth.Errors) == 0 {
		return ""
	}
	return truth.Errors[len(truth.Errors)-1].Message
}
