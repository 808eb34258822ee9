package proving

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/formats/junit"
	"runparity/adapters/formats/tap"
	"runparity/adapters/formats/teamcity"
)

// limits are what no reporter of a format could do better.
type limits struct {
	name      string
	noBreaks  bool // a name is one line
	noControl bool
	noPending bool
	// Before TAP had a version line, producers disagreed on whether a backslash is doubled.
	looseBackslash bool
	isXML          bool // and so must be well-formed, though runparity's reader forgives more than others do
}

var formatLimits = map[string]limits{
	ctrf.Format.Name:        {},
	checkevents.Format.Name: {},
	tap.Format.Name:         {noBreaks: true, noControl: true},
	junit.Format.Name:       {noControl: true, noPending: true, isXML: true},
	teamcity.Format.Name:    {noControl: true, noPending: true},
}

// limitsOf gives a format that is not known the benefit of every doubt.
func limitsOf(ordinary Printout) limits {
	read := ordinary.Read
	known, found := formatLimits[read.Report.Format]
	if !found {
		return limits{name: "this format", noBreaks: true, noControl: true, noPending: true}
	}
	known.name = read.Report.Format
	known.looseBackslash = known.name == tap.Format.Name && !bytes.Contains(ordinary.Printed, []byte("TAP version"))
	return known
}

func wellFormed(document []byte) error {
	for tokens := xml.NewDecoder(bytes.NewReader(document)); ; {
		if _, err := tokens.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
