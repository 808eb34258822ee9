package plan

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/sys/disk"
)

// Package is a package.json.
type Package struct {
	Name            string            `json:"name"`
	Version         string            `json:"version"`
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

// ReadPackage reads the package.json in dir.
func ReadPackage(dir string) (*Package, error) {
	path := filepath.Join(dir, "package.json")
	text, err := lines.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var manifest Package
	if err := json.Unmarshal(text, &manifest, jsonwalk.Lenient); err != nil {
		return nil, fmt.Errorf("%s is no valid package.json: %w", path, err)
	}
	return &manifest, nil
}

// HasScript reports whether the script exists and is more than the stand-in of npm init.
func (p *Package) HasScript(name string) bool {
	script := p.Scripts[name]
	return script != "" && !strings.Contains(script, "Error: no test specified")
}

// Needs reports whether the package depends on name.
func (p *Package) Needs(name string) bool {
	return p.Dependencies[name] != "" || p.DevDependencies[name] != ""
}

var lockfiles = [...]struct{ name, manager string }{
	{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
	{"package-lock.json", "npm"},
}

// ScriptRunner returns the words that run a script, with the package manager that the nearest lockfile names.
func ScriptRunner(dir string) []string {
	for {
		for _, lockfile := range lockfiles {
			if disk.Exists(dir, lockfile.name) {
				return []string{lockfile.manager, "run"}
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir || disk.Exists(dir, ".git") {
			return []string{"npm", "run"}
		}
		dir = parent
	}
}
