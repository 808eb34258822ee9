package history

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"runparity/adapters/result"
	"runparity/adapters/secret"
)

// Incoming is a run from elsewhere. Reports are read one at a time, so that an import of many fits in memory.
type Incoming struct {
	run        Run // with its captures
	report     func() (*result.Report, error)
	shards     []string // the uids of the shards that it was merged from
	incomplete bool     // some were missing
}

func uidOf(identity hash.Hash) string { return hex.EncodeToString(identity.Sum(nil)[:16]) }

// Imported is what an import did.
type Imported struct {
	Added []*Run
	Known []*Run // as the history held them before
}

// Import adds all the runs or none, oldest first, with shards merged and secrets masked.
// A label, if given, replaces theirs.
func (h *History) Import(incoming []Incoming, label string, secrets *secret.Masker) (Imported, error) {
	var imported Imported
	merged, importID := mergeShards(incoming), rand.Text()
	slices.SortStableFunc(merged, func(a, b Incoming) int { return a.run.Started.Compare(b.run.Started) })
	err := h.write(func(w *writer) error {
		if err := w.placeLogs(merged, importID); err != nil {
			return err
		}
		for _, in := range merged {
			known, err := w.holding(in)
			if err != nil {
				return err
			} else if known != nil {
				imported.Known = append(imported.Known, known)
				continue
			}
			in = in.masked(secrets)
			in.run.Label, in.run.Import = cmp.Or(label, in.run.Label), importID
			if err := w.addIncoming(&in); err != nil {
				return err
			}
			imported.Added = append(imported.Added, &in.run)
		}
		return w.label(imported.Known, label)
	})
	return imported, h.explain(err)
}

// label puts runs that were here before under the label of an import, which would otherwise lack their failures.
func (w *writer) label(runs []*Run, label string) error {
	for _, run := range runs {
		if label == "" || run.Label == label {
			continue
		} else if run.Label != "" {
			return fmt.Errorf("it holds one of these as run %d, with the label %q: leave out that file, or --label",
				run.ID, run.Label)
		}
		run.Label = label
		if err := w.exec("UPDATE runs SET label = ? WHERE id = ?", label, run.ID); err != nil {
			return err
		}
	}
	return nil
}

// holding returns the stored run that in would repeat, or nil. Too few shards,
// each of which is here in some form, are nothing new either: the last run with one of them stands for them.
func (w *writer) holding(in Incoming) (*Run, error) {
	runs, err := selectRuns(w.tx, "WHERE uid = ?", in.run.UID)
	if err == nil && len(runs) == 0 && in.incomplete {
		runs, err = selectRuns(w.tx, `WHERE (uid = ?1 OR id IN (SELECT run FROM merged_shards WHERE uid = ?1))
			AND NOT EXISTS (SELECT 1 FROM json_each(?2)
				WHERE value NOT IN (SELECT uid FROM runs) AND value NOT IN (SELECT uid FROM merged_shards))
			ORDER BY id DESC LIMIT 1`, in.shards[0], inJSON(&in.shards))
	}
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	return runs[0], nil
}

func (w *writer) addIncoming(in *Incoming) error {
	report, err := in.report()
	if err != nil {
		return err
	}
	if len(in.shards) > 0 && in.run.Night == "" {
		if err := w.doubtReusedShards(in.shards, report); err != nil {
			return err
		}
	}
	if err := w.add(&in.run, report); err != nil {
		return err
	}
	for _, uid := range in.shards {
		if err := w.exec("INSERT OR IGNORE INTO merged_shards VALUES (?, ?)", in.run.ID, uid); err != nil {
			return err
		}
	}
	return nil
}

// masked returns a run without the secrets of this machine, which the one that made it may not have known.
func (in Incoming) masked(secrets *secret.Masker) Incoming {
	if secrets.Empty() {
		return in
	}
	run, read := &in.run, in.report
	run.Command, run.Dir, run.Env = secrets.Command(run.Command), secrets.Mask(run.Dir), secrets.Env(run.Env)
	run.Captures = slices.Clone(run.Captures)
	for i, process := range run.Captures {
		run.Captures[i] = secrets.Capture(process)
	}
	in.report = func() (*result.Report, error) {
		report, err := read()
		return secrets.Report(report), err
	}
	return in
}
