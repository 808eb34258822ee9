// Package parsers runs users' parsers. A parser is a shell command: it gets one capture on standard
// input or as a path, and what it prints is read by adapters/external. One that dies, hangs or
// prints rubbish gives an output that says so, and no error, since that is a result to be judged.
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
	Line string // for the shell
	Dir  string
	Env  []string
	// Export is the temporary folder that stands in for Checkout, if there is one.
	Export, Checkout string
	Timeout          time.Duration // for one capture
	Reading          external.Reading
	Secrets          *secret.Masker // a parser inherits the environment, and may print any of it

	timeoutFrom string // what sets Timeout, unless that is verify's flag
}

var callsRunparity = regexp.MustCompile(`\brunparity(?:\.exe)?["']? +parse\b`)

// Parser returns the command as a parser.
func (c Command) Parser() Parser {
	own := callsRunparity.MatchString(c.Line)
	return func(ctx context.Context, name string, process capture.Capture) (*external.Output, error) {
		output, _, err := c.run(ctx, name, process)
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
}

func (c Command) run(ctx context.Context, name string, input capture.Capture) (*external.Output, answer, error) {
	file, release, err := openAsFile(input.Console)
	if err != nil {
		return nil, answer{}, err
	}
	defer release()
	// A parser that prints both runs is read as the capture itself would be.
	c.Reading.Runs = adapters.OptionsFor(input, c.Reading.Runs).Runs
	code := ""
	if input.Exit.Code != nil {
		code = strconv.Itoa(*input.Exit.Code)
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var stdout limitedBuffer
	var stderr bothEnds
	maskedOut, maskedErr := c.Secrets.Writer(&stdout), c.Secrets.Writer(&stderr)
	env := []string{"RUNPARITY_CAPTURE=" + name, "RUNPARITY_EXIT_CODE=" + code, fileVariable + "=" + file.Name()}
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: shell.Command(withFile(c.Line)), Dir: c.Dir, Env: append(env, c.Env...),
		Stdin: file, Output: maskedOut, Stderr: maskedErr,
	})
	err = cmp.Or(err, maskedOut.Close(), maskedErr.Close())
	ended := answer{c.withSteadyPaths(stdout.data, file.Name()), stderr.String(), exit}
	output, reason := external.NoResult(), ""
	switch {
	case errors.Is(err, errTooLong):
		reason = "printed more than " + humanize.IBytes(maxOutput)
	case err != nil:
		return nil, ended, err
	case exit.TimedOut:
		setting := cmp.Or(c.timeoutFrom, "--parser-timeout")
		reason = fmt.Sprintf("hung, and was ended after %s (see %s)", c.Timeout, setting)
	case exit.Killed():
		reason = "was ended by " + exit.Signal
	default:
		output, reason = c.interpret(ended.stdout, *exit.Code, ended.stderr != "")
	}
	if reason != "" {
		output = external.NoResult()
		output.Crash = &external.Crash{Reason: reason, Stderr: ended.stderr, Hung: exit.TimedOut}
		output.Crash.NotFound = exit.Code != nil && (*exit.Code == 126 || *exit.Code == 127)
	}
	return output, ended, nil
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

var errTooLong = errors.New("too much output")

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
