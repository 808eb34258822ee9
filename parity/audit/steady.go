package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"runparity/adapters/external"
	"runparity/fixtures/awkward/suites"
	"runparity/parity/compare"
)

// readTwice is the plain recording once more. No habit can be learned from a parser that answers by chance.
var readTwice = suites.Difficulty{Name: "twice", About: "the same log is read twice"}

// checkSteady counts for the score only if the parser's answer changes.
func (t *trial) checkSteady(ctx context.Context, h *habits) error {
	again := h.plain().replaced(h.SameAs...)
	again.Difficulty = readTwice
	second, err := t.read(ctx, again)
	if err != nil {
		return err
	}
	was, is := outcomesOf(h.first), outcomesOf(second)
	if !slices.Equal(was, is) {
		t.score([]fault{{severity: WrongText, want: firstNotIn(was, is), got: firstNotIn(is, was), in: again}})
	}
	return nil
}

// outcomesOf leaves out the order, which in a set is chance.
func outcomesOf(output *external.Output) (outcomes []string) {
	for _, test := range output.Report.Tests {
		outcomes = append(outcomes, fmt.Sprintf("%q %s", cmp.Or(test.FullName(), test.ID), compare.StatusWord(test)))
	}
	slices.Sort(outcomes)
	return append(outcomes, output.Report.Counts.String())
}

func firstNotIn(texts, others []string) string {
	for _, text := range texts {
		if !slices.Contains(others, text) {
			return text
		}
	}
	return nothing
}
