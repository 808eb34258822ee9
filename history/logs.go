package history

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// A log does not say when it was written, and two nights can print the same bytes. So the uid
// of its run is SUITE.DIGEST-IMPORT: its suite, a digest of its bytes and facts, and the id of the import.
const (
	suiteEnd  = "."
	digestEnd = "-"
)

// FromLog makes a run of output that runparity did not record, such as a log from CI, read from path.
func FromLog(
	path string, meta Meta, recording capture.Recording, process capture.Capture, runs result.Runs,
) (Incoming, error) {
	recording.Captures = []capture.Capture{process}
	read := func() (*result.Report, error) { return readLog(&recording, runs) }
	report, err := read()
	if err != nil {
		return Incoming{}, err
	} else if report.Unreadable() {
		unreadable := report.Doubts[0]
		unreadable.Origin = nil // the caller names the file
		return Incoming{}, errors.New(unreadable.String())
	}
	identity := sha256.New()
	fmt.Fprintf(identity, "%q %q %q %q%s%s", meta.Label, meta.Commit, recording.Cell, process.Formats, runs, meta.Night)
	if err := json.MarshalWrite(identity, process.Exit); err != nil {
		return Incoming{}, err
	}
	for _, blob := range blobsOf(process) {
		if err := capture.Copy(identity, blob); err != nil {
			return Incoming{}, err
		}
	}
	uid := suiteOf(report, path, meta.Night != "") + suiteEnd + uidOf(identity)
	return Incoming{run: Run{UID: uid, Meta: meta, Recording: recording}, report: read}, nil
}

// suiteOf is equal for two logs only if one may take the other's place: they name the same tests. The path must
// agree too where tests go unnamed, and in a pipeline, whose jobs may run the same tests against different services.
func suiteOf(report *result.Report, path string, inPipeline bool) string {
	var names []string
	for _, test := range report.Tests {
		if test.Name != "" {
			names = append(names, test.Key())
		}
	}
	slices.Sort(names)
	identity := sha256.New()
	allNamed := len(names) > 0 && len(names) == report.Counts.Total()
	if allNamed {
		fmt.Fprintf(identity, "%q", names)
	}
	if inPipeline || !allNamed {
		fmt.Fprintln(identity, filepath.Clean(path), report.Counts.Total())
	}
	return uidOf(identity)
}

func readLog(recording *capture.Recording, runs result.Runs) (*result.Report, error) {
	report, err := adapters.ReportOf(recording.Captures[0], adapters.Reading{Runs: runs})
	if err == nil {
		report.Mode, report.TTY = string(recording.Cell.Mode()), string(recording.Cell.TTY())
	}
	return report, err
}

// ReportWith is Report, but reads an imported log again if runs is decided.
// The report of any other run rests on more than its bytes, and stands.
func (h *History) ReportWith(run *Run, runs result.Runs) (*result.Report, error) {
	if runs == result.RunsUndecided || !run.IsLog() {
		return h.Report(run)
	}
	recording, err := h.Recording(run)
	if err != nil {
		return nil, err
	} else if len(recording.Captures) != 1 {
		return h.Report(run)
	}
	report, err := readLog(recording, runs)
	return h.Secrets.Report(report), err
}

// placeLogs gives the logs of an import their group and uids. They repeat only the invocation that stored
// the label's newest run, and only if it has all of them, or they all of it. Otherwise all are new.
func (w *writer) placeLogs(incoming []Incoming, importID string) error {
	var logs []*Run
	for i := range incoming {
		// A log that comes in a bundle was placed by its first import.
		if run := &incoming[i].run; run.IsLog() && run.Group == "" {
			logs = append(logs, run)
		}
	}
	if len(logs) == 0 {
		return nil
	}
	newest, err := selectRuns(w.tx, "WHERE label = ?"+newestFirst+" LIMIT 1", logs[0].Label)
	if err != nil {
		return err
	}
	var earlier []*Run
	if len(newest) > 0 {
		if earlier, err = runsOfInvocation(w.tx, newest[0]); err != nil {
			return err
		}
	}
	held := map[string]string{}
	for _, run := range earlier {
		digest, _, _ := strings.Cut(run.UID, digestEnd)
		held[digest] = run.UID
	}
	repeated := len(slices.DeleteFunc(slices.Clone(logs), func(log *Run) bool { return held[log.UID] == "" }))
	group := importID
	if repeated > 0 && repeated == min(len(logs), len(earlier)) {
		group = earlier[0].invocation()
	} else {
		clear(held)
	}
	for _, log := range logs {
		log.UID, log.Group = cmp.Or(held[log.UID], log.UID+digestEnd+importID), group
	}
	return nil
}
