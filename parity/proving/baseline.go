package proving

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"runparity/adapters/lines"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// Baseline is a folder of golden files, one for each case.
type Baseline string

func (b Baseline) path(printout Printout) string {
	return filepath.Join(string(b), printout.Case+".txt")
}

// Accept makes the printouts' output the baseline. It refuses the output of a crash.
func (b Baseline) Accept(printouts []Printout) error {
	for _, printout := range printouts {
		if printout.Crash != nil {
			return fmt.Errorf("nothing was accepted: on the case %s the reporter %s", printout.Case, printout.Crash.Reason)
		}
	}
	if err := os.MkdirAll(string(b), 0o755); err != nil {
		return err
	}
	for _, printout := range printouts {
		if err := os.WriteFile(b.path(printout), []byte(match.MaskOutput(string(printout.Printed))), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Compare holds each printout's output against its golden file.
func (b Baseline) Compare(printouts []Printout) (*compare.Comparison, error) {
	out := &compare.Comparison{
		Counts: map[compare.Class]int{}, Masked: []string{"times", "the working folder"}, Scrolls: true,
	}
	missing := 0
	for _, printout := range printouts {
		out.Captures = append(out.Captures, compare.Capture{Name: printout.Case, Witness: "the baseline"})
		change := compare.Change{Class: compare.Changed, Capture: printout.Case}
		saved, err := lines.ReadFile(b.path(printout))
		golden := strings.ReplaceAll(string(saved), "\r\n", "\n")
		printed := strings.TrimPrefix(match.MaskOutput(string(printout.Printed)), "\ufeff")
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing++
			change.Detail = b.path(printout) + " is missing: --accept writes it"
		case err != nil:
			return nil, err
		case printout.Crash != nil:
			change.Detail, change.Crash = "the reporter "+printout.Crash.Reason, printout.Crash
		case golden != printed && match.MaskOutput(golden) != printed: // the masks may know more than when it was accepted
			change.Detail = "the output differs from " + b.path(printout)
			change.Differences = []compare.Difference{{Field: "output", Before: golden, After: printed}}
		default:
			out.Counts[compare.Preserved] += printout.Truth.Counts.Total()
			continue
		}
		out.Changes = append(out.Changes, change)
	}
	if missing == len(printouts) {
		return nil, fmt.Errorf("%s holds no baseline: add --accept to write one", b)
	}
	return out, nil
}
