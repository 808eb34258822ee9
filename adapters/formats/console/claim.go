package console

import (
	"fmt"
	"iter"
	"strings"

	"runparity/adapters/result"
)

var (
	// "6 assertions", "Failures: 1", "skipped=1", "succeeded 3"
	counter = Re(`^(?:(\d+) ([a-z ]+)|([a-z ]+?)[:= ] *(\d+))$`)
	// What stands between counters.
	separator = Re(`[,;|/()]|\.$| - | in | : `)
)

// Counters yields each word of a summary with its count. The word is in lower case, and without a final s.
func Counters(summary string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, part := range separator.compiled().Split(strings.ToLower(summary), -1) {
			match := counter.Find(strings.TrimSpace(part))
			if match != nil && !yield(strings.TrimSuffix(match[2]+match[3], "s"), match.Int(1)+match.Int(4)) {
				return
			}
		}
	}
}

// Words gives the status that each word of Counters stands for. NoOutcome is for totals, assertions and the like.
type Words map[string]result.Status

// NoOutcome marks a word that counts something else than an outcome.
const NoOutcome = result.Other

// Count adds up the outcomes of a summary. A word that the reader does not know could hide failures.
func (r *Run) Count(summary string, words Words) (counts result.Counts) {
	for word, count := range Counters(summary) {
		status, known := words[word]
		if !known && count > 0 {
			text := fmt.Sprintf("the summary counts %d as %q, which is no known outcome", count, word)
			r.Doubt(result.UnknownOutcome, text)
		} else if status != NoOutcome {
			counts.Add(status, count)
		}
	}
	return counts
}

// Claim takes the runner's totals at this line, and so completes the run. A later claim replaces it.
func (r *Run) Claim(counts result.Counts) {
	r.Settle()
	r.Ending.Complete, r.Ending.Claim, r.Ending.Stated = true, counts, result.AllStatuses
	r.Ending.Span = r.Ending.Span.Near(r.Here())
}

// ClaimOutOf is Claim for a runner that states a total, and leaves the passes to be worked out.
func (r *Run) ClaimOutOf(total int, others result.Counts) {
	others.Passed += max(0, total-others.Total())
	r.Claim(others)
}

// Deduce gives a status to the tests whose marks were lost in their output, if the totals leave only one for them.
func (r *Run) Deduce() {
	seen := r.Tally()
	for _, status := range result.Statuses {
		filled := seen
		filled.Other = 0
		filled.Add(status, seen.Other)
		if filled != r.Ending.Claim {
			continue
		}
		for _, test := range r.Tests {
			if test.Status == result.Other {
				test.Status = status
			}
		}
	}
}
