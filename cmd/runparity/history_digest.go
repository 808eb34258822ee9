package main

import (
	"context"
	"errors"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/parity/digest"
)

func (a *app) historyDigestCommand() *cli.Command {
	since := textFlag("since", "look for runs, flakes and slower tests as far back as `AGE`", checkAge)
	since.Value = digest.UsualPeriod
	return &cli.Command{
		Name: "digest", Usage: "say on one screen what fails, since when, and what to do next",
		Description: `Judges the newest night of each label, against the nights before it.
Exits 0 if nothing fails but what an [[allow]] quarantines, 1 if something does or the night is incomplete,
and 2 if there are no runs.

Examples:
   runparity history digest
   runparity history digest --label nightly -r markdown -r html=digest.html`,
		Flags: []cli.Flag{
			textFlag("label", "only the nights with the label `NAME`", nil), since,
			reporterFlag(reporters.ForComparisons, noFiles),
		},
		Action: a.showDigest,
	}
}

func (a *app) showDigest(_ context.Context, cmd *cli.Command) error {
	if len(a.operands(cmd)) > 0 {
		return errors.New("history digest takes no argument: give a label with --label")
	}
	quarantine, err := a.quarantine()
	if err != nil {
		return err
	}
	_, noSuite := a.loadSuite(cmd, "")
	found, err := digest.Read(a.session, digest.Options{
		Label: cmd.String("label"), Since: ago(cmd.String("since")), Now: time.Now(),
		Quarantine: quarantine, HasSuite: noSuite == nil, Overview: asksForPage(cmd),
	})
	err = a.show(cmd, found, err)
	if err == nil && !found.Green {
		return exitFailed
	}
	return err
}
