package main

import "github.com/urfave/cli/v3"

func (a *app) reporterCommand() *cli.Command { return &cli.Command{Name: "reporter"} }
