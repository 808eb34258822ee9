package demo

import (
	"context"
	"fmt"
	"os"
	"strings"

	"runparity/adapters/sys/git"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/fixtures/demo"
)

// Serve writes the shop, runs its suite after each of its commits, and serves that history.
func Serve(ctx context.Context, options Options) error {
	return inFolder(options.Dir, demo.WriteShop, func(dir string) error {
		nightly := []string{"matrix", "--reruns", "1"}
		if proc.CheckPTY() != nil {
			nightly = []string{"run", "--retries", "1"}
		}
		nightly = append(nightly, "--label", "nightly", "--", "sh", demo.ShopSuite)
		fmt.Fprintf(options.Story, "A small shop gets %d commits, and after each:\n", len(demo.ShopChanges))
		showCommand(options.Story, append([]string{"runparity"}, nightly...)...)
		for at, change := range demo.ShopChanges {
			if err := commit(ctx, change); err != nil {
				return err
			}
			if err := runNight(ctx, at+1, nightly); err != nil {
				return err
			}
		}
		fmt.Fprintf(options.Story, "\nTo watch a run live, start one in another terminal:\n"+
			"$ cd %s && runparity run --repeat 50 -- sh %s\n\n", shell.Quote(dir), demo.ShopSuite)
		return options.Runparity([]string{"serve"})
	})
}

// commit changes the code in the current folder. Without git the nights have no commits.
func commit(ctx context.Context, change demo.Change) error {
	code, err := os.ReadFile(demo.ShopCode)
	if err != nil {
		return err
	}
	err = os.WriteFile(demo.ShopCode, []byte(strings.Replace(string(code), change.Old, change.New, 1)), 0o644)
	if err != nil || !onPath("git") {
		return err
	}
	call := git.Call{Config: []string{
		"user.name=runparity demo", "user.email=", "commit.gpgSign=false", "core.hooksPath=" + os.DevNull,
	}}
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "--all"}, {"commit", "--quiet", "-m", change.Title}} {
		if _, err := call.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// runNight starts runparity anew, since each night has an environment of its own. Its tests may fail.
func runNight(ctx context.Context, number int, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	answer, err := proc.Ask(ctx, proc.Spec{
		Argv: append([]string{self}, args...), Env: []string{fmt.Sprint("RUNPARITY_NIGHT=", number)},
	})
	if code := answer.Exit.Code; err == nil && (code == nil || *code > 1) {
		return fmt.Errorf("night %d of the demo did not run: %s", number, strings.TrimSpace(answer.Stderr))
	}
	return err
}
