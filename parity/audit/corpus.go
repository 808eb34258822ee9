package audit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/awkward/suites"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
)

// dialect is one way in which a runner prints, with its recordings. The first is the plain one.
type dialect struct {
	suites.Dialect
	recordings []*recording
}

func (d *dialect) plain() *recording { return d.recordings[0] }

// recording is one run of an awkward suite. All parsers share it, so nothing changes it.
type recording struct {
	suites.Difficulty
	dialect *dialect
	console []byte
	expect  truth.Expect
}

var builtIn = sync.OnceValues(func() (all []*dialect, err error) {
	files, err := suites.Load(suites.Embedded)
	for _, written := range files {
		for _, one := range written.Dialects {
			loaded, err := loadDialect(written, one)
			if err != nil {
				return nil, err
			}
			all = append(all, loaded)
		}
	}
	return all, err
})

func loadDialect(written suites.Written, one suites.Dialect) (*dialect, error) {
	recorded, err := suites.ReadRecorded(suites.Embedded, written.Path(one))
	if err != nil {
		return nil, err
	}
	d := &dialect{Dialect: one}
	for _, suite := range written.Suites {
		run, made := recorded.Runs[suite.Name]
		if !made {
			continue
		}
		r := &recording{Difficulty: suite.Difficulty, dialect: d, console: run.Console, expect: truth.Expect{
			About: suite.About, Runner: recorded.Version, Command: one.Command, TTY: one.OnPTY(), ExitCode: &run.Exit,
			Truth: "Model-labelled, from how the suite is written.", Exact: new(false),
		}}
		if err := json.Unmarshal([]byte(suite.TruthIn(one)), &r.expect); err != nil {
			return nil, fmt.Errorf("%s: %w", r.name(), err)
		}
		if r.Difficulty != suites.Subtest { // runners count a subtest, its parent or both
			r.expect.Counts = sureCounts(r.expect)
		}
		for _, at := range run.Unnamed {
			r.expect.Tests[at].Optional = true
		}
		d.recordings = append(d.recordings, r)
	}
	return d, nil
}

// sureCounts leaves out the totals that parsers may rightly differ on.
func sureCounts(expect truth.Expect) map[string]int {
	if brokeOff(expect) {
		return nil
	}
	counts := map[string]int{result.Passed.String(): 0, result.Failed.String(): 0}
	for _, test := range expect.Tests {
		counts[test.Status.String()]++
	}
	for _, test := range expect.Tests {
		for _, status := range result.Statuses {
			if test.Allows(status) && (test.Optional || test.Also != nil) {
				delete(counts, status.String())
			}
		}
	}
	return counts
}

// brokeOff reports whether a run failed with no failed test that a parser must name.
func brokeOff(expect truth.Expect) bool {
	owed := func(test truth.Test) bool { return test.Status == result.Failed && !test.Optional }
	return isRed(expect) && !slices.ContainsFunc(expect.Tests, owed)
}

func isRed(expect truth.Expect) bool { return !expect.MayPass() }

func (r *recording) name() string { return r.dialect.Name() + ": " + r.Name }

func (r *recording) capture() capture.Capture {
	return capture.Capture{Console: capture.Bytes(r.console), Exit: capture.Exit{Code: r.expect.ExitCode}}
}

// ownReading is nil where a run broke off before it printed anything in a known format.
func (r *recording) ownReading() *result.Report {
	own, err := adapters.Read(bytes.NewReader(r.console), adapters.Options{})
	if err != nil {
		return nil
	}
	return own
}

// replaced returns the recording with other texts in its log. They come in pairs.
func (r *recording) replaced(pairs ...string) *recording {
	one := *r
	one.console = []byte(strings.NewReplacer(pairs...).Replace(string(r.console)))
	return &one
}

// asCase gives the recording a truth.
func (r *recording) asCase(expect truth.Expect) *cases.Case {
	one := &cases.Case{Name: r.name(), Capture: r.capture(), Runner: r.dialect.Runner, Expect: &expect}
	if r.dialect.OnPTY() {
		one.Cell[capture.TTYAxis] = string(capture.PTY)
	}
	return one
}

func runnersOf(all []*dialect) (names []string) {
	for _, d := range all {
		names = append(names, d.Runner)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// dialectsOf takes runners or dialects by name. No name means all.
func dialectsOf(names []string) ([]*dialect, error) {
	all, err := builtIn()
	if err != nil || len(names) == 0 {
		return all, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(d *dialect) bool { return d.isCalled(name) }) {
			return nil, fmt.Errorf("there are no recordings of %q: use one of %s", name, strings.Join(runnersOf(all), ", "))
		}
	}
	unasked := func(d *dialect) bool { return !slices.ContainsFunc(names, d.isCalled) }
	return slices.DeleteFunc(slices.Clone(all), unasked), nil
}

// isCalled also takes the words that the command opens with, such as "go test", and "gotest" for those.
func (d *dialect) isCalled(name string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	words := strings.Fields(strings.ToLower(d.Name()))
	for i := range words {
		if name == strings.Join(words[:i+1], " ") || name == strings.Join(words[:i+1], "") {
			return true
		}
	}
	return name == d.Runner
}
