package tap

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// batsStream is what bats adds to TAP for its formatters, and for the side channel.
type batsStream struct {
	file    string
	running *result.Test
}

// batsLine reads the extended stream of bats 1.2 and later.
//
//	suite /home/dev/project/test/cli.bats
//	begin 1 prints its version
func (p *parser) batsLine(text string) bool {
	if p.version != 0 || !p.levels[0].planned {
		return false
	}
	if file, ok := parseBatsSuite(text); ok {
		p.settle()
		p.bats.file = strings.Clone(file)
		return true
	}
	rest, begins := strings.CutPrefix(text, "begin ")
	_, name, numbered := cutNumber(rest)
	if !begins || !numbered || p.bats.file == "" {
		return false
	}
	p.settle()
	if retried := p.bats.running != nil; !retried {
		p.bats.running = &result.Test{Name: strings.TrimSpace(name), File: p.bats.file}
		p.emit.Start(p.bats.running)
	} else {
		p.bats.running.Retries++
	}
	return true
}

func parseBatsSuite(text string) (file string, ok bool) {
	file, ok = strings.CutPrefix(text, "suite ")
	return file, ok && strings.HasSuffix(file, ".bats")
}

// cutBatsName returns what follows the name that "begin" gave, which may itself look like a dash or a directive.
func (p *parser) cutBatsName() (after string, known bool) {
	if p.bats.running == nil {
		return "", false
	}
	if last := &p.last; last.dashed {
		last.text, last.dashed = "- "+last.text, false
	}
	return strings.CutPrefix(p.last.text, p.bats.running.Name)
}

// cutBatsTiming takes what --timing adds to every name, so one name without it settles the matter.
//
//	ok 1 has a home directory in 23ms
//	ok 1 has a home directory # in 23 ms    beside a --report-formatter
func (p *parser) cutBatsTiming(test *result.Test) {
	if running := p.bats.running; running != nil {
		test.Retries, test.Flaky = running.Retries, running.Retries > 0 && p.last.ok
		if test.Name == running.Name {
			return
		}
	}
	at := strings.LastIndex(test.Name, " in ")
	if at >= 0 && strings.HasSuffix(test.Name, "ms") {
		name, commented := strings.CutSuffix(test.Name[:at], " #")
		duration, ok := parseMillis(strings.TrimRight(test.Name[at+len(" in "):], " ms"))
		if ok && (commented || !p.untimed) {
			test.Name = name
			test.Took(duration)
			return
		}
	}
	// The point of a failed setup_file is never timed.
	p.untimed = p.untimed || p.last.ok
}

// The notes of a failure open with one of these.
const (
	batsLocation = "(in test file "
	batsCaller   = "(from function `"
)

// # (in test file test/cli.bats, line 10)
// #  in test file test/cli.bats, line 4)
var batsPlace = regexp.MustCompile(`in test file (.+), line (\d+)\) *$`)

func (p *parser) readBatsLocation(rows []string) {
	test := p.last.test
	for _, row := range rows {
		if match := batsPlace.FindStringSubmatch(row); match != nil {
			line, _ := strconv.ParseInt(match[2], 10, 32)
			locate(test, match[1], int32(line))
			// Only a failure has a location, and bats does not escape a name that holds a directive.
			if p.last.directive == todo || p.last.directive == skip {
				test.Name, test.Status, test.Detail = p.last.text, result.Failed, nil
				p.cutBatsTiming(test)
			}
			return
		}
	}
}
