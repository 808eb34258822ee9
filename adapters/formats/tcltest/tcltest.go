// Package tcltest reads the console of Tcl's tcltest, at any verbosity.
//
// A test can print anything that tcltest prints, so reading takes three steps:
// the scanner turns lines into marks, the nest drops the marks that turn out to
// lie inside a test, and the run turns the rest into events.
package tcltest

import (
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is the output of a test file, or of runAllTests.
var Format = format.Format{
	Name:       "tcltest",
	About:      "Tcl's tcltest: one test file or all.tcl, at any -verbose",
	Confidence: result.Parsed,
	Carries:    result.AllFields,
	Cues:       cues,
	Sniff:      sniff,
	New: func(emit result.Emit) format.Parser {
		return &scanner{afterBlank: true, nest: nest{run: run{emit: emit}}}
	},
}

func cues() []string {
	all := cue.Starts(bannerPrefix, `(file "`, "SETUP Error (", "Aborting the tests ", "@@ ")
	for _, known := range suiteLines {
		all = append(all, cue.Start+known.prefix)
	}
	return append(all, startPrefix, outcomePrefix, fileError, " test began at ", "Skipped")
}

func sniff(line lines.Line) format.Strength {
	text := unpadded(line.Text)
	if heading, _ := readHeading(text); heading == contents || heading == resultWas || heading == setupFailed || heading == codeWas {
		return format.Strong
	} else if heading != noHeading || strings.HasPrefix(text, bannerPrefix) && strings.HasSuffix(text, bannerSuffix) {
		return format.Weak
	}
	if _, ok := readFileFrame(text); ok {
		return format.Weak
	}
	if _, ok := cutSetupError(text); ok {
		return format.Strong
	}
	switch found := readMark(text); found.kind {
	case noMark, filesCounted:
		return format.None
	case suiteOpened, summarised, fileAborted:
		return format.Strong
	case passed, skipped:
		if strings.HasPrefix(text, outcomePrefix) {
			return format.Strong
		}
	case started:
		// Build scripts print "---- deploy start"; tests are named like "basket-1.2".
		if strings.HasPrefix(text, startPrefix) && !strings.Contains(found.text, " ") && strings.ContainsAny(found.text, "0123456789") {
			return format.Strong
		}
	}
	return format.Weak
}
