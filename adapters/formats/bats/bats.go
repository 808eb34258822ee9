// Package bats reads what bats prints on a terminal, or with --pretty. Elsewhere it prints TAP.
package bats

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is the pretty formatter.
var Format = format.Format{
	Name:       "bats",
	About:      "bats on a terminal, or with --pretty",
	Confidence: result.Parsed,
	Carries:    result.Message,
	Cues:       cue.List(".bats"+cue.End, " failure"),
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return &parser{emit: emit} },
}

// bats 1.8.2. The times come with --timing.
//
//	till.bats
//	 ✓ opens [29]
//	 - prints a receipt (skipped: no paper) [4]
//	 ✗ counts the cash [1008 (timeout: 1s)]
//	   (in test file test/till.bats, line 9)
//
//	4 tests, 0 failures, 1 skipped, 1 timed out, 1 not run in 2 seconds
var (
	summary  = regexp.MustCompile(`^(\d{1,9}) tests?, (\d{1,9}) failures?(?:, (\d{1,9}) skipped)?(?:, (\d{1,9}) timed out)?(?:, (\d{1,9}) not run)?( in \d+ seconds)?$`)
	skipped  = regexp.MustCompile(`^ - (.*?) \(skipped(?:: (.*))?\)( \[\d+\])?$`)
	timing   = regexp.MustCompile(` \[(\d{1,9})(?: \(timeout: \d+s\))?\]$`)
	timeout  = regexp.MustCompile(` \[timeout: \d+s\]$`)
	progress = regexp.MustCompile(`(\d{1,9})/\d+(?: in \d+ sec)?$`)
	place    = regexp.MustCompile(`(?m)in test file .+, line (\d{1,9})\)$`)
)

const (
	passMark   = " ✓ "
	failMark   = " ✗ "
	noteIndent = "   "
)

func namesFile(text string) bool {
	return strings.HasSuffix(text, ".bats") && !strings.Contains(text, " ")
}

// Vitest has the same marks, and ExUnit the same summary.
func sniff(line lines.Line) format.Strength {
	if namesFile(line.Text) || strings.Contains(line.Text, " failure") && summary.MatchString(line.Text) {
		return format.Weak
	}
	return format.None
}

// parser holds a run until its summary, which tells whether "[29]" is a time or part of a name.
type parser struct {
	emit    result.Emit
	file    string
	tests   []*result.Test
	failure *result.Test // whose notes may follow
	notes   lines.Text
}

func (p *parser) Idle() bool { return len(p.tests) == 0 }

func (p *parser) Line(line lines.Line) {
	text := strings.TrimRight(line.Text, " ")
	if note, ok := strings.CutPrefix(line.Text, noteIndent); ok && p.failure != nil && !p.announcesNext(text) {
		p.notes.AddString(note)
		p.failure.Span.Add(line)
		return
	}
	p.closeNotes()
	if namesFile(text) {
		p.file = strings.Clone(text)
	} else if p.file == "" {
		return
	} else if name, ok := strings.CutPrefix(text, passMark); ok {
		p.add(name, result.Passed, line.Number)
	} else if name, ok := strings.CutPrefix(text, failMark); ok {
		p.failure = p.add(timeout.ReplaceAllString(name, ""), result.Failed, line.Number)
	} else if match := skipped.FindStringSubmatch(text); match != nil {
		p.add(match[1]+match[3], result.Skipped, line.Number).Edit().Message = match[2]
	} else if match := summary.FindStringSubmatch(text); match != nil {
		p.summarise(match, line.Number)
	}
}

// announcesNext knows the line that stands for a running test, and stays if the test prints or hangs.
//
//	says hello                  3/4 in 1 sec
func (p *parser) announcesNext(text string) bool {
	match := progress.FindStringSubmatch(text)
	return match != nil && number(match[1]) == len(p.tests)+1
}

func (p *parser) add(name string, status result.Status, line int) *result.Test {
	test := &result.Test{Name: name, Status: status, File: p.file, Span: result.At(line)}
	p.tests = append(p.tests, test)
	return test
}

func (p *parser) closeNotes() {
	if p.failure == nil {
		return
	}
	notes := strings.TrimSpace(p.notes.String())
	p.failure.Edit().Message = notes
	if match := place.FindStringSubmatch(notes); match != nil {
		p.failure.Line = int32(number(match[1]))
	}
	p.failure = nil
	p.notes.Reset()
}

func (p *parser) summarise(match []string, line int) {
	total, notRun := number(match[1]), number(match[5])
	claim := result.Counts{Failed: number(match[2]) + number(match[4]), Skipped: number(match[3])}
	claim.Passed = max(0, total-notRun-claim.Failed-claim.Skipped)
	if notRun > 0 {
		p.emit.Doubt(result.NotAllRan, line, match[5]+" of the tests did not run")
	}
	if timed := match[6] != ""; timed {
		for _, test := range p.tests {
			if took := timing.FindStringSubmatch(test.Name); took != nil {
				test.Name = strings.TrimSuffix(test.Name, took[0])
				test.Took(time.Duration(number(took[1])) * time.Millisecond)
			}
		}
	}
	p.close(result.Ending{Complete: true, Claim: claim, Stated: result.AllStatuses})
}

// number reads at most nine digits, and nothing as 0.
func number(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}

func (p *parser) close(ending result.Ending) {
	for _, test := range p.tests {
		p.emit.Test(test)
	}
	p.emit.End(ending)
	p.file, p.tests = "", nil
}

func (p *parser) End() {
	if p.closeNotes(); len(p.tests) > 0 {
		p.close(result.Ending{})
	}
}
