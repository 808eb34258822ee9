package jserror

import (
	"regexp"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// LateCrash finds the error of a timer that outlived its test, which ends Node just after a green summary.
//
//	/home/dev/project/pump.test.js:6
//	    throw Error('late');
//	    ^
//
//	Error: late
//	    at listOnTimeout (node:internal/timers:585:17)
//
//	Node.js v22.22.3
type LateCrash struct {
	watching bool
	text     lines.Text
}

var crashPlace = regexp.MustCompile(`^(?:/|file:|node:|[A-Z]:\\).*:\d+$`)

// Watch says that a summary has just ended.
func (c *LateCrash) Watch() { *c = LateCrash{watching: true} }

// Line takes the lines after it, and returns the error at the last. A crash that other text precedes is some other program's.
func (c *LateCrash) Line(text string) (failure result.RunError, found bool) {
	switch {
	case !c.watching || text == "" && c.text.Empty():
	case c.text.Empty() && !crashPlace.MatchString(text):
		c.watching = false
	case strings.HasPrefix(text, "Node.js v"):
		var shape result.Shape
		_, thrown, _ := strings.Cut(c.text.String(), "^\n")
		shape.Message, shape.Trace = Split(strings.TrimSpace(thrown))
		*c = LateCrash{}
		return RunError("after the tests", "", shape), true
	default:
		c.text.AddString(text)
	}
	return result.RunError{}, false
}
