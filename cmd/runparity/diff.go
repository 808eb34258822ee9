package main

import "github.com/urfave/cli/v3"

func (a *app) diffCommand() *cli.Command { return &cli.Command{Name: "diff"} }
