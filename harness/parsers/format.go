package parsers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/reportfiles"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/target"
	"runparity/adapters/view/terminal"
)

const (
	timeoutVariable = "RUNPARITY_PARSER_TIMEOUT"
	// lateGrace is for reading the console of a run that was already stopped, to show how far it came.
	lateGrace = 2 * time.Second
	// The end of a parser's complaint is quoted in a reason.
	maxLastWords = 300
)

// CheckFormat fails on what --format cannot take: that is the name of a format, or exec:CMD.
func CheckFormat(format string) error {
	line, isCommand := strings.CutPrefix(format, target.ExecPrefix)
	switch {
	case !isCommand:
		return adapters.CheckFormat(format)
	case strings.TrimSpace(line) == "":
		return errors.New("exec: needs the command that reads the console, as in exec:./parse.py")
	}
	_, err := formatTimeout()
	return err
}

func formatTimeout() (time.Duration, error) {
	timeout, err := time.ParseDuration(cmp.Or(os.Getenv(timeoutVariable), DefaultTimeout.String()))
	if err != nil || timeout <= 0 {
		return DefaultTimeout, errors.New(timeoutVariable + " must be a duration such as 90s")
	}
	return timeout, nil
}

// OfFormat returns the command of a format exec:CMD, and nil for any other.
// The format must come from a flag or from runparity.toml: no capture may choose what is started.
func OfFormat(format string, secrets *secret.Masker) *Command {
	line, isCommand := strings.CutPrefix(format, target.ExecPrefix)
	if !isCommand {
		return nil
	}
	timeout, _ := formatTimeout() // CheckFormat has told of a mistake
	return &Command{Line: line, Timeout: timeout, timeoutFrom: timeoutVariable, Secrets: secrets}
}

// Read runs the command on a console, and returns the capture with what it
// printed as the side channel. A crash is kept there too, as a reason for distrust.
func (c Command) Read(ctx context.Context, process capture.Capture) (capture.Capture, *external.Output, error) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lateGrace)
		defer cancel()
	}
	input := process.ForParser()
	input.Console = plainConsole{input.Console}
	output, ended, err := c.run(ctx, c.once, cmp.Or(process.Name, "console"), input)
	if err != nil {
		return process, nil, err
	}
	crash := output.Crash
	// Many parsers exit as their runner would. Any other bad exit may have cut the results short.
	explained := output.Verdict() == result.VerdictFailed && ended.stderr == ""
	switch {
	case crash != nil && ctx.Err() != nil:
		crash.Reason = "was stopped with the run"
	case crash == nil && !ended.exit.Succeeded() && !explained:
		crash = &external.Crash{Reason: fmt.Sprintf("exited with %d", *ended.exit.Code), Stderr: ended.stderr}
	}
	var against reportfiles.Objections
	if crash != nil {
		against.Doubt(result.Damaged, Describe(crash))
	}
	var kept bytes.Buffer
	side := &reportfiles.Writer{To: &kept, Kind: reportfiles.ByParser}
	err = cmp.Or(side.Add("", bytes.NewReader(ended.stdout)), side.Close(against))
	process.Side, process.Formats = capture.Bytes(kept.Bytes()), nil
	output.Crash = crash
	return process, output, err
}

// ReadLog is Read for a caller that has no use for a result unless the parser worked.
func (c Command) ReadLog(ctx context.Context, name string, process capture.Capture) (capture.Capture, error) {
	process, output, err := c.Read(ctx, process)
	if err == nil && output.Crash != nil {
		err = fmt.Errorf("%s: %s", name, Describe(output.Crash))
	}
	return process, err
}

// Describe words a crash on one line.
func Describe(crash *external.Crash) string {
	// A traceback ends in the exception's name, as the reason does.
	words := strings.TrimPrefix(crash.LastWords(), crash.Reason[strings.LastIndexByte(crash.Reason, ' ')+1:]+": ")
	if words := terminal.Shorten(words, maxLastWords); words != "" {
		return fmt.Sprintf("the parser %s: %s", crash.Reason, words)
	}
	return "the parser " + crash.Reason
}
