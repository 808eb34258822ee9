package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/history"
)

func (a *app) historyShowCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "print a stored run's report, and exit as that run did", ArgsUsage: "RUN",
		Description: `A label shows its newest run, and exits by the worst run of that night.

Examples:
   runparity history show last
   runparity history show nightly -r junit=report.xml
   runparity history show 7 --save captures`,
		Flags: []cli.Flag{
			reporterFlag(reporters.Names()),
			&cli.StringFlag{Name: "save", TakesFile: true, Usage: "also write each capture as a case folder in `DIR`"},
		},
		Action: a.showRun,
	}
}

func (a *app) showRun(_ context.Context, cmd *cli.Command) error {
	past, run, err := a.runOperand(cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	report, err := past.Report(run)
	if err != nil {
		return err
	}
	recording, err := past.Recording(run)
	if err != nil {
		return err
	}
	reporter, err := reporters.Open(cmd.StringSlice("reporter"), reporters.Setting{
		Stdout: a.stdout, Stderr: a.stderr, Secrets: a.secrets, Recording: func() *capture.Recording { return recording },
	})
	if err != nil {
		return err
	}
	a.say("run %d: %s", run.ID, circumstances(run))
	if err := report.Replay(reporter); err != nil {
		return err
	}
	if err := a.save(cmd.String("save"), recording); err != nil {
		return err
	}
	whole, err := past.Night(run)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(whole.Counted, func(other *history.Run) bool { return other.ID == run.ID })
	slices.Reverse(others)
	if len(others) > 0 {
		a.say("run %d is one of %d that belong together", run.ID, len(others)+1)
	}
	if err := cmp.Or(nameTrouble(past, others, "", a.say), nameUncounted(past, whole, a.say)); err != nil {
		return err
	}
	if !slices.Contains(a.operands(cmd), run.Label) {
		return exitForVerdict(report.Verdict())
	}
	// A label stands for a whole night, in which a green cell or shard must not hide a red one.
	night := slices.Concat([]*history.Run{run}, others)
	// The reruns of a shard are never merged.
	isUnmerged := func(one *history.Run) bool { return one.Shard.Count > 0 && (one == run || !one.Partial) }
	if at := slices.IndexFunc(night, isUnmerged); at >= 0 {
		a.say("run %d is only shard %s of %s: export the shards, and merge them with one call of history import",
			night[at].ID, night[at].Shard, run.Label)
		ofItsInvocation := slices.DeleteFunc(night, func(one *history.Run) bool { return one.Group != run.Group })
		return cmp.Or(exitForWorst(ofItsInvocation), exitForVerdict(result.VerdictUntrusted))
	}
	return exitForWorst(night)
}

func circumstances(run *history.Run) string {
	facts := []string{localTime(run.Started)}
	for _, fact := range [][2]string{
		{"", placeOf(run.Cell, run.Meta)}, {"label ", run.Label}, {"commit ", shortCommit(run.Commit, run.Dirty)},
		{"", strings.TrimSpace(run.Runner + " " + run.RunnerVersion)}, {"$ ", shell.Join(run.Command)},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	return strings.Join(facts, ", ")
}
