package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/lines"
	"runparity/adapters/shell"
	"runparity/harness/proc"
	"runparity/harness/runners/plan"
)

// manifest is what a package.json says beyond its scripts.
type manifest struct {
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Workspaces []string `json:"workspaces"`
}

func readManifest(dir string) (read manifest, err error) {
	text, err := lines.ReadFile(filepath.Join(dir, "package.json"))
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	return read, err
}

// scriptCall returns the script that "npm run unit" or "yarn test" names, and the words after it.
func scriptCall(argv []string) (name string, rest []string) {
	switch {
	case len(argv) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn"}, argv[0]):
		return "", nil
	case argv[1] == "test":
		return argv[1], argv[2:]
	case argv[1] == "run" && len(argv) > 2:
		return argv[2], argv[3:]
	default:
		return "", nil
	}
}

// script returns the lines of the package script that argv runs, with those before and after it.
func (s Step) script(argv []string) []Step {
	name, rest := scriptCall(argv)
	pkg, err := plan.ReadPackage(s.Dir)
	own, ownErr := readManifest(s.Dir)
	if name == "" || len(rest) > 0 || err != nil || ownErr != nil || !pkg.HasScript(name) {
		return nil
	}
	// Only npm runs the scripts before and after in every version.
	if argv[0] != "npm" && (pkg.HasScript("pre"+name) || pkg.HasScript("post"+name)) {
		return nil
	}
	for dir, child := s.Dir, ""; dir != child; dir, child = filepath.Dir(dir), dir {
		if plan.Exists(dir, ".pnp.cjs") || plan.Mentions(dir, ".npmrc", "script-shell", "node-options", "ignore-scripts") {
			return nil
		}
	}
	path := plan.PackageBins(s.Dir) + proc.Getenv(proc.Environ(s.Env), "PATH")
	var steps []Step
	for _, event := range []string{"pre" + name, name, "post" + name} {
		line := pkg.Scripts[event]
		if strings.Contains(line, "npm_") || strings.Contains(line, "INIT_CWD") {
			return nil
		} else if line != "" {
			steps = append(steps, Step{Dir: s.Dir, line: line, Env: append(slices.Clone(s.Env), "PATH="+path,
				"npm_lifecycle_event="+event, "npm_package_name="+own.Name, "npm_package_version="+own.Version)})
		}
	}
	return steps
}

// workspaces returns a step for each package of "npm test --workspaces".
func (s Step) workspaces(argv []string) (parts []Producer) {
	name, flags := scriptCall(argv)
	lenient := slices.Contains(flags, "--if-present")
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "--if-present" })
	root, err := readManifest(s.Dir)
	if err != nil || argv[0] != "npm" || len(flags) != 1 || !slices.Contains([]string{"--workspaces", "--ws", "-ws"}, flags[0]) {
		return nil
	}
	for _, pattern := range root.Workspaces {
		found, err := plan.Glob(s.Dir, pattern+"/package.json")
		if err != nil || strings.HasPrefix(pattern, "!") || strings.Contains(pattern, "**") {
			return nil
		}
		for _, file := range found {
			step := s.running(shell.Join([]string{"npm", "run", name}))
			step.Dir = filepath.Join(s.Dir, filepath.Dir(file))
			if pkg, err := plan.ReadPackage(step.Dir); err != nil || pkg.Scripts[name] == "" && !lenient {
				return nil
			} else if pkg.Scripts[name] != "" {
				parts = append(parts, Producer{filepath.ToSlash(filepath.Dir(file)), []Step{step}})
			}
		}
	}
	return parts
}
