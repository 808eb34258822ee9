package main

import "github.com/urfave/cli/v3"

func (a *app) matrixCommand() *cli.Command { return &cli.Command{Name: "matrix"} }
