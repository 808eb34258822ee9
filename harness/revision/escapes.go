package revision

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
)

// Escapes calls run with variables that make Python and Node leave a trace of the modules they
// load. It returns those that came from the checkout and not from the export, as paths from the root.
func (e *Export) Escapes(run func(env []string) error) ([]string, error) {
	traces, err := os.MkdirTemp(e.scratch, "traces-")
	if err != nil {
		return nil, err
	}
	python, node := filepath.Join(traces, "python"), filepath.Join(traces, "node")
	if err := run([]string{"PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX=" + python, "NODE_V8_COVERAGE=" + node}); err != nil {
		return nil, err
	}
	var escaped []string
	for _, path := range append(pythonModules(python), nodeScripts(node)...) {
		if real, err := filepath.EvalSymlinks(path); err == nil && within(e.source.Root, real) {
			escaped = append(escaped, strings.TrimPrefix(real, e.source.Root+string(filepath.Separator)))
		}
	}
	return escaped, nil
}

// PREFIX/home/me/shop/logparse.cpython-313.pyc
var compiledSuffix = regexp.MustCompile(`\.[\w-]+(?:\.opt-\d)?\.pyc$`)

// pythonModules reads a cache of bytecode, whose tree mirrors that of the sources.
func pythonModules(cache string) []string {
	var sources []string
	_ = filepath.WalkDir(cache, func(path string, _ fs.DirEntry, _ error) error {
		if compiledSuffix.MatchString(path) {
			sources = append(sources, compiledSuffix.ReplaceAllString(strings.TrimPrefix(path, cache), ".py"))
		}
		return nil
	})
	return sources
}

// nodeScripts reads the coverage files of V8, one for each process.
func nodeScripts(folder string) []string {
	var scripts []string
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		var coverage struct {
			Scripts []struct {
				URL string `json:"url"`
			} `json:"result"`
		}
		if text, err := os.ReadFile(filepath.Join(folder, entry.Name())); err != nil || json.Unmarshal(text, &coverage) != nil {
			continue
		}
		for _, script := range coverage.Scripts {
			if location, err := url.Parse(script.URL); err == nil && location.Scheme == "file" {
				scripts = append(scripts, location.Path)
			}
		}
	}
	return scripts
}
