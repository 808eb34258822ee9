package formattest

import (
	"fmt"

	"runparity/adapters/result"
)

// Verdict is the short form of Spell: "failed: 1 passed, 1 failed, doubted".
func Verdict(report *result.Report, err error) string {
	if err != nil {
		return "unreadable"
	}
	told := fmt.Sprintf("%s: %s", report.Verdict(), report.Counts)
	if !report.Trusted() {
		told += ", doubted"
	}
	return told
}
