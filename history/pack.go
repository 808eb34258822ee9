package history

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"runparity/adapters/result"
)

// A packed report is a sequence of varints and counted strings. Unlike JSON it
// keeps text that is not UTF-8. Its layout is part of the schema and of bundles.
// What a version adds goes behind a new flag, so that one reader reads them all.

// maxDepth of superseded reports, and of a test's attempts, keeps a damaged report from exhausting the stack.
const maxDepth = 100

// pack fails on a report that unpack would refuse, such as one with a negative count.
func pack(out io.Writer, report *result.Report) error {
	c := &codec{out: bufio.NewWriter(out)}
	c.report(report, 0)
	return cmp.Or(c.err, c.out.Flush())
}

func unpack(in io.Reader) (*result.Report, error) { return (&codec{in: bufio.NewReader(in)}).unpack() }

func (c *codec) unpack() (*result.Report, error) {
	report := &result.Report{}
	c.report(report, 0)
	// Checksums are tested at the end of the input.
	if _, err := c.in.ReadByte(); c.err != nil || !errors.Is(err, io.EOF) {
		return nil, cmp.Or(c.err, err, errMalformed)
	}
	return report, nil
}

func (c *codec) report(r *result.Report, depth int) {
	c.require(depth <= maxDepth)
	hasExitCode, hasPhases, hasSuperseded, hasSpans := r.ExitCode != nil, len(r.Phases) > 0, len(r.Superseded) > 0, true
	c.flags(&r.SummaryDetected, &hasExitCode, &hasPhases, &r.RanAll, &hasSuperseded, &hasSpans)
	if hasExitCode {
		number(c, filled(&r.ExitCode))
	}
	if hasPhases {
		list(c, &r.Phases, c.phase)
	}
	c.counts(&r.Counts)
	number(c, &r.Uncounted)
	c.moment(&r.Started)
	number(c, &r.Duration)
	c.texts(&r.Format, (*string)(&r.Confidence), &r.RunnerVersion, &r.Mode, &r.TTY)
	if hasSpans {
		list(c, &r.Doubts, c.doubt)
	} else {
		list(c, &r.Doubts, c.doubtOfVersionOne)
	}
	list(c, &r.Errors, func(err *result.RunError) {
		c.texts(&err.Message, &err.File, &err.Trace)
		if hasSpans {
			c.span(&err.Span, 0)
		}
	})
	c.tests(&r.Tests)
	if hasSuperseded {
		list(c, &r.Superseded, func(earlier **result.Report) { c.report(filled(earlier), depth+1) })
	}
}

func (c *codec) tests(tests *[]*result.Test) {
	previous := &result.Test{}
	if !c.dropsPasses {
		list(c, tests, func(test **result.Test) {
			c.test(filled(test), previous, 0)
			previous = *test
		})
		return
	}
	left, test := 0, &result.Test{}
	for c.count(&left); left > 0 && c.err == nil; left-- {
		*test = result.Test{}
		c.test(test, previous, 0)
		if !isPlainPass(test) {
			*tests = append(*tests, new(*test))
		}
		test, previous = previous, test
	}
}

func isPlainPass(test *result.Test) bool { return test.Status == result.Passed && !test.Flaky }

func (c *codec) phase(p *result.Phase) {
	hasOutput := p.Output != ""
	c.flags(&p.NeedsTests, &hasOutput)
	if hasOutput {
		c.text(&p.Output)
	}
	number(c, &p.Duration)
	c.counts(&p.Counts)
	c.texts(&p.Name, &p.Command, (*string)(&p.Verdict), (*string)(&p.Confidence), &p.Reason)
}

func (c *codec) counts(counts *result.Counts) {
	for _, status := range result.Statuses {
		n := counts.Of(status)
		c.count(&n)
		if c.reading() {
			counts.Add(status, n)
		}
	}
}

func (c *codec) doubt(d *result.Doubt) {
	c.texts((*string)(&d.Kind), &d.Text)
	list(c, &d.Origin, c.text)
	list(c, &d.Tried, c.text)
	number(c, &d.Line)
	c.span(&d.Span, 0)
}

// doubtOfVersionOne is only ever read.
func (c *codec) doubtOfVersionOne(d *result.Doubt) {
	c.text(&d.Text)
	*d = result.ParseDoubt(d.Text)
}

// span counts from a line near it, since small numbers pack best.
func (c *codec) span(s *result.Span, from int32) {
	first, length := s.First-from, s.Last-s.First
	number(c, &first)
	number(c, &length)
	number(c, &s.Capture)
	if c.reading() {
		s.First, s.Last = from+first, from+first+length
	}
}

// test leaves out the suites and the file where they are those of the previous test.
func (c *codec) test(t, previous *result.Test, depth int) {
	number(c, &t.Duration)
	number(c, &t.Line)
	number(c, &t.Retries)
	number(c, &t.Status)
	c.require(result.AllStatuses.Has(t.Status) && depth <= maxDepth)
	changesSuite, changesFile := !slices.Equal(t.Suite, previous.Suite), t.File != previous.File
	hasDetail, hasCall, hasSpan := t.Detail != nil, t.Call != 0, t.Span.First != 0
	hasAttempt := hasDetail && t.Detail.Previous != nil
	c.flags(&t.Timed, &t.Flaky, &hasDetail, &changesSuite, &changesFile, &hasCall, &hasSpan, &hasAttempt)
	if c.reading() {
		t.Suite, t.File = previous.Suite, previous.File
	}
	if hasCall {
		number(c, &t.Call)
	}
	if changesSuite {
		list(c, &t.Suite, c.text)
	}
	if changesFile {
		c.text(&t.File)
	}
	if c.dropsPasses && depth == 0 && isPlainPass(t) {
		c.skipTexts(2)
	} else {
		c.texts(&t.Name, &t.ID)
	}
	if hasDetail {
		c.texts(append(t.Edit().Texts(), &t.Edit().RawStatus)...)
	}
	if hasSpan {
		c.span(&t.Span, previous.Span.First)
	}
	if hasAttempt {
		c.test(filled(&t.Edit().Previous), &result.Test{}, depth+1)
	}
}
