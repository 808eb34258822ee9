package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/cmd/runparity/config"
	"runparity/parity/matrix"
)

func (a *app) matrixCommand() *cli.Command {
	return &cli.Command{
		Name: "matrix", Usage: "run a suite in every cell, and say which test differs and why",
		ArgsUsage: "[SUITE | -- CMD...]",
		Description: `Examples:
   runparity matrix -- node --test
   runparity matrix --variant old='node22 --test' --variant new='node25 --test'
   runparity matrix --label nightly --baseline nightly -r html=matrix.html unit`,
		Flags: runnerFlags(append(gridFlags(),
			listFlag("variant", "run `NAME=CMD` in place of the suite's command, repeatable"),
			textFlag("baseline", "also compare each cell with the same cell of an earlier `RUN` or label", nil),
			textFlag("from", "run nothing, and compare the stored cells of a `RUN` or label", nil),
			&cli.UintFlag{Name: "reruns", Value: 3, Usage: "run a differing cell `N` more times before blaming an axis"},
			countFlag("parallel", 1, "run `N` cells at once, if they can share a folder"),
			shardFlag(),
			allowFlag(),
			reporterFlag(reporters.ForGates, variantFiles),
		)...),
		Action: a.interruptible(a.matrix),
	}
}

func variantFiles(cmd *cli.Command) []usedFile { return namedIn(cmd.StringSlice("variant")...) }

func (a *app) matrix(ctx context.Context, cmd *cli.Command) error {
	options, err := a.matrixOptions(cmd)
	if err != nil {
		return err
	}
	compared, err := matrix.Run(ctx, a.saving(cmd), options)
	err = a.show(cmd, compared, err)
	switch {
	case err != nil:
		return err
	case compared.Void() != "":
		return errors.New("nothing was proved: " + compared.Void())
	case compared.Broken():
		return exitFailed
	default:
		return nil
	}
}

// matrixOptions takes the axes of the flags, else of runparity.toml.
func (a *app) matrixOptions(cmd *cli.Command) (options matrix.Options, err error) {
	options = matrix.Options{
		Variants: cmd.StringSlice("variant"), Typed: a.command != nil, From: cmd.String("from"),
		Baseline: cmd.String("baseline"), Reruns: int(cmd.Uint("reruns")), Parallel: cmd.Int("parallel"),
		Page: asksForPage(cmd),
	}
	_, options.Allowed, err = a.configFor(cmd)
	startsSome := options.Typed || cmd.Args().Present() || anySet(cmd, append(axisFlags(), "variant", "shard", "label")...)
	switch {
	case cmd.IsSet("from") && options.From == "":
		return options, errors.New("--from is empty")
	case options.From != "" && startsSome:
		return options, errors.New("--from compares stored runs and starts nothing: " +
			"leave out the command, the axes and --label")
	case options.From != "" || err != nil:
		return options, err
	}
	suite, err := a.suiteOf(cmd)
	if len(options.Variants) == 0 && !options.Typed {
		options.Variants = suite.Axes.VariantSpecs()
	}
	// Variants can supply the command.
	if err != nil && (len(options.Variants) == 0 || !errors.As(err, new(config.NoCommandError))) {
		return options, err
	}
	options.Suite, options.Options = suite.Suite, suite.Options
	options.Grid, err = gridOf(cmd, suite.Axes.Grid())
	return options, err
}
