package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"runparity/adapters/sys/shell"
	"runparity/history"
)

func (a *app) historyCommand() *cli.Command {
	command := &cli.Command{
		Name: "history", Usage: "list, show, move and prune the stored runs",
		Description: `With no command, lists the runs. A RUN is its number, last, last~N, or a label, which means its newest run.

Examples:
   runparity history --label nightly --limit 5
   runparity history show last~1
   runparity history test price-1.2`,
		Flags: append(filterFlags(), runListViews.flag()),
		Commands: []*cli.Command{
			a.historyShowCommand(), a.historyTestCommand(), a.historyRawCommand(),
			a.historyImportCommand(), a.historyExportCommand(), a.historyPruneCommand(),
		},
		Action: a.listRuns,
	}
	for _, child := range command.Commands {
		child.Before = func(ctx context.Context, _ *cli.Command) (context.Context, error) {
			return ctx, handDown(command, child)
		}
	}
	return command
}

// handDown gives a history command the flags that were typed before its name, where they would have no effect.
func handDown(list, child *cli.Command) error {
	for _, flag := range list.Flags {
		name := flag.Names()[0]
		if !flag.IsSet() {
			continue
		} else if !slices.ContainsFunc(child.Flags, func(own cli.Flag) bool { return own.Names()[0] == name }) {
			return fmt.Errorf("history %s takes no --%s: see runparity history %[1]s --help", child.Name, name)
		}
		values, repeatable := flag.Get().([]string)
		if !repeatable {
			values = []string{fmt.Sprint(flag.Get())}
		}
		for _, value := range values {
			if err := child.Set(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// historyLine is a history command to copy, for the history that this invocation reads.
func historyLine(cmd *cli.Command, words ...string) string {
	if path := cmd.String("db"); path != "" {
		words = append(words, "--db", path)
	}
	return shell.Join(append([]string{ownName(), "history"}, words...))
}

// operands include those after "--", which is how to give one that starts with a dash.
func (a *app) operands(cmd *cli.Command) []string {
	return slices.Concat(cmd.Args().Slice(), a.command)
}

// runOperand is the one RUN of a command, which is the last by default.
func (a *app) runOperand(cmd *cli.Command) (*history.History, *history.Run, error) {
	operands := append(a.operands(cmd), "last")
	if len(operands) > 2 {
		return nil, nil, fmt.Errorf("history %s takes one RUN: a number, last, last~N or a label", cmd.Name)
	}
	return readRun(cmd, operands[0])
}
