// Package formattest spells a report in one line, for the table tests of readers.
package formattest

import (
	"fmt"
	"strings"

	"runparity/adapters/result"
)

// Spell gives the format, the verdict, the totals, and the tests and errors of what adapters.Read returns.
func Spell(report *result.Report, err error) string {
	if err != nil {
		return "unreadable"
	}
	whole := fmt.Sprintf("%s %s, %d doubts: %s", report.Format, report.Verdict(), len(report.Doubts), report.Counts)
	told := []string{whole}
	for _, test := range report.Tests {
		one := fmt.Sprint(test.FullName(), " ", test.Status, " ", test.Failure().Message)
		told = append(told, strings.TrimSpace(one))
	}
	for _, failure := range report.Errors {
		told = append(told, "error "+failure.String())
	}
	return strings.Join(told, "; ")
}
