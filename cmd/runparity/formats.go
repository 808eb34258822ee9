package main

import "github.com/urfave/cli/v3"

func (a *app) formatsCommand() *cli.Command { return &cli.Command{Name: "formats"} }
