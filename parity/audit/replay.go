package audit

import (
	"context"
	"errors"
	"slices"

	"runparity/harness/parsers"
	"runparity/parity/cases"
)

// Cases returns the recordings of the dialects that any of some versions of a parser reads, the earliest version
// first. Each has the truth that the first version to read it is held to. One that all make nothing of is left out.
func Cases(ctx context.Context, versions ...parsers.Parser) (found []*cases.Case, err error) {
	dialects, err := builtIn()
	if err != nil {
		return nil, err
	}
	var read []*habits
	for _, parser := range versions {
		chosen, err := (&trial{parser: parser, row: &Row{}}).meet(ctx, dialects, false)
		if err != nil && !errors.Is(err, errHangs) {
			return nil, err
		}
		for _, h := range chosen {
			if !slices.ContainsFunc(read, func(other *habits) bool { return other.Name() == h.Name() }) {
				read = append(read, h)
			}
		}
	}
	for _, h := range read {
		for _, r := range h.recordings {
			tells, err := tellsAnything(ctx, r, versions)
			if err != nil {
				return nil, err
			} else if tells {
				found = append(found, r.asCase(h.owed(r.expect)))
			}
		}
	}
	return found, nil
}

// tellsAnything reports whether a version has a result for the recording, or only some of them crash on it.
func tellsAnything(ctx context.Context, r *recording, versions []parsers.Parser) (bool, error) {
	crashes := 0
	for _, parser := range versions {
		output, err := parser(ctx, r.name(), r.capture())
		if err != nil || output.Yields() {
			return true, err
		} else if output.Crash != nil {
			crashes++
		}
	}
	return crashes > 0 && (crashes < len(versions) || len(versions) == 1), nil
}
