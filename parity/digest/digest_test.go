package digest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/compare"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var today = time.Date(2030, 3, 20, 8, 0, 0, 0, time.UTC)

// project is a history that a test writes night by night.
type project struct {
	session *harness.Session
	past    *history.History
	runs    int

	inPipelines bool
}

func newProject(t testing.TB) *project {
	path := filepath.Join(t.TempDir(), "history.db")
	past := must(history.Open(path, nil))
	t.Cleanup(past.Close)
	return &project{session: &harness.Session{Database: path, Stderr: io.Discard}, past: past}
}

// play stores a night for each text, the last of them today. Its runs are parted by "|".
func (p *project) play(nights ...string) *project {
	for at, runs := range nights {
		for run := range strings.SplitSeq(runs, "|") {
			p.store(len(nights)-1-at, fmt.Sprint("c", at+1), run)
		}
	}
	return p
}

// store reads a run from words. NAME:LETTER is a test that passed, failed, was skipped, passed on a retry
// or is unfinished. The others are label=, commit=, variant=, order=, command=, shard=, partial, edited, doubt
// and again, for a job that CI started again.
func (p *project) store(daysAgo int, commit, words string) {
	meta, recording := history.Meta{Label: "nightly", Commit: commit}, p.recording(daysAgo)
	report, again := &result.Report{SummaryDetected: true, RanAll: true}, false
	for word := range strings.FieldsSeq(words) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "label":
			meta.Label = value
		case "commit":
			meta.Commit = value
		case "variant":
			recording.Cell[capture.VariantAxis] = value
		case "order":
			recording.Cell[capture.OrderAxis] = value
		case "command":
			recording.Command = []string{value}
		case "shard":
			meta.Shard = must(history.ParseShard(value))
		case "partial":
			meta.Partial = true
		case "again":
			again = true
		case "edited":
			meta.Edits = "edits"
		case "doubt":
			report.Doubt(result.NotAllRan, "shard 2/2 is missing")
		default:
			report.Tests = append(report.Tests, testOf(word))
		}
	}
	meta.Sources, meta.Group = meta.Commit+meta.Edits, fmt.Sprint(daysAgo, meta.Label)
	if p.inPipelines {
		meta.Night = meta.Group
	}
	if meta.Label == "" || again {
		meta.Group = fmt.Sprint(meta.Group, p.runs)
	}
	report.Counts = result.Tally(report.Tests)
	must(p.past.Add(meta, recording, report))
}

func (p *project) recording(daysAgo int) *capture.Recording {
	p.runs++
	started := today.AddDate(0, 0, -daysAgo).Add(time.Duration(p.runs)*time.Second - time.Hour)
	return &capture.Recording{Command: []string{"prove"}, Dir: "/shop", Started: started, Duration: time.Minute}
}

func testOf(word string) *result.Test {
	name, letter, _ := strings.Cut(word, ":")
	test := &result.Test{Name: name, Status: result.Passed, Flaky: letter == "r"}
	switch letter {
	case "f":
		test.Status = result.Failed
		if !strings.HasPrefix(name, "Test") || strings.Contains(name, "/") { // Go's parents say nothing
			test.Edit().Message = "assert False"
		}
	case "s":
		test.Status = result.Skipped
	case "u":
		test.MarkUnfinished()
	}
	return test
}

func (p *project) read(label string, allowed ...compare.Allowance) (*Digest, error) {
	return Read(p.session, Options{
		Label: label, Since: today.AddDate(0, 0, -14), Now: today, Quarantine: compare.NewAllowList(allowed, today),
	})
}

// outline is all that a digest decides.
func outline(d *Digest) string {
	parts := []string{map[bool]string{true: "green", false: "red"}[d.Green]}
	add := func(words ...any) { parts = append(parts, strings.Join(strings.Fields(fmt.Sprintln(words...)), " ")) }
	for _, gap := range d.Incomplete {
		why, _, _ := strings.Cut(gap.Why, " (")
		add(why, strings.Join(gap.Where, "+"))
	}
	for _, f := range d.Failing {
		age := map[bool]string{true: "new", false: fmt.Sprint(f.Nights, "n")}[f.New]
		command := strings.Fields(strings.Replace(f.Next, " history ", " ", 1))[1:]
		if strings.HasPrefix(f.Next, "cd ") {
			command = strings.Fields(f.Next)[4:]
		}
		add(age, f.Name, f.Good+".."+f.Bad, f.Tonight, command[0])
	}
	for _, f := range d.Silenced {
		add(f.Tonight, f.Name)
	}
	for _, f := range d.Fixed {
		add("fixed", f.Name)
	}
	for _, f := range d.Flaky {
		add("flaky", f.Name, fmt.Sprint(f.Failures, "/", f.Runs))
	}
	for _, q := range d.Quarantined {
		add(q.State, q.Name)
	}
	return strings.Join(parts, ", ")
}

func TestNights(t *testing.T) {
	t.Parallel()
	const both, onlyOld = "variant=old a:p | variant=new a:p", "variant=old a:p"
	for _, one := range []struct {
		name, want string
		nights     []string
	}{
		{"the first night", "red, new a ..c1 show", []string{"a:f b:p"}},
		{"a break", "red, new a c1..c2 bisect", []string{"a:p b:p", "a:f b:p"}},
		{"still failing", "red, 2n a c1..c2 bisect", []string{"a:p b:p", "a:f b:p", "a:s b:p", "a:f b:p"}},
		{"a break before the period", "red, 20n a c1..c2 bisect",
			append([]string{"a:p"}, strings.Fields(strings.Repeat("a:f ", 20))...)},
		{"the night of a fix", "green, fixed a", []string{"a:f b:p", "a:p b:p"}},
		{"the night after", "green", []string{"a:f b:p", "a:p b:p", "a:p b:p"}},
		{"skipped", "green, skipped a", []string{"a:f b:p", "a:s b:p"}},
		{"vanished", "green, gone a", []string{"a:f b:p", "b:p"}},
		{"everything skipped", "red, no test passed", []string{"a:p", "a:s"}},
		{"fixed in one cell only", "red, 2n a ..c1 show",
			[]string{"variant=x a:f | variant=y a:f", "variant=x a:p | variant=y a:f"}},

		{"a flake passes", "green, flaky a 1/3", []string{"a:p", "a:f commit=c1", "a:p"}},
		{"a flake fails", "red, new a .. flaky, flaky a 2/4", []string{"a:p", "a:f commit=c1", "a:p", "a:f"}},
		{"a rerun disagrees", "red, new a .. flaky, flaky a 1/3", []string{"a:p", "a:f | partial a:p"}},
		{"a pass on a retry", "green, flaky a 1/2", []string{"a:p", "a:r"}},
		{"a flake known from a person's runs", "red, new a .. flaky, flaky a 1/2",
			[]string{"a:p | label= command=x a:p | label= command=x a:f", "a:f"}},
		{"no flake for a person's edits", "red, new a c1..c2 bisect",
			[]string{"a:p | label= edited a:p | label= edited a:f", "a:f"}},
		{"the flake that spoils more runs is first", "green, flaky b 2/4, flaky a 1/4",
			[]string{"a:p b:p", "a:f b:f commit=c1", "a:p b:f", "a:p b:p"}},
		{"another seed", "red, new a .. flaky, flaky a 1/2", []string{"order=shuffle:1 a:p", "order=shuffle:2 a:f"}},
		{"is no fix", "green", []string{"order=shuffle:1 a:p", "order=shuffle:2 a:f", "order=shuffle:3 a:p"}},
		{"under any seed", "red, 3n a c1..c2 bisect",
			[]string{"order=shuffle:1 a:p", "order=shuffle:2 a:f", "order=shuffle:3 a:f", "order=shuffle:4 a:f"}},

		{"a lost shard", "red, shard 2/2 is missing, 1n b ..c1 not run show", []string{"a:p b:f c:p", "doubt a:p"}},
		{"a lost shard of every cell", "red, shard 2/2 is missing x+y",
			[]string{"variant=x doubt a:p | variant=y doubt a:p"}},
		{"the shard is back", "green, fixed b", []string{"a:p b:f", "doubt a:p", "a:p b:p"}},
		{"gone before a shard is lost", "red, shard 2/2 is missing, gone b", []string{"a:p b:f", "a:p", "doubt a:p"}},
		{"shards that were not merged", "green", []string{"shard=1/2 a:p | shard=2/2 b:p"}},
		{"one of them", "red, shard 1/2 is missing, or ran on other files", []string{"shard=2/2 b:p"}},
		{"a lost cell", "red, no results for 1 night new, 1n a ..c1 not run show",
			[]string{"variant=old a:p | variant=new a:f", onlyOld}},
		{"lost again", "red, no results for 2 nights new", []string{both, onlyOld, onlyOld}},
		{"retired", "green", []string{both, onlyOld, onlyOld, onlyOld}},
		{"an edited command", "green, fixed a", []string{"a:f b:p", "command=edited a:p b:p"}},
		{"another suite is no edit", "red, no results for 1 night prove", []string{"a:p", "command=other b:p"}},
		{"a lost job with the tests of another", "red, no results for 1 night pg, 1n a ..c1 not run show",
			[]string{"a:p | command=pg a:f", "a:p"}},
		{"only chosen tests", "red, only some of the tests ran, fixed a", []string{"a:f b:p", "partial a:p"}},

		{"a green label hides no red one", "red, new a ..c1 show", []string{"a:f | label=docs b:p"}},
		{"nor does one with the same job", "red, new a ..c1 show", []string{"label=linux a:f | label=mac a:p"}},
		{"a label for each night", "green, fixed a", []string{"label=mon a:f", "label=tue a:p"}},
		{"a person's pass hides nothing", "red, new a ..c1 show", []string{"a:f | label= command=x a:p"}},
		{"a person's edits are not judged", "green", []string{"a:p | label= edited a:f"}},
		{"nor are their older runs", "green", []string{"label= a:f", "a:p"}},
		{"without labels", "red, new a c1..c2 bisect", []string{"label= a:p", "label= a:f"}},
		{"one suite of several", "red, new a ..c1 show",
			[]string{"label= a:f | label= command=x b:p | label= command=x b:p"}},
		{"a person runs another suite", "red, 1n a ..c1 not run show", []string{"label= a:f", "label= command=x b:p"}},
		{"a person tries a fix alone", "green, fixed a", []string{"label= a:f b:p", "label= command=x a:p"}},
	} {
		if got := outline(must(newProject(t).play(one.nights...).read(""))); got != one.want {
			t.Errorf("%s:\n got %s\nwant %s", one.name, got, one.want)
		}
	}
}

func TestQuarantine(t *testing.T) {
	t.Parallel()
	forA, flake := compare.Allowance{Test: "a"}, []string{"a:p b:p", "a:f b:p commit=c1", "a:p b:p"}
	for _, one := range []struct {
		name, want string
		entry      compare.Allowance
		nights     []string
	}{
		{"covered", "green, failing a", forA, []string{"a:f b:p"}},
		{"beside another failure", "red, new b ..c1 show, failing a", forA, []string{"a:f b:f c:p"}},
		{"its last day", "green, failing a", compare.Allowance{Test: "a", Expires: today}, []string{"a:f b:p"}},
		{"expired", "red, new a ..c1 show, expired a",
			compare.Allowance{Test: "a", Expires: today.AddDate(0, 0, -1)}, []string{"a:f b:p"}},
		{"a crash", `red, "a" crashed or hung, new a ..c1 show, crashed a`, forA, []string{"a:u b:p"}},
		{"a lost shard", "red, shard 2/2 is missing, failing a", forA, []string{"doubt a:f b:p"}},
		{"in a lost shard", "red, shard 2/2 is missing, not run a", forA, []string{"a:f b:p", "doubt b:p"}},
		{"in one cell", "red, new a ..c1 show, failing a", compare.Allowance{Test: "a", Cell: "x"},
			[]string{"variant=x a:f b:p | variant=y a:f b:p"}},
		{"a subtest", "green, failing TestA/x, failing TestA", compare.Allowance{Test: "TestA/x"},
			[]string{"TestA:f TestA/x:f b:p"}},
		{"mended", "green, fixed a, unneeded a", forA, []string{"a:f b:p", "a:p b:p"}},
		{"a flake that passes", "green, flaky a 1/3, passing a", forA, flake},
		{"a flake that is cured", "green, flaky a 1/8, unneeded a", forA,
			append(flake, "a:p", "a:p", "a:p", "a:p", "a:p")},
		{"a test that comes and goes", "green, fixed a, passing a", forA, []string{"a:f b:p", "a:p", "a:f b:p", "a:p"}},
		{"no such test", "green, unused a", forA, []string{"b:p"}},
	} {
		if got := outline(must(newProject(t).play(one.nights...).read("", one.entry))); got != one.want {
			t.Errorf("%s:\n got %s\nwant %s", one.name, got, one.want)
		}
	}
}

func TestALargeBreakIsOneEntry(t *testing.T) {
	p := newProject(t)
	for at, status := range []result.Status{result.Passed, result.Failed} {
		report := &result.Report{SummaryDetected: true}
		for i := range 1200 {
			test := &result.Test{Name: fmt.Sprint("total ", i), Status: status}
			test.Edit().Message = "KeyError: 'rate'"
			report.Tests = append(report.Tests, test)
		}
		report.Counts = result.Tally(report.Tests)
		must(p.past.Add(history.Meta{Commit: fmt.Sprint("c", at)}, p.recording(1-at), report))
	}
	digest := must(p.read(""))
	for _, f := range digest.Failing {
		if f.Good != "c0" || f.Bad != "c1" || f.Cause != "KeyError: 'rate'" {
			t.Fatalf("got %+v", f)
		}
	}
	if entries := digest.sections()[1].entries; len(digest.Failing) != 1200 || len(entries) != 1 {
		t.Errorf("%d tests are failing, in %d entries", len(digest.Failing), len(entries))
	}
}

func TestTheRowsOfATableThatBrokeTogetherAreOneEntry(t *testing.T) {
	// Each row prints a dump of its own. The digit is the night in which it breaks.
	const first = `TestAll/a and 2 more: alpha: "x",`
	for rows, want := range map[string]string{
		"TestAll:1 TestAll/a:1 TestAll/b:1 TestAll/c:1":             first,
		"TestAll:1 TestAll/a:1 TestAll/b:1 TestAll/c:1 TestAll/d:2": `TestAll/d: delta: "x", | ` + first,
		"TestAll:1 TestAll/a:1 TestAll/b:1 TestAll/c:1 TestOne:1":   first + ` | TestOne: delta: "x",`,
		"TestAll:1 TestAll/a:1 TestAll/b:1":                         `TestAll/a: alpha: "x", | TestAll/b: bravo: "x",`,
		"all:9 add[a]:1 add[b]:1 add[c]:1":                          `add[a] and 2 more: alpha: "x",`,
		"all:9 a:1 b:1 c:1":                                         `a: alpha: "x", | b: bravo: "x", | c: charlie: "x",`,
	} {
		p := newProject(t)
		for night := range 3 {
			report := &result.Report{SummaryDetected: true}
			for at, row := range strings.Fields(rows) {
				name, breaks, _ := strings.Cut(row, ":")
				test := &result.Test{Name: name, Status: result.Passed}
				if fmt.Sprint(night) >= breaks {
					test.Status = result.Failed
					test.Edit().Trace = []string{"", "{\nalpha", "{\nbravo", "{\ncharlie", "{\ndelta"}[at]
				}
				if test.Shape().Trace != "" {
					test.Edit().Trace += ": \"x\",\n},"
				}
				report.Tests = append(report.Tests, test)
			}
			report.Counts = result.Tally(report.Tests)
			must(p.past.Add(history.Meta{Commit: fmt.Sprint("c", night)}, p.recording(2-night), report))
		}
		var got []string
		for _, section := range must(p.read("")).sections() {
			for _, e := range section.entries {
				got = append(got, e.title+": "+e.detail)
			}
		}
		if strings.Join(got, " | ") != want {
			t.Errorf("%s:\n got %s\nwant %s", rows, strings.Join(got, " | "), want)
		}
	}
}

func TestANightOfFewTestsIsPointedOut(t *testing.T) {
	notes := must(newProject(t).play("a:p b:p c:p d:p e:p", "a:p b:p c:s").read("nightly")).Notes
	if want := "Only 2 tests ran, after 5 the night before."; len(notes) != 1 || notes[0] != want {
		t.Errorf("got %q, want %q", notes, want)
	}
}

func TestAPeriodWithoutRuns(t *testing.T) {
	p := newProject(t)
	_, none := p.read("")
	p.store(15, "c1", "a:p")
	_, tooOld := p.read("")
	p.store(3, "c2", "a:p")
	_, otherLabel := p.read("weekly")
	for _, err := range []error{none, tooOld, otherLabel} {
		if !errors.Is(err, ErrNoRuns) {
			t.Errorf("got %v", err)
		}
	}
	if notes := must(p.read("")).Notes; len(notes) != 1 || !strings.Contains(notes[0], "3 days old") {
		t.Errorf("an old night has the notes %q", notes)
	}
}

func TestTheWorstNightFitsOneScreen(t *testing.T) {
	t.Parallel()
	// Each kind of test has a letter for each night.
	kinds := map[string]string{
		"new": "pppf", "old": "ppff", "fixed": "ppfp", "muted": "ppfs", "flaky": "prpp", "q": "pppf",
	}
	for _, tests := range []int{1, 2, 3, 30} {
		p, allowed := newProject(t), []compare.Allowance(nil)
		for at := range 4 {
			words := ""
			for i := range tests {
				for kind, letters := range kinds {
					words += fmt.Sprintf("%s%d:%c ", kind, i, letters[at])
				}
				if at == 3 {
					allowed = append(allowed, compare.Allowance{Test: fmt.Sprint("q", i), Reason: "two\nlines"})
					p.store(3, "c", fmt.Sprintf("label=job%d crash%d:u", i, i))
				}
			}
			p.store(3-at, fmt.Sprint("c", at), words)
		}
		digest := must(p.read("", allowed...))
		if len(digest.Failing) != 3*tests {
			t.Errorf("%d tests are failing, want %d", len(digest.Failing), 3*tests)
		}
		for _, medium := range []view.Medium{view.Screen, view.Markdown} {
			var out bytes.Buffer
			if err := view.Draw(&out, digest.Document(), medium, false); err != nil {
				t.Fatal(err)
			}
			if lines := strings.Count(out.String(), "\n"); lines > screenLines {
				t.Errorf("%d lines:\n%s", lines, &out)
			}
			for _, badge := range []string{"incomplete", "new", "failing", "skipped", "fixed", "flaky", "allowed"} {
				if !strings.Contains(out.String(), " "+badge+" ") {
					t.Errorf("no entry is %s:\n%s", badge, &out)
				}
			}
		}
	}
}
