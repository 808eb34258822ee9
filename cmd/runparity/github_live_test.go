package main

import (
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func TestGitHubNamesTheFilesOfGoPackagesAndCrates(t *testing.T) {
	const goTest = "package p\n\nimport \"testing\"\n\nfunc TestAdds(t *testing.T) { t.Error(1) }\n"
	const rustTest = "#[test]\nfn adds() { panic!() }\n"
	dir := live.Folder(t, map[string]string{
		"go.mod": "module example.com/shop\n", "money/x_test.go": goTest, "cart/x_test.go": "package p\n",
		"Cargo.toml":       "[workspace]\nmembers = ['money', 'cart']\n",
		"money/Cargo.toml": "[package]\nname = 'shop-money'\n", "money/src/lib.rs": rustTest,
		"cart/Cargo.toml": "[package]\nname = 'cart'\n", "cart/src/lib.rs": "",
	})
	t.Setenv("GITHUB_WORKSPACE", dir)
	for command, want := range map[string]string{
		"go test ./...":    "file=money/x_test.go,line=5,",
		"cargo test --lib": "file=money/src/lib.rs,",
	} {
		t.Run(command, func(t *testing.T) {
			live.Need(t, strings.Fields(command)[0])
			inShell(t, dir, "runparity run -r github -- "+command).exits(1).prints("::error " + want)
			inShell(t, dir, command+" 2>&1 | runparity parse - -r github").exits(1).prints("::error " + want)
		})
	}
}
