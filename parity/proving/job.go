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
	Reporter string   // a built-in name, exec:CMD or RUNNER:FILE
	Args     []string // for that runner
	Parser   string   // reads its output back; empty for the built-in readers
	Runs     result.Runs
	Baseline Baseline // also compare with golden files
	Accept   bool     // write those first
}

func (o Options) hasParser() bool { return o.Parser != "" && o.Parser != parsers.BuiltinName }

// reporter shows one case through the reporter under test.
type reporter func(context.Context, awkward.Case) (shown, error)

// Run puts a reporter through the awkward suite.
func Run(ctx context.Context, session *harness.Session, options Options) (*compare.Comparison, error) {
	secrets, reading := secretsBeyondCases(), external.Reading{Runs: options.Runs}
	parser := ownReaders(reading)
	if options.hasParser() {
		command := parsers.Command{
			Line: options.Parser, Timeout: parsers.DefaultTimeout, Reading: reading, Secrets: secrets,
		}
		parser = command.Parser()
	}
	printouts, err := options.try(ctx, session, secrets, parser)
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
	readable := err == nil && !forPeople
	switch {
	case o.Parser != "" && err != nil:
		return nil, fmt.Errorf("%s: %w: see what --parser prints for it", name, err)
	case o.Parser != "", readable && (o.Baseline == "" || isForPrograms(ordinary)):
		return comparison, nil
	case o.Baseline != "":
		return nil, nil
	case !isForPrograms(ordinary) && validJSON(printouts[0].Printed) == nil:
		return nil, fmt.Errorf(`%s prints JSON in which runparity finds no tests: `+
			`give each a "name" and a "status", or add --parser CMD to read it back`, name)
	case !forPeople && ordinary.Report.Format != "":
		each := "test"
		if strings.HasPrefix(name, "exec:") {
			each = "test_finished event"
		}
		return nil, fmt.Errorf("%s: %w in %s: print each %s, or add --parser CMD for another format",
			name, err, ordinary.Report.Format, each)
	default:
		return nil, fmt.Errorf("%s prints no format that runparity reads: "+
			"add --parser CMD to read it back, or --baseline DIR --accept to keep golden files", name)
	}
}

var errInterrupted = errors.New("interrupted before every case had run")

// try starts with the ordinary case alone, so that a reporter that cannot run at all fails once.
func (o Options) try(
	ctx context.Context, session *harness.Session, secrets *secret.Masker, parser parsers.Parser,
) (printouts []Printout, err error) {
	show, all, err := reporterNamed(o.Reporter, o.Args)
	if err != nil {
		return nil, err
	}
	defer func() {
		if ctx.Err() != nil {
			err = errInterrupted
		}
	}()
	readBack := func(ctx context.Context, one awkward.Case, run shown, place string) (printout Printout, err error) {
		printout = run.Printout
		printout.Case, printout.Printed = one.Name, []byte(secrets.Mask(string(run.written[place])))
		printout.Crash, printout.Parsed = masked(printout.Crash, secrets), o.hasParser()
		// No exit code is given: the output alone must tell a red run.
		printout.Read, err = parser(ctx, one.Name, capture.Capture{Console: capture.Bytes(printout.Printed)})
		return printout, err
	}
	run, err := show(ctx, all[0])
	if err := cmp.Or(err, crashOnOrdinaryRun(o.Reporter, masked(run.Crash, secrets))); err != nil {
		return nil, err
	}
	place, ordinary, err := findReport(run, func(at string) (Printout, error) { return readBack(ctx, all[0], run, at) })
	switch {
	case err != nil:
		return nil, err
	case place == "":
		return nil, o.wroteNothing(secrets.Mask(run.stderr))
	case ordinary.Read.Crash != nil:
		return nil, crashOnOrdinaryRun("the parser", ordinary.Read.Crash)
	case place != runners.Stdout:
		session.Say("reading what the reporter writes to %s", place)
	}
	// Output that nothing can judge is refused before the other cases take their time.
	if _, err := o.check([]Printout{ordinary}); err != nil {
		return nil, err
	}
	printouts = make([]Printout, len(all))
	printouts[0] = ordinary
	err = harness.InParallel(ctx, 0, len(all)-1, func(ctx context.Context, i int) error {
		run, err := show(ctx, all[i+1])
		if errors.Is(err, errRunnerTooOld) {
			session.Say("the case %s was left out: %v", all[i+1].Name, err)
			return nil
		}
		if err == nil {
			printouts[i+1], err = readBack(ctx, all[i+1], run, place)
		}
		return err
	})
	return slices.DeleteFunc(printouts, func(printout Printout) bool { return printout.Case == "" }), err
}

func masked(crash *external.Crash, secrets *secret.Masker) *external.Crash {
	if crash == nil {
		return nil
	}
	return &external.Crash{Reason: secrets.Mask(crash.Reason), Stderr: secrets.Mask(crash.Stderr)}
}

func (o Options) wroteNothing(stderr string) error {
	var advice string
	if own, _ := runners.ReporterNamed(o.Reporter, nil); own != nil && own.ReadsFiles() {
		advice = ", and writes no file below the runner's working folder. " +
			"If it needs an option, give that after --, as in `" + own.Example() + "`"
	}
	what := strings.TrimRight(advice+"\n"+stderr, " \n")
	return fmt.Errorf("nothing was proved: %s prints nothing on standard output%s", o.Reporter, what)
}

func crashOnOrdinaryRun(who string, crash *external.Crash) error {
	if crash == nil {
		return nil
	}
	what := strings.TrimSpace(crash.Reason + "\n" + crash.Stderr)
	return fmt.Errorf("nothing was proved: on an ordinary run, %s %s", who, what)
}

func reporterNamed(name string, args []string) (reporter, []awkward.Case, error) {
	own, err := runners.ReporterNamed(name, args)
	if err != nil {
		return nil, nil, err
	}
	if own != nil {
		cases, err := awkward.CasesFor(own.Runner)
		return underRunner(own), cases, err
	}
	targets, err := target.Parse([]string{name}, slices.Concat(reporters.ForRuns, runners.ReporterForms()))
	if err == nil && targets[0].File != "" {
		err = fmt.Errorf("the output of the reporter under test is read, not saved: give just %s", targets[0].Name)
	}
	if err == nil && len(args) > 0 {
		err = fmt.Errorf("the arguments after -- are for a runner, and %s starts none", name)
	}
	return replayThrough(name), awkward.Cases(), err
}

func replayThrough(name string) reporter {
	return func(_ context.Context, one awkward.Case) (shown, error) {
		var stdout, stderr bytes.Buffer
		set, err := reporters.Open([]string{name}, reporters.Setting{Stdout: &stdout, Stderr: &stderr})
		if err != nil {
			return shown{}, err
		}
		printout := Printout{Truth: one.Report()}
		var failure *reporters.Failure
		if err := printout.Truth.Replay(set); errors.As(err, &failure) {
			printout.Crash = &external.Crash{Reason: failure.Cause.Error(), Stderr: stderr.String()}
		}
		return shown{Printout: printout, written: map[string][]byte{runners.Stdout: stdout.Bytes()}}, nil
	}
}
