package external

import (
	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
)

// Reading says how to read an output.
type Reading struct {
	Formats []string    // read it only as one of these; empty means detect
	Runs    result.Runs // what counts where the same tests ran twice
	Key     string      // the field that holds a test's id
	Ignore  []string    // paths in JSON, or fields of a shape, to leave out
	// Words gives the status of words and numbers that are not known. Where it is
	// not nil, any word or number is taken for a status, and one that it lacks is Other.
	Words map[string]result.Status
}

// FromJSON finds the tests or totals in a value, without the paths that are to be ignored.
func (r Reading) FromJSON(value any) *Output {
	for _, path := range r.Ignore {
		value = jsonvalue.ParsePath(path).Remove(value)
	}
	keyed := r.Key != "" && jsonvalue.HasKey(value, r.Key)
	output := r.recognise(value)
	output.Keyed = keyed
	return output
}

// FromReport is OutputOf, without the fields of shapes that are to be ignored.
func (r Reading) FromReport(report *result.Report) *Output {
	for _, path := range r.Ignore {
		name := jsonvalue.ParsePath(path).Last()
		for _, test := range report.Tests {
			if test.Detail != nil {
				blank(&test.Detail.Shape, name)
			}
		}
	}
	return OutputOf(report)
}

func blank(shape *result.Shape, name string) {
	for i, text := range shape.Texts() {
		if result.Fields[i].String() == name {
			*text = ""
		}
	}
}
