package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/sync/errgroup"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/reporters"
	"runparity/adapters/secret"
	"runparity/adapters/sys/target"
	"runparity/fixtures/awkward"
	"runparity/parity/compare"
	"runparity/parity/parsers"
	"runparity/parity/proving"
)

func (a *app) reporterCommand() *cli.Command {
	return &cli.Command{
		Name: "reporter", Usage: "put a reporter through an awkward suite, and check what its output means", ArgsUsage: "REPORTER",
		Description: `REPORTER is a built-in name; exec:CMD, a program that reads check-events on stdin; or node:FILE, a reporter of node --test.

Examples:
   runparity reporter node:./my-tap.mjs
   runparity reporter --parser 'python3 read_csv.py' 'exec:python3 write_csv.py'
   runparity reporter --baseline golden --accept exec:./pretty`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "parser", Usage: "read the output back with `CMD`", DefaultText: "the built-in readers"},
			&cli.StringFlag{Name: "baseline", TakesFile: true, Usage: "also compare the output, times masked, with the golden files in `DIR`"},
			&cli.BoolFlag{Name: "accept", Usage: "write the golden files of --baseline"},
			runsFlag(), comparisonViews.flag(),
		},
		Action: a.interruptible(a.reporter),
	}
}

// subject shows one case through the reporter under test.
type subject func(context.Context, awkward.Case) (proving.Trial, error)

func (a *app) reporter(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() != 1 {
		return errors.New("reporter takes one reporter: a built-in name, 'exec:CMD' in quotes, or node:FILE")
	}
	name, baseline := cmd.Args().First(), proving.Baseline(cmd.String("baseline"))
	if cmd.Bool("accept") && baseline == "" {
		return errors.New("--accept writes golden files: say where with --baseline DIR")
	}
	secrets := secretsBeyondCases()
	trials, err := tryReporter(ctx, name, secrets, readerOfReporter(secrets, cmd.String("parser"), external.Reading{Runs: runsOf(cmd)}))
	if err != nil {
		return err
	}
	comparison, err := judgeReporter(cmd, name, trials)
	if err != nil {
		return err
	}
	if cmd.Bool("accept") {
		if err := baseline.Accept(trials); err != nil {
			return err
		}
		a.say("wrote %d golden files to %s", len(trials), baseline)
	}
	if baseline != "" {
		golden, err := baseline.Compare(trials)
		if err != nil {
			return err
		}
		if comparison == nil {
			comparison = golden
		} else {
			comparison.Changes, comparison.Masked = append(comparison.Changes, golden.Changes...), golden.Masked
		}
	}
	comparison.After = name
	return a.conclude(cmd, comparison)
}

// secretsBeyondCases leaves out a value such as PASSWORD=catalogue that the cases hold too:
// masked, it would look as if the reporter had mangled their text.
func secretsBeyondCases() *secret.Masker {
	var text strings.Builder
	for _, one := range awkward.Cases() {
		_ = ctrf.Write(&text, one.Report()) // a builder takes every write
	}
	return secret.New(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return secret.New([]string{variable}).Mask(text.String()) != text.String()
	}))
}

// judgeReporter returns nil where only a baseline can judge the output.
func judgeReporter(cmd *cli.Command, name string, trials []proving.Trial) (*compare.Comparison, error) {
	comparison, err := proving.Judge(trials)
	hasBaseline := cmd.String("baseline") != ""
	switch {
	case cmd.String("parser") != "" && err != nil:
		return nil, fmt.Errorf("%s: %w: see what --parser prints for it", name, err)
	case cmd.String("parser") != "":
		return comparison, nil
	case err == nil && !reporters.ForPeople(name) && (!hasBaseline || proving.MeantForPrograms(trials[0].Read)):
		return comparison, nil
	case hasBaseline:
		return nil, nil
	case err != nil && !reporters.ForPeople(name) && trials[0].Read.Report.Format != "":
		return nil, fmt.Errorf("%s: %w in %s: print each test_finished event, or add --parser CMD for another format", name, err, trials[0].Read.Report.Format)
	default:
		return nil, fmt.Errorf("%s prints no format that runparity reads: add --parser CMD to read it back, or --baseline DIR --accept to keep golden files", name)
	}
}

func readerOfReporter(secrets *secret.Masker, line string, reading external.Reading) parsers.Parser {
	if line == "" || line == parsers.BuiltinName {
		return parsers.Builtin(reading)
	}
	return parsers.Command{Line: line, Timeout: defaultParserTimeout, Reading: reading, Secrets: secrets}.Parser()
}

// tryReporter starts with the ordinary case alone, so that a reporter that cannot run at all fails once.
func tryReporter(ctx context.Context, name string, secrets *secret.Masker, parser parsers.Parser) ([]proving.Trial, error) {
	show, cases, err := subjectOf(name)
	if err != nil {
		return nil, err
	}
	trials := make([]proving.Trial, len(cases))
	try := func(ctx context.Context, i int) (err error) {
		if trials[i], err = show(ctx, cases[i]); err == nil {
			trials[i].Case, trials[i].Printed = cases[i].Name, []byte(secrets.Mask(string(trials[i].Printed)))
			if crash := trials[i].Crash; crash != nil {
				crash.Stderr = secrets.Mask(crash.Stderr)
			}
			// No exit code is given: the output alone must tell a red run.
			trials[i].Read, err = parser(ctx, cases[i].Name, capture.Capture{Console: capture.Bytes(trials[i].Printed)})
		}
		if ctx.Err() != nil {
			return errors.New("interrupted before every case had run")
		}
		return err
	}
	if err := try(ctx, 0); err != nil {
		return nil, err
	}
	if err := cmp.Or(crashOnOrdinaryRun(name, trials[0].Crash), crashOnOrdinaryRun("the parser", trials[0].Read.Crash)); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(trials[0].Printed)) == 0 {
		return nil, fmt.Errorf("nothing was proved: %s prints nothing on standard output", name)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for i := 1; i < len(cases); i++ {
		group.Go(func() error { return try(ctx, i) })
	}
	return trials, group.Wait()
}

func crashOnOrdinaryRun(who string, crash *external.Crash) error {
	if crash == nil {
		return nil
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("nothing was proved: on an ordinary run, %s %s\n%s", who, crash.Reason, crash.Stderr)))
}

func subjectOf(name string) (subject, []awkward.Case, error) {
	if file, isNode := strings.CutPrefix(name, nodeReporterPrefix); isNode {
		show, err := nodeReporter(file)
		return show, slices.DeleteFunc(awkward.Cases(), func(one awkward.Case) bool { return !one.RunsInNode() }), err
	}
	targets, err := target.Parse([]string{name}, append(reporters.Names(), nodeReporterPrefix+"FILE"))
	if err == nil && targets[0].File != "" {
		err = fmt.Errorf("the output of the reporter under test is read, not saved: give just %s", targets[0].Name)
	}
	return replayThrough(name), awkward.Cases(), err
}

func replayThrough(name string) subject {
	return func(_ context.Context, one awkward.Case) (proving.Trial, error) {
		var stdout, stderr bytes.Buffer
		reporter, err := reporters.Open([]string{name}, reporters.Setting{Stdout: &stdout, Stderr: &stderr})
		if err != nil {
			return proving.Trial{}, err
		}
		trial := proving.Trial{Truth: one.Report()}
		var failure *reporters.Failure
		if err := trial.Truth.Replay(reporter); errors.As(err, &failure) {
			trial.Crash = &external.Crash{Reason: failure.Cause.Error(), Stderr: stderr.String()}
		}
		trial.Printed = stdout.Bytes()
		return trial, nil
	}
}
