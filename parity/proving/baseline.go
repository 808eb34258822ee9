package proving

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"runparity/adapters/lines"
	"runparity/parity/compare"
)

const (
	weekday = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*`
	month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?`
	day     = `\d\d?(?:st|nd|rd|th)?`
	// 10:00:00.5, 10:00 AM, 10:00:00 GMT+0200 (Central European Summer Time)
	clock = `\d\d?:\d\d(?:(?::\d\d(?:[.,]\d+)?)?[ \x{202f}]?[AaPp][Mm]\b|:\d\d(?:[.,]\d+)?)` + zone
	zone  = `(?: (?:GMT)?[+-]\d{4}\b(?: \([\w ]+\))?)?(?: (?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?`
	// 2026-09-01, 9/1/2026, 01.09.2026, Sep 1, 2026, 1 September 2026
	date = `\d{4}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{4}|(?:` + month + ` +` + day + `|` + day + `[ -]` + month + `),?[ -]\d{4}`
)

var timeMasks = []struct {
	pattern *regexp.Regexp
	mask    string
}{
	// Tue Sep  1 10:00:00 UTC 2026
	{regexp.MustCompile(`\b` + weekday + ` ` + month + ` +\d\d? ` + clock + ` \d{4}\b`), "<time>"},
	// A date, with or without its weekday and time of day
	{regexp.MustCompile(`\b(?:` + weekday + `,? )?(?:` + date + `)(?:(?:T|,? (?:at )?)(?:` + clock + `|\d\d?:\d\d)(?:Z|[+-]\d\d:?\d\d)?)?`), "<time>"},
	// A time of day, and seconds or milliseconds since 1970
	{regexp.MustCompile(`\b` + clock + `|\b[12]\d{9}(?:\d{3}|\.\d+)?\b`), "<time>"},
	// duration_ms: 1.5    "durationMs":12    time="0.002"    # duration_ms 40.1
	{regexp.MustCompile(`(?i)(\b(?:duration|elapsed|time|took)\w*["']?[ :=]+["']?)\d+(?:\.\d+)?(?:e-\d+)?`), "${1}<duration>"},
	// (1.5ms)    0.02 seconds
	{regexp.MustCompile(`(\b|\x1b\[[\d;]*m)\d+(?:\.\d+)? ?(?:[nµμum]?s|secs?|(?:milli)?seconds?)\b`), "${1}<duration>"},
	// node:internal/test_runner/test:1047:25 moves with each release of Node
	{regexp.MustCompile(`(\bnode:[\w/]+):\d+:\d+`), "$1"},
}

// Masked returns a reporter's output without its times and the working folder, and with line feeds for line endings.
func Masked(printed []byte) string {
	text := strings.ReplaceAll(string(printed), "\r\n", "\n")
	// A folder such as /app could as well be part of another path.
	if folder, err := os.Getwd(); err == nil && folder != filepath.Dir(folder) && strings.Contains(text, folder) {
		text = regexp.MustCompile(`(^|[^\w.-]|\x1b\[[\d;]*m)`+regexp.QuoteMeta(folder)+`([^\w-]|$)`).ReplaceAllString(text, "$1<folder>$2")
	}
	for _, one := range timeMasks {
		text = one.pattern.ReplaceAllString(text, one.mask)
	}
	return text
}

// Baseline is a folder of golden files, one for each case.
type Baseline string

func (b Baseline) path(trial Trial) string { return filepath.Join(string(b), trial.Case+".txt") }

// Accept makes the trials' output the baseline. It refuses the output of a crash.
func (b Baseline) Accept(trials []Trial) error {
	for _, trial := range trials {
		if trial.Crash != nil {
			return fmt.Errorf("nothing was accepted: on the case %s the reporter %s", trial.Case, trial.Crash.Reason)
		}
	}
	if err := os.MkdirAll(string(b), 0o755); err != nil {
		return err
	}
	for _, trial := range trials {
		if err := os.WriteFile(b.path(trial), []byte(Masked(trial.Printed)), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Compare holds each trial's output against its golden file.
func (b Baseline) Compare(trials []Trial) (*compare.Comparison, error) {
	out := &compare.Comparison{Counts: map[compare.Class]int{}, Masked: []string{"times", "the working folder"}}
	missing := 0
	for _, trial := range trials {
		out.Captures = append(out.Captures, compare.Capture{Name: trial.Case, Witness: "the baseline"})
		change := compare.Change{Class: compare.Changed, Capture: trial.Case}
		saved, err := lines.ReadFile(b.path(trial))
		golden, printed := strings.ReplaceAll(string(saved), "\r\n", "\n"), strings.TrimPrefix(Masked(trial.Printed), "\ufeff")
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing++
			change.Detail = b.path(trial) + " is missing: --accept writes it"
		case err != nil:
			return nil, err
		case trial.Crash != nil:
			change.Detail, change.Crash = "the reporter "+trial.Crash.Reason, trial.Crash
		case golden != printed:
			change.Detail = "the output differs from " + b.path(trial)
			change.Differences = []compare.Difference{{Field: "output", Before: golden, After: printed}}
		default:
			out.Counts[compare.Preserved] += trial.Truth.Counts.Total()
			continue
		}
		out.Changes = append(out.Changes, change)
	}
	if missing == len(trials) {
		return nil, fmt.Errorf("%s holds no baseline: add --accept to write one", b)
	}
	return out, nil
}
