package history

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"time"

	"runparity/adapters/result"
)

// maxDepth of superseded reports keeps a damaged one from exhausting the stack.
const maxDepth = 100

var errMalformed = errors.New("a report is malformed")

// unpacker reads zeros after its first error. It allocates only for bytes that
// have arrived, so a wrong length cannot exhaust memory.
type unpacker struct {
	in  *bufio.Reader
	err error
}

func unpack(in io.Reader) (*result.Report, error) {
	u := &unpacker{in: bufio.NewReader(in)}
	report := u.report(0)
	// Checksums are tested at the end of the input.
	if _, err := u.in.ReadByte(); u.err != nil || !errors.Is(err, io.EOF) {
		return nil, cmp.Or(u.err, err, errMalformed)
	}
	return report, nil
}

func (u *unpacker) report(depth int) *result.Report {
	u.require(depth <= maxDepth)
	flags := u.number()
	report := &result.Report{SummaryDetected: flags&summaryDetected != 0, RanAll: flags&ranAll != 0}
	if flags&hasExitCode != 0 {
		report.ExitCode = new(int(u.number()))
	}
	if flags&hasPhases != 0 {
		u.repeat(func() { report.Phases = append(report.Phases, u.phase()) })
	}
	report.Counts = u.counts()
	report.Uncounted = result.StatusSet(u.number())
	report.Started = fromNanoseconds(u.number())
	report.Duration = time.Duration(u.number())
	u.texts(reportTexts(report))
	u.repeat(func() { report.Doubts = append(report.Doubts, result.ParseDoubt(u.text())) })
	u.repeat(func() {
		var runError result.RunError
		u.texts(errorTexts(&runError))
		report.Errors = append(report.Errors, runError)
	})
	previous := &result.Test{}
	u.repeat(func() {
		previous = u.test(previous)
		report.Tests = append(report.Tests, previous)
	})
	if flags&hasSuperseded != 0 {
		u.repeat(func() { report.Superseded = append(report.Superseded, u.report(depth+1)) })
	}
	return report
}

func (u *unpacker) phase() result.Phase {
	phase := result.Phase{NeedsTests: u.number() != 0, Duration: time.Duration(u.number()), Counts: u.counts()}
	u.texts(phaseTexts(&phase))
	return phase
}

func (u *unpacker) counts() (counts result.Counts) {
	for _, status := range result.Statuses {
		counts.Add(status, int(u.count()))
	}
	return counts
}

func (u *unpacker) test(previous *result.Test) *result.Test {
	test := &result.Test{
		Duration: time.Duration(u.number()), Line: int32(u.number()), Retries: uint16(u.number()), Status: result.Status(u.number()),
		Suite: previous.Suite, File: previous.File,
	}
	u.require(result.AllStatuses.Has(test.Status))
	flags := u.number()
	test.Timed, test.Flaky = flags&isTimed != 0, flags&isFlaky != 0
	if flags&hasCall != 0 {
		test.Call = uint16(u.number())
	}
	if flags&changesSuite != 0 {
		test.Suite = u.list()
	}
	if flags&changesFile != 0 {
		test.File = u.text()
	}
	test.Name, test.ID = u.text(), u.text()
	if flags&hasDetail != 0 {
		u.texts(detailTexts(test.Edit()))
	}
	return test
}

func (u *unpacker) require(sound bool) {
	if !sound && u.err == nil {
		u.err = errMalformed
	}
}

func (u *unpacker) number() (n int64) {
	if u.err == nil {
		n, u.err = binary.ReadVarint(u.in)
	}
	return n
}

func (u *unpacker) count() int64 {
	n := u.number()
	u.require(n >= 0)
	return n
}

func (u *unpacker) repeat(read func()) {
	for n := u.count(); n > 0 && u.err == nil; n-- {
		read()
	}
}

func (u *unpacker) text() string {
	var text strings.Builder
	for left := u.count(); left > 0 && u.err == nil; {
		var piece []byte
		piece, u.err = u.in.Peek(int(min(left, int64(u.in.Size()))))
		text.Write(piece)
		n, _ := u.in.Discard(len(piece))
		left -= int64(n)
	}
	return text.String()
}

func (u *unpacker) texts(texts []*string) {
	for _, text := range texts {
		*text = u.text()
	}
}

func (u *unpacker) list() (texts []string) {
	u.repeat(func() { texts = append(texts, u.text()) })
	return texts
}
