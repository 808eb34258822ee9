package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/cmd/runparity/config"
	"runparity/harness/parsers"
	"runparity/harness/results"
	"runparity/history"
	"runparity/parity/stored"
)

// The library's help spells a repeatable flag out twice, which pushes every description off the screen.
func init() {
	repeated, describe := regexp.MustCompile(` \[ -.* \]\t`), cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string { return repeated.ReplaceAllString(describe(flag), "\t") }
}

// textFlag takes one value, which check may refuse unless it is nil.
func textFlag(name, usage string, check func(string) error) *cli.StringFlag {
	return &cli.StringFlag{Name: name, Usage: usage, Validator: check}
}

func pathFlag(name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, TakesFile: true}
}
func listFlag(name, usage string) cli.Flag   { return &cli.StringSliceFlag{Name: name, Usage: usage} }
func switchFlag(name, usage string) cli.Flag { return &cli.BoolFlag{Name: name, Usage: usage} }

// countFlag takes a number from 1. With a usual value of 0 it has no default.
func countFlag(name string, usual int, usage string) *cli.IntFlag {
	return &cli.IntFlag{Name: name, Usage: usage, Value: usual, HideDefault: usual == 0, Validator: atLeastOne}
}

func dbFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "db", Sources: cli.EnvVars("RUNPARITY_DB"), TakesFile: true,
		Usage: "the history `FILE` (default: .runparity/history.db at the project's root)",
	}
}

func formatFlag() cli.Flag {
	return textFlag("format", "read the output as `NAME` (see: runparity formats), or with exec:CMD, your own parser",
		parsers.CheckFormat)
}

func runsFlag() cli.Flag {
	check := func(word string) error {
		_, err := result.ParseRuns(word)
		return err
	}
	return textFlag("runs", "where one output holds the same tests twice, `WHICH` runs count: last or all", check)
}

func runsOf(cmd *cli.Command) result.Runs { return result.Runs(cmd.String("runs")) }

// formatsOf returns what --format allows; nil means any, or that parserOf has a command.
func (a *app) formatsOf(cmd *cli.Command) []string {
	if name := cmd.String("format"); name != "" && a.parserOf(cmd) == nil {
		return []string{name}
	}
	return nil
}

// parserOf returns the command of --format exec:CMD, or nil.
func (a *app) parserOf(cmd *cli.Command) *parsers.Command {
	return parsers.OfFormat(cmd.String("format"), a.session.Secrets)
}

// runnerFlags are the flags of every command that starts a runner, and stores its runs.
func runnerFlags(more ...cli.Flag) []cli.Flag {
	label := textFlag("label", "store the runs under `NAME`, by which later commands can find them", history.CheckLabel)
	save := pathFlag("save", "also write each capture as a case folder in `DIR`")
	return slices.Concat(more, startFlags(), []cli.Flag{label}, readFlags(), []cli.Flag{save})
}

// startFlags say how a runner is started.
func startFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("files", "the test files of a runner that is not known, as a `GLOB`; the command needs a {files} argument"),
		textFlag("timeout", "end a run that takes longer than `DURATION`, such as 90s or 10m", checkDuration),
		&cli.IntFlag{
			Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` processes at once",
			DefaultText: "one a CPU", Validator: atLeastOne,
		},
		switchFlag("verbose", "show each cell's real command, with the flags and variables that runparity adds"),
	}
}

// readFlags say how a runner's results are read.
func readFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "results", Validator: results.CheckGlobs,
			Usage: "take the results from the files matching `GLOB` that the run writes; repeatable",
		},
		formatFlag(), runsFlag(),
	}
}

func linkFlag() cli.Flag {
	return listFlag("link",
		"copy an ignored `PATH` into the exports, as node_modules and virtual environments are; repeatable")
}

func checkDuration(text string) error { return new(config.Duration).UnmarshalText([]byte(text)) }

// durationOf returns a flag that checkDuration has let through, or 0 if it was not given.
func durationOf(cmd *cli.Command, name string) time.Duration {
	var given config.Duration
	_ = given.UnmarshalText([]byte(cmd.String(name)))
	return given.Duration
}

// budgetFlag bounds the time of a whole job. A budget of 0, given or usual, is no limit.
func budgetFlag(usage string, usual time.Duration) cli.Flag {
	flag := textFlag("budget", usage, func(text string) error {
		if span, err := time.ParseDuration(text); err == nil && span == 0 {
			return nil
		}
		return checkDuration(text)
	})
	if usual > 0 {
		flag.Value, flag.DefaultText = usual.String(), spellDuration(usual)
	}
	return flag
}

// spellDuration writes 5m for 5m0s.
func spellDuration(span time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.String())
}

// budgetOf returns --budget or its usual value; 0 means no limit.
func budgetOf(cmd *cli.Command) time.Duration { return durationOf(cmd, "budget") }

func atLeastOne(n int) error {
	if n < 1 {
		return fmt.Errorf("%d is less than 1", n)
	}
	return nil
}

func checkAge(text string) error {
	_, err := stored.ParseAge(text)
	return err
}

// ago returns the moment that a checked age refers to, or the zero time for none.
func ago(text string) time.Time {
	if age, err := stored.ParseAge(text); err == nil {
		return time.Now().Add(-age)
	}
	return time.Time{}
}

func shardFlag() cli.Flag {
	return textFlag("shard", "run only part `I/N` of the test files", nil)
}

// given returns the value of a flag, or nil if it was not given.
func given[T any](cmd *cli.Command, name string, get func(string) T) *T {
	if !cmd.IsSet(name) {
		return nil
	}
	return new(get(name))
}

func anySet(cmd *cli.Command, names ...string) bool { return slices.ContainsFunc(names, cmd.IsSet) }

// operands include those after "--", which is how to give one that starts with a dash.
func (a *app) operands(cmd *cli.Command) []string {
	return slices.Concat(cmd.Args().Slice(), a.command)
}
