package proving

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/target"
	"runparity/fixtures/awkward"
	"runparity/harness"
	"runparity/harness/parsers"
	"runparity/harness/runners"
	"runparity/parity/compare"
)

// Options say which reporter to try, and how its output is judged.
type Options struct {
	Reporter string // a built-in name, exec:CMD or node:FILE
	Parser   string // reads its output back; empty for the built-in readers
	Runs     result.Runs
	Baseline Baseline // also compare with golden files
	Accept   bool     // write those first
}

// reporter shows one case through the reporter under test.
type reporter func(context.Context, awkward.Case) (Printout, error)

// Run puts a reporter through the awkward suite.
func Run(ctx context.Context, session *harness.Session, options Options) (*compare.Comparison, error) {
	secrets, reading := secretsBeyondCases(), external.Reading{Runs: options.Runs}
	parser := parsers.Builtin(reading)
	if line := options.Parser; line != "" && line != parsers.BuiltinName {
		parser = parsers.Command{Line: line, Timeout: parsers.DefaultTimeout, Reading: reading, Secrets: secrets}.Parser()
	}
	printouts, err := tryReporter(ctx, options.Reporter, secrets, parser)
	if err != nil {
		return nil, err
	}
	comparison, err := options.check(printouts)
	if err != nil {
		return nil, err
	}
	if options.Accept {
		if err := options.Baseline.Accept(printouts); err != nil {
			return nil, err
		}
		session.Say("wrote %d golden files to %s", len(printouts), options.Baseline)
	}
	if options.Baseline != "" {
		golden, err := options.Baseline.Compare(printouts)
		if err != nil {
			return nil, err
		}
		if comparison == nil {
			comparison = golden
		} else {
			comparison.Changes, comparison.Masked = append(comparison.Changes, golden.Changes...), golden.Masked
		}
	}
	comparison.After = options.Reporter
	return comparison, nil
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

// check returns nil where only a baseline can judge the output.
func (o Options) check(printouts []Printout) (*compare.Comparison, error) {
	comparison, err := Check(printouts)
	name, ordinary, forPeople := o.Reporter, printouts[0].Read, reporters.ForPeople(o.Reporter)
	readsBack := err == nil && !forPeople
	// Any other reading may be a lucky one of prose.
	_, knownFormat := formatLimits[ordinary.Report.Format]
	forPrograms := knownFormat || ordinary.Report.Confidence == result.Exact
	switch {
	case o.Parser != "" && err != nil:
		return nil, fmt.Errorf("%s: %w: see what --parser prints for it", name, err)
	case o.Parser != "", readsBack && (o.Baseline == "" || forPrograms):
		return comparison, nil
	case o.Baseline != "":
		return nil, nil
	case !forPeople && ordinary.Report.Format != "":
		return nil, fmt.Errorf("%s: %w in %s: print each test_finished event, or add --parser CMD for another format",
			name, err, ordinary.Report.Format)
	default:
		return nil, fmt.Errorf("%s prints no format that runparity reads: "+
			"add --parser CMD to read it back, or --baseline DIR --accept to keep golden files", name)
	}
}

var errInterrupted = errors.New("interrupted before every case had run")

// tryReporter starts with the ordinary case alone, so that a reporter that cannot run at all fails once.
func tryReporter(ctx context.Context, name string, secrets *secret.Masker, parser parsers.Parser) ([]Printout, error) {
	show, all, err := reporterNamed(name)
	if err != nil {
		return nil, err
	}
	printouts := make([]Printout, len(all))
	try := func(ctx context.Context, i int) (err error) {
		printouts[i], err = show(ctx, all[i])
		if err == nil {
			printouts[i].Case, printouts[i].Printed = all[i].Name, []byte(secrets.Mask(string(printouts[i].Printed)))
			if crash := printouts[i].Crash; crash != nil {
				crash.Stderr = secrets.Mask(crash.Stderr)
			}
			// No exit code is given: the output alone must tell a red run.
			printouts[i].Read, err = parser(ctx, all[i].Name, capture.Capture{Console: capture.Bytes(printouts[i].Printed)})
		}
		if ctx.Err() != nil {
			return errInterrupted
		}
		return err
	}
	if err := try(ctx, 0); err != nil {
		return nil, err
	}
	err = cmp.Or(crashOnOrdinaryRun(name, printouts[0].Crash), crashOnOrdinaryRun("the parser", printouts[0].Read.Crash))
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(printouts[0].Printed)) == 0 {
		return nil, fmt.Errorf("nothing was proved: %s prints nothing on standard output", name)
	}
	err = harness.InParallel(ctx, 0, len(all)-1, func(ctx context.Context, i int) error { return try(ctx, i+1) })
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	return printouts, err
}

func crashOnOrdinaryRun(who string, crash *external.Crash) error {
	if crash == nil {
		return nil
	}
	what := strings.TrimSpace(crash.Reason + "\n" + crash.Stderr)
	return fmt.Errorf("nothing was proved: on an ordinary run, %s %s", who, what)
}

func reporterNamed(name string) (reporter, []awkward.Case, error) {
	if own, err := runners.ReporterNamed(name); err != nil {
		return nil, nil, err
	} else if own != nil {
		return underRunner(own), awkward.CasesFor(own.Runner), nil
	}
	targets, err := target.Parse([]string{name}, slices.Concat(reporters.ForRuns, runners.ReporterForms()))
	if err == nil && targets[0].File != "" {
		err = fmt.Errorf("the output of the reporter under test is read, not saved: give just %s", targets[0].Name)
	}
	return replayThrough(name), awkward.Cases(), err
}

// underRunner runs each case under a real runner, whose side reporter tells the truth.
func underRunner(own *runners.Reporter) reporter {
	return func(ctx context.Context, one awkward.Case) (Printout, error) {
		files, err := one.Files(own.Runner)
		if err != nil {
			return Printout{}, err
		}
		meant := one.Report()
		run, err := own.Run(ctx, files, meant.Errors)
		return Printout{Truth: cmp.Or(run.Truth, meant), Printed: run.Printed, Crash: run.Crash}, err
	}
}

func replayThrough(name string) reporter {
	return func(_ context.Context, one awkward.Case) (Printout, error) {
		var stdout, stderr bytes.Buffer
		set, err := reporters.Open([]string{name}, reporters.Setting{Stdout: &stdout, Stderr: &stderr})
		if err != nil {
			return Printout{}, err
		}
		printout := Printout{Truth: one.Report()}
		var failure *reporters.Failure
		if err := printout.Truth.Replay(set); errors.As(err, &failure) {
			printout.Crash = &external.Crash{Reason: failure.Cause.Error(), Stderr: stderr.String()}
		}
		printout.Printed = stdout.Bytes()
		return printout, nil
	}
}
