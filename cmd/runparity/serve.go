package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"runparity/cmd/runparity/config"
	"runparity/parity/compare"
	"runparity/parity/web"
)

func (a *app) serveCommand() *cli.Command {
	return &cli.Command{
		Name: "serve", Usage: "watch runs live, and browse the history and its logs, in a browser",
		Description: `Prints a private address, and serves until Ctrl-C. The pages only read.

Examples:
   runparity serve
   runparity serve --listen :8080
   runparity serve --follow build/check-events.ndjson`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "listen", Usage: "listen on `ADDRESS`: HOST:PORT, or :PORT for loopback", DefaultText: "a free port",
			},
			&cli.StringFlag{Name: "follow", Usage: "also show the check-events that another program writes to `FILE`"},
		},
		Action: a.interruptible(a.serve),
	}
}

func (a *app) serve(ctx context.Context, cmd *cli.Command) error {
	if len(a.operands(cmd)) > 0 {
		return errors.New("serve takes no argument: name another history with --db")
	}
	_, noSuite := a.loadSuite(cmd, "")
	return web.Serve(ctx, a.session, web.Options{
		Listen: cmd.String("listen"), Follow: cmd.String("follow"), HasSuite: noSuite == nil,
		Quarantine: a.quarantine, Allowed: a.allowedInDiff,
	})
}

// allowedInDiff is not the quarantine, which also has the entries that are only for matrix.
func (a *app) allowedInDiff() (*compare.AllowList, error) {
	project, err := config.Load(a.here)
	if err != nil {
		return nil, err
	}
	return project.AllowList("diff")
}
