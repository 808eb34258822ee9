package cargo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// adopt takes back the tests that followed a false "running 1 test".
func (b *binary) adopt(inner *binary) {
	for _, test := range inner.tests {
		adopted := b.add(test.RunnerID())
		adopted.Status, adopted.Detail, adopted.Span = test.Status, test.Detail, test.Span
	}
	maps.Copy(b.outputs, inner.outputs)
	b.listed, b.listAt, b.verbose = inner.listed, inner.listAt, b.verbose || inner.verbose
}

// closedBy reports whether a summary is this binary's own, and not one that a test printed.
func (b *binary) closedBy(claim result.Counts, line int) bool {
	b.claim, b.claimAt = &claim, result.At(line)
	switch {
	case b.announced == unannounced:
		b.closed = true
	case claim.Total() != b.announced:
	case claim.Failed == 0:
		// A section with text is that of a failed test, which is printing this summary.
		b.closed = b.state == inResults || b.speaker == "" || b.byID[b.speaker] == nil
	default:
		b.closed = !b.verbose || len(b.listed) == 0 || slices.ContainsFunc(b.listed, func(id string) bool { return b.byID[id] != nil })
	}
	return b.closed
}

// reconcile lets the list of failures, which no output can garble, decide.
func (b *binary) reconcile() {
	b.settleCurrent()
	if b.announced != unannounced && len(b.tests) > b.announced {
		if own := slices.DeleteFunc(slices.Clone(b.tests), isTrybuildCase); len(own) == b.announced {
			b.tests = own
		}
	}
	if b.announced != unannounced && len(b.tests) > b.announced && len(b.tests)-len(b.suspects) <= b.announced {
		b.dropSuspects()
	}
	if b.claim.Failed == 0 {
		b.listed = nil
	}
	if len(b.listed) != b.claim.Failed {
		return
	}
	untold := make(map[string]int, len(b.listed))
	for i, id := range b.listed {
		if untold[id]++; b.byID[id] == nil {
			b.add(id).Span = b.listAt[i]
		}
	}
	for _, test := range b.tests {
		if test.Status == result.Failed {
			untold[test.RunnerID()]--
		}
	}
	for _, test := range b.tests {
		if id := test.RunnerID(); untold[id] > 0 && test.Status != result.Failed {
			untold[id]--
			test.Status = result.Failed
		} else if test.Status == result.Other {
			test.Status = result.Passed
		}
	}
}

func (b *binary) dropSuspects() {
	ghosts := map[*result.Test]bool{}
	for _, test := range b.suspects[:len(b.tests)-b.announced] {
		ghosts[test] = true
	}
	b.tests = slices.DeleteFunc(b.tests, func(test *result.Test) bool { return ghosts[test] })
}

// finish emits the run, and reports whether a test of it failed.
func (b *binary) finish(emit result.Emit, cause string) (failed bool) {
	// Without a heading, nothing tells a rerun from another binary with the same test names.
	ending := result.Ending{Complete: b.closed, Scope: b.heading.binary, Part: b.heading.binary == ""}
	if b.closed {
		b.reconcile()
		ending.Span = b.claimAt
		ending.Claim, ending.Stated = *b.claim, result.SetOf(result.Passed, result.Failed, result.Skipped)
		if !b.verbose {
			ending.Quiet = ending.Stated
		}
	} else if b.claim != nil && b.claim.Total() != b.announced {
		emit.At(b.claimAt).Doubt(result.TotalsDisagree, 0, fmt.Sprintf("a test binary announces %d tests, but its summary counts %d", b.announced, b.claim.Total()))
	}
	b.closeSection()
	// The report copies each id, so what else holds them goes first.
	b.byID, b.listed, b.listAt = nil, nil, nil
	for _, test := range b.tests {
		if test.Status == result.Other || test.Status == result.Failed {
			b.describe(test, cause)
			failed = true
		}
		emit.Test(test)
	}
	emit.End(ending)
	return failed || ending.Claim.Failed > 0
}

func (b *binary) closeSection() {
	if test := b.byID[b.speaker]; test != nil && b.state == inSections {
		b.takeOutput(test)
	}
}

// maxJoinedOutput is the size past which further sections under one test's id replace the earlier.
const maxJoinedOutput = 64 << 10

func (b *binary) takeOutput(test *result.Test) {
	if output := b.outputs[test.RunnerID()]; output != nil {
		text := withoutList(output.String())
		if earlier := test.Shape().Trace; earlier != "" && len(earlier) < maxJoinedOutput {
			text = lines.Clip(earlier + "\n" + text)
		}
		test.Edit().Shape = ShapeOf(text)
		if test.Status != result.Skipped {
			test.Span = output.span.With(test.Span)
		}
		delete(b.outputs, test.RunnerID())
	}
}

func (b *binary) describe(test *result.Test, cause string) {
	b.takeOutput(test)
	if test.Status == result.Other {
		test.Edit().Message = cmp.Or(cause, test.Shape().Message)
		test.MarkUnfinished()
	}
}

// withoutList cuts the list of failures from the last section, which runs into it.
func withoutList(output string) string {
	at := strings.LastIndex(output, "\nfailures:\n")
	if at < 0 {
		return output
	}
	for line := range strings.Lines(output[at+len("\nfailures:\n"):]) {
		if line != "\n" && !strings.HasPrefix(line, "    ") {
			return output
		}
	}
	return output[:at]
}
