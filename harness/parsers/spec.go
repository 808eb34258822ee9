package parsers

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
)

// loader is a PARSER such as python:logs.py:parse_log.
type loader struct {
	prefix     string
	file, name string
}

func loaderOf(spec string) (l loader, isLoader bool) {
	prefix, rest, hasColon := strings.Cut(strings.TrimSpace(spec), ":")
	l = loader{prefix: prefix, file: rest}
	// The file may have a colon of its own, as after a drive's letter.
	if at := strings.LastIndexByte(rest, ':'); at >= 0 && !strings.ContainsAny(rest[at:], `/\`) {
		l.file, l.name = rest[:at], rest[at+1:]
	}
	_, known := languages[prefix]
	return l, known && hasColon
}

// checkPrefix refuses logs.py:parse_log, which as a command would only be "not found".
func checkPrefix(spec string) error {
	if strings.ContainsAny(spec, " \t\n") {
		return nil
	}
	for prefix, language := range languages {
		l, _ := loaderOf(prefix + ":" + spec)
		if l.name != "" && slices.Contains(language.extensions, filepath.Ext(l.file)) {
			return &LoadError{Parser: spec, Reason: "put its language first: " + l.String()}
		}
	}
	return nil
}

// IsLoader tells python:FILE:FUNCTION and node:FILE:EXPORT from a command.
func IsLoader(spec string) bool {
	_, isLoader := loaderOf(spec)
	return isLoader
}

func (l loader) String() string { return l.prefix + ":" + l.file + ":" + l.name }

func (l loader) language() language { return languages[l.prefix] }

func (l loader) check() error {
	if l.file == "" || l.name == "" {
		return fmt.Errorf("name both the file and its %s, as in %s", l.language().noun, l.language().form)
	}
	return nil
}

// locate returns the absolute path of a loader's file. One of the checkout, however it is named, is the export's.
func (c Command) locate(file string) string {
	if c.Export == "" {
		return absolute(disk.From(c.Dir, file))
	}
	typed := filepath.Clean(disk.From(c.Checkout+strings.TrimPrefix(c.Dir, c.Export), file))
	// The checkout may have been reached through a link.
	for _, path := range []string{typed, disk.RealPath(typed)} {
		if inside, err := filepath.Rel(c.Checkout, path); err == nil && filepath.IsLocal(inside) {
			return filepath.Join(c.Export, inside)
		}
	}
	return typed
}
