package adapters

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// RubbishError says that some output is neither JSON nor a known format.
type RubbishError struct{ error }

const headBytes = 4 << 10

var (
	opensJSON = regexp.MustCompile(`^(?:[{\[]|null\s*$)`)
	ownReport = regexp.MustCompile(`"generatedBy":\s*"runparity"`)
)

// ReadOutput understands any shape of a parser's output. It fails with a RubbishError on one that has none.
func ReadOutput(blob capture.Blob, r external.Reading) (*external.Output, error) {
	head, err := decoded(blob, func(text io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(text, headBytes)) })
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(head)) == 0 && len(head) < headBytes {
		return &external.Output{Report: &result.Report{}, Blank: true}, nil
	}
	report, err := ReadSaved(blob, Options{Formats: r.Formats, Runs: r.Runs})
	if err != nil && !IsUnreadable(err) {
		return nil, err
	}
	isOwn := ownReport.Match(head)
	head = bytes.TrimSpace(head)
	mayBeOtherJSON := !isOwn && len(r.Formats) == 0
	if opensJSON.Match(head) && (err != nil || mayBeOtherJSON && !isJSONReport(blob, report)) {
		value, jsonErr := decoded(blob, jsonvalue.Decode)
		if jsonErr == nil && len(r.Formats) == 0 {
			return r.FromJSON(value), nil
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
	for _, candidate := range Formats() {
		if candidate.Confidence == result.Exact {
			exact = append(exact, candidate.Name)
		}
	}
	_, err := ReadBlob(blob, Options{Formats: exact})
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
