package stored

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view"
	"runparity/harness"
	"runparity/history"
)

// Show replays a run through the reporters, and returns its verdict, or for a label that of its night.
// Only the night is a gate, and heeds the quarantine.
func Show(session *harness.Session, reference string, specs []string, quarantine Quarantine) (result.Verdict, error) {
	past, run, err := session.ReadRun(reference)
	if err != nil {
		return "", err
	}
	defer past.Close()
	verdict, err := replay(session, past, run, specs)
	if err != nil {
		return "", err
	}
	night, err := past.Night(run)
	if err != nil {
		return "", err
	}
	others := slices.DeleteFunc(night.Counted, func(other *history.Run) bool { return other.ID == run.ID })
	slices.Reverse(others)
	if len(others) > 0 {
		session.Say("run %d is one of %d that belong together", run.ID, len(others)+1)
	}
	if reference != run.Label {
		quarantine = nil
	}
	counted := slices.Concat([]*history.Run{run}, others)
	gate, err := gateOf(past, counted, quarantine)
	if err != nil {
		return "", err
	}
	trouble, troubleErr := gate.remarks(past, others)
	uncounted, err := Uncounted(past, night)
	session.SayEach(slices.Concat(trouble, uncounted))
	if err := cmp.Or(troubleErr, err); err != nil || reference != run.Label {
		return verdict, err
	}
	return verdictOfNight(session, gate, run, counted), nil
}

func replay(session *harness.Session, past *history.History, run *history.Run, specs []string) (result.Verdict, error) {
	report, err := past.Report(run)
	if err != nil {
		return "", err
	}
	recording, err := past.Recording(run)
	if err != nil {
		return "", err
	}
	setting := session.Setting(func() *capture.Recording { return recording })
	setting.Stamp = func() view.Stamp { return StampOf(run, session.Secrets) }
	reporter, err := reporters.Open(specs, setting)
	if err != nil {
		return "", err
	}
	session.Say("run %d: %s", run.ID, circumstances(run))
	err = report.Replay(reporter)
	if err == nil && session.Saver != nil {
		err = session.Saver.Save(recording)
	}
	return report.Verdict(), err
}

// verdictOfNight keeps a green cell or shard from hiding a red one.
func verdictOfNight(session *harness.Session, gate *gate, run *history.Run, night []*history.Run) result.Verdict {
	// The reruns of a shard are never merged.
	isUnmerged := func(one *history.Run) bool { return one.Shard.Count > 0 && (one == run || !one.Partial) }
	at := slices.IndexFunc(night, isUnmerged)
	if at < 0 {
		return gate.worstOf(night)
	}
	session.Say("run %d is only shard %s of %s: export the shards, and merge them with one call of history import",
		night[at].ID, night[at].Shard, run.Label)
	ofItsCall := slices.DeleteFunc(night, func(one *history.Run) bool { return one.Group != run.Group })
	if gate.worstOf(ofItsCall) == result.VerdictFailed {
		return result.VerdictFailed
	}
	return result.VerdictUntrusted
}

func circumstances(run *history.Run) string {
	facts := []string{LocalTime(run.Started)}
	for _, fact := range [][2]string{
		{"", placeOf(run.Cell, run.Meta)}, {"label ", run.Label}, {"commit ", ShortCommit(run.Commit, run.Dirty)},
		{"", strings.TrimSpace(run.Runner + " " + run.RunnerVersion)}, {"$ ", shell.Join(run.Command)},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+fact[1])
		}
	}
	return strings.Join(facts, ", ")
}
