package node

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/harness/runners/plan"
)

func defaultPattern(dir string, typeScript bool) string {
	extensions := "js,mjs,cjs"
	if typeScript {
		extensions += ",ts,mts,cts"
	}
	return filepath.ToSlash(filepath.Join(dir, "**/{test,test/**/*,test-*,*[._-]test}.{"+extensions+"}"))
}

func listFiles(ctx context.Context, command plan.Command) ([]string, error) {
	installed, err := askVersion(ctx, command)
	if err != nil {
		return nil, err
	}
	options, operands := split(ctx, command)
	options = slices.Concat(nodeOptions(command), options)
	stripsByDefault := plan.AtLeast(installed, 23, 6) || plan.AtLeast(installed, 22, 18) && !plan.AtLeast(installed, 23, 0)
	typeScript := options.Has("--experimental-strip-types", "--experimental-transform-types") ||
		stripsByDefault && !options.Has("--no-strip-types", "--no-experimental-strip-types")
	operands = slices.DeleteFunc(operands, func(operand string) bool { return operand == "--" })
	if len(operands) == 0 {
		return search(command.Dir, defaultPattern(".", typeScript))
	}
	var files []string
	for _, operand := range operands {
		path := command.Path(operand)
		found := []string{operand}
		// Node 20 searches a folder; later versions take patterns instead.
		switch info, statErr := os.Stat(path); {
		case statErr != nil:
			found, err = search(command.Dir, operand)
		case info.IsDir() && filepath.Base(path) == "test":
			found, err = search(command.Dir, filepath.ToSlash(operand)+"/**/*.{js,mjs,cjs}")
		case info.IsDir():
			found, err = search(command.Dir, defaultPattern(operand, false))
		}
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// search leaves out what Node's own patterns do: dependencies, and hidden files that the pattern does not spell.
func search(dir, pattern string) ([]string, error) {
	files, err := plan.Glob(dir, pattern)
	return slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(strings.Split(filepath.ToSlash(file), "/"), func(part string) bool {
			return (part == "node_modules" || strings.HasPrefix(part, ".")) && !strings.Contains(pattern, part)
		})
	}), err
}

// From Node 21 a file is read as a pattern, in which a backslash escapes nothing.
var escapePattern = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "(", "[(]")

func literalFiles(files []string, installed string) []string {
	literal := plan.Operands(files...)
	if plan.AtLeast(installed, 21, 0) {
		for i, file := range literal {
			literal[i] = escapePattern.Replace(file)
		}
	}
	return literal
}

// find needs a test file that imports node:test, as no manifest names this runner.
func find(dir string) []string {
	files, _ := plan.Glob(dir, "{test/**/*,*[._-]test,{src,lib}/**/*[._-]test}.{js,mjs,cjs,ts,mts,cts}")
	for _, file := range files {
		if plan.Mentions(dir, file, "node:test") {
			return []string{"node", "--test"}
		}
	}
	return nil
}
