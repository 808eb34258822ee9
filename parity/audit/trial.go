package audit

import (
	"context"
	"errors"
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/fixtures/awkward/suites"
	"runparity/harness/parsers"
	"runparity/parity/probe"
)

// maxHangs bounds the time that one parser can take.
const maxHangs = 3

var errHangs = errors.New("the parser hangs")

// trial is one parser on its way through the recordings.
type trial struct {
	parser parsers.Parser
	row    *Row
	faults []fault // the worst of each recording
	hangs  int
	met    firstAnswers
}

// run keeps what it has found of a parser that then hangs too often.
func (t *trial) run(ctx context.Context, dialects []*dialect, named bool) error {
	chosen, err := t.meet(ctx, dialects, named)
	t.row.GivesOnly = givesOnly(chosen)
	for _, h := range chosen {
		if err == nil {
			err = t.judge(ctx, h)
		}
	}
	if err != nil && !errors.Is(err, errHangs) {
		return err
	} else if t.row.Judged == 0 {
		t.row.Unread, t.row.said = t.met.whyUnread(t.hangs == maxHangs)
	}
	t.row.Findings, err = findingsOf(t.faults)
	return err
}

// givesOnly is empty unless it is the same in all dialects.
func givesOnly(chosen []*habits) string {
	differs := func(h *habits) bool { return h.givesOnly() != chosen[0].givesOnly() }
	if len(chosen) == 0 || slices.ContainsFunc(chosen, differs) {
		return ""
	}
	return chosen[0].givesOnly()
}

func (t *trial) read(ctx context.Context, r *recording) (*external.Output, error) {
	if t.hangs == maxHangs {
		return nil, errHangs
	}
	output, err := t.parser(ctx, r.name(), r.capture())
	if err == nil && output.Crash != nil && output.Crash.Hung {
		t.hangs++
	}
	return output, err
}

// meet returns the parser's habits in the dialects that it is meant for.
func (t *trial) meet(ctx context.Context, dialects []*dialect, named bool) ([]*habits, error) {
	var all []*habits
	for _, d := range dialects {
		output, err := t.read(ctx, d.plain().replaced(d.SameAs...))
		if err != nil {
			return nil, err
		}
		t.met.count(output)
		if !output.Yields() {
			continue
		}
		h, err := t.learn(ctx, d, output)
		if err != nil {
			return nil, err
		}
		all = append(all, h)
		if t.met.fullest == nil || h.found > t.met.fullest.found {
			t.met.fullest = h
		}
	}
	chosen, leftOut := choose(all, named)
	t.row.LeftOut = leftOut
	if named || !slices.ContainsFunc(chosen, func(h *habits) bool { return h.onlyFailures }) {
		return chosen, nil
	}
	return t.withoutChance(ctx, chosen)
}

// learn takes a parser that names no test to report files, if it also tells a green file from a red one.
func (t *trial) learn(ctx context.Context, d *dialect, plain *external.Output) (*habits, error) {
	h := learn(d, plain)
	if h.found > 0 || h.onlyTotals || !d.JudgesFiles {
		return h, nil
	}
	coarse := learn(d.byFile(), plain)
	at := slices.IndexFunc(coarse.recordings, func(r *recording) bool { return !isRed(r.expect) })
	if !coarse.readsRightly() || at < 0 {
		return h, nil
	}
	green, err := t.read(ctx, coarse.recordings[at])
	if err != nil {
		return nil, err
	}
	p := coarse.respell(coarse.recordings[at], green)
	if p.output.Verdict() != result.VerdictPassed || len(p.partner) == 0 || len(p.strays)+len(p.mangled) > 0 {
		return h, nil
	}
	coarse.byFile = true
	return coarse, nil
}

// withoutChance is for a parser that finds failures alone. If it finds passes once FAIL is spelled PASS,
// it is for a runner that has no recordings, and whose failures look alike.
func (t *trial) withoutChance(ctx context.Context, chosen []*habits) ([]*habits, error) {
	isChance := func(h *habits) bool { return h.onlyFailures }
	failing := chosen[slices.IndexFunc(chosen, isChance)].plain()
	for _, word := range []string{"PASS", "pass"} {
		output, err := t.read(ctx, failing.replaced("FAIL", word))
		if err != nil || output.Report.Counts.Passed > 0 {
			return slices.DeleteFunc(chosen, isChance), err
		}
	}
	return chosen, nil
}

// timestamps is no finding by itself: most parsers never meet a log that a CI service has stamped.
var timestamps = suites.Difficulty{Name: "timestamps", About: "each line opens with a timestamp"}

// isDisguise reports whether the recording is the plain run in another look.
func (r *recording) isDisguise() bool {
	return r.Difficulty == suites.Colour || r.Difficulty == timestamps
}

// judge gives the parser the hard recordings of a dialect.
func (t *trial) judge(ctx context.Context, h *habits) error {
	row := t.row
	row.Dialects = append(row.Dialects, h.Name())
	if !slices.Contains(row.runners, h.Runner) {
		row.runners = append(row.runners, h.Runner)
	}
	t.score(h.faults)
	if h.grasp() == unread {
		return nil
	}
	if err := t.checkSteady(ctx, h); err != nil {
		return err
	}
	for _, r := range slices.Concat(h.recordings[1:], stamped(h.plain())) {
		if slices.ContainsFunc(t.faults, func(f fault) bool { return f.hung && f.in.Difficulty == r.Difficulty }) {
			continue
		}
		output, err := t.read(ctx, r)
		if err != nil {
			return err
		}
		faults := h.judge(r, output)
		if r.isDisguise() {
			faults = slices.DeleteFunc(faults, func(f fault) bool { return slices.ContainsFunc(h.faults, f.repeats) })
		}
		if r.isDisguise() && len(faults) > 0 && !slices.Contains(row.Sensitive, r.Name) {
			row.Sensitive = append(row.Sensitive, r.Name)
		}
		if r.Difficulty != timestamps || len(faults) > 0 && faults[0].severity == FalseGreen {
			t.score(faults)
		}
	}
	return nil
}

// repeats reports whether two recordings of one suite show the same fault.
func (f fault) repeats(other fault) bool {
	return f.severity == other.severity && f.name == other.name
}

func (t *trial) score(faults []fault) {
	t.row.Judged++
	if len(faults) == 0 {
		t.row.Right++
	} else {
		t.faults = append(t.faults, faults[0])
	}
}

// stamped returns a recording as a CI service keeps it, unless it is a report file.
func stamped(plain *recording) (altered []*recording) {
	for _, console := range probe.Disguised(timestamps.Name, plain.console) {
		one := *plain
		one.Difficulty, one.console, one.expect.About = timestamps, console, timestamps.About
		altered = append(altered, &one)
	}
	return altered
}
