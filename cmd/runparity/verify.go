package main

import "github.com/urfave/cli/v3"

func (a *app) verifyCommand() *cli.Command { return &cli.Command{Name: "verify"} }
