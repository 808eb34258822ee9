package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/format"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

var formatViews = views[[]format.Format]{{"detailed", writeFormats}, {"json", writeFormatsJSON}}

func (a *app) formatsCommand() *cli.Command {
	return &cli.Command{
		Name: "formats", Usage: "list the formats that runparity reads",
		Description: "Examples:\n   runparity formats\n   runparity formats -r json",
		Flags:       []cli.Flag{formatViews.flag(noFiles)},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return errors.New("formats takes no argument")
			}
			return formatViews.show(a, cmd, adapters.Formats())
		},
	}
}

func writeFormats(w io.Writer, formats []format.Format, _ terminal.Paint) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range formats {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Name, f.Confidence, f.About)
	}
	return table.Flush()
}

func writeFormatsJSON(w io.Writer, formats []format.Format, paint terminal.Paint) error {
	type entry struct {
		Name       string            `json:"name"`
		Confidence result.Confidence `json:"confidence"`
		About      string            `json:"about"`
	}
	entries := make([]entry, len(formats))
	for i, f := range formats {
		entries[i] = entry{f.Name, f.Confidence, f.About}
	}
	return writeJSON(w, map[string][]entry{"formats": entries}, paint)
}
