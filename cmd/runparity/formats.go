package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/view"
)

func (a *app) formatsCommand() *cli.Command {
	return &cli.Command{
		Name: "formats", Usage: "list the formats that runparity reads",
		Description: "Examples:\n   runparity formats\n   runparity formats -r json",
		Flags:       []cli.Flag{reporterFlag(reporters.ForResults, noFiles)},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return errors.New("formats takes no argument")
			}
			var list formatList
			for _, f := range adapters.Formats() {
				list.Formats = append(list.Formats, listedFormat{f.Name, f.Confidence, f.About})
			}
			return a.show(cmd, list, nil)
		},
	}
}

type formatList struct {
	Formats []listedFormat `json:"formats"`
}

type listedFormat struct {
	Name       string            `json:"name"`
	Confidence result.Confidence `json:"confidence"`
	About      string            `json:"about"`
}

func (l formatList) Document() *view.Document {
	row := func(f listedFormat) view.Line {
		return view.Line{{Text: f.Name}, {Text: string(f.Confidence)}, {Text: f.About}}
	}
	table := view.TableOf(l.Formats, row, "format", "results", "about")
	table.Bare, table.Filtered = true, true
	return &view.Document{Name: "Formats", Blocks: view.Blocks{table}}
}
