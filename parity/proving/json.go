package proving

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"strings"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/jsonvalue"
	"runparity/harness/parsers"
)

// ownReaders reads a format that runparity knows, or tests in JSON as a user's parser may print them.
func ownReaders(reading external.Reading) parsers.Parser {
	return func(ctx context.Context, name string, printed capture.Capture) (*external.Output, error) {
		output, err := adapters.ReadOutput(printed.Console, reading)
		if err != nil || output.JSON == nil {
			return parsers.Builtin(reading)(ctx, name, printed)
		}
		// A single line such as {"type": "error", "message": "…"} looks like a map of two tests.
		counts := output.Report.Counts
		isOneEvent := output.OnePerID && counts.Other > 0 && counts.Passed == 0
		if output.Kind != external.Tests || isOneEvent {
			output = reading.FromJSON(testsAndSummary(output.JSON))
		}
		// Beside such totals may be tests in a shape that is not understood, which would go unjudged.
		if len(output.Report.Tests) == 0 && output.Report.Counts.Passed > 0 {
			return external.NoResult(), nil
		}
		return output, nil
	}
}

// testsAndSummary makes one object of JSON lines that tell of other events too. The last line may sum up the run.
func testsAndSummary(value any) any {
	lines, isList := value.([]any)
	if !isList {
		lines = []any{value}
	}
	tests := []any{}
	var summary map[string]any
	for _, line := range lines {
		if (external.Reading{}).FromJSON([]any{line}).Kind == external.Tests {
			tests, summary = append(tests, line), nil
		} else {
			summary, _ = line.(map[string]any)
		}
	}
	run := map[string]any{}
	maps.Copy(run, summary)
	run["tests"] = tests
	return run
}

// validJSON accepts JSON lines too, and so no line at all.
func validJSON(printed []byte) error {
	if len(bytes.TrimSpace(printed)) == 0 {
		return nil
	}
	_, err := jsonvalue.Decode(bytes.NewReader(printed))
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return nil
}
