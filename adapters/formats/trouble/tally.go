package trouble

import (
	"slices"
	"strings"

	"runparity/adapters/lines"
)

// Runners are too many to list, but their summaries share a few words:
//
//	DONE 5 tests, 1 skipped, 1 failure in 0.248s
//	FAILED | 2 passed (1 step) | 2 failed (1 step) | 1 ignored (344ms)
//	Total tests run: 3, Passes: 2, Failures: 1, Skips: 0
//	  2 failed
type wordKind uint8

const (
	otherWord   wordKind = iota
	failureWord          // counts what failed
	errorWord            // the same, but only beside tests: every tool has errors
	testWord             // what is counted
	passWord
	excuseWord // before a failure, it takes it back
	plainWord  // belongs in a summary, and proves nothing
	number
	mark
)

// kindOf neither allocates nor hashes, since many lines of a log speak of errors.
func kindOf(word string) wordKind {
	var lower [len("interrupted")]byte // the longest that is known
	if len(word) > len(lower) {
		return otherWord
	}
	for i := range len(word) {
		lower[i] = word[i] | lowerCase
	}
	switch string(lower[:len(word)]) {
	case "fail", "fails", "failed", "failing", "failure", "failures", "errored", "crashed", "interrupted",
		"rejection", "rejections":
		return failureWord
	case "error", "errors", "exception", "exceptions":
		return errorWord
	case "test", "tests", "spec", "specs", "example", "examples", "case", "cases", "suite", "suites",
		"scenario", "scenarios", "feature", "features", "step", "steps", "check", "checks", "assertion", "assertions",
		"hook", "hooks", "uncaught", "unhandled", "unexpected":
		return testWord
	case "pass", "passes", "passed", "passing":
		return passWord
	case "expected", "known", "allowed":
		return excuseWord
	case "total", "run", "ran", "executed", "done", "finished", "of", "out", "in", "and", "with",
		"skip", "skips", "skipped", "ignored", "pending", "todo", "flaky", "ok", "success", "successful", "succeeded",
		"warn", "warning", "warnings", "seconds", "result", "results", "summary":
		return plainWord
	default:
		return otherWord
	}
}

const (
	longestTally = 200
	// A line with more words of its own is prose.
	maxOtherWords = 4
)

type token struct {
	kind wordKind
	text string
}

// lowerCase is the bit that makes an ASCII letter so.
const lowerCase = 0x20

func isLetter(b byte) bool { return 'a' <= b|lowerCase && b|lowerCase <= 'z' || b == '_' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// cutToken takes the first token of trimmed text. A time or a percentage is one mark, and no count.
func cutToken(text string) (first token, rest string) {
	end, kind := 1, mark
	switch {
	case isLetter(text[0]):
		for end < len(text) && isLetter(text[end]) {
			end++
		}
		kind = kindOf(text[:end])
	case isDigit(text[0]):
		for kind = number; end < len(text); end++ {
			next := text[end]
			joins := (next == '.' || next == ':') && end+1 < len(text) && isDigit(text[end+1])
			if joins || isLetter(next) || next == '%' {
				kind = mark
			} else if !isDigit(next) {
				break
			}
		}
	}
	return token{kind, text[:end]}, lines.Unindented(text[end:])
}

func (t token) is(word string) bool { return strings.EqualFold(t.text, word) }

var failureParts = []string{"fail", "Fail", "FAIL", "rror", "RROR", "xception", "rejection", "crashed", "interrupted"}

// countsFailures reports whether a line is a summary with a count of failures above zero.
func countsFailures(line string) bool {
	// A service's JSON is much of a log, and its quotes part each word from its number.
	if len(line) > longestTally || strings.HasPrefix(line, `{"`) && strings.Contains(line, `":"`) {
		return false
	}
	tokens := make([]token, 0, 32)
	var seen [mark + 1]int
	for rest := strings.TrimSpace(line); rest != ""; {
		var one token
		one, rest = cutToken(rest)
		tokens = append(tokens, one)
		seen[one.kind]++
		if seen[otherWord] > maxOtherWords {
			return false
		}
	}
	aboutTests := seen[testWord]+seen[passWord] > 0
	// "2 tests failed" is a summary, and "retried after 2 tests failed" is not. With more counts a line may say more.
	if seen[otherWord] > 0 && (!aboutTests || seen[number] < 2) {
		return false
	}
	for at, one := range tokens {
		counts := one.kind == failureWord || one.kind == errorWord && aboutTests
		if counts && !isExcused(tokens, at) && strings.Trim(countOf(tokens, at), "0") != "" {
			return holdsAny(line, failureParts)
		}
	}
	return false
}

// isExcused knows "1 expected failure" and "1 failed as expected".
func isExcused(tokens []token, at int) bool {
	return tokenAt(tokens, at-1).kind == excuseWord || tokenAt(tokens, at+1).is("as")
}

// countOf returns the number that belongs to a word, or "".
func countOf(tokens []token, at int) string {
	next := tokenAt(tokens, at+1)
	if labelled := tokenAt(tokens, at+2); (next.text == ":" || next.text == "=") && labelled.kind == number {
		// In "Failed: 0" it is this word's, and in "FAILED: 3 passed" the next one's.
		if follower := tokenAt(tokens, at+3); follower.kind != passWord || tokenAt(tokens, at+4).text == next.text {
			return labelled.text
		}
	}
	before := at - 1
	for tokenAt(tokens, before).kind == testWord {
		before--
	}
	numberFirst := tokenAt(tokens, before).kind == number
	// "Passed 4 Failed 0" ends in a number, and "1 failed 4 passed" in a word.
	if next.kind == number && (!numberFirst || lastWordOrNumber(tokens).kind == number) {
		return next.text
	}
	if !numberFirst {
		return ""
	}
	return dividend(tokens, before).text
}

// dividend returns the first number of "1 of 5", "1 out of 5" or "1/5", given the last.
func dividend(tokens []token, last int) token {
	at := last - 1
	for tokenAt(tokens, at).is("of") || tokenAt(tokens, at).is("out") || tokenAt(tokens, at).is("/") {
		at--
	}
	if first := tokenAt(tokens, at); at < last-1 && first.kind == number {
		return first
	}
	return tokens[last]
}

func lastWordOrNumber(tokens []token) token {
	at := len(tokens) - 1
	for at > 0 && tokens[at].kind == mark {
		at--
	}
	return tokens[at]
}

func tokenAt(tokens []token, at int) token {
	if at < 0 || at >= len(tokens) {
		return token{kind: mark}
	}
	return tokens[at]
}

var failureMarks = []string{"FAIL", "(fail)", "✘ ", "✗ ", "✖ ", "× ", "⨯ ", "AssertionError"}

const firstEntry = "1) "

// namesFailure reports whether a line looks like that of a failed test, or opens its entry in a list: "  1) adds".
func namesFailure(line string) bool {
	return holdsAny(line, failureMarks) || strings.HasPrefix(strings.TrimLeft(line, " "), firstEntry)
}

func holdsAny(line string, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) })
}
