package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func readSource(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheVersionIsTheNewestOfTheChangelog(t *testing.T) {
	t.Parallel()
	heading := regexp.MustCompile(`(?m)^## (.+)`).FindStringSubmatch(readSource(t, "CHANGELOG.md"))[1]
	invoke(t, t.TempDir(), "--version").exits(0).prints("version " + strings.Replace(heading, " (unreleased)", "-dev", 1))
}

// The program here is version.go alone, which builds in a moment.
func TestEveryWayToBuildStatesAVersion(t *testing.T) {
	t.Parallel()
	live.Slow(t)
	live.Need(t, "go", "git", "tar")
	source := readSource(t, "cmd/runparity/version.go")
	if !strings.HasPrefix(sourceCommit, "$") {
		t.Skip("this source is from an archive, so its commit is filled in already")
	}
	dir := repositoryWith(t, tree{
		"go.mod":                   "module runparity\n\ngo 1.26\n",
		".gitattributes":           readSource(t, ".gitattributes"),
		"cmd/runparity/version.go": source,
		"cmd/runparity/main.go":    "package main\n\nfunc main() { print(version()) }\n",
	})
	head := strings.TrimSpace(inShell(t, dir, "git rev-parse --short=7 HEAD").exits(0).stdout)
	const install = `GOFLAGS=-buildvcs=auto GOBIN="$OUT" go install ./cmd/runparity && "$OUT/runparity"`
	for _, way := range []struct{ name, line, want string }{
		{"clone", install, release + "+" + head},
		{"archive", `git archive HEAD | tar -xC "$OUT" && cd "$OUT" && ` + install, release + "+" + head},
		{"copy without git", `cp -r go.mod cmd "$OUT" && cd "$OUT" && ` + install, release},
		{"go run", "GOFLAGS=-buildvcs=auto go run ./cmd/runparity", release},
		{"edited clone", "echo >> go.mod && " + install, release + "+" + head + ".dirty"},
	} {
		if got := inShell(t, dir, "OUT='"+t.TempDir()+"'; "+way.line).exits(0).stderr; got != way.want {
			t.Errorf("%s: %q, want %q", way.name, got, way.want)
		}
	}
}
