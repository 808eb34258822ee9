package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/urfave/cli/v3"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/sys/target"
	"runparity/adapters/view/terminal"
	"runparity/parity/pages"
)

// view is one way to print a result that is not a run, such as a comparison.
type view[T any] struct {
	name  string
	write func(io.Writer, T, terminal.Paint) error
}

// views are the reporters of a command. The first is the default.
type views[T any] []view[T]

// pageViews are the reporters of a result that describes itself on a sheet.
func pageViews[T any](describe func(pages.Sheet, T), asJSON func(io.Writer, T) error) views[T] {
	return append(views[T]{
		{"detailed", func(w io.Writer, value T, paint terminal.Paint) error {
			describe(pages.Text(w, paint), value)
			return nil
		}},
		{"json", func(w io.Writer, value T, _ terminal.Paint) error { return asJSON(w, value) }},
	}, markupViews(describe)...)
}

func markupViews[T any](describe func(pages.Sheet, T)) views[T] {
	on := func(open func(io.Writer) pages.Sheet) func(io.Writer, T, terminal.Paint) error {
		return func(w io.Writer, value T, _ terminal.Paint) error {
			describe(open(w), value)
			return nil
		}
	}
	return views[T]{{"markdown", on(pages.Markdown)}, {"html", on(pages.HTML)}}
}

func (v views[T]) names() []string {
	names := make([]string, len(v))
	for i, one := range v {
		names[i] = one.name
	}
	return names
}

// flag is the command's -r.
func (v views[T]) flag(uses fileUses) cli.Flag { return reporterFlag(v.names(), uses) }

// show prints the value with every reporter that -r names.
func (v views[T]) show(a *app, cmd *cli.Command, value T) error {
	targets, err := target.Parse(cmd.StringSlice("reporter"), v.names())
	for _, to := range targets {
		for _, one := range v {
			if one.name == to.Name {
				err = errors.Join(err, one.showAt(to, a, value))
			}
		}
	}
	return err
}

func (v view[T]) showAt(to target.Target, a *app, value T) error {
	out, closeOut, err := to.Open(a.session.Stdout)
	if err != nil {
		return err
	}
	masked := a.session.Secrets.Writer(out)
	buffered := bufio.NewWriter(masked)
	err = v.write(buffered, value, to.File == "" && terminal.PaintFor(a.session.Stdout))
	if err == nil {
		err = cmp.Or(buffered.Flush(), masked.Close())
	}
	return errors.Join(err, closeOut())
}

// writeJSON is the json view of a value whose fields have tags.
func writeJSON[T any](out io.Writer, value T, _ terminal.Paint) error {
	return jsonvalue.Write(out, value)
}
