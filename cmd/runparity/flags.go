package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/cmd/runparity/config"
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

// reporterFlag is -r, for a command that can print its result in the named ways.
func reporterFlag(names []string) *cli.StringSliceFlag {
	return &cli.StringSliceFlag{
		Name: "reporter", Aliases: []string{"r"},
		Usage: "print the result as `NAME[=FILE]`, repeatable: " + strings.Join(names, ", "),
	}
}

func formatFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "format", Usage: "read the output as `NAME` and detect nothing (see: runparity formats)",
		Validator: adapters.CheckFormat,
	}
}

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
		&cli.StringFlag{
			Name: "timeout", Usage: "end a run that takes longer than `DURATION`, such as 90s or 10m",
			Validator: func(text string) error { return new(config.Duration).UnmarshalText([]byte(text)) },
		},
		&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` processes at once", DefaultText: "one a CPU", Validator: atLeastOne},
		&cli.StringFlag{Name: "label", Usage: "store the runs under `NAME`, by which later commands can find them", Validator: checkLabel},
		formatFlag(),
		&cli.StringFlag{Name: "save", TakesFile: true, Usage: "also write each capture as a case folder in `DIR`"},
	})
}

func atLeastOne(n int) error {
	if n < 1 {
		return fmt.Errorf("%d is less than 1", n)
	}
	return nil
}
