package result

import (
	"strings"
	"testing"
)

// script is one run: its tests as "name=status" or "name=status@file", and how it ends.
type script struct {
	tests  string
	ending *Ending
	stream string
}

var complete = &Ending{Complete: true}

func claim(passed, failed int) Ending {
	return Ending{Complete: true, Claim: Counts{Passed: passed, Failed: failed}, Stated: SetOf(Passed, Failed)}
}

func bare(passed, failed int) script {
	ending := claim(passed, failed)
	ending.Bare = true
	return script{ending: &ending}
}

func folded(choice Runs, scripts ...script) *Report {
	var fold Fold
	for _, s := range scripts {
		emit := fold.Open(Source{Format: "test", Stream: s.stream})
		for _, entry := range strings.Fields(s.tests) {
			entry, file, _ := strings.Cut(entry, "@")
			name, word, _ := strings.Cut(entry, "=")
			status, _ := ParseStatus(word)
			emit.Test(&Test{Name: name, Status: status, File: file})
		}
		if s.ending != nil {
			emit.End(*s.ending)
		}
	}
	return fold.Report(choice)
}

func TestVerdicts(t *testing.T) {
	quiet := claim(5, 0)
	quiet.Quiet = SetOf(Passed)
	red := script{tests: "a=failed b=passed", ending: complete}
	for name, c := range map[string]struct {
		runs    []script
		verdict Verdict
		trusted bool
		counts  string
	}{
		"green":  {[]script{{tests: "a=passed", ending: complete}}, VerdictPassed, true, "1 passed"},
		"no end": {[]script{{tests: "a=passed"}}, VerdictUntrusted, false, "1 passed"},
		"only skips": {[]script{{tests: "a=skipped", ending: complete}}, VerdictUntrusted, true,
			"1 skipped"},
		"an unknown outcome": {[]script{{tests: "a=passed b=odd", ending: complete}}, VerdictUntrusted, false,
			"1 passed, 1 other"},
		"the claim has a failure": {[]script{{tests: "a=passed", ending: new(claim(1, 1))}}, VerdictFailed, false,
			"1 passed, 1 failed"},
		"the claim lacks a failure": {[]script{{tests: "a=failed", ending: new(claim(0, 0))}}, VerdictFailed, false,
			"1 failed"},
		"quiet passes": {[]script{{ending: &quiet}}, VerdictPassed, true, "5 passed"},
		"a full rerun replaces": {[]script{red, {tests: "b=passed a=passed c=passed", ending: complete}},
			VerdictPassed, true, "3 passed"},
		"a partial rerun adds up": {[]script{red, {tests: "a=passed", ending: complete}}, VerdictFailed, true,
			"2 passed, 1 failed"},
		"a cut rerun adds up": {[]script{red, {tests: "a=passed b=passed"}}, VerdictFailed, false,
			"3 passed, 1 failed"},
		"another container adds up": {[]script{red, {"a=passed b=passed", complete, "web-1"}}, VerdictFailed, true,
			"3 passed, 1 failed"},
		"a part adds up": {[]script{red, {tests: "a=passed b=passed",
			ending: &Ending{Complete: true, Part: true}}}, VerdictFailed, true, "3 passed, 1 failed"},
		"another file adds up": {[]script{{tests: "a=failed@x/t.js", ending: complete},
			{tests: "a=passed@y/t.js", ending: complete}}, VerdictFailed, true, "1 passed, 1 failed"},
		"a file spelled in full": {[]script{{tests: "a=failed@./t.js", ending: complete},
			{tests: "a=passed@/app/t.js", ending: complete}}, VerdictPassed, true, "1 passed"},
		"fewer namesakes add up": {[]script{{tests: "a=failed a=passed", ending: complete},
			{tests: "a=passed", ending: complete}}, VerdictFailed, true, "2 passed, 1 failed"},
		"bare replaces bare":        {[]script{bare(0, 1), bare(24, 0)}, VerdictPassed, true, "24 passed"},
		"bare never replaces named": {[]script{red, bare(24, 0)}, VerdictFailed, true, "25 passed, 1 failed"},
		"named never replaces bare": {[]script{bare(0, 1), {tests: "a=passed", ending: complete}}, VerdictFailed, true,
			"1 passed, 1 failed"},
		"a nameless failure always stays": {[]script{{tests: "=failed", ending: complete},
			{tests: "=passed", ending: complete}}, VerdictFailed, true, "1 passed, 1 failed"},
	} {
		report := folded(LastRun, c.runs...)
		if report.Verdict() != c.verdict || report.Trusted() != c.trusted || report.Counts.String() != c.counts {
			t.Errorf("%s: got %s, %s, reasons %q", name, report.Verdict(), report.Counts, report.Reasons())
		}
	}
}

func TestAnExitCodeThatNothingExplainsIsFailedAndUntrusted(t *testing.T) {
	green, red := folded(LastRun, script{tests: "a=passed", ending: complete}), folded(LastRun,
		script{tests: "a=failed", ending: complete})
	green.WeighExit(1)
	red.WeighExit(0)
	if green.Verdict() != VerdictFailed || green.Trusted() {
		t.Errorf("green with exit 1: %s, trusted %t", green.Verdict(), green.Trusted())
	}
	if red.Verdict() != VerdictFailed || !red.Trusted() {
		t.Errorf("red with exit 0: %s, trusted %t", red.Verdict(), red.Trusted())
	}
}
