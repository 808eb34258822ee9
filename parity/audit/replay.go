package audit

import (
	"context"
	"errors"

	"runparity/fixtures/awkward/suites"
	"runparity/harness/parsers"
	"runparity/parity/cases"
)

// Cases returns the recordings of the dialects that some versions of a parser read, the earliest version first, with
// the truth that it is held to. A dialect that only a later version reads may be chance, and gives its plain one alone.
func Cases(ctx context.Context, versions ...parsers.Parser) (found []*cases.Case, err error) {
	dialects, err := builtIn()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, parser := range versions {
		chosen, err := (&trial{parser: parser, row: &Row{}}).meet(ctx, dialects, false)
		if err != nil && !errors.Is(err, errHangs) {
			return nil, err
		}
		isLater := len(seen) > 0
		for _, h := range chosen {
			for i, r := range h.recordings {
				hasNoTruth := h.onlyTotals && r.Difficulty == suites.Subtest // runners differ in how they count one
				if seen[r.name()] || isLater && i > 0 || hasNoTruth {
					continue
				}
				seen[r.name()] = true
				tells, err := tellsAnything(ctx, r, versions)
				if err != nil {
					return nil, err
				} else if tells {
					found = append(found, r.asCase(h.owed(r)))
				}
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
