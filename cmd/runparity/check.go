package main

import "github.com/urfave/cli/v3"

func (a *app) checkCommand() *cli.Command { return &cli.Command{Name: "check"} }
