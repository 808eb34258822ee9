package nextest

import (
	"strings"

	"runparity/adapters/formats/cargo"
	"runparity/adapters/result"
)

// shapeOf reads a failure from the output of a test's process, less the report
// that libtest wraps around it, so that it is what cargo test shows.
func shapeOf(name, output string) result.Shape {
	output = strings.TrimPrefix(strings.TrimLeft(output, "\n"), "running 1 test\n")
	start := strings.LastIndex(output, "test "+name+" ")
	if start < 0 {
		return cargo.ShapeOf(output)
	}
	report, after, whole := strings.Cut(output[start:], "\ntest result: ")
	if !whole {
		return cargo.ShapeOf(output)
	}
	// With one thread, libtest names the test before its output.
	_, inline, _ := strings.Cut(report, " ... ")
	inline, _, _ = strings.Cut(inline, "FAILED\n\nfailures:\n")
	_, notes, _ := strings.Cut(report, "---- "+name+" stdout ----\n")
	notes, _, _ = strings.Cut(notes, "\nfailures:\n")
	_, after, _ = strings.Cut(after, "\n")
	return cargo.ShapeOf(output[:start] + inline + strings.TrimRight(after, "\n") + "\n" + notes)
}
