package tcltest

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/sys/disk"
	"runparity/harness/runners/plan"
)

var interpreter = regexp.MustCompile(`^(tclsh|wish|tclkit)[\d.]*t?$`)

// script is what a command gives to tclsh.
type script struct {
	path   string
	args   []string
	source string // without its comments
}

var comment = regexp.MustCompile(`(?m)^\s*#.*$`)

// readScript reports whether the command runs a script of tests.
func readScript(command plan.Command) (script, bool) {
	args := command.Args
	if len(args) > 2 && args[0] == "-encoding" {
		args = args[2:]
	}
	if !interpreter.MatchString(command.Program) || len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return script{}, false
	}
	found := script{path: args[0], args: args[1:], source: comment.ReplaceAllString(readSource(command, args[0]), "")}
	return found, found.runsTests() && !slices.Contains(found.args, "-help")
}

var runsFiles = regexp.MustCompile(`\bsource\s|\.test\b|\brunAllTests\b|\bcleanupTests\b`)

// runsTests is false for a script that only mentions tcltest, as one that asks for its version does.
func (s script) runsTests() bool {
	knowsTcltest := filepath.Base(s.path) == "all.tcl" || strings.Contains(s.source, name)
	hasTests := runsFiles.MatchString(s.source) || definesTest.MatchString(s.source)
	return filepath.Ext(s.path) == ".test" || knowsTcltest && hasTests
}

func readSource(command plan.Command, path string) string {
	source, _ := lines.ReadFile(command.Path(path)) // tclsh says why a script cannot be read
	return strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(string(source))
}

var definesTest = regexp.MustCompile(`(?m)^\s*((::)?tcltest::)?test\s+\S+\s`)

// isTestFile reports whether the script holds tests, rather than running files that do.
func (s script) isTestFile() bool {
	holdsTests := filepath.Ext(s.path) == ".test" || definesTest.MatchString(s.source)
	return holdsTests && !strings.Contains(s.source, "runAllTests")
}

var (
	passesArguments = regexp.MustCompile(`\bconfigure\b.*\$\{?(::)?argv\b`)
	usesArguments   = regexp.MustCompile(`\barg[vc]\b`)
	configures      = regexp.MustCompile(`(?m)(^\s*|tcltest::)configure\s`)
	spawns          = regexp.MustCompile(`\bexec\s|\bopen\s+["{]?\|`)
)

func (s script) startsProcesses() bool { return spawns.MatchString(s.source) }

// takesOptions is false for a script with arguments of its own, which more of them could upset.
func (s script) takesOptions() bool {
	return passesArguments.MatchString(s.source) || !usesArguments.MatchString(s.source)
}

// readsOptions reports whether the arguments are sure to reach tcltest, which
// reads them by itself only if nothing has called configure.
func (s script) readsOptions() bool {
	return passesArguments.MatchString(s.source) || s.takesOptions() && !configures.MatchString(s.source)
}

// filesReadOptions reports whether each test file is sure to heed the arguments that runAllTests gives its process.
func filesReadOptions(ctx context.Context, request *plan.Request) bool {
	if request.Mode == capture.Single {
		return true
	}
	files, err := listFiles(ctx, request.Command)
	return err == nil && !slices.ContainsFunc(files, func(file string) bool {
		source := readSource(request.Command, file)
		callsConfigure := strings.Contains(source, "configure") && configures.MatchString(source)
		return callsConfigure && !passesArguments.MatchString(source)
	})
}

// listFiles finds the files as runAllTests does, taking the script's folder for the tests' unless told another.
func listFiles(_ context.Context, command plan.Command) ([]string, error) {
	script, _ := readScript(command)
	if script.isTestFile() {
		return []string{script.path}, nil
	}
	typed := typedOptions(command, script)
	folder := valueOf(typed, "-testdir", filepath.Dir(script.path))
	wanted, unwanted := splitList(valueOf(typed, "-file", "*.test")), splitList(valueOf(typed, "-notfile", "l.*.test"))
	files, err := filesIn(command.Dir, folder, wanted, unwanted)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("found no test files in %s: name their folder with -testdir", disk.From(command.Dir, folder))
	}
	return files, err
}

func filesIn(dir, folder string, wanted, unwanted []string) ([]string, error) {
	files, wantedErr := plan.GlobBelow(dir, folder, wanted...)
	excluded, unwantedErr := plan.GlobBelow(dir, folder, unwanted...)
	nested, err := plan.GlobBelow(dir, folder, "*/all.tcl")
	files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(excluded, file) })
	for _, script := range nested {
		more, nestedErr := filesIn(dir, filepath.Dir(script), wanted, unwanted)
		files, err = append(files, more...), cmp.Or(err, nestedErr)
	}
	return files, cmp.Or(wantedErr, unwantedErr, err)
}
