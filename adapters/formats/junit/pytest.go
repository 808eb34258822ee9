package junit

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

func pythonFile(module string) string { return strings.ReplaceAll(module, ".", "/") + ".py" }

// pythonPath returns the file and the classes, which only their capitals tell from modules.
func pythonPath(classname string) []string {
	parts := strings.Split(classname, ".")
	classes := len(parts)
	for ; classes > 1; classes-- {
		if first, _ := utf8.DecodeRuneInString(parts[classes-1]); !unicode.IsUpper(first) {
			break
		}
	}
	return slices.Replace(parts, 0, classes, pythonFile(strings.Join(parts[:classes], ".")))
}

// adaptPytest rebuilds the node id, which pytest 9.1 flattens:
//
//	<testcase classname="tests.test_ledger.TestAudit" name="test_trail">
func adaptPytest(e *entry, in *scope) {
	test := e.test
	if test.Line > 0 {
		test.Line++ // pytest counts from 0
	}
	if e.classname == "" {
		test.File = cmp.Or(test.File, pythonFile(test.Name))
		test.Name = test.File
		return
	}
	if in.class != e.classname {
		in.class, in.classPath = e.classname, pythonPath(e.classname)
	}
	// The file attribute of an inherited test names the base class's file, not that of the node id.
	test.Suite, test.File = in.classPath, in.classPath[0]
	test.ID = test.Joined("::")
	test.Name = test.ID[len(test.ID)-len(test.Name):]
	if test.Status == result.Pending {
		test.Edit().RawStatus = "xfail"
	}
	if test.RawStatus() == "error" {
		if _, quoted, found := strings.Cut(test.Detail.Message, ` with "`); found {
			test.Detail.Message = strings.TrimSuffix(quoted, `"`)
		}
	}
}

// mergeAttempts sets to nil each case that a later one continues, and counts them. pytest writes each failed
// attempt of pytest-rerunfailures as an empty case, and the teardown error of a failed test as a second one.
func mergeAttempts(tests []*result.Test, surplus bool) (merged int) {
	latest := map[string]int{}
	for i, test := range tests {
		if !surplus && test.Status != result.Failed {
			continue
		}
		if at, repeated := latest[test.RunnerID()]; repeated && absorb(test, tests[at]) {
			tests[at] = nil
			merged++
		}
		latest[test.RunnerID()] = i
	}
	return merged
}

// absorb never lets a later case hide an earlier failure.
func absorb(later, earlier *result.Test) bool {
	switch {
	case earlier.Status == result.Passed:
		later.Retries, later.Flaky = earlier.Retries+1, later.Status == result.Passed
	case earlier.Status == result.Failed && later.RawStatus() == "error":
		earlier.Edit().Trace = lines.Clip(earlier.Shape().Trace + "\n\n" + later.Detail.Trace)
		earlier.Span = earlier.Span.With(later.Span)
		*later = *earlier
	default:
		return false
	}
	return true
}
