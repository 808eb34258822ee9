package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/sys/cleanup"
)

var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// interruptibles counts the actions that are handling the ending signals themselves.
var interruptibles atomic.Int32

// interruptible is for commands that start processes: a signal ends the
// context, and a closed stdout becomes an error, so that they can stop their
// children and store what was seen.
func (a *app) interruptible(action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		ctx, stop := signal.NotifyContext(ctx, endingSignals...)
		defer stop()
		interruptibles.Add(1)
		defer interruptibles.Add(-1)
		closedPipes := make(chan os.Signal, 1)
		signal.Notify(closedPipes, syscall.SIGPIPE)
		defer signal.Stop(closedPipes)
		a.session.Watchable = true
		err := action(ctx, cmd)
		storeErr := a.session.Close(ctx)
		// An exit code is never printed, and would hide that the runs were not stored.
		if errors.As(err, new(exitCode)) {
			return cmp.Or(storeErr, err)
		}
		return errors.Join(err, storeErr)
	}
}

// cleanUpOnSignal lets a signal end any other command as usual, once its children and temporary files are gone.
func cleanUpOnSignal() {
	signals := make(chan os.Signal, 1)
	for _, ending := range endingSignals {
		if !signal.Ignored(ending) {
			signal.Notify(signals, ending)
		}
	}
	go func() {
		for received := range signals {
			if interruptibles.Load() == 0 {
				cleanup.Finish()
				dieOf(received)
			}
		}
	}()
}

// dieOf ends by the signal itself where it can: only then does a shell stop the loop that we are in.
func dieOf(received os.Signal) {
	signal.Reset(received)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(received.(syscall.Signal)))
}
