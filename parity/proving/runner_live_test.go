package proving_test

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/parity/compare"
	"runparity/parity/proving"
)

// Each of these would change the run, if the runner read it.
var projectSettings = map[string]string{
	"package.json":      `{"type": "module", "jest": {"testMatch": ["none"]}, "mocha": {"grep": "none"}}`,
	"vitest.config.mjs": "throw new Error('was read');\n",
	"pytest.ini":        "[pytest]\naddopts = -k none\n",
	"conftest.py":       "raise SystemExit('was read')\n",
	".rspec":            "--example none\n",
}

// inProject moves into a project that has the reporters of fixtures/suites, and checks that it stays as it is.
func inProject(t *testing.T, runner, packages string, files map[string]string) {
	t.Helper()
	dir := live.Suite(t, "reporters")
	live.WriteAll(t, dir, projectSettings)
	live.WriteAll(t, dir, files)
	if runner == "pytest" || runner == "rspec" || runner == "node" {
		live.Need(t, runner)
	} else {
		live.LinkPackagesFrom(t, cmp.Or(packages, "npm"), dir, runner)
	}
	t.Chdir(dir)
	t.Setenv("HOME", live.Folder(t, projectSettings))
	before := filesIn(dir)
	t.Cleanup(func() {
		if after := filesIn(dir); !slices.Equal(before, after) {
			t.Errorf("the project had %v, and now has %v", before, after)
		}
	})
}

func filesIn(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		names = append(names, name)
		return nil
	})
	return names
}

func prove(t *testing.T, options proving.Options) (*compare.Comparison, error) {
	t.Helper()
	return proving.Run(t.Context(), &harness.Session{Stderr: io.Discard}, options)
}

func holds(t *testing.T, options proving.Options) *compare.Comparison {
	t.Helper()
	comparison, err := prove(t, options)
	if err != nil {
		t.Fatal(err)
	}
	if !comparison.Holds() || comparison.Counts[compare.Preserved] < 60 {
		t.Fatalf("%v, with the faults\n%s", comparison.Counts, faults(comparison))
	}
	return comparison
}

var ownReporters = map[string]string{
	"jest": "for-jest.cjs", "vitest": "for-vitest.mjs", "mocha": "for-mocha.cjs",
	"pytest": "for_pytest.py", "rspec": "for_rspec.rb",
}

func TestACarefulReporterHasNoFinding(t *testing.T) {
	live.Slow(t)
	for _, c := range []struct{ runner, packages string }{
		{"jest", "npm"}, {"vitest", "npm"}, {"mocha", "npm"}, {"pytest", ""}, {"rspec", ""},
		{"jest", "npm-old"}, {"vitest", "npm-old"}, {"mocha", "npm-old"},
	} {
		t.Run(c.runner+" "+c.packages, func(t *testing.T) {
			inProject(t, c.runner, c.packages, nil)
			holds(t, proving.Options{Reporter: c.runner + ":" + ownReporters[c.runner]})
		})
	}
}

func TestAReporterIsNotBlamedForWhatAnOldJestLacks(t *testing.T) {
	live.Slow(t)
	inProject(t, "jest", "npm-old", nil)
	asJest27 := filepath.Join(live.Folder(t, map[string]string{"old.js": "delete test.failing;\n"}), "old.js")
	var said strings.Builder
	options := proving.Options{Reporter: "jest:for-jest.cjs", Args: []string{"--setupFilesAfterEnv=" + asJest27}}
	comparison, err := proving.Run(t.Context(), &harness.Session{Stderr: &said}, options)
	if err != nil {
		t.Fatal(err)
	}
	if !comparison.Holds() || !strings.Contains(said.String(), "the case expected-failure was left out") {
		t.Errorf("%s\n%s", faults(comparison), &said)
	}
}

func TestANaiveReporterIsCaught(t *testing.T) {
	live.Slow(t)
	t.Setenv("NAIVE", "1")
	const falseGreen = ": changed [verdict"
	const lostFile = "crashed-file: changed [verdict output] a file does not load"
	everywhere := []string{"todo-in-name" + falseGreen, "newline-in-message: invented"}
	for runner, own := range map[string][]string{
		"jest":   {"newline-in-name: invented", "crashed-file" + falseGreen},
		"vitest": {"newline-in-name: invented", "crashed-file" + falseGreen},
		"mocha":  {"newline-in-name: invented", "hook-error" + falseGreen},
		"pytest": {"hook-error: lost", "hook-error" + falseGreen, lostFile, "skipped: lost"},
		"rspec":  {"newline-in-name: invented", lostFile},
	} {
		t.Run(runner, func(t *testing.T) {
			inProject(t, runner, "", nil)
			comparison, err := prove(t, proving.Options{Reporter: runner + ":" + ownReporters[runner]})
			if err != nil {
				t.Fatal(err)
			}
			got := faults(comparison)
			for _, want := range append(own, everywhere...) {
				if !strings.Contains(got, want) || strings.Contains(got, "ordinary:") {
					t.Errorf("got\n%s\nwant %s, and nothing of the ordinary run", got, want)
				}
			}
		})
	}
}

func TestAReportInAFileIsReadAndKeptAsABaseline(t *testing.T) {
	live.Slow(t)
	options := proving.Options{
		Reporter: "pytest:for_pytest", Args: []string{"--points=out.tap"},
		Baseline: proving.Baseline(t.TempDir()), Accept: true,
	}
	inProject(t, "pytest", "", nil)
	holds(t, options)
	golden, _ := os.ReadFile(filepath.Join(string(options.Baseline), "ordinary.txt"))
	if !strings.HasPrefix(string(golden), "TAP version 13\n") {
		t.Errorf("the golden file holds\n%s", golden)
	}
	options.Accept = false
	holds(t, options)
}

// Jest tells of each attempt, its BaseReporter logs to standard error, and a reporter may fail a red run itself.
const streamingReporter = `const Points = require("../../../points.cjs");
module.exports = class {
  points = new Points();
  onTestCaseResult(_, { ancestorTitles, title, status, failureMessages }) {
    if (status !== "todo") this.points.add([...ancestorTitles, title], status, failureMessages.join("\n"));
  }
  onTestFileResult({ path }, { testResults, testExecError }) {
    for (const { title, status } of testResults) if (/todo|pending/.test(status)) this.points.add([title], status);
    if (testExecError) this.points.error(path, testExecError.message);
  }
  onRunComplete(_, { numFailedTestSuites }) {
    this.red = numFailedTestSuites > 0;
    console.error(String(this.points));
  }
  getLastError() { return this.red ? new Error("tests failed") : undefined; }
};
`

func TestAPackageThatStreamsAttemptsToStderrHasNoFinding(t *testing.T) {
	live.Slow(t)
	inProject(t, "jest", "", map[string]string{"sub/node_modules/streams/index.js": streamingReporter})
	t.Chdir("sub")
	notes := strings.Join(holds(t, proving.Options{Reporter: "jest:streams"}).Notes, "\n")
	if !strings.Contains(notes, "shows earlier attempts as tests") {
		t.Errorf("the notes are\n%s", notes)
	}
}

func TestAReporterThatShowsNothingProvesNothing(t *testing.T) {
	const silent = "prints nothing"
	named := func(class string) string {
		return "class " + class + "; RSpec::Core::Formatters.register self; def initialize(_); end; end\n"
	}
	for i, c := range []struct{ runner, file, text, want string }{
		{"pytest", "json.py", "def pytest_report_header():\n    return 'PASSED'\n", silent},
		{"rspec", "r.rb", named("Mute"), silent},
		{"mocha", "r.cjs", "module.exports = class {};", silent},
		{"jest", "r.cjs", "process.emitWarning('old'); module.exports = class {};", silent},
		{"vitest", "r.mjs", "export default class {}", silent},
		{"jest", "r.mjs", "throw new Error('does not load');", "does not load"},
		{"vitest", "r.mjs", "throw new Error('does not load');", "does not load"},
		{"mocha", "r.cjs", "throw new Error('does not load');", "does not load"},
		{"pytest", "r.py", "raise OSError('no module')\n", "no module"},
		{"rspec", "r.rb", "raise 'does not load'\n", "does not load"},
		{"rspec", "r.rb", "class Unknown; end\n", "registers no formatter"},
		{"rspec", "r.rb", named("One") + named("Two"), "choose one with rspec:Two"},
		{"pytest", "r.py", "def pytest_runtest_logreport():\n    raise OSError('no paper')\n", "no paper"},
		{"pytest", "r.py", "def pytest_collection_modifyitems(items):\n    del items[1:]\n", "changed the run"},
		{"mocha", "r.cjs", "module.exports = function (r) { r.on('end', () => { throw Error('no ink') }) }", "no ink"},
	} {
		t.Run(c.runner+" "+c.want, func(t *testing.T) {
			if i > 2 {
				live.Slow(t)
			}
			inProject(t, c.runner, "", map[string]string{c.file: c.text})
			_, err := prove(t, proving.Options{Reporter: c.runner + ":" + c.file, Baseline: "golden", Accept: true})
			if err == nil || !strings.HasPrefix(err.Error(), "nothing was proved") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAMissingReporterIsOneLineThatSaysWhatToDo(t *testing.T) {
	for i, c := range []struct{ runner, packages, name, installer string }{
		{"node", "", "absent", "npm"}, {"jest", "", "absent", "npm"}, {"jest", "npm-old", "lib/absent", "npm"},
		{"vitest", "", "absent", "npm"}, {"vitest", "npm-old", "absent", "npm"},
		{"mocha", "", "@shop/absent", "npm"}, {"mocha", "npm-old", "absent", "npm"},
		{"pytest", "", "pytest-absent", "pip"}, {"pytest", "", "absent.plugin", "pip"},
		{"rspec", "", "absent_formatter", "gem"}, {"rspec", "", "Shop::AbsentFormatter", "gem"},
	} {
		t.Run(c.runner+" "+c.name+" "+c.packages, func(t *testing.T) {
			if i > 1 {
				live.Slow(t)
			}
			inProject(t, c.runner, c.packages, nil)
			_, err := prove(t, proving.Options{Reporter: c.runner + ":" + c.name})
			want := " finds no reporter named " + c.name +
				": give the path of its file, or install its package with `" + c.installer + " install"
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAReporterThatLacksAPackageIsNotCalledMissing(t *testing.T) {
	live.Slow(t)
	for _, runner := range []string{"node", "jest", "vitest", "mocha", "pytest", "rspec"} {
		t.Run(runner, func(t *testing.T) {
			inProject(t, runner, "", map[string]string{
				"sub/node_modules/needy/index.js": "require('absent');\n",
				"sub/needy.py":                    "import absent\n", "sub/lib/needy.rb": "require 'absent'\n",
			})
			t.Chdir("sub")
			_, err := prove(t, proving.Options{Reporter: runner + ":needy"})
			if err == nil || !strings.HasPrefix(err.Error(), "nothing was proved") {
				t.Fatalf("got %v", err)
			}
			if strings.Count(err.Error(), "(node:internal") > 1 {
				t.Errorf("Node's own frames are shown: %v", err)
			}
		})
	}
}

func TestAReporterThatNeedsAnOptionGetsAnExampleThatWorks(t *testing.T) {
	live.Slow(t)
	inProject(t, "pytest", "", nil)
	_, err := prove(t, proving.Options{Reporter: "pytest:junitxml"})
	if err == nil || !strings.HasSuffix(err.Error(), "`runparity reporter pytest:junitxml -- --junitxml=out.xml`") {
		t.Errorf("got %v", err)
	}
	example := proving.Options{Reporter: "pytest:junitxml", Args: []string{"--junitxml=out.xml"}}
	if _, err := prove(t, example); err != nil {
		t.Error(err)
	}
}

func TestAMissingRunnerIsNamedWithItsInstallCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	t.Setenv("VIRTUAL_ENV", "")
	for reporter, want := range map[string]string{
		"jest:default": "npm install --save-dev jest", "pytest:junitxml": "pip install pytest", "rspec:json": "gem install",
	} {
		if _, err := prove(t, proving.Options{Reporter: reporter}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", reporter, err)
		}
	}
}
