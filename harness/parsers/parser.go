// Package parsers runs users' parsers. A shell command gets one capture on standard input or as a path. A loader,
// python:FILE:FUNCTION or node:FILE:EXPORT, names a function: a worker in that language imports it, is sent each
// capture, and turns what it returns into JSON. Either result is read by adapters/external. A parser that dies,
// hangs or prints rubbish gives an output that says so, and no error, since that is a result to be judged.
//
// The parser of --format exec:CMD is run in the same way. What it prints becomes the capture's side channel.
package parsers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/secret"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
)

// BuiltinName stands for runparity's own readers where a parser's command is asked for.
const BuiltinName = "builtin"

// DefaultTimeout is for one capture, and long enough for a first "go run", which compiles.
const DefaultTimeout = time.Minute

// minLoadTimeout is what an import may take, however short the limit for a capture is.
const minLoadTimeout = 15 * time.Second

// Parser reads the console of a named capture. A crash is an Output, and no error.
type Parser func(ctx context.Context, name string, process capture.Capture) (*external.Output, error)

// Builtin is runparity's own readers as a parser. Like any other, it does not see the side file.
func Builtin(reading external.Reading) Parser {
	return func(_ context.Context, _ string, process capture.Capture) (*external.Output, error) {
		process.Formats = reading.Formats
		report, err := adapters.ReportOf(process.ForParser(), adapters.Reading{Runs: reading.Runs})
		if err != nil {
			return nil, err
		}
		output := external.NoResult()
		if report.Format != "" {
			output = reading.FromReport(report)
		}
		output.Own = true
		return output, nil
	}
}

// Command is a user's parser.
type Command struct {
	Line string // for the shell, unless it is a loader
	Dir  string
	Env  []string
	// Export is the temporary folder that stands in for Checkout, if there is one.
	Export, Checkout string
	Built            bool          // a build has run in Dir, and may have made a virtual environment
	Timeout          time.Duration // for one capture
	Reading          external.Reading
	Secrets          *secret.Masker // a parser inherits the environment, and may print any of it
	// OnOpen is told the modules that are not installed, and that a Python parser was loaded without.
	OnOpen func(lacks []string)

	timeoutFrom string // what sets Timeout, unless that is verify's flag
}

var callsRunparity = regexp.MustCompile(`\brunparity(?:\.exe)?["']? +parse\b`)

// Open returns the parser for many captures, which may be given at the same time. A loader's function is imported now,
// and its process stays until close. The error is then a *LoadError.
//
// Neither function is nil. A parser that is called after an error, or after close, tries to load again.
func (c Command) Open(ctx context.Context) (parser Parser, close func(), err error) {
	l, isLoader := loaderOf(c.Line)
	if !isLoader {
		return c.Parser(), func() {}, checkPrefix(c.Line)
	}
	workers := c.pool(l)
	first, err := workers.load(ctx)
	if err == nil {
		workers.giveBack(first)
	}
	if err == nil && c.OnOpen != nil {
		c.OnOpen(first.lacks)
	}
	return c.parser(workers.call), workers.close, cmp.Or(ctx.Err(), err)
}

// Parser returns the parser with a new process for each capture, which sees the files as they are then.
func (c Command) Parser() Parser { return c.parser(c.once) }

// way gives a capture to a parser.
type way func(ctx context.Context, name string, input capture.Capture) (answer, error)

func (c Command) parser(give way) Parser {
	own := callsRunparity.MatchString(c.Line)
	return func(ctx context.Context, name string, process capture.Capture) (*external.Output, error) {
		output, _, err := c.run(ctx, give, name, process)
		if err != nil {
			return nil, err
		}
		output.Own = output.Own || own
		return output, ctx.Err()
	}
}

// answer is what a parser printed, and how it ended.
type answer struct {
	stdout []byte
	stderr string
	exit   capture.Exit
	crash  *external.Crash // if that is known without reading stdout
}

func (c Command) run(
	ctx context.Context, give way, name string, input capture.Capture,
) (*external.Output, answer, error) {
	ended, err := give(ctx, name, input)
	if err != nil {
		return nil, ended, err
	}
	if ended.crash == nil {
		// A parser that prints both runs is read as the capture itself would be.
		c.Reading.Runs = adapters.OptionsFor(input, c.Reading.Runs).Runs
		code := *ended.exit.Code
		output, reason := c.interpret(ended.stdout, code, ended.stderr != "")
		if reason == "" {
			return output, ended, nil
		}
		ended.crash = &external.Crash{Reason: reason, NotFound: code == 126 || code == 127}
	}
	output := external.NoResult()
	output.Crash, ended.crash.Stderr = ended.crash, ended.stderr
	return output, ended, nil
}

func (c Command) once(ctx context.Context, name string, input capture.Capture) (answer, error) {
	l, isLoader := loaderOf(c.Line)
	if !isLoader {
		return c.inShell(ctx, name, input)
	}
	workers := c.pool(l)
	defer workers.close()
	return workers.call(ctx, name, input)
}

func (c Command) inShell(ctx context.Context, name string, input capture.Capture) (answer, error) {
	file, release, err := openAsFile(input.Console)
	if err != nil {
		return answer{}, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var stdout limitedBuffer
	var stderr bothEnds
	maskedOut, maskedErr := c.Secrets.Writer(&stdout), c.Secrets.Writer(&stderr)
	env := []string{fileVariable + "=" + file.Name()}
	for variable, value := range variables(name, input) {
		env = append(env, variable+"="+value)
	}
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: shell.Command(withFile(c.Line)), Dir: c.Dir, Env: append(env, c.Env...),
		// As anything but a file, it is copied through a pipe, which is what a parser has in real use.
		Stdin: struct{ io.Reader }{file}, Output: maskedOut, Stderr: maskedErr,
	})
	err = cmp.Or(err, maskedOut.Close(), maskedErr.Close())
	ended := answer{stdout: c.withSteadyPaths(stdout.data, file.Name()), stderr: stderr.String(), exit: exit}
	switch {
	case errors.Is(err, errTooLong):
		ended.crash = &external.Crash{Reason: "printed more than " + maxOutputText}
	case err != nil:
		return ended, err
	case exit.Killed():
		ended.crash = &external.Crash{Reason: c.death(exit), Hung: exit.TimedOut}
	}
	return ended, nil
}

// variables tell a parser about its capture.
func variables(name string, input capture.Capture) map[string]string {
	code := ""
	if input.Exit.Code != nil {
		code = strconv.Itoa(*input.Exit.Code)
	}
	return map[string]string{"RUNPARITY_CAPTURE": name, "RUNPARITY_EXIT_CODE": code}
}

// death completes "the parser ..." for a process that ended before it had given a result.
func (c Command) death(exit capture.Exit) string {
	switch {
	case exit.TimedOut:
		return fmt.Sprintf("hung, and was ended after %s (see %s)", c.Timeout, cmp.Or(c.timeoutFrom, "--parser-timeout"))
	case exit.Killed():
		return "was ended by " + cmp.Or(exit.Signal, "runparity")
	default:
		return fmt.Sprintf("exited with %d and gave no result", *exit.Code)
	}
}

// withSteadyPaths undoes the temporary names that runparity gave the parser, which differ from run to run.
func (c Command) withSteadyPaths(stdout []byte, file string) []byte {
	if c.Export != "" {
		stdout = bytes.ReplaceAll(stdout, []byte(c.Export), []byte(c.Checkout))
	}
	if temporary, _ := filepath.Match(temporaryCapture, filepath.Base(file)); temporary {
		stdout = bytes.ReplaceAll(stdout, []byte(filepath.Base(file)), []byte("capture.log"))
	}
	return stdout
}

// interpret returns the output, or the reason why it counts as a crash.
func (c Command) interpret(stdout []byte, code int, complained bool) (*external.Output, string) {
	output, err := adapters.ReadOutput(capture.Bytes(stdout), c.Reading)
	printed := bytes.TrimSpace(stdout)
	switch {
	case err != nil:
		first, _, _ := bytes.Cut(printed[:min(len(printed), 80)], []byte("\n"))
		reason := fmt.Sprintf("printed neither JSON nor a known format, but %q", first)
		if code != 0 {
			reason = fmt.Sprintf("exited with %d and %s", code, reason)
		}
		return nil, reason
	case code != 0 && len(printed) == 0:
		return nil, fmt.Sprintf("exited with %d and printed no result", code)
	case code != 0 && complained && output.Kind == external.Formatted && !output.Own && !output.Report.SummaryDetected:
		return nil, fmt.Sprintf("exited with %d in the middle of its report", code)
	default:
		return output, ""
	}
}

const temporaryCapture = "runparity-capture-*.log"

// openAsFile gives a blob an absolute path, which is temporary unless it has one.
func openAsFile(blob capture.Blob) (*os.File, func(), error) {
	if path, onDisk := blob.(capture.File); onDisk {
		absolute, err := filepath.Abs(string(path))
		if err != nil {
			return nil, nil, err
		}
		file, err := os.Open(absolute)
		return file, func() { _ = file.Close() }, err
	}
	file, err := cleanup.TempFile(temporaryCapture)
	if err != nil {
		return nil, nil, err
	}
	err = capture.Copy(file, blob)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Discard()
	}
	return file.File, file.Discard, err
}

// The most that is taken of what a parser prints.
const (
	maxOutput = 128 << 20
	maxStderr = 8 << 10 // at each end
)

var (
	maxOutputText = humanize.IBytes(maxOutput)
	errTooLong    = errors.New("too much output")
)

type limitedBuffer struct{ data []byte }

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > maxOutput {
		return 0, errTooLong
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// bothEnds keeps the start and the end: languages differ in where they put the cause of a crash.
type bothEnds struct {
	head, tail []byte
	clipped    bool
}

func (b *bothEnds) Write(data []byte) (int, error) {
	room := min(len(data), maxStderr-len(b.head))
	b.head, b.tail = append(b.head, data[:room]...), append(b.tail, data[room:]...)
	if excess := len(b.tail) - maxStderr; excess > 0 {
		b.tail, b.clipped = b.tail[:copy(b.tail, b.tail[excess:])], true
	}
	return len(data), nil
}

func (b *bothEnds) String() string {
	gap := ""
	if b.clipped {
		gap = "\n[…]\n"
	}
	return strings.ReplaceAll(string(b.head)+gap+string(b.tail), "\r\n", "\n")
}
