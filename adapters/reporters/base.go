package reporters

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/formats/carry"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// hooks are all that a reporter is. Each may be nil. None checks its writes: the base does.
type hooks struct {
	begin      func(framework, command string)
	suiteStart func(path []string) // its own name is the last
	test       func(*result.Test)
	suiteEnd   func(path []string)
	fatal      func(result.RunError)
	summary    func(*summary) error

	// event is for a live reporter that keeps its own books.
	event func(result.Event) error
}

// output is where a reporter writes, and what it may know.
type output struct {
	*bufio.Writer
	paint   terminal.Paint
	medium  view.Medium
	setting Setting
}

func (o *output) line(format string, args ...any) { fmt.Fprintf(o, format+"\n", args...) }

func (o *output) draw(document *view.Document) error {
	if o.medium == view.HTML && o.setting.Stamp != nil {
		document.Stamp = o.setting.Stamp()
	}
	return view.Draw(o.Writer, document, o.medium, o.paint)
}

// summary is the final report, with what every reporter wants to know of it.
type summary struct {
	*result.Report
	failures []*result.Test
	flaky    []*result.Test
	oddities []*result.Test    // skipped, pending or flaky
	fatals   []result.RunError // its errors, or the exit code that failed it
	doubts   []string          // why it is not trusted, or not green though nothing failed
	unnamed  result.Counts     // tests that the output counts and does not name
	replaced int               // results that a live reporter showed, and a rerun replaced

	// Of a saved page: the lines of its log, or why there are none.
	quoted   map[result.Span][]view.LogRow
	unquoted error

	// Of a Gate.
	warnings []string
	answer   string // stands for the verdict and the totals
}

func summarise(report *result.Report) *summary {
	s := &summary{Report: report, fatals: carry.Errors(report), doubts: report.Explain(), unnamed: report.Counts}
	for _, test := range report.Tests {
		s.unnamed.Add(test.Status, -1)
		switch {
		case test.Status == result.Failed:
			s.failures = append(s.failures, test)
		case test.Flaky:
			s.flaky, s.oddities = append(s.flaky, test), append(s.oddities, test)
		case test.Status != result.Passed:
			s.oddities = append(s.oddities, test)
		}
	}
	return s
}

// base turns events and a report into calls of a reporter's hooks.
type base struct {
	hooks
	out    *output
	suites []string
	sent   carry.Sent
}

func (b *base) Begin(framework, command string) error {
	if b.begin != nil {
		b.begin(framework, command)
	}
	return b.out.Flush()
}

func (b *base) Event(event result.Event) error {
	var err error
	if b.event != nil {
		err = b.event(event)
	}
	if event.Kind == result.TestFinished && b.test != nil {
		b.sent.Add(event.Test)
		b.show(event.Test)
	}
	return cmp.Or(err, b.out.Flush())
}

func (b *base) Finish(s summary) error {
	owed, withdrawn := b.sent.Settle(s.Report)
	for _, test := range owed {
		b.show(test)
	}
	b.enter(nil)
	if b.fatal != nil {
		for _, fatal := range s.fatals {
			b.fatal(fatal)
		}
	}
	s.replaced = len(withdrawn)
	if b.summary == nil {
		return nil
	}
	return b.summary(&s)
}

func (b *base) show(test *result.Test) {
	b.enter(test.Suite)
	if b.test != nil {
		b.test(test)
	}
}

// enter ends and starts suites until path is the open one. A suite whose tests interleave with others' starts again.
func (b *base) enter(path []string) {
	if slices.Equal(b.suites, path) {
		return
	}
	shared := 0
	for shared < min(len(path), len(b.suites)) && path[shared] == b.suites[shared] {
		shared++
	}
	for depth := len(b.suites); depth > shared && b.suiteEnd != nil; depth-- {
		b.suiteEnd(b.suites[:depth])
	}
	for depth := shared + 1; depth <= len(path) && b.suiteStart != nil; depth++ {
		b.suiteStart(path[:depth])
	}
	b.suites = path
}
