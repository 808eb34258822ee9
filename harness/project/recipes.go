package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/harness/proc"
)

// recipeTool is make or just.
type recipeTool struct {
	program string
	files   []string
	indents string // what a line of a recipe can start with
	// rule matches a line that defines targets, with their names in its groups.
	rule *regexp.Regexp
	// include matches a line that reads other files, with their names in its first group.
	include *regexp.Regexp
	// opaque matches whatever makes a recipe more than its printed lines run one by one.
	opaque *regexp.Regexp
	// late matches what is worked out only after a target's prerequisites ran.
	late   *regexp.Regexp
	dryRun []string
	// showSetting makes the tool print the command that runs its lines, a line feed, and their environment.
	showSetting []string
}

var (
	makefile = recipeTool{
		program: "make", files: []string{"GNUmakefile", "makefile", "Makefile"}, indents: "\t",
		rule:    regexp.MustCompile(`(?m)^([\w.][^\n:=#]*)::?(?:[^:=\n][^=\n;#]*)?(?:[;#].*)?$`),
		include: regexp.MustCompile(`(?m)^[-s]?include[ \t]+([^\n#]+)`),
		opaque: regexp.MustCompile(`(?m)\b(unexport|ONESHELL|IGNORE|RECIPEPREFIX|MAKE)\b|\$[({](eval|file|info)\s|^\s*[-s]?include\s` +
			`|(^\t|;)[ @]*[-+]|^[^\t#=\n]+:[^=\n;#]+=|^MAKEFLAGS.*(-\w*[ijk]\b|-j|--jobs|--keep-going|--ignore)`),
		late:        regexp.MustCompile(`(?m)^(\t|[^:\n]*=).*\$[({](shell|wildcard)\b`),
		dryRun:      []string{"--dry-run", "--silent"},
		showSetting: []string{"--silent", "--eval", "runparity-setting: ; @echo $(SHELL) $(.SHELLFLAGS); env -0", "runparity-setting"},
	}
	justfile = recipeTool{
		program: "just", files: []string{"justfile", "Justfile", ".justfile", "JUSTFILE"}, indents: " \t",
		rule:    regexp.MustCompile(`(?m)^(?:alias +([\w-]+) *:=.*|@?([\w-]+)(?: +[^\n:]*)?:(?:[^=\n].*)?)$`),
		include: regexp.MustCompile(`(?m)^import\?? +['"]([^'"\n]+)`),
		opaque: regexp.MustCompile("(?m)^(set +([^d]|d[^o])|unexport|import|mod|\\[[^\\]]*(no-cd|script|working-dir|confirm|parallel|positional|env|extension))" +
			"|^[ \t]+(#!|@?-)|`|shell\\(|^[\\w-]+ [^:\n]*\\$"),
		late:        regexp.MustCompile(`\b(path_exists|read|sha256_file|blake3_file)\(`),
		showSetting: []string{"--command", "sh", "-c", "echo sh -cu; env -0"},
		dryRun:      []string{"--dry-run", "--color", "never"},
	}
)

// read returns the name of the tool's file in dir, and its text with that of the files it includes.
func (t *recipeTool) read(dir string) (name, text string, err error) {
	for _, name = range t.files {
		if text, err = readRecipes(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return name, t.include.ReplaceAllStringFunc(text, func(line string) string {
		var included []string
		for _, pattern := range strings.Fields(t.include.FindStringSubmatch(line)[1]) {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			if paths == nil && (strings.Contains(pattern, "$") || !strings.HasPrefix(line, "-")) {
				included = append(included, line) // only the tool can follow it
			}
			for _, path := range paths {
				more, _ := readRecipes(path) // the tool itself reports a file that it cannot read
				included = append(included, more)
			}
		}
		return strings.Join(included, "\n") + "\n"
	}), err
}

// The lines of make's multi-line variables, such as a help text, can look like rules.
var definition = regexp.MustCompile(`(?ms)^(?:export +)?define\s.*?^endef\b`)

func (t *recipeTool) source(dir string) (source, error) {
	_, text, err := t.read(dir)
	defined := t.targets(definition.ReplaceAllString(text, ""))
	return func(phase Phase) *Target {
		at := slices.IndexFunc(phase.targets, func(target string) bool { return slices.Contains(defined, target) })
		if at < 0 {
			return nil
		}
		return targetOf(t.program, phase.targets[at])
	}, err
}

func readRecipes(path string) (string, error) {
	text, err := lines.ReadFile(path)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

func (t *recipeTool) targets(text string) []string {
	var names []string
	for _, match := range t.rule.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.Fields(strings.Join(match[1:], " "))...)
	}
	return names
}

var (
	comment = regexp.MustCompile(`(?m)^#.*|##.*`)
	// Other shells, and options of these, change what a line's words are.
	usualShell = regexp.MustCompile(`^(\S*/env )?(\S*/)?(ba|da)?sh( -[ceuo]+| pipefail| errexit| nounset)+$`)
	// What the tool and its shell set for themselves.
	ownVariable = regexp.MustCompile(`^(MAKE\w*|MFLAGS|JUST_\w+|_|SHLVL|PWD|OLDPWD)=`)
)

// open returns the lines of a recipe that is no more than its lines, in the tool's own environment, or nil.
func (t *recipeTool) open(ctx context.Context, call Step, target string) []Step {
	name, text, err := t.read(call.Dir)
	text = t.reachable(comment.ReplaceAllString(text, ""), target)
	hasPrerequisites := regexp.MustCompile(`(?m)^([^\t\n:]* )?` + regexp.QuoteMeta(target) + `( [^:\n]*)?::? *[^\s;#:]`)
	if err != nil || !slices.Contains(t.targets(text), target) || t.opaque.MatchString(text) || t.late.MatchString(text) && hasPrerequisites.MatchString(text) {
		return nil
	}
	printed, dried := t.ask(ctx, call, append(slices.Clone(t.dryRun), target))
	setting, shown := t.ask(ctx, call, t.showSetting)
	shellLine, environment, _ := strings.Cut(setting, "\n")
	if !dried || !shown || !usualShell.MatchString(shellLine) {
		return nil
	}
	inherited := proc.Environ(call.Env)
	call.Env, call.shell = slices.Clone(call.Env), strings.Fields(shellLine)
	for variable := range strings.SplitSeq(environment, "\x00") {
		if strings.Contains(variable, "=") && !slices.Contains(inherited, variable) && !ownVariable.MatchString(variable) {
			call.Env = append(call.Env, variable)
		}
	}
	var steps []Step
	for line := range strings.Lines(strings.ReplaceAll(printed, "\\\n", "")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, name+":") || strings.HasPrefix(line, t.program+":") {
			return nil // a warning, which is no command
		}
		if line != "" && !strings.HasPrefix(line, "#") {
			steps = append(steps, call.running(line))
		}
	}
	return steps
}

func (t *recipeTool) ask(ctx context.Context, call Step, args []string) (string, bool) {
	var printed bytes.Buffer
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: append([]string{t.program}, args...), Dir: call.Dir, Env: append(slices.Clone(call.Env), "MAKEFLAGS", "MAKELEVEL"), Output: &printed,
	})
	return printed.String(), err == nil && exit.Succeeded()
}
