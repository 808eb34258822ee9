package external

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Reading says how to read an output.
type Reading struct {
	Formats []string    // read it only as one of these; empty means detect
	Runs    result.Runs // what counts where the same tests ran twice
	Key     string      // the field that holds a test's id
	Ignore  []string    // paths in JSON, or fields of a shape, to leave out
}

// RubbishError says that some output is neither JSON nor a known format.
type RubbishError struct{ error }

const headBytes = 4 << 10

var (
	opensJSON = regexp.MustCompile(`^(?:[{\[]|null\s*$)`)
	ownReport = regexp.MustCompile(`"generatedBy":\s*"runparity"`)
)

// Read understands any shape of output. It fails with a RubbishError on one that has none.
func (r Reading) Read(blob capture.Blob) (*Output, error) {
	head, err := decoded(blob, func(text io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(text, headBytes)) })
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(head)) == 0 && len(head) < headBytes {
		return &Output{Report: &result.Report{}, Blank: true}, nil
	}
	report, err := adapters.ReadSaved(blob, adapters.Options{Formats: r.Formats, Runs: r.Runs})
	if err != nil && !adapters.IsUnreadable(err) {
		return nil, err
	}
	isOwn := ownReport.Match(head)
	head = bytes.TrimSpace(head)
	mayBeOtherJSON := !isOwn && len(r.Formats) == 0
	if opensJSON.Match(head) && (err != nil || mayBeOtherJSON && !isJSONReport(blob, report)) {
		value, jsonErr := decoded(blob, jsonvalue.Decode)
		if jsonErr == nil && len(r.Formats) == 0 {
			return r.fromJSON(value), nil
		} else if jsonErr != nil && head[0] == '{' && (err != nil || report.Confidence == result.Scraped) {
			err = fmt.Errorf("it is no valid JSON: %w", jsonErr)
		}
	}
	if err != nil {
		return nil, RubbishError{err}
	}
	output := r.FromReport(report)
	output.Own = isOwn
	return output, nil
}

// isJSONReport doubts what was read from JSON: the readers of text also find
// results inside its strings, and some JSON only opens like a report.
func isJSONReport(blob capture.Blob, report *result.Report) bool {
	if report.Confidence == result.Exact {
		return report.Trusted() || len(report.Tests)+len(report.Errors) > 0
	}
	// A report that was made from text keeps the confidence of that text.
	var exact []string
	for _, candidate := range adapters.Formats() {
		if candidate.Confidence == result.Exact {
			exact = append(exact, candidate.Name)
		}
	}
	_, err := adapters.ReadBlob(blob, adapters.Options{Formats: exact})
	return err == nil
}

func decoded[T any](blob capture.Blob, read func(io.Reader) (T, error)) (value T, err error) {
	reader, err := blob.Open()
	if err != nil {
		return value, err
	}
	defer reader.Close()
	return read(lines.Decoded(reader))
}

func (r Reading) fromJSON(value any) *Output {
	for _, path := range r.Ignore {
		value = jsonvalue.ParsePath(path).Remove(value)
	}
	keyed := r.Key != "" && jsonvalue.HasKey(value, r.Key)
	output := recognise(value, r.Key)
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
