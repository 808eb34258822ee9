// Package junit reads and writes JUnit XML. The format has no one definition,
// so the reader follows what each runner really writes.
package junit

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is JUnit XML.
var Format = format.Format{
	Name:       "junit",
	About:      "JUnit XML, as pytest, Node, nextest, Surefire, googletest, PHPUnit, gotestsum, Jest and Vitest write it",
	Confidence: result.Exact,
	Cues:       cue.List(cue.Start + "<"),
	Sniff:      sniff,
	Decode:     decode,
}

var (
	// <?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">    pytest 9.1
	// A closing tag is what remains of a report that lost its head.
	opening = regexp.MustCompile(`^(?:<[?!][^>]*>\s*)*</?testsuites?(?:[\s/>]|$)`)
	// <?xml version="1.0" encoding="ISO-8859-1"?>
	declaredEncoding = regexp.MustCompile(`^(?:<\?)?xml [^>]*encoding\s*=\s*["']([\w.:-]+)["']`)
)

func sniff(line lines.Line) format.Strength {
	text := strings.TrimLeft(line.Text, " \t")
	if !strings.HasPrefix(text, "<") {
		return format.None
	}
	// The root may come lines later, too late to learn how the text is encoded.
	if text = text[:min(len(text), scanBuffer)]; opening.MatchString(text) || legacyEncoding(text) != "" {
		return format.Strong
	}
	return format.None
}

// legacyEncoding returns a declared encoding other than Unicode's, which lines has decoded already.
func legacyEncoding(declaration string) string {
	match := declaredEncoding.FindStringSubmatch(declaration)
	if match == nil {
		return ""
	}
	if name := strings.ToLower(match[1]); strings.HasPrefix(name, "utf") || strings.HasSuffix(name, "ascii") {
		return ""
	}
	return match[1]
}

func charsetOf(declaration string) (*encoding.Decoder, error) {
	name := legacyEncoding(declaration)
	if name == "" {
		return nil, nil
	}
	charset, err := ianaindex.IANA.Encoding(name)
	if err != nil || charset == nil {
		return nil, fmt.Errorf("its encoding %s is not known: convert it to UTF-8", name)
	}
	return charset.NewDecoder(), nil
}

func decode(document format.Document, emit result.Emit) error {
	r := &reader{scanner: newScanner(document), emit: emit}
	err := r.document()
	document.Unread(r.scanner.unread)
	return err
}
