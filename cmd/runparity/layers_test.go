package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestPackagesImportOnlyTheLayersBelowThem(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "runparity/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	// The reporter job embeds the awkward suite, and the demo its project.
	layers := []string{"cmd", "parity", "fixtures", "harness", "history", "adapters"}
	layer := func(path string) string { return strings.Split(path, "/")[1] }
	checked := 0
	for line := range strings.Lines(string(listed)) {
		importer, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		for _, imported := range imports {
			if !strings.HasPrefix(imported, "runparity/") {
				continue
			}
			checked++
			// The model knows only the lines that its spans are made of.
			isModel := importer == "runparity/adapters/result" || importer == "runparity/adapters/capture"
			if isModel && imported != "runparity/adapters/lines" ||
				slices.Index(layers, layer(imported)) < slices.Index(layers, layer(importer)) {
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("no imports were listed")
	}
}
