package history

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"runparity/adapters/result"
)

// A packed report is a sequence of varints and counted strings. Unlike JSON it
// keeps text that is not UTF-8. Its layout is part of the schema and of bundles.
// What a version adds goes behind a new flag, so that one reader reads them all.

// The flags of a report.
const (
	summaryDetected = 1 << iota
	hasExitCode
	hasPhases
	ranAll
	hasSuperseded
)

// The flags of a test.
const (
	isTimed = 1 << iota
	isFlaky
	hasDetail
	changesSuite
	changesFile
	hasCall
)

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func reportTexts(r *result.Report) []*string {
	return []*string{&r.Format, (*string)(&r.Confidence), &r.RunnerVersion, &r.Mode, &r.TTY}
}

func phaseTexts(p *result.Phase) []*string {
	return []*string{&p.Name, &p.Command, (*string)(&p.Verdict), (*string)(&p.Confidence), &p.Reason}
}

func errorTexts(e *result.RunError) []*string { return []*string{&e.Message, &e.File, &e.Trace} }

func detailTexts(d *result.Detail) []*string {
	return []*string{&d.Description, &d.Message, &d.Trace, &d.Expected, &d.Actual, &d.RawStatus}
}

// packer leaves errors to Flush.
type packer struct{ *bufio.Writer }

func pack(out io.Writer, report *result.Report) error {
	p := packer{bufio.NewWriter(out)}
	p.report(report)
	return p.Flush()
}

func (p packer) report(report *result.Report) {
	p.number(flagIf(report.SummaryDetected, summaryDetected) | flagIf(report.ExitCode != nil, hasExitCode) |
		flagIf(len(report.Phases) > 0, hasPhases) | flagIf(report.RanAll, ranAll) |
		flagIf(len(report.Superseded) > 0, hasSuperseded))
	if report.ExitCode != nil {
		p.number(int64(*report.ExitCode))
	}
	if len(report.Phases) > 0 {
		p.phases(report.Phases)
	}
	p.counts(report.Counts)
	p.number(int64(report.Uncounted))
	p.number(toNanoseconds(report.Started))
	p.number(int64(report.Duration))
	p.texts(reportTexts(report))
	p.list(report.Reasons())
	p.number(int64(len(report.Errors)))
	for i := range report.Errors {
		p.texts(errorTexts(&report.Errors[i]))
	}
	p.number(int64(len(report.Tests)))
	previous := &result.Test{}
	for _, test := range report.Tests {
		p.test(test, previous)
		previous = test
	}
	if len(report.Superseded) > 0 {
		p.number(int64(len(report.Superseded)))
		for _, earlier := range report.Superseded {
			p.report(earlier)
		}
	}
}

func (p packer) phases(phases []result.Phase) {
	p.number(int64(len(phases)))
	for _, phase := range phases {
		p.number(flagIf(phase.NeedsTests, 1))
		p.number(int64(phase.Duration))
		p.counts(phase.Counts)
		p.texts(phaseTexts(&phase))
	}
}

func (p packer) counts(counts result.Counts) {
	for _, status := range result.Statuses {
		p.number(int64(counts.Of(status)))
	}
}

func (p packer) test(test, previous *result.Test) {
	flags := flagIf(test.Timed, isTimed) | flagIf(test.Flaky, isFlaky) | flagIf(test.Detail != nil, hasDetail) |
		flagIf(!slices.Equal(test.Suite, previous.Suite), changesSuite) | flagIf(test.File != previous.File, changesFile) |
		flagIf(test.Call != 0, hasCall)
	for _, n := range [...]int64{int64(test.Duration), int64(test.Line), int64(test.Retries), int64(test.Status), flags} {
		p.number(n)
	}
	if flags&hasCall != 0 {
		p.number(int64(test.Call))
	}
	if flags&changesSuite != 0 {
		p.list(test.Suite)
	}
	if flags&changesFile != 0 {
		p.text(test.File)
	}
	p.text(test.Name)
	p.text(test.ID)
	if test.Detail != nil {
		p.texts(detailTexts(test.Detail))
	}
}

func (p packer) number(n int64) { _, _ = p.Write(binary.AppendVarint(p.AvailableBuffer(), n)) }

func (p packer) text(text string) {
	p.number(int64(len(text)))
	_, _ = p.WriteString(text)
}

func (p packer) texts(texts []*string) {
	for _, text := range texts {
		p.text(*text)
	}
}

func (p packer) list(texts []string) {
	p.number(int64(len(texts)))
	for _, text := range texts {
		p.text(text)
	}
}
