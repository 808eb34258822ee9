package revision

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"runparity/harness/runners"
)

// Each ecosystem is known by the end of the paths of its manifests and lock files.
var (
	node = manifestNames(`package\.json|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|` +
		`pnpm-(?:lock|workspace)\.yaml|bun\.lockb?|deno\.lock|patches/[^/]+\.patch`)
	python = manifestNames(`[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in|lock)|requirements/[^/]+\.(?:txt|in)|` +
		`pyproject\.toml|setup\.(?:py|cfg)|Pipfile(?:\.lock)?|(?:poetry|uv|pdm|pixi)\.lock|` +
		`pixi\.toml|pylock[^/]*\.toml|(?:environment|conda-lock)\.ya?ml`)
	ruby          = manifestNames(`Gemfile(?:\.lock)?|gems\.(?:rb|locked)|[^/]+\.gemspec`)
	otherLanguage = manifestNames(`composer\.json|go\.(?:mod|sum|work)|` +
		`Cargo\.toml|cpanfile(?:\.snapshot)?|mix\.exs|[^/]+\.rockspec|[^/]+[.-]lock(?:\.json|\.ya?ml)?|` +
		`(?:deps|dependencies|vendor)\.(?:txt|json|toml|ya?ml|edn)`)
)

func manifestNames(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|/)(?:` + names + `)$`)
}

// ecosystemOf returns nil for a file that is no manifest and no lock file.
func ecosystemOf(name string) *regexp.Regexp {
	for _, ecosystem := range []*regexp.Regexp{node, python, ruby, otherLanguage} {
		if ecosystem.MatchString(filepath.ToSlash(name)) {
			return ecosystem
		}
	}
	return nil
}

// filledBy returns the ecosystem that installed a folder's packages, or nil if the folder does not tell.
func filledBy(folder string) *regexp.Regexp {
	entries, _ := os.ReadDir(folder)
	holds := func(endings ...string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(entry.Name(), end) })
		})
	}
	switch name := filepath.Base(folder); {
	case name == "vendor":
		return nil // several may share it
	case name == nodeModules:
		return node
	case holds("pyvenv.cfg", "conda-meta", ".dist-info"), name == "__pypackages__", name == ".pixi":
		return python
	case name == ".bundle":
		return ruby
	default:
		return nil
	}
}

// declares reports whether a manifest may say what belongs in a folder of the checkout.
func (e *Export) declares(manifest, folder string) bool {
	ecosystem := filledBy(filepath.Join(e.source.Root, folder))
	if ecosystem != nil && ecosystem != ecosystemOf(manifest) {
		return false
	}
	// A workspace installs above its packages. A virtual environment may lie anywhere.
	dir, parent := filepath.Dir(manifest), filepath.Dir(folder)
	return ecosystem == python || dir == "." || parent == "." || within(dir, parent) || within(parent, dir)
}

// ChangedManifests returns those of the changed files in which two exports declare different dependencies.
func (e *Export) ChangedManifests(other *Export, changed []string) []string {
	return slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		if ecosystemOf(name) == nil {
			return true
		}
		ours, theirs := declared(filepath.Join(e.Root, name)), declared(filepath.Join(other.Root, name))
		return ours != nil && reflect.DeepEqual(ours, theirs)
	})
}

// A change to these installs nothing new. Any other key may.
var (
	descriptiveKeys = append([]string{
		"name", "version", "description", "keywords", "author", "authors", "maintainers", "contributors", "license",
		"homepage", "repository", "bugs", "urls", "readme", "classifiers", "scripts", "files", "private", "type", "main",
		"types", "exports", "bin", "prettier", "eslintConfig",
	}, runners.SettingsKeys...)
	installingTools = []string{"poetry", "uv", "pdm", "hatch", "pixi", "rye", "flit", "setuptools"}
)

// declared returns a manifest without what only describes the project, or nil if it cannot tell the two apart.
func declared(path string) map[string]any {
	var whole map[string]any
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &whole) != nil && toml.Unmarshal(text, &whole) != nil {
		return nil
	}
	table := func(parent map[string]any, key string) map[string]any {
		child, _ := parent[key].(map[string]any)
		return child
	}
	var described []map[string]any
	switch filepath.Base(path) {
	case "package.json", "composer.json", "package-lock.json":
		described = append(described, whole, table(table(whole, "packages"), ""))
	case "pyproject.toml":
		tools := table(whole, "tool")
		maps.DeleteFunc(tools, func(name string, _ any) bool { return !slices.Contains(installingTools, name) })
		if len(tools) == 0 {
			delete(whole, "tool")
		}
		described = append(described, table(whole, "project"), table(tools, "poetry"))
	default:
		return nil
	}
	for _, part := range described {
		maps.DeleteFunc(part, func(key string, _ any) bool { return slices.Contains(descriptiveKeys, key) })
	}
	return whole
}
