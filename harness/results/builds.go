package results

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"runparity/adapters/sys/disk"
	"runparity/harness/runners/plan"
)

// tool is a build tool that always writes reports.
type tool struct {
	name        string
	programs    []string
	manifests   string   // a pattern for the file at the top of a module
	output      string   // the folder in each module that it builds into
	patterns    []string // of the reports in there
	projectFlag []string // that names another folder, or a manifest in it
	rerun       string   // how to make it run tests that it left out
}

var (
	maven = tool{
		name: "Maven", programs: []string{"mvn", "mvnw", "mvnd"}, manifests: "pom.xml", output: "target",
		patterns:    []string{"surefire-reports/TEST-*.xml", "failsafe-reports/TEST-*.xml"},
		projectFlag: []string{"-f", "--file"},
		rerun:       "see that Maven reaches its tests, and neither skips nor caches them",
	}
	gradle = tool{
		name: "Gradle", programs: []string{"gradle", "gradlew"}, manifests: "build.gradle{,.kts}", output: "build",
		patterns:    []string{"test-results/**/TEST-*.xml"},
		projectFlag: []string{"-p", "--project-dir"},
		rerun:       "make Gradle run its tests again, as with `test --rerun` or `--rerun-tasks`",
	}
)

// build is one call of a tool.
type build struct {
	*tool
	root   string
	args   []string // nil where it stands in a shell's line, which may change the folder first
	direct bool     // it is the command's own program
}

// buildOf finds a tool anywhere in a command, as in `sh gradlew test` and `sh -c 'cd app && mvn test'`.
func buildOf(dir string, command []string) *build {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n'\";&|()", r) }
	for at, word := range command {
		for _, known := range []*tool{&maven, &gradle} {
			if known.isProgram(word) {
				return &build{known, known.rootOf(dir, command[at+1:]), command[at+1:], at == 0}
			} else if slices.ContainsFunc(strings.FieldsFunc(word, isSeparator), known.isProgram) {
				return &build{tool: known, root: dir}
			}
		}
	}
	return nil
}

func (t *tool) isProgram(word string) bool {
	return slices.Contains(t.programs, strings.TrimSuffix(plan.ProgramName(word), ".bat"))
}

func (t *tool) rootOf(dir string, args []string) string {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !slices.Contains(t.projectFlag, flag) {
			continue
		}
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		root := disk.From(dir, value)
		if info, err := os.Stat(root); err == nil && !info.IsDir() {
			return filepath.Dir(root)
		}
		return root
	}
	return dir
}

func (b *build) globs() (globs []string) {
	for _, pattern := range b.patterns {
		globs = append(globs, path.Join(filepath.ToSlash(b.root), "**", b.output, pattern))
	}
	return globs
}

// reports walks the modules. It stays out of their sources and their output,
// where the tests of a build plugin keep whole projects that are meant to fail.
func (b *build) reports() (files []string, err error) {
	err = fs.WalkDir(os.DirFS(b.root), ".", func(place string, entry fs.DirEntry, err error) error {
		if err != nil || place == "." {
			return nil // a folder that cannot be read is no module
		}
		name, folder := entry.Name(), filepath.Join(b.root, place)
		if name == b.output && !entry.Type().IsRegular() {
			found, err := plan.GlobBelow("", folder, b.patterns...)
			if err != nil {
				return err
			}
			files = append(files, found...)
		}
		isSources := path.Base(path.Dir(place)) == "src" && (name == "main" || name == "test")
		aside := name == b.output || name == "node_modules" || isSources
		if entry.IsDir() && (strings.HasPrefix(name, ".") || aside && !plan.Holds(folder, b.manifests)) {
			return fs.SkipDir
		}
		return nil
	})
	return files, err
}

// isGradles knows a report by the results that Gradle keeps for itself beside it, however Gradle was started.
func isGradles(report string) bool { return disk.Exists(filepath.Dir(report), "binary") }

// askedFor reports whether the command asked Gradle for the task that writes to a folder.
func (b *build) askedFor(folder string) bool {
	if b == nil || b.tool != &gradle || slices.Contains(strings.Split(folder, "/"), "buildSrc") {
		return false
	}
	task := path.Base(folder)
	asked := false
	for i, arg := range b.args {
		excluded := i > 0 && (b.args[i-1] == "-x" || b.args[i-1] == "--exclude-task")
		if excluded && (arg == task || strings.HasSuffix(arg, ":"+task)) {
			return false
		}
		// A bare name is the task of every module, and :cart:test that of the module in the folder cart.
		module, name := path.Split(strings.ReplaceAll(arg, ":", "/"))
		inModule := module == "" || strings.TrimPrefix(module, "/")+"build/test-results/"+task == folder
		runsTask := name == task || task == "test" && (name == "check" || name == "build")
		asked = asked || !excluded && inModule && runsTask
	}
	return asked
}

// <testsuite name="CartTest" tests="2" skipped="0" failures="0" errors="0" timestamp="2027-01-02T08:40:11.204Z"
// Gradle 9. Older versions leave out the fraction and the Z, and also mean UTC.
var suiteStart = regexp.MustCompile(`<testsuite [^>]*?\btimestamp="(2[\d-]+T[\d:]+)(?:\.\d+)?Z?"`)

const headBytes = 4 << 10

// ranBefore reports whether a report of Gradle's says that its tests began
// before a moment. Its build cache gives a restored file the date of today.
func ranBefore(report string, moment time.Time) bool {
	if !isGradles(report) {
		return false
	}
	found := suiteStart.FindStringSubmatch(disk.Head(report, headBytes))
	if found == nil {
		return false
	}
	began, err := time.Parse("2006-01-02T15:04:05", found[1])
	return err == nil && began.Before(moment.Truncate(time.Second))
}
