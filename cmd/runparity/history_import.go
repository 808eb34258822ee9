package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/secret"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/cases"
)

func (a *app) historyImportCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "add the runs of bundles, logs and reports: all of them, or none", ArgsUsage: "FILE...",
		Description: `A FILE may also be a case folder, or a folder of any of these. Shards of one label, commit and
command that are given in one call become one run for each cell. Repeating an import changes nothing.
It exits 0 once the runs are stored, whatever their verdicts, unless you give --gate.

Examples:
   runparity history import --gate shards/*.bundle
   runparity history import --label nightly --commit "$GITHUB_SHA" junit.xml`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "label", Usage: "store the runs under `NAME`", Validator: history.CheckLabel},
			&cli.StringFlag{Name: "commit", Usage: "the logs come from the commit `SHA`; flakes show only among runs of one commit"},
			&cli.StringFlag{Name: "variant", Usage: "the logs come from the variant `NAME`, such as macos"},
			&cli.IntFlag{Name: "exit-code", Usage: "the logs' runner exited with `N`", DefaultText: "unknown"},
			&cli.BoolFlag{Name: "gate", Usage: "exit 1 if a run in the files failed, or else 3 if one is untrusted or lacks a shard"},
			formatFlag(), runsFlag(), importViews.flag(),
		},
		Action: a.importRuns,
	}
}

type importResult struct {
	Runs  []listedRun `json:"runs"`
	Known int         `json:"known"`
}

var importViews = views[importResult]{{"detailed", writeImport}, {"json", writeJSON[importResult]}}

func (a *app) importRuns(ctx context.Context, cmd *cli.Command) error {
	if slices.Contains(a.operands(cmd), "-") {
		return errors.New("history import reads no standard input: save it to a file first")
	}
	inputs, err := cases.Find(a.operands(cmd)...)
	if err != nil {
		return err
	} else if len(inputs) == 0 {
		return errors.New("history import found no file: name bundles, logs or reports, or a folder with some")
	}
	intake := intake{cmd: cmd, now: time.Now(), secrets: a.secrets}
	defer intake.close()
	for _, input := range inputs {
		if err := intake.add(input); err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
	}
	past, err := writeHistory(cmd, waitAloud(ctx, a.stderr))
	if err != nil {
		return err
	}
	defer past.Close()
	imported, err := past.Import(intake.runs, cmd.String("label"), intake.secrets)
	if err != nil {
		return fmt.Errorf("nothing was imported: %w", err)
	}
	if err := importViews.show(a, cmd, importResult{listed(imported.Added), len(imported.Known)}); err != nil {
		return err
	}
	runs := slices.Concat(imported.Known, imported.Added)
	if err := nameTrouble(past, runs, "", a.say); err != nil || !cmd.Bool("gate") {
		return err
	}
	return exitForWorst(runs)
}

// intake checks every input before the history is opened.
type intake struct {
	cmd     *cli.Command
	now     time.Time
	secrets *secret.Masker
	runs    []history.Incoming
	bundles []*history.Bundle
}

func (in *intake) close() {
	for _, bundle := range in.bundles {
		bundle.Close()
	}
}

func (in *intake) add(input *cases.Case) error {
	path, _ := input.Capture.Console.(capture.File)
	if info, err := os.Stat(string(path)); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s can be read only once: save it to a file first", path)
	}
	bundle, err := history.OpenBundle(string(path))
	if err == nil {
		in.bundles, in.runs = append(in.bundles, bundle), append(in.runs, bundle.Runs...)
		return nil
	} else if !errors.Is(err, history.ErrNoBundle) {
		return err
	}
	if err := in.addLog(string(path), input); err != nil {
		return fmt.Errorf("%s is no bundle, and as a log: %w", path, err)
	}
	return nil
}

func (in *intake) addLog(path string, input *cases.Case) error {
	cmd, process := in.cmd, input.Capture
	if cmd.IsSet("exit-code") {
		process.Exit = capture.Exit{Code: new(cmd.Int("exit-code"))}
	}
	if formats := formatsOf(cmd); formats != nil {
		process.Formats, process.Side = formats, nil
	}
	// Masked before it is read, so that no error quotes a secret, and no message is cut within one.
	process.Console, process.Side = in.secrets.Blob(process.Console), in.secrets.Blob(process.Side)
	recording := capture.Recording{
		Command: process.Command, Cell: input.Cell, Runner: input.Runner, RunnerVersion: input.Version, Env: input.Env, Started: in.now,
	}
	recording.Cell[capture.VariantAxis] = cmp.Or(cmd.String("variant"), recording.Cell[capture.VariantAxis])
	meta := history.Meta{Label: cmd.String("label"), Commit: cmd.String("commit"), Sources: cmd.String("commit")}
	meta.Night = history.NightOf(os.Getenv)
	run, err := history.FromLog(path, meta, recording, process, runsOf(cmd))
	if err == nil {
		in.runs = append(in.runs, run)
	}
	return err
}

func writeImport(out io.Writer, imported importResult, paint terminal.Paint) error {
	writeRuns(out, imported.Runs, runsShown, paint)
	summary := "Imported " + terminal.Count(len(imported.Runs), "run")
	if imported.Known > 0 {
		summary += fmt.Sprintf("; the history already held %d", imported.Known)
	}
	_, err := fmt.Fprintln(out, summary+".")
	return err
}
