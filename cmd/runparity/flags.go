package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/cmd/runparity/config"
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

// runnerFlags are the flags of every command that starts a runner.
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

// parseAge needs a unit: a 30 that was meant as days must not prune by seconds.
func parseAge(text string) (time.Duration, bool) {
	for suffix, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
		if number, found := strings.CutSuffix(text, suffix); found {
			n, err := strconv.ParseFloat(number, 64)
			if err != nil {
				return 0, false
			}
			text = fmt.Sprintf("%fh", n*hours)
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}

func checkAge(text string) error {
	if _, valid := parseAge(text); !valid {
		return fmt.Errorf("%q is no age: write it as 90m (minutes), 12h, 30d or 8w", text)
	}
	return nil
}

// ago returns the moment that a checked age refers to, or the zero time for none.
func ago(text string) time.Time {
	if age, valid := parseAge(text); valid {
		return time.Now().Add(-age)
	}
	return time.Time{}
}

func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Usage: "run only part `I/N` of the test files"}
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
