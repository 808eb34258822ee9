package verify

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/parity/compare"
)

// Two parsers of TAP points. The first overlooks failures.
const (
	passesOnly = `BEGIN { print "[" }
/^ok / { printf "%s{\"name\": \"%s\", \"status\": \"passed\"}\n", n++ ? "," : "", $4 }
END { print "]" }
`
	allPoints = passesOnly + `/^not ok / { printf "%s{\"name\": \"%s\", \"status\": \"failed\"}\n", n++ ? "," : "", $5 }
`
)

// project is a git checkout with a committed parse.awk, and a log of a red run.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, committed, edited string) project {
	t.Helper()
	live.Need(t, "git", "awk", "sh")
	p := project{t, live.Folder(t, map[string]string{"parse.awk": committed, "logs/red.log": red})}
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm first")
	commit.Dir = p.dir
	if out, err := commit.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	live.Write(t, p.dir, "parse.awk", edited)
	return p
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

// verify fills in the parser and the captures where the options have none.
func (p project) verify(options Options) (*compare.Comparison, error) {
	if options.Parser+options.AfterParser == "" {
		options.Parser = "awk -f parse.awk"
	}
	if options.Paths == nil {
		options.Paths = []string{p.path("logs")}
	}
	options.Dir, options.Allowed = p.dir, &compare.AllowList{}
	session := &harness.Session{Stderr: io.Discard, Board: progress.NewBoard(io.Discard), Root: p.dir}
	comparison, err := Run(p.t.Context(), session, options)
	if err := session.Close(p.t.Context()); err != nil {
		p.t.Fatal(err)
	}
	return comparison, err
}

func (p project) compared(options Options) *compare.Comparison {
	p.t.Helper()
	comparison, err := p.verify(options)
	if err != nil {
		p.t.Fatal(err)
	}
	return comparison
}

func TestAFixInTheWorkingTreeIsRecovered(t *testing.T) {
	t.Parallel()
	c := newProject(t, passesOnly, allPoints).compared(Options{})
	if !c.Holds() || c.Counts[compare.Recovered] != 1 || c.After != "the working tree" {
		t.Errorf("%+v", c)
	}
}

func TestALostFailureAndEachFindingAreShrunkToACase(t *testing.T) {
	t.Parallel()
	p := newProject(t, allPoints, passesOnly)
	c := p.compared(Options{Probe: true, Shrink: p.path("small")})
	if !c.Broken() || len(c.Findings) == 0 {
		t.Fatalf("%+v", c)
	}
	small, err := os.ReadFile(p.path("small/lost-pays/output.log"))
	if err != nil || !bytes.Contains(small, []byte("not ok 2 - pays")) || len(small) >= len(red) {
		t.Errorf("the case is %q (%v)", small, err)
	}
	for _, finding := range c.Findings {
		if _, err := os.Stat(filepath.Join(finding.Shrunk, alteredFile)); err != nil {
			t.Errorf("%s: %v", finding.Perturbation, err)
		}
	}
}

func TestWhatCouldProveNothingIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, passesOnly, allPoints)
	for want, options := range map[string]Options{
		"are the same tree":             {Before: "HEAD", After: "HEAD"},
		"does not read its revision":    {Parser: "awk -f " + p.path("parse.awk")},
		"failed, so nothing could be":   {Build: "exit 1"},
		"there is only one parser":      {AfterParser: "awk -f parse.awk"},
		"a revision needs a command":    {Parser: "builtin", Before: "HEAD"},
		"cannot start on the side of":   {BeforeParser: "no-such-parser", AfterParser: "awk -f parse.awk"},
		"there are no captures in":      {Paths: []string{t.TempDir()}},
		"the history holds no such run": {History: 1},
		"the cell pipe ran no test":     {Suite: &harness.Suite{Command: []string{"true"}, Dir: p.dir}},
	} {
		_ = os.RemoveAll(p.path(".runparity")) // a recorded suite is stored, and the cases come in any order
		if _, err := p.verify(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnAcceptedResultIsTheTruthOfAGoldenCheck(t *testing.T) {
	t.Parallel()
	p := newProject(t, passesOnly, passesOnly)
	p.compared(Options{Accept: true})
	if _, err := os.Stat(p.path("logs/red.log.expect.json")); err == nil {
		t.Fatal("a green result of a red run was accepted")
	}
	live.Write(t, p.dir, "parse.awk", allPoints)
	p.compared(Options{Accept: true})
	if c := p.compared(Options{Golden: true}); !c.Holds() {
		t.Errorf("%+v", c)
	}
	live.Write(t, p.dir, "parse.awk", passesOnly)
	if c := p.compared(Options{Golden: true}); c.Counts[compare.Lost] != 1 {
		t.Errorf("%+v", c)
	}
}

func TestASuiteWithoutModesIsRecordedAsTypedAndStored(t *testing.T) {
	t.Parallel()
	p := newProject(t, passesOnly, allPoints)
	suite := &harness.Suite{Command: []string{"cat", "logs/red.log"}, Dir: p.dir}
	c := p.compared(Options{Suite: suite, Save: p.path("saved")})
	saved, _ := os.ReadDir(p.path("saved"))
	if len(c.Captures) != 2 || c.Captures[0].Cell != "pipe" || c.Captures[1].Cell != "pty" || len(saved) != 2 {
		t.Errorf("%d were saved of %+v", len(saved), c.Captures)
	}
	if c := p.compared(Options{History: 5}); len(c.Captures) != 2 || c.Captures[0].Name != "run-1-pipe" {
		t.Errorf("%+v", c.Captures)
	}
}
