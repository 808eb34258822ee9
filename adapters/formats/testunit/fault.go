package testunit

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// fault is what one section says.
type fault struct {
	kind  string
	name  string // empty for a case's startup or shutdown
	class string // empty for the test that is running
	shape result.Shape
}

const testOfClass = `\(([A-Z]\w*(?:::.*?)?|)\)`

var (
	// test: weaves (twill): fast(LoomTest::at night): dark.
	nameFirst = console.Re(`^([^A-Z](?s:.*?\S)?)` + testOfClass + `(?:: |:?$)`)
	// no wool [test_omits(LoomTest)]
	nameLast = console.Re(`(?m) \[(test(?s:.*?))` + testOfClass + `\]$`)

	// test/mill_test.rb:8:in `test_weighs'
	frame = console.Re(`^\S.*?:\d+(?::in .*)?$`)
	//   =>  8:     assert_equal 10, 9
	source = console.Re(`^  (?:=>|  ) +\d+:(?: |$)`)
	// <10> expected but was
	// <9>
	values = console.Re(`(?ms)^<(.*?)>(?:\([\w-]+\))? expected but was\n<(.*?)>(?:\([\w-]+\))?\.?(?:\n\n|\z)`)
)

// readFault takes a section from after its label. running is the test that it may be about.
func readFault(kind, text, running string) fault {
	found := fault{kind: kind}
	title := titleOf(text)
	if kind == "Omission" {
		if m := nameLast.Find(text); m != nil {
			found.name, found.class = m[1], m[2]
			text = strings.Replace(text, m[0], "", 1)
		}
	} else {
		// A name can look like one that ends sooner.
		known := ""
		if running != "" && strings.HasPrefix(title, running+"(") {
			known = running[:len(running)-1]
			title = "t" + title[len(running):]
		}
		if m := nameFirst.Find(title); m != nil {
			found.name, found.class = m[1], m[2]
			text = text[len(known)+len(m[0]):]
		}
		if known != "" {
			found.name = running
		}
	}
	if found.name == running {
		found.class = ""
	} else if found.class == "" {
		found.class = "(anonymous)"
	}
	found.shape = shapeOf(text)
	return found
}

// titleOf returns the first line of a section, and more where the name of its test goes on.
func titleOf(text string) string {
	rows := strings.SplitN(text, "\n", console.MaxNameLines+1)
	for last := range min(len(rows), console.MaxNameLines) {
		title := strings.Join(rows[:last+1], "\n")
		if strings.HasPrefix(title, "test") && nameFirst.Matches(title) {
			return title
		}
	}
	return rows[0]
}

// shapeOf sorts the lines, since a comparison has its frames first and all else its message.
func shapeOf(text string) result.Shape {
	var message, trace []string
	inTrace := false
	for i, line := range strings.Split(text, "\n") {
		switch {
		case inTrace && source.Matches(line), strings.HasPrefix(line, "::error file="):
		case i > 0 && (inTrace || trace == nil) && frame.Matches(line):
			trace, inTrace = append(trace, line), true
		case inTrace && strings.HasPrefix(line, "Cause"):
			trace = append(trace, line)
		default:
			message, inTrace = append(message, line), false
		}
	}
	shape := result.Shape{
		Message: strings.Trim(console.Dedent(strings.Join(message, "\n")), "\n"),
		Trace:   strings.Join(trace, "\n"),
	}
	if stated := values.Find(shape.Message); stated != nil {
		shape.Expected, shape.Actual = stated[1], stated[2]
	}
	return shape
}
