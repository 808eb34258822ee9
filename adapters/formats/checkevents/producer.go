package checkevents

import (
	"fmt"
	"maps"
	"slices"

	"runparity/adapters/result"
)

// producer is one stream of one phase, between its first event and its run_finished.
type producer struct {
	emit                result.Emit
	name                string
	firstLine, lastLine int
	tests               []*result.Test
	running             map[string][]*result.Test
}

func (p *producer) start(test *result.Test) {
	if p.running == nil {
		p.running = map[string][]*result.Test{}
	}
	p.running[test.Key()] = append(p.running[test.Key()], test)
	p.emit.Start(test)
}

func (p *producer) finish(test *result.Test) {
	if len(p.running) > 0 {
		if key := test.Key(); len(p.running[key]) > 1 {
			p.running[key] = p.running[key][1:]
		} else {
			delete(p.running, key)
		}
	}
	// What is held until the end shares its suites with the test before it.
	if n := len(p.tests); n > 0 && slices.Equal(test.Suite, p.tests[n-1].Suite) {
		test.Suite = p.tests[n-1].Suite
	}
	p.tests = append(p.tests, test)
	p.emit.Preview(test)
}

func (p *producer) failRunning() {
	for _, key := range slices.Sorted(maps.Keys(p.running)) {
		for _, test := range p.running[key] {
			test.MarkUnfinished()
			p.tests = append(p.tests, test)
		}
	}
}

func (p *producer) end(ending result.Ending) {
	for _, test := range p.tests {
		p.emit.Test(test)
	}
	ending.Scope = p.name
	p.emit.End(ending)
}

func (p *producer) abandon() {
	p.failRunning()
	p.emit.Doubt(result.CutShort, p.lastLine, p.name+" stops here, before its run_finished")
	p.end(result.Ending{})
}

func (p *producer) close(event *Line) {
	switch own := event.Extra.Run; {
	case event.Event == Skipped:
		p.end(result.Ending{Complete: true})
	case own != nil && event.Counts != nil:
		p.withdraw(event.Withdrawn)
		if event.Status != string(own.Verdict) {
			p.emit.Doubt(result.TotalsDisagree, p.lastLine, fmt.Sprintf("%s ends as %q with the verdict %q", p.name, event.Status, own.Verdict))
		}
		p.end(event.Extra.Restore(p.emit, event.Counts.Result(), result.At(p.lastLine)))
	default:
		p.withdraw(event.Withdrawn)
		p.end(p.weigh(event))
	}
}

func (p *producer) withdraw(numbers []int) {
	for _, number := range numbers {
		if 1 <= number && number <= len(p.tests) {
			p.tests[number-1] = nil
		}
	}
	p.tests = slices.DeleteFunc(p.tests, func(test *result.Test) bool { return test == nil })
}

// weigh reads the run_finished of another producer than runparity.
func (p *producer) weigh(event *Line) result.Ending {
	ending := result.Ending{Complete: true}
	seen := result.Tally(p.tests)
	if event.Counts != nil {
		ending = claimOf(*event.Counts, seen)
		if total := ending.Claim.Total(); event.Counts.Total > total && event.Status == "passed" {
			p.emit.Doubt(result.TotalsDisagree, p.lastLine, fmt.Sprintf("%s has %d tests, but gives the outcome of %d", p.name, event.Counts.Total, total))
		}
	}
	// Totals with no further failure account for started tests whose passes go unreported.
	if ending.Claim.Total() <= seen.Total() || ending.Claim.Failed > seen.Failed {
		p.failRunning()
	}
	failures := max(result.Tally(p.tests).Failed, ending.Claim.Failed)
	exitedBadly := event.ExitCode != nil && *event.ExitCode != 0
	switch {
	case event.Status == "passed" && failures > 0:
		p.emit.Doubt(result.TotalsDisagree, p.lastLine, p.name+" ends as passed, but a test of it failed")
	case event.Status == "passed" && exitedBadly:
		ending.Restored = &result.Report{ExitCode: event.ExitCode}
		p.emit.Doubt(result.TotalsDisagree, p.lastLine, fmt.Sprintf("%s ends as passed, but with exit code %d", p.name, *event.ExitCode))
	case event.Status == string(result.VerdictUntrusted) || event.Status == "":
		p.emit.Doubt(result.Reported, p.lastLine, p.name+" ends with no trusted result")
	case event.Status != "passed" && event.Status != string(Skipped) && failures == 0:
		message := p.name + " ended as " + event.Status
		if exitedBadly {
			message += fmt.Sprintf(", with exit code %d", *event.ExitCode)
		}
		p.emit.Error(result.RunError{Message: message})
	}
	return ending
}

func claimOf(counts Counts, seen result.Counts) result.Ending {
	ending := result.Ending{Complete: true, Claim: counts.Result(), Stated: result.AllStatuses}
	claim := &ending.Claim
	// Most producers count only passed, failed and skipped, with pending tests among the skipped or nowhere.
	if claim.Pending == 0 {
		claim.Pending = seen.Pending
		if claim.Skipped == seen.Skipped+seen.Pending {
			claim.Skipped = seen.Skipped
		}
	}
	if claim.Skipped == 0 {
		claim.Skipped = seen.Skipped
	}
	// A producer that scrapes a console names its failures at most.
	switch seen.Total() {
	case 0:
		ending.Quiet = result.AllStatuses
	case seen.Failed:
		ending.Quiet = result.AllStatuses &^ result.SetOf(result.Failed)
	}
	return ending
}
