package gotest

import (
	"path"
	"regexp"

	"runparity/adapters/format"
)

// Go names a file from its package's folder. An error blames a package, and its compiler a file.
var sources = format.Sources{
	Extension: ".go", Manifest: "go.mod", SuitesOf: importPathOf,
	// label/label_test.go:5:32: undefined: printLabel    Go 1.26
	ErrorPlace: regexp.MustCompile(`(?m)^(\S+\.go):(\d+):\d+: `),
}

// module example.com/shop
var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

func importPathOf(manifest []byte, file string) []string {
	if module := moduleLine.FindSubmatch(manifest); module != nil {
		return []string{path.Join(string(module[1]), path.Dir(file))}
	}
	return nil
}
