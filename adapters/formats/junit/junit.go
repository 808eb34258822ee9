// Package junit reads and writes JUnit XML. The format has no one definition,
// so the reader follows what each runner really writes.
package junit

import (
	"runparity/adapters/format"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

// Format is JUnit XML.
var Format = format.Format{
	Name:       "junit",
	About:      "JUnit XML, as pytest, Node, nextest, Surefire, googletest, PHPUnit, gotestsum, Jest and Vitest write it",
	Confidence: result.Exact,
	Cues:       xmlscan.Cues,
	Sniff:      roots.Sniff,
	Decode:     decode,
}

// <?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">    pytest 9.1
var roots = xmlscan.Roots{"testsuites", "testsuite"}

func decode(document format.Document, emit result.Emit) error {
	return roots.Read(document, emit, "junit", func(scanner *xmlscan.Scanner, root xmlscan.Token) error {
		return (&reader{scanner: scanner, emit: emit}).root(root)
	})
}
