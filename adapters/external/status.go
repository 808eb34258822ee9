package external

import (
	"cmp"
	"strings"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
)

// statusWords holds the usual spellings, as plainKey leaves them.
var statusWords = map[result.Status]string{
	result.Passed: "passed pass passes passing ok success successes successful succeeded xpass xpassed flaky ✓ ✔",
	result.Failed: "failed fail fails failing failure failures notok error errors errored timeout timedout " +
		"cancelled canceled crash crashed broken panic ✗ ✖ ×",
	result.Skipped: "skipped skip skips ignored ignore disabled",
	result.Pending: "pending todo xfail xfailed expectedfailure expectedfailures",
}

var statusByWord = func() map[string]result.Status {
	byWord := map[string]result.Status{}
	for status, words := range statusWords {
		for _, word := range strings.Fields(words) {
			byWord[word] = status
		}
	}
	return byWord
}()

// plainKey makes "not ok", "NOT_OK" and "notOk" the same.
func plainKey(word string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return r
	}, word))
}

// StatusOf returns Other for a word that it does not know. An enum may print as TestStatus.PASSED.
func StatusOf(word string) result.Status {
	return statusByWord[plainKey(word[strings.LastIndexByte(word, '.')+1:])]
}

func (r Reading) statusOf(word string) result.Status { return cmp.Or(StatusOf(word), r.Words[word]) }

// setStatus reads a word or a truth value, and keeps a word that it does not know.
func (r Reading) setStatus(test *result.Test, value any) bool {
	switch value := value.(type) {
	case bool:
		test.Status = result.Failed
		if value {
			test.Status = result.Passed
		}
	case string:
		test.Status = r.statusOf(value)
		if test.Status == result.Other {
			test.Edit().RawStatus = value
		}
	case jsonvalue.Number:
		return r.Words != nil && r.setStatus(test, jsonvalue.Text(value))
	default:
		return false
	}
	return true
}
