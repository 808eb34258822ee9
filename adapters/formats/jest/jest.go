// Package jest reads Jest's console, and the JSON report that Jest and Vitest share.
package jest

import (
	"strings"

	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// suiteFailure heads the error of a file that did not load, or whose afterAll hook threw.
const suiteFailure = "Test suite failed to run"

const obsoleteSnapshots = "snapshots are obsolete"

// shapeOf reads an error as the console shows it, which drops the class of a plain Error.
func shapeOf(text string) result.Shape {
	var shape result.Shape
	shape.Message, shape.Trace = jserror.Split(strings.TrimPrefix(text, "Error: "))
	shape.Expected, shape.Actual = jserror.Values(shape.Message)
	return shape
}
