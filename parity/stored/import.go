package stored

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/cases"
)

// ImportOptions say what to import. All but Paths and Label are facts about the logs among them.
type ImportOptions struct {
	Paths           []string
	Label           string
	Commit, Variant string
	ExitCode        *int
	Formats         []string
	Runs            result.Runs
}

// Imported is what an import added to the history.
type Imported struct {
	Runs    []ListedRun    `json:"runs"`
	Known   int            `json:"known"`
	Verdict result.Verdict `json:"-"` // the worst among all runs in the files
	Trouble []string       `json:"-"` // a line for each that is not green
}

// Import adds the runs of bundles, logs and reports: all of them, or none.
func Import(ctx context.Context, session *harness.Session, options ImportOptions) (*Imported, error) {
	inputs, err := cases.Find(options.Paths...)
	if err != nil {
		return nil, err
	} else if len(inputs) == 0 {
		return nil, errors.New("history import found no file: name bundles, logs or reports, or a folder with some")
	}
	intake := intake{ImportOptions: options, now: time.Now(), secrets: session.Secrets}
	defer intake.close()
	for _, input := range inputs {
		if err := intake.add(input); err != nil {
			return nil, fmt.Errorf("nothing was imported: %w", err)
		}
	}
	past, err := session.WriteHistory(session.Wait(ctx))
	if err != nil {
		return nil, err
	}
	defer past.Close()
	done, err := past.Import(intake.runs, options.Label, session.Secrets)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	runs := slices.Concat(done.Known, done.Added)
	imported := &Imported{Runs: listed(done.Added), Known: len(done.Known), Verdict: worstOf(runs)}
	imported.Trouble, err = troubleOf(past, runs, "")
	return imported, err
}

// intake checks every input before the history is opened.
type intake struct {
	ImportOptions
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
	process := input.Capture
	if in.ExitCode != nil {
		process.Exit = capture.Exit{Code: in.ExitCode}
	}
	if in.Formats != nil {
		process.Formats, process.Side = in.Formats, nil
	}
	// Masked before it is read, so that no error quotes a secret, and no message is cut within one.
	process.Console, process.Side = in.secrets.Blob(process.Console), in.secrets.Blob(process.Side)
	recording := capture.Recording{
		Command: process.Command, Cell: input.Cell, Runner: input.Runner, RunnerVersion: input.Version,
		Env: input.Env, Started: in.now,
	}
	recording.Cell[capture.VariantAxis] = cmp.Or(in.Variant, recording.Cell[capture.VariantAxis])
	meta := history.Meta{Label: in.Label, Commit: in.Commit, Sources: in.Commit, Night: history.NightOf(os.Getenv)}
	run, err := history.FromLog(path, meta, recording, process, in.Runs)
	if err == nil {
		in.runs = append(in.runs, run)
	}
	return err
}
