package proving

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/fixtures/awkward"
	"runparity/harness/runners/node"
	"runparity/harness/runners/plan"
)

const (
	nodeReporterPrefix = "node:"
	nodeCaseTimeout    = 30 * time.Second
)

// nodeReporter runs each case under node --test, with the side reporter beside the user's to tell the truth.
func nodeReporter(file string) (reporter, error) {
	path, err := filepath.Abs(file)
	if info, statErr := os.Stat(path); err != nil || statErr != nil || info.IsDir() {
		return nil, fmt.Errorf("%s%s names no file: give the path of a reporter for node --test", nodeReporterPrefix, file)
	}
	module := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return func(ctx context.Context, one awkward.Case) (Trial, error) {
		dir, err := writeNodeCase(one)
		defer cleanup.Remove(dir)
		if err != nil {
			return Trial{}, err
		}
		return runNodeCase(ctx, dir, module.String(), one)
	}, nil
}

func writeNodeCase(one awkward.Case) (string, error) {
	files, err := one.NodeFiles()
	if err != nil {
		return "", err
	}
	files["truth.cjs"] = string(node.SideReporter)
	dir, err := cleanup.TempDir("runparity-")
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		}
	}
	return dir, err
}

func runNodeCase(ctx context.Context, dir, module string, one awkward.Case) (Trial, error) {
	dir, err := filepath.EvalSymlinks(dir) // Node prints real paths
	if err != nil {
		return Trial{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, nodeCaseTimeout)
	defer cancel()
	side := filepath.Join(dir, "truth.jsonl")
	var stdout, stderr bytes.Buffer
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: []string{
			"node", "--test", "--test-reporter=" + module, "--test-reporter-destination=stdout",
			"--test-reporter=./truth.cjs", "--test-reporter-destination=truth.out",
		},
		Dir: dir, Env: []string{"NODE_TEST_CONTEXT", plan.SideVariable + "=" + side}, Output: &stdout, Stderr: &stderr,
	})
	if err != nil {
		return Trial{}, err
	}
	// Baselines need the same folder each time, and a crashed file is named after its path.
	const folder = "/suite"
	unplaced := strings.NewReplacer(dir, folder, filepath.ToSlash(dir), folder)
	trial := Trial{Truth: one.Report(), Printed: []byte(unplaced.Replace(stdout.String()))}
	records, err := os.ReadFile(side)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return trial, err
	}
	truth, err := adapters.Read(strings.NewReader(unplaced.Replace(string(records))), adapters.Options{})
	if err != nil {
		truth = &result.Report{}
	}
	if reason := nodeCrash(exit, truth); reason != "" {
		trial.Crash = &external.Crash{Reason: reason, Stderr: stderr.String()}
	} else {
		trial.Truth = withCrashesAsErrors(truth, trial.Truth.Errors)
	}
	return trial, nil
}

// Node counts a file that crashes as a failed test. A reporter may as well show it as an error of the run.
func withCrashesAsErrors(truth *result.Report, crashes []result.RunError) *result.Report {
	for _, crash := range crashes {
		truth.Tests = slices.DeleteFunc(truth.Tests, func(test *result.Test) bool { return result.SameFile(test.Name, crash.File) })
		truth.Counts, truth.Errors = result.Tally(truth.Tests), append(truth.Errors, crash)
	}
	return truth
}

// nodeCrash says what a reporter did to Node, which exits 1 after failures and with 0 otherwise.
func nodeCrash(exit capture.Exit, truth *result.Report) string {
	switch {
	case exit.TimedOut:
		return fmt.Sprintf("hung, and was ended after %s", nodeCaseTimeout)
	case exit.Killed():
		return "was ended by a signal"
	case !truth.SummaryDetected || *exit.Code > 1 || *exit.Code == 1 && truth.Verdict() != result.VerdictFailed:
		return fmt.Sprintf("stopped node --test, which exited with %d", *exit.Code)
	default:
		return ""
	}
}
