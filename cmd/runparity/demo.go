package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/parity/demo"
)

func (a *app) demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "prove the fix of a small parser, on a built-in suite", ArgsUsage: "[DIR]",
		Description: `With DIR, a new or empty folder, the suite, the parsers and the runs stay there to try things on.

Examples:
   runparity demo
   runparity demo playground
   runparity demo --serve`,
		Flags: []cli.Flag{
			switchFlag("serve", "run eight nights of another small project instead, and serve their history"),
			reporterFlag(reporters.ForComparisons, noFiles),
		},
		Action: a.interruptible(a.demo),
	}
}

func (a *app) demo(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() > 1 || a.command != nil {
		return errors.New("demo takes at most one folder")
	}
	// The demo uses the history of its folder, and not the user's own.
	if err := os.Unsetenv("RUNPARITY_DB"); err != nil {
		return err
	}
	options := demo.Options{Dir: cmd.Args().First(), Story: a.session.Stdout}
	var flags []string
	for _, spec := range cmd.StringSlice("reporter") {
		// Files must outlast the change of folder.
		if name, file, hasFile := strings.Cut(spec, "="); hasFile && !filepath.IsAbs(file) {
			spec = name + "=" + filepath.Join(a.here, file)
		}
		flags, options.Story = append(flags, "-r", spec), a.session.Stderr
	}
	options.Runparity = func(args []string) error {
		if code := execute(slices.Concat([]string{"runparity"}, args[:1], flags, args[1:])); code != 0 {
			return exitCode(code)
		}
		return nil
	}
	if !cmd.Bool("serve") {
		return demo.Run(options)
	} else if len(flags) > 0 {
		return errors.New("demo --serve prints no result, and takes no -r")
	}
	options.Story = a.session.Stderr // the address is the first line of stdout
	return demo.Serve(ctx, options)
}
