package rspec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// parallel_tests 4.1 prints what its processes print as it comes, between these two lines:
//
//	2 processes for 7 specs, ~ 3 specs per process
//	1 error, 9 examples, 0 failures, 2 pendings
var (
	processesLine = regexp.MustCompile(`^(\d{1,9}) process(?:es)? for \d+ specs?, ~ \d+ specs? per process *$`)
	sumLine       = regexp.MustCompile(`^(?:\d+ errors?, )?(\d{1,9}) examples?, (\d{1,9}) failures?` +
		`(?:, (\d{1,9}) pendings?)? *$`)
)

// parallel is what the runs so far add up to. The progress of processes that
// run at once is mixed, so only all of it can be held against all their summaries.
type parallel struct {
	processes   int // 0 unless parallel_tests has announced them
	announcedAt result.Span
	summaries   int
	sum         result.Counts
	progress    progress
}

func readProcesses(text string) (int, bool) {
	if !strings.Contains(text, " per process") {
		return 0, false
	}
	match := processesLine.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	processes, err := strconv.Atoi(match[1])
	return processes, err == nil
}

// isSum reports whether the line only adds up the summaries before it.
func (p *parallel) isSum(text string) bool {
	if p.processes == 0 && p.summaries < 2 || !strings.Contains(text, " example") {
		return false
	}
	match := sumLine.FindStringSubmatch(text)
	return match != nil && totalsOf(match[1:]).counts() == p.sum
}

// close doubts the processes that were announced, unless all of them ran to their end.
func (p *parallel) close(emit result.Emit) {
	reason := p.progress.objection(p.sum)
	if p.summaries < p.processes {
		reason = fmt.Sprintf("parallel_tests started %d processes, but only %d gave a summary", p.processes, p.summaries)
	}
	if p.processes > 0 && reason != "" {
		emit.At(p.announcedAt).Doubt(result.TotalsDisagree, 0, reason)
		emit.End(result.Ending{Complete: true, Part: true})
	}
	*p = parallel{}
}
