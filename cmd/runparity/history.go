package main

import "github.com/urfave/cli/v3"

func (a *app) historyCommand() *cli.Command { return &cli.Command{Name: "history"} }
