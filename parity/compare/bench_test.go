package compare_test

import (
	"fmt"
	"testing"

	"runparity/adapters/result"
	"runparity/parity/compare"
)

func BenchmarkReports(b *testing.B) {
	for _, names := range []string{"distinct", "one"} {
		for _, size := range []int{10_000, 100_000} {
			build := func(failEvery int) *result.Report {
				tests := make([]*result.Test, size)
				for i := range tests {
					file := fmt.Sprint(i/200, ".js")
					tests[i] = &result.Test{Name: "same", Suite: []string{"suite"}, File: file, Status: result.Passed}
					if names == "distinct" {
						tests[i].Name = fmt.Sprint("case ", i)
					}
					if i%failEvery == 0 {
						tests[i].Status = result.Failed
						tests[i].Edit().Message = fmt.Sprintf("took %dms\n    at pay (/app/shop.js:3:9)", i+failEvery)
					}
				}
				return &result.Report{Tests: tests, Counts: result.Tally(tests), SummaryDetected: true}
			}
			before, after := build(50), build(40)
			b.Run(fmt.Sprint(names, "/", size), func(b *testing.B) {
				for b.Loop() {
					compare.Reports(before, after, compare.Options{Executions: true})
				}
			})
		}
	}
}
