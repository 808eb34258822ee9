package probe

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// disguises are the perturbations that must leave the result as it is.
var disguises = []struct {
	name          string
	fitsDocuments bool
	apply         func([]byte) []byte
}{
	{"colour", false, colour},
	{"crlf", true, crlf},
	{"timestamps", false, timestamps},
	{"bom", true, func(console []byte) []byte { return slices.Concat(bom, bytes.TrimPrefix(console, bom)) }},
	{"noise", false, noise},
}

// Disguised returns the console in a disguise, or nothing where that does not apply.
func Disguised(name string, console []byte) [][]byte {
	for _, one := range disguises {
		if one.name == name && (one.fitsDocuments || !isDocument(console)) {
			if altered := one.apply(console); !bytes.Equal(altered, console) {
				return [][]byte{altered}
			}
		}
	}
	return nil
}

var bom = []byte("\ufeff")

// eachLine rewrites the text of every line, and keeps its ending and a leading BOM.
func eachLine(console []byte, rewrite func(number int, text []byte) []byte) []byte {
	rest := bytes.TrimPrefix(console, bom)
	altered := slices.Clone(console[:len(console)-len(rest)])
	number := 0
	for line := range bytes.Lines(rest) {
		text := bytes.TrimRight(line, "\r\n")
		altered = append(append(altered, rewrite(number, text)...), line[len(text):]...)
		number++
	}
	return altered
}

func colour(console []byte) []byte {
	if first, _, _ := bytes.Cut(console, []byte("\n")); isDocument(first) {
		return console // nothing colours JSON lines
	}
	return eachLine(console, func(number int, text []byte) []byte {
		if len(text) == 0 {
			return text
		}
		return fmt.Appendf(nil, "\x1b[%sm%s\x1b[0m", []string{"32", "1;31", "90"}[number%3], text)
	})
}

func crlf(console []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(console, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
}

// unit tests	Run the suite	2026-03-04T05:06:07.1234567Z ok 1
var stamped = regexp.MustCompile(`(?m)^\x{feff}?(?:[^\t\n]*\t[^\t\n]*\t\x{feff}?)?\[?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// timestamps frames lines as GitHub Actions does. No CI stamps a line twice.
func timestamps(console []byte) []byte {
	if stamped.Match(console) {
		return console
	}
	start := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	return eachLine(console, func(number int, text []byte) []byte {
		stamp := start.Add(time.Duration(number) * 1234500 * time.Nanosecond)
		return append(stamp.AppendFormat(nil, "2006-01-02T15:04:05.0000000Z "), text...)
	})
}

// Noise stands only around the run: inside it, a line could rightly become part of a failure's text.
const (
	noiseBefore = `Fetching the repository
npm warn deprecated inflight@1.0.6: This module is not supported
Downloading toolchain.tar.gz [==========] 100%
warning: the cache lookup failed, so 3 packages are built again

`
	noiseAfter = `
Uploading artifacts: 2 files, 0 errors
Cleaning up orphan processes
`
)

func noise(console []byte) []byte {
	rest := bytes.TrimPrefix(console, bom)
	altered := slices.Concat(console[:len(console)-len(rest)], []byte(noiseBefore), rest)
	if !ownReading(console).SummaryDetected {
		return altered // a run that was cut short would rightly take what follows for its own
	}
	return append(endLine(altered), noiseAfter...)
}

func endLine(console []byte) []byte {
	if bytes.HasSuffix(console, []byte("\n")) {
		return console
	}
	return slices.Concat(console, []byte("\n"))
}
