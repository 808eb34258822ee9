// Record runs the awkward suites under the real runners, and writes what they print beside them.
// Its arguments name files of fixtures/awkward/suites/written; with none, it takes all. Run it as `just record`.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"runparity/fixtures/awkward/suites"
)

const folder = "fixtures/awkward/suites"

func main() {
	stale := flag.Bool("stale", false, "record only what has changed")
	flag.Parse()
	all, err := suites.Load(os.DirFS(folder))
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(all, func(w suites.Written) bool { return w.Name == name }) {
			err = cmp.Or(err, fmt.Errorf("%s/written has no file for %s", folder, name))
		}
	}
	for _, written := range all {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), written.Name) {
			err = errors.Join(err, record(context.Background(), written, *stale))
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// record keeps a run that contradicts its truth, to be looked at, and fails.
func record(ctx context.Context, written suites.Written, onlyStale bool) (faults error) {
	recorded := make([]suites.Recorded, len(written.Dialects))
	for _, suite := range written.Suites {
		project := project{written: written, suite: suite}
		for i, dialect := range written.Dialects {
			if !suite.RunsIn(dialect) {
				continue
			}
			kept, _ := suites.ReadRecorded(os.DirFS(folder), written.Path(dialect)) // there may be none yet
			run := kept.Runs[suite.Name]
			var err error
			if !onlyStale || run.Of != written.Fingerprint(dialect, suite) {
				kept.Version = ""
				run, err = project.run(ctx, dialect)
			}
			if recorded[i].Runs == nil && err == nil {
				recorded[i] = suites.Recorded{Version: kept.Version, Runs: map[string]suites.Run{}}
				if kept.Version == "" {
					recorded[i].Version, err = project.version(ctx, dialect)
				}
			}
			if err != nil {
				project.remove()
				return fmt.Errorf("%s, %s: %w", dialect.Name(), suite.Name, err)
			}
			run.Unnamed, err = check(run, suite.TruthIn(dialect))
			if err != nil {
				faults = errors.Join(faults, fmt.Errorf("%s, %s: %w", dialect.Name(), suite.Name, err))
			}
			recorded[i].Runs[suite.Name] = run
		}
		project.remove()
	}
	return errors.Join(faults, save(written, recorded))
}

func save(written suites.Written, recorded []suites.Recorded) error {
	dir := filepath.Join(folder, "recorded", written.Name)
	if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	for i, dialect := range written.Dialects {
		archive, err := recorded[i].Archive()
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, written.Path(dialect)), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", dialect.Name(), err)
		}
		fmt.Printf("%s: %d recordings of %s\n", dialect.Name(), len(recorded[i].Runs), recorded[i].Version)
	}
	return nil
}
