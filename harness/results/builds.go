package results

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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

// UsualGlob returns the pattern for the reports of the tool whose console has a format, or "".
func UsualGlob(format string) string {
	return map[string]string{
		"maven":  "**/target/*-reports/TEST-*.xml",
		"gradle": "**/build/test-results/**/TEST-*.xml",
	}[format]
}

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
