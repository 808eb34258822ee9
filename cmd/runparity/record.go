package main

import (
	"context"

	"runparity/harness"
)

// record runs a suite in one cell, and shows its command and progress on stderr.
func (a *app) record(ctx context.Context, suite harness.Suite, options harness.Options) (*harness.Outcome, error) {
	return harness.Run(ctx, suite, options)
}
