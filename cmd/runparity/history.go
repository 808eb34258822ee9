package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/adapters/shell"
	"runparity/adapters/terminal"
	"runparity/history"
)

// runsShown is how many runs people see unless they give --limit. JSON has them all.
const runsShown = 20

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

// historyLine is a history command to copy, for the history that this call reads.
func historyLine(cmd *cli.Command, words ...string) string {
	if path := cmd.String("db"); path != "" {
		words = append(words, "--db", path)
	}
	return shell.Join(append([]string{ownName(), "history"}, words...))
}

// filterFlags are read by filterOf. They are local, since not every history command takes them.
func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "label", Local: true, Usage: "only runs with the label `NAME`"},
		&cli.StringFlag{Name: "commit", Local: true, Usage: "only runs of the commit that starts with `SHA`"},
		&cli.StringFlag{Name: "verdict", Local: true, Usage: "only runs that are `passed`, failed or untrusted", Validator: checkVerdict},
		&cli.StringFlag{Name: "since", Local: true, Usage: "only runs younger than `AGE`, such as 12h or 7d", Validator: checkAge},
		&cli.IntFlag{Name: "limit", Local: true, Aliases: []string{"n"}, Usage: "only the last `N`", HideDefault: true, Validator: atLeastOne},
	}
}

func filterOf(cmd *cli.Command) history.Filter {
	return history.Filter{
		Label: cmd.String("label"), Commit: cmd.String("commit"), Verdict: result.Verdict(cmd.String("verdict")),
		Since: ago(cmd.String("since")), Limit: cmd.Int("limit"),
	}
}

func checkVerdict(word string) error {
	if !slices.Contains([]result.Verdict{result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted}, result.Verdict(word)) {
		return fmt.Errorf("unknown verdict %q: use passed, failed or untrusted", word)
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

type runList struct {
	Runs  []listedRun `json:"runs"`
	shown int
}

var runListViews = views[runList]{{"detailed", writeRunList}, {"json", writeJSON[runList]}}

func (a *app) listRuns(_ context.Context, cmd *cli.Command) error {
	if operands := a.operands(cmd); len(operands) > 0 {
		return fmt.Errorf("unknown history command %q: use show, test, raw, import, export or prune", operands[0])
	}
	past, err := readHistory(cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	runs, err := past.List(filterOf(cmd))
	if err != nil {
		return err
	}
	if path, _ := historyPath(cmd); len(runs) == 0 {
		if _, err := os.Stat(path); err != nil {
			a.say("there is no history at %s yet", path)
		}
	}
	return runListViews.show(a, cmd, runList{listed(runs), cmp.Or(cmd.Int("limit"), runsShown)})
}

func writeRunList(out io.Writer, list runList, paint terminal.Paint) error {
	if len(list.Runs) == 0 {
		fmt.Fprintln(out, "No stored run fits. runparity run stores one.")
	}
	writeRuns(out, list.Runs, list.shown, paint)
	return nil
}
