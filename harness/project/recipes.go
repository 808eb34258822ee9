package project

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/shell"
	"runparity/harness/proc"
	"runparity/harness/runners"
)

// recipeTool is make or just.
type recipeTool struct {
	program string
	files   []string
	// rule matches a line that defines targets, with their names in its groups.
	rule *regexp.Regexp
	// include matches a line that reads other files, with their names in its first group.
	include *regexp.Regexp
	// opaque matches whatever makes a recipe more than its printed lines run one by one in sh.
	opaque *regexp.Regexp
	dryRun []string
}

var (
	makefile = recipeTool{
		program: "make", files: []string{"GNUmakefile", "makefile", "Makefile"},
		rule:    regexp.MustCompile(`(?m)^([\w.][^\n:=#]*)::?(?:[^:=\n][^=\n;#]*)?(?:[;#].*)?$`),
		include: regexp.MustCompile(`(?m)^[-s]?include[ \t]+([^\n#]+)`),
		opaque: regexp.MustCompile(`(?m)\b(export|unexport|include|SHELL|SHELLFLAGS|ONESHELL|IGNORE|EXPORT_ALL_VARIABLES|RECIPEPREFIX|MAKE|MAKEFLAGS|shell)\b` +
			`|(^\t|;)[ @]*[-+]|!=`),
		dryRun: []string{"--dry-run", "--silent"},
	}
	justfile = recipeTool{
		program: "just", files: []string{"justfile", "Justfile", ".justfile", "JUSTFILE"},
		rule:    regexp.MustCompile(`(?m)^(?:alias +([\w-]+) *:=.*|@?([\w-]+)(?: +[^\n:]*)?:(?:[^=\n].*)?)$`),
		include: regexp.MustCompile(`(?m)^import\?? +['"]([^'"\n]+)`),
		opaque:  regexp.MustCompile("(?m)^(set|export|unexport|import|mod|\\[)|^[ \t]+(#!|@?-)|`|shell\\(|^[\\w-]+ [^:\n]*\\$"),
		dryRun:  []string{"--dry-run", "--color", "never"},
	}
)

// recipeFile is a Makefile or a justfile.
type recipeFile struct {
	tool *recipeTool
	text string
}

func (t *recipeTool) source(dir string) (source, error) {
	for _, name := range t.files {
		text, err := readRecipes(filepath.Join(dir, name))
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		defined := t.targets(text)
		for _, match := range t.include.FindAllStringSubmatch(text, -1) {
			for _, pattern := range strings.Fields(match[1]) {
				paths, _ := filepath.Glob(filepath.Join(dir, pattern))
				for _, path := range paths {
					included, _ := readRecipes(path) // the tool itself reports a file that it cannot read
					defined = append(defined, t.targets(included)...)
				}
			}
		}
		return func(phase Phase) *Target {
			at := slices.IndexFunc(phase.targets, func(target string) bool { return slices.Contains(defined, target) })
			if at < 0 {
				return nil
			}
			return &Target{Source: name, Command: []string{t.program, phase.targets[at]}, recipes: &recipeFile{t, text}}
		}, nil
	}
	return nil, fs.ErrNotExist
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

// Steps returns the commands to run in turn for a target. A recipe that is no
// more than its lines is opened up if one of them starts a known runner, so
// that the runner can be given its side channel. Any other runs as it is.
func (p *Project) Steps(ctx context.Context, target *Target) [][]string {
	whole := [][]string{target.Command}
	if target.recipes == nil || target.recipes.tool.opaque.MatchString(target.recipes.text) {
		return whole
	}
	var printed bytes.Buffer
	argv := slices.Concat(target.Command[:1], target.recipes.tool.dryRun, target.Command[1:])
	exit, err := proc.Run(ctx, proc.Spec{Argv: argv, Dir: p.Dir, Env: []string{"MAKEFLAGS", "MAKELEVEL"}, Output: &printed})
	if err != nil || exit.Code == nil || *exit.Code != 0 {
		return whole
	}
	var steps [][]string
	known := false
	for line := range strings.Lines(strings.ReplaceAll(printed.String(), "\\\n", "")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, target.Source+":") || strings.HasPrefix(line, target.Command[0]+":") {
			return whole // a warning, which is no command
		}
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		step := words(line, p.Dir)
		// An earlier step may create the files that a pattern matches.
		if len(steps) > 0 && strings.ContainsAny(line, "*?[") && !strings.ContainsAny(strings.Join(step, ""), "*?[") {
			return whole
		}
		runner, _ := runners.Recognise(step, p.Dir, nil, nil)
		if runner.Name == "" {
			step = shell.Command(line)
		}
		steps, known = append(steps, step), known || runner.Name != ""
	}
	if !known {
		return whole
	}
	return steps
}
