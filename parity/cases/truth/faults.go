package truth

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/result"
)

// Faults lists the ways in which a report differs from the truth.
func (e *Expect) Faults(report *result.Report) []string {
	var faults []string
	if e.Verdict != "" && report.Verdict() != e.Verdict {
		faults = append(faults, fmt.Sprintf("the verdict is %s, not %s", report.Verdict(), e.Verdict))
	}
	if e.Trusted != nil && report.Trusted() != *e.Trusted {
		faults = append(faults, fmt.Sprintf("trusted is %t %q", report.Trusted(), report.Reasons()))
	}
	for _, status := range result.Statuses {
		if want, stated := e.Counts[status.String()]; stated && report.Counts.Of(status) != want {
			faults = append(faults, fmt.Sprintf("%d %s, not %d", report.Counts.Of(status), status, want))
		}
	}
	if e.Tests != nil {
		faults = append(faults, testFaults(e.Tests, report.Tests)...)
	}
	return faults
}

func testFaults(wanted []Test, tests []*result.Test) []string {
	left := map[string][]*result.Test{}
	for _, test := range tests {
		left[test.Name] = append(left[test.Name], test)
	}
	// Among namesakes, the most demanding picks first.
	wanted = slices.Clone(wanted)
	slices.SortStableFunc(wanted, func(a, b Test) int { return cmp.Compare(b.demands(), a.demands()) })
	var faults []string
	for _, want := range wanted {
		if at := slices.IndexFunc(left[want.Name], want.matches); at >= 0 {
			left[want.Name] = slices.Delete(left[want.Name], at, at+1)
		} else {
			faults = append(faults, fmt.Sprintf("no %s test %q with the expected details", want.Status, want.Name))
		}
	}
	for _, test := range tests {
		if test.Name != "" && slices.Contains(left[test.Name], test) {
			faults = append(faults, fmt.Sprintf("unexpected %s test %q %+q", test.Status, test.Name, test.Shape()))
		}
	}
	return faults
}

// matches reports whether test has everything that the truth states, whatever its name.
func (t Test) matches(test *result.Test) bool {
	for _, field := range result.Fields {
		if agrees, stated := t.Judge(field, test.Shape()); stated && !agrees {
			return false
		}
	}
	return test.Status == t.Status && (t.Flaky == nil || *t.Flaky == test.Flaky)
}

func (t Test) demands() int {
	count := len(t.Detail)
	for _, stated := range []bool{t.Expected != nil, t.Actual != nil, t.Description != nil, t.Flaky != nil} {
		if stated {
			count++
		}
	}
	return count
}
