package checkout

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"runparity/adapters/result"
)

// module example.com/shop
var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// label/label_test.go:5:32: undefined: printLabel    Go 1.26
var compilerPlace = regexp.MustCompile(`(?m)^(\S+\.go):(\d+):\d+: `)

// PlaceOf is PathOf for an error outside tests, with its line or 0. Go blames a package, and its compiler a file.
func (c *Checkout) PlaceOf(fatal result.RunError) (path string, line int32) {
	if match := compilerPlace.FindStringSubmatch(fatal.Trace); match != nil {
		number, _ := strconv.ParseInt(match[2], 10, 32) // digits
		fatal.File, line = match[1], int32(number)
	}
	return c.PathOf(&result.Test{File: fatal.File}), line
}

// importPath returns the name of the Go package in a folder, or nothing outside a module.
func (c *Checkout) importPath(folder string) string {
	if known, isKnown := c.modules[folder]; isKnown {
		return known
	}
	path := ""
	text, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
	if match := moduleLine.FindSubmatch(text); match != nil {
		path = string(match[1])
	} else if parent := filepath.Dir(folder); parent != folder && c.importPath(parent) != "" {
		path = c.importPath(parent) + "/" + filepath.Base(folder)
	}
	c.modules[folder] = path
	return path
}
