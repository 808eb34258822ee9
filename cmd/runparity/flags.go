package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/cmd/runparity/config"
	"runparity/harness"
	"runparity/history"
)

// The library's help spells a repeatable flag out twice, which pushes every description off the screen.
func init() {
	repeated, describe := regexp.MustCompile(` \[ -.* \]\t`), cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string { return repeated.ReplaceAllString(describe(flag), "\t") }
}

func dbFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "db", Sources: cli.EnvVars("RUNPARITY_DB"), TakesFile: true,
		Usage: "the history `FILE` (default: .runparity/history.db at the project's root)",
	}
}

func formatFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "format", Usage: "read the output as `NAME` and detect nothing (see: runparity formats)",
		Validator: adapters.CheckFormat,
	}
}

func runsFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "runs", Usage: "where one output holds the same tests twice, `WHICH` runs count: last or all",
		Validator: func(word string) error {
			_, err := result.ParseRuns(word)
			return err
		},
	}
}

func runsOf(cmd *cli.Command) result.Runs { return result.Runs(cmd.String("runs")) }

// formatsOf returns what --format allows; nil means any.
func formatsOf(cmd *cli.Command) []string {
	if name := cmd.String("format"); name != "" {
		return []string{name}
	}
	return nil
}

// runnerFlags are the flags of every command that starts a runner. loadSuite and record read them.
func runnerFlags(more ...cli.Flag) []cli.Flag {
	return slices.Concat(more, []cli.Flag{
		&cli.StringSliceFlag{Name: "files", Usage: "the test files of a runner that is not known, as a `GLOB`; the command needs a {files} argument"},
		&cli.StringFlag{Name: "timeout", Usage: "end a run that takes longer than `DURATION`, such as 90s or 10m", Validator: checkDuration},
		&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` processes at once", DefaultText: "one a CPU", Validator: atLeastOne},
		&cli.StringFlag{Name: "label", Usage: "store the runs under `NAME`, by which later commands can find them", Validator: history.CheckLabel},
		formatFlag(), runsFlag(),
		&cli.StringFlag{Name: "save", TakesFile: true, Usage: "also write each capture as a case folder in `DIR`"},
	})
}

func checkDuration(text string) error { return new(config.Duration).UnmarshalText([]byte(text)) }

// durationOf returns a flag that checkDuration has let through, or 0 if it was not given.
func durationOf(cmd *cli.Command, name string) time.Duration {
	var given config.Duration
	_ = given.UnmarshalText([]byte(cmd.String(name)))
	return given.Duration
}

func atLeastOne(n int) error {
	if n < 1 {
		return fmt.Errorf("%d is less than 1", n)
	}
	return nil
}

func cellFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "mode", Usage: "`MODE` of processes: single or multi", DefaultText: "as the command is typed"},
		&cli.StringFlag{Name: "tty", Usage: "`KIND` of output for the runner: pipe or pty", Value: string(capture.Pipe)},
	}
}

func cellOf(cmd *cli.Command) (cell capture.Cell, err error) {
	for _, axis := range capture.Axes() {
		if cell[axis] = cmd.String(axis.String()); cmd.IsSet(axis.String()) {
			err = cmp.Or(err, axis.Check(cell[axis]))
		}
	}
	return cell, err
}

func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Usage: "run only part `I/N` of the test files"}
}

// shardOf returns the shard of --shard; the zero value is the whole suite.
func shardOf(cmd *cli.Command) (harness.Shard, error) {
	if !cmd.IsSet("shard") {
		return harness.Shard{}, nil
	}
	shard, err := history.ParseShard(cmd.String("shard"))
	return harness.Shard{Index: shard.Index, Count: shard.Count}, err
}

func storedShard(options harness.Options, listing string) history.Shard {
	return history.Shard{Index: options.Shard.Index, Count: options.Shard.Count, Listing: listing}
}
