package main

import "github.com/urfave/cli/v3"

func (a *app) flakyCommand() *cli.Command { return &cli.Command{Name: "flaky"} }
