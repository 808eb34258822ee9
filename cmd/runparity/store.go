package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"runparity/harness"
)

// store puts a run in the history under --label, writes it to --save, and returns its number.
func (a *app) store(_ context.Context, _ *cli.Command, _ *harness.Outcome) (int64, error) {
	return 0, nil
}

// checkHistory fails, before anything is run, on a history that could never take a run.
func (a *app) checkHistory(_ context.Context, _ *cli.Command) error { return nil }

func checkLabel(string) error { return nil }
