package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"runparity/fixtures/live"
	"runparity/history/ongoing"
)

var update = flag.Bool("update", false, "rewrite the section want of each scenario")

// TestScenarios runs fixtures/scenarios, whose README.md describes the commands that they use.
func TestScenarios(t *testing.T) {
	live.Need(t, "sh")
	path := os.Getenv("PATH")
	if binary := os.Getenv("RUNPARITY_BINARY"); binary != "" {
		dir := t.TempDir()
		binary, err := filepath.Abs(binary)
		if err == nil {
			_, err = os.Stat(binary)
		}
		if err := errors.Join(err, os.Symlink(binary, filepath.Join(dir, "runparity"))); err != nil {
			t.Fatal(err)
		}
		path = dir + string(os.PathListSeparator) + path
	}
	testscript.Run(t, testscript.Params{
		Dir: live.Path("scenarios"), UpdateScripts: *update, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup:     func(env *testscript.Env) error { return setUpScenario(env, path) },
		Condition: exists,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scenarioCommand(2, exits), "quietly": scenarioCommand(2, quietly), "show": scenarioCommand(1, show),
			"fixture": scenarioCommand(2, fixture), "needs": scenarioCommand(1, needs), "slow": scenarioCommand(0, slow),
			"adopt": scenarioCommand(0, adopt), "night": scenarioCommand(1, night),
		},
	})
}

// exists is the condition [exists:PATH].
func exists(condition string) (bool, error) {
	path, known := strings.CutPrefix(condition, "exists:")
	if !known {
		return false, errors.New("unknown condition " + condition)
	}
	_, err := os.Stat(path)
	return err == nil, nil
}

type testKey struct{}

func setUpScenario(env *testscript.Env, path string) error {
	t := env.T().(testing.TB)
	env.Values[testKey{}], env.Values[githubKey{}] = t, &github{}
	// Outside $WORK, since a file that changes there would count as an edit of the project's sources.
	outside, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		return err
	}
	const moment = "2026-01-01T00:00:00Z" // gives a commit the same hash every time
	env.Vars = append(env.Vars,
		"PATH="+path, "TMPDIR="+outside, "TRANSCRIPT="+filepath.Join(outside, "transcript"), "TZ=UTC",
		"PYTHONDONTWRITEBYTECODE=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_AUTHOR_DATE="+moment,
		"GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com", "GIT_COMMITTER_DATE="+moment,
	)
	return nil
}

func scenarioCommand(
	arguments int, run func(*testscript.TestScript, []string),
) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < arguments {
			ts.Fatalf("the command takes no ! and at least %d arguments", arguments)
		}
		run(ts, args)
	}
}

func quietly(ts *testscript.TestScript, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

func exits(ts *testscript.TestScript, args []string) {
	before := filesIn(ts, ts.Getenv("WORK"))
	quietly(ts, args)
	after := filesIn(ts, ts.Getenv("WORK"))

	ending := "[exit " + args[0] + "]\n"
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, existed := before[name]; !existed || old != after[name] {
			ending += "[wrote " + name + "]\n"
		}
		delete(before, name)
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		ending += "[removed " + name + "]\n"
	}
	output := prefixed("", ts.ReadFile("stdout")) + prefixed("2> ", ts.ReadFile("stderr"))
	transcribe(ts, "$ "+asTyped(args[1:])+"\n"+output+ending)
}

func show(ts *testscript.TestScript, names []string) {
	for _, name := range names {
		transcribe(ts, "[file "+name+"]\n"+prefixed("", ts.ReadFile(name)))
	}
}

func fixture(ts *testscript.TestScript, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(live.Path(args[0]))))
}

func needs(ts *testscript.TestScript, programs []string) {
	live.Need(ts.Value(testKey{}).(testing.TB), programs...)
}

func slow(ts *testscript.TestScript, _ []string) { live.Slow(ts.Value(testKey{}).(testing.TB)) }

// filesIn reads the files below dir, but not git's own.
func filesIn(ts *testscript.TestScript, dir string) map[string]string {
	files := map[string]string{}
	ts.Check(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular() && !ongoing.Owns(name): // whose names are random, and which a quick call never writes
			files[name] = ts.ReadFile(filepath.Join(dir, name))
		}
		return nil
	}))
	return files
}

func asTyped(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " '*;|") {
			words[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		}
	}
	return strings.Join(words, " ")
}

func prefixed(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("[no newline]\n")
		}
	}
	return out.String()
}

func transcribe(ts *testscript.TestScript, text string) {
	file, err := os.OpenFile(ts.Getenv("TRANSCRIPT"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	ts.Check(err)
	_, err = fmt.Fprintln(file, normalised(ts, text))
	ts.Check(errors.Join(err, file.Close()))
}

var (
	testsBegan = time.Now().UTC()
	timestamp  = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d\\?:\d\d(:\d\d(\.\d+)?Z?)?`)
	// In each of these, the first group stays and the rest of the match varies.
	measured = regexp.MustCompile(
		`("(?:start|stop|duration|durationMs|durationNs)": ?|<testsuites .* time=")[\d.]+|(; | {2}|\()(?:\d+m)?[\d.]+m?s\b`)
	heartbeat = regexp.MustCompile(`(?m)^2> .*: running for \d.*\n?`) // of a call that was slow
	generated = regexp.MustCompile(`("(?:group|sources)": "|runparity version |VERSION:\n +|\$TMPDIR/[a-z-]+)[\w.+()-]+`)
	pageCode  = regexp.MustCompile(`(?s)<meta http-equiv="Content-Security-Policy".*?>\n|<style>.*?</script>\n`)
	pageDay   = regexp.MustCompile(`>[A-Z][a-z]{2} \d\d?<`)
	visible   = strings.NewReplacer("\x1b", "␛", "\r", "␍", "\ufeff", "<BOM>")
)

// normalised replaces all that varies between two runs of a scenario, and shows the bytes that an editor would hide.
func normalised(ts *testscript.TestScript, text string) string {
	text = strings.NewReplacer(ts.Getenv("WORK"), "$WORK", ts.Getenv("TMPDIR"), "$TMPDIR").Replace(text)
	text = timestamp.ReplaceAllStringFunc(text, func(stamp string) string {
		if stamp[:len(time.DateOnly)] < testsBegan.Format(time.DateOnly) {
			return stamp // from a fixture
		}
		return "YYYY-MM-DD hh:mm" // as wide as a time in a table
	})
	if ts.Getenv("KEEP_DURATIONS") == "" {
		text = measured.ReplaceAllString(text, "$1$2<time>")
	}
	text = heartbeat.ReplaceAllString(text, "")
	text = pageDay.ReplaceAllString(pageCode.ReplaceAllString(text, ""), ">Mon D<")
	text = generated.ReplaceAllString(text, "$1<id>")
	return strings.ToValidUTF8(visible.Replace(text), "<not UTF-8>")
}
