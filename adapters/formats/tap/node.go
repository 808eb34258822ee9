package tap

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/formats/nodetest"
)

const yamlIndent = 2

// isUnannounced reports whether a point of Node's lacks its heading. Without
// isolation, what tests print is not escaped, so such a point counts only if YAML follows.
func (p *parser) isUnannounced(indent int, point point) bool {
	if !p.node || p.finished() {
		return false
	}
	at := p.levelAt(indent)
	if at < 0 || !p.levels[at].headed {
		return true
	}
	name, _, _ := cutDirective(point.text)
	return unescape(name, 13) != strings.TrimRight(p.levels[at].heading, " \t")
}

// readNodeFields reads a failure of node --test (20 to 25).
//
//	location: '/home/dev/project/test/basket.test.mjs:7:5'
//	failureType: 'testCodeFailure'
//	error: 'printer is missing'
//	name: 'TypeError'
//	expected: 2000
//	actual: 1999
//	stack: |-
//	  TestContext.<anonymous> (file:///home/dev/project/test/basket.test.mjs:7:42)
func (p *parser) readNodeFields(all fields) {
	// An Error among the values spills its own keys after "actual", and before the real stack.
	own := all
	if at := slices.IndexFunc(all, func(f field) bool { return f.key == "expected" || f.key == "actual" }); at >= 0 {
		own = all[:at]
	}
	failure := nodetest.Failure{
		Message: own.get("error").nodeText(), Name: own.get("name").nodeText(),
		Expected: all.get("expected").nodeValue(), Actual: all.get("actual").nodeValue(),
	}
	if last := len(all) - 1; last >= 0 && all[last].key == "stack" {
		failure.Name, failure.Frames = cmp.Or(failure.Name, "Error"), strings.Split(all[last].nodeText(), "\n")
	}
	if failure.Message == nodetest.FileFailed {
		if crash, ok := p.output.Crash(); ok {
			failure, p.last.test.Span = crash, crash.Span.Near(p.last.test.Span)
		}
	}
	kind := own.get("failureType").nodeText()
	p.last.inherited = kind == "cancelledByParent" || kind == "subtestsFailed" && p.last.child != nil && p.last.child.failed
	test := p.last.test
	test.Edit().Shape = failure.Shape()
	test.Detail.Message = strings.Clone(test.Detail.Message)
	test.File, test.Line = nodetest.Location(own.get("location").nodeText())
}

// nodeText reads a string, which Node writes as a JavaScript literal or, with its blank lines, as a block.
func (f field) nodeText() string {
	if f.inline == "|-" {
		rows := make([]string, len(f.below))
		for i, row := range f.below {
			rows[i] = strings.TrimPrefix(row, "  ")
		}
		return strings.Join(rows, "\n")
	}
	if text, ok := nodetest.Unquote(f.inline); ok {
		return text
	}
	return f.inline
}

func (f field) nodeValue() nodetest.Value {
	switch f.inline {
	case "|-":
		return nodetest.String(f.nodeText())
	case "~":
		return nodetest.Inspected("null")
	default:
		return nodetest.Inspected(strings.Clone(f.inline))
	}
}
