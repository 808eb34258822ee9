package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

func (a *app) historyRawCommand() *cli.Command {
	return &cli.Command{
		Name: "raw", Usage: "print the exact bytes that a stored run's processes wrote", ArgsUsage: "RUN",
		Description: `Prints the captures one after another. -r json lists them instead.

Examples:
   runparity history raw last | ./my-parser
   runparity history raw 7 --test price-1.2
   runparity history raw 7 --capture 2 --side`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "capture", Usage: "only the capture with this `NUMBER` or name"},
			&cli.StringFlag{Name: "test", Usage: "only the captures that hold the test `NAME`"},
			&cli.BoolFlag{Name: "side", Usage: "print the runner's native report, not its console"},
			rawViews.flag(),
		},
		Action: a.printRaw,
	}
}

type rawCaptures struct {
	Run      int64        `json:"run"`
	Captures []rawCapture `json:"captures"`
	side     bool
}

type rawCapture struct {
	Number  int          `json:"number"`
	Name    string       `json:"name"`
	Command []string     `json:"command"`
	Attempt int          `json:"attempt,omitzero"`
	Exit    capture.Exit `json:"exit"`
	HasSide bool         `json:"hasSide"`
	process capture.Capture
}

var rawViews = views[rawCaptures]{{"raw", writeRaw}, {"json", writeJSON[rawCaptures]}}

func (a *app) printRaw(_ context.Context, cmd *cli.Command) error {
	past, run, err := a.runOperand(cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	recording, err := past.Recording(run)
	if err != nil {
		return err
	}
	raw := rawCaptures{Run: run.ID, side: cmd.Bool("side")}
	wanted := cmd.String("capture")
	for i, process := range recording.Captures {
		if wanted == "" || wanted == strconv.Itoa(i+1) || wanted == process.Name {
			raw.Captures = append(raw.Captures, rawCapture{i + 1, process.Name, process.Command, process.Attempt, process.Exit, process.Side != nil, process})
		}
	}
	if len(raw.Captures) == 0 && wanted != "" {
		return fmt.Errorf("run %d has %s, and none is %q: -r json lists them", run.ID, terminal.Count(len(recording.Captures), "capture"), wanted)
	}
	if cmd.IsSet("test") {
		if err := raw.keepThoseOf(cmd.String("test"), past); err != nil {
			return err
		}
	}
	if raw.side {
		if raw.Captures = slices.DeleteFunc(raw.Captures, func(one rawCapture) bool { return !one.HasSide }); len(raw.Captures) == 0 {
			return fmt.Errorf("run %d has no native report there: leave out --side for the console", run.ID)
		}
	}
	return rawViews.show(a, cmd, raw)
}

func (r *rawCaptures) keepThoseOf(text string, past *history.History) error {
	name, err := past.FindTest(text)
	if err != nil {
		return err
	}
	var kept []rawCapture
	for _, one := range r.Captures {
		report, err := adapters.ReadCapture(one.process, result.AllRuns)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(report.Tests, func(test *result.Test) bool { return history.NameOf(test) == name }) {
			kept = append(kept, one)
		}
	}
	if r.Captures = kept; len(kept) == 0 {
		return fmt.Errorf("no capture of run %d names the test %q: leave out --test to see them all", r.Run, name)
	}
	return nil
}

func writeRaw(out io.Writer, raw rawCaptures, _ terminal.Paint) error {
	for _, one := range raw.Captures {
		blob := one.process.Console
		if raw.side {
			blob = one.process.Side
		}
		if err := capture.Copy(out, blob); err != nil {
			return err
		}
	}
	return nil
}
