package maven

import (
	"cmp"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

var (
	// fits[1: 4.1 (m)](ferry.LaneTest)    JUnit 4 and TestNG, before Surefire 3
	classLast = console.Re(`(?s)^(.+)\(([\w$.]+)\)$`)
	// ferry.LaneTest.fits(double)[1]    Surefire 3
	classFirst = console.Re(`(?s)^((?:[\w$]+\.)*[\w$]+)\.([\w$<].*)$`)

	frame     = console.Re(`^\tat |^ +at \S+\(`)
	logged    = console.Re(`^` + level + `|^\[INFO\]$`)
	exception = console.Re(`^[\w$.]+: ?\n?`)
)

// named reads a test's description. Surefire 2 leaves the class out under JUnit 5, and a hook has only its class.
func (r *reader) named(description string) result.Test {
	class, name := r.class, description
	last, first := classLast.Find(description), classFirst.Find(description)
	switch {
	case description == r.class:
	case last != nil && (last[2] == r.class || r.isClass(last[2], first != nil)):
		class, name = last[2], strings.TrimPrefix(last[1], last[2]+".")
	case strings.HasPrefix(description, r.class+"."):
		name = description[len(r.class)+1:]
	case first != nil:
		class, name = first[1], first[2]
	}
	test := result.Test{Name: name, ID: name}
	if class != "" {
		test.Suite, test.ID = []string{class}, class+"#"+name
	}
	// TestNG runs all classes as one set, which the XML report has as their suite.
	if r.class == "TestSuite" && class != r.class {
		test.Suite = []string{r.class, class}
	}
	return test
}

// isClass tells a class in brackets from the type of a parameter, which has no package.
func (r *reader) isClass(text string, classStandsFirst bool) bool {
	return strings.Contains(text, ".") || r.classes[text] || !classStandsFirst && !qualified.Matches(r.class)
}

// shape reads a stack trace. Another module may have logged after it.
func shape(text string) result.Shape {
	head, frames := console.CutAt(text, frame)
	if frames == "" {
		head, _ = console.CutAt(text, logged)
		text = head
	} else if last := strings.LastIndex(text, "\n\tat "); last >= 0 {
		tail, _, _ := strings.Cut(text[last:], "\n\n")
		text = text[:last+len(tail)]
	}
	message := head
	if class := exception.Find(head); class != nil {
		message = cmp.Or(head[len(class[0]):], head)
	}
	return result.Shape{Message: message, Trace: text}
}

// took reads seconds, in which Surefire 2 groups the thousands.
func took(test *console.Test, seconds string) {
	if strings.Contains(seconds, ".") {
		seconds = strings.ReplaceAll(seconds, ",", "")
	}
	console.Match{seconds}.Time(test, 0, "s")
}
