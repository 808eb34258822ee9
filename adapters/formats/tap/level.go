package tap

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/result"
)

const subtestIndent = 4

// level is the stream itself, or one subtest.
type level struct {
	indent    int
	path      []string // the suites of its tests; its own entry is empty until it is named
	named     bool
	nameless  bool     // it, or a level around it, is named only by its closing point
	firstHeld int      // where its tests start in parser.held
	opener    *pending // the point before its "{"
	heading   string   // of the subtest that comes next
	headed    bool
	headedAt  result.Span
	failed    bool

	numbering
}

// heading takes "# Subtest: name". TAP 14 prints it at the parent's indentation, older producers at the child's.
func (p *parser) heading(indent int, name string) {
	name = strings.Clone(name)
	if p.version > 0 {
		name = unescape(name, p.version)
	}
	if indent <= p.inner().indent {
		p.settle()
	}
	// Node 22 and 25 pass on the plan of a file that ran no test, and then report the file.
	if top := p.levels[0]; p.version == 13 && top.planned && top.plan == 0 && !top.skipsAll && !p.summary.Decisive() {
		top.planned, p.emptyFileNext = false, true
	}
	if p.finished() || !p.opened && p.summary.Red() {
		p.nextDocument()
	}
	if !p.opened {
		p.opened, p.titleLine = true, p.line
	}
	if parent := p.inner(); indent > parent.indent {
		namesItself := !parent.headed && !p.last.braced
		if namesItself {
			parent.heading, parent.headed, parent.headedAt = name, true, result.At(p.line)
		}
		if !p.descend(indent) || namesItself {
			return
		}
	}
	if at := p.levelAt(indent); at >= 0 {
		own := p.levels[at]
		own.heading, own.headed, own.headedAt = name, true, result.At(p.line)
	}
}

func (p *parser) inner() *level { return p.levels[len(p.levels)-1] }

func (p *parser) levelAt(indent int) int {
	for at, level := range slices.Backward(p.levels) {
		if level.indent == indent {
			return at
		}
	}
	return -1
}

// descend opens subtests down to indent.
func (p *parser) descend(indent int) bool {
	opener := p.takeOpener()
	p.settle()
	for parent := p.inner(); parent.indent < indent; parent = p.inner() {
		if len(p.levels) > format.MaxDepth {
			p.doubt(result.Damaged, p.line, fmt.Sprintf("subtests nest deeper than %d", format.MaxDepth))
			return false
		}
		child := &level{indent: indent, firstHeld: len(p.held), opener: opener}
		if (indent-parent.indent)%subtestIndent == 0 {
			child.indent = parent.indent + subtestIndent
		}
		name := parent.heading
		if opener != nil {
			name, opener = opener.test.Name, nil
		}
		child.path, child.named = append(slices.Clip(parent.path), name), name != ""
		child.nameless = parent.nameless || !child.named
		p.levels = append(p.levels, child)
	}
	p.opened = true
	return true
}

// ascend closes the subtests below a level, and returns the one that the level's next point sums up.
func (p *parser) ascend(at int) *level {
	if at+1 >= len(p.levels) {
		return nil
	}
	if p.levels[at+1].opener != nil {
		p.unwind(at)
		return nil
	}
	p.unwind(at + 1)
	return p.pop()
}

// unwind closes the subtests below a level, none of which gets a closing point.
func (p *parser) unwind(at int) {
	for len(p.levels) > at+1 {
		child := p.pop()
		if !p.bailed {
			p.doubt(result.Damaged, p.line, fmt.Sprintf("subtest %q is never closed", child.path[len(child.path)-1]))
		}
		if child.opener != nil {
			p.closeBraced(child)
		}
	}
}

func (p *parser) pop() *level {
	child := p.inner()
	p.admitLoose(child, child.plan-child.count)
	p.levels = p.levels[:len(p.levels)-1]
	p.forgetPragmas(child.indent)
	p.inner().failed = p.inner().failed || child.failed
	return child
}

// brace reads the lines around a buffered subtest, whose point comes first (Test2, node-tap).
//
//	ok 1 - leap years {
//	    ok 1 - 2024 is one
//	    1..1
//	}
func (p *parser) brace(indent int, text string) bool {
	switch text = strings.TrimRight(text, " "); {
	case text == "{" && p.state == afterPoint && indent == p.last.indent:
		p.last.braced = true
		return true
	case text != "}":
		return false
	}
	if p.last.braced && indent == p.last.indent {
		p.descend(indent + subtestIndent)
	}
	at := p.levelAt(indent)
	if at < 0 || at+1 == len(p.levels) || p.levels[at+1].opener == nil {
		return false
	}
	p.settle()
	p.unwind(at + 1)
	p.closeBraced(p.pop())
	return true
}

func (p *parser) takeOpener() *pending {
	p.closeNotes()
	if p.state != afterPoint || !p.last.braced {
		return nil
	}
	opener := p.last
	opener.test.Name = strings.TrimRight(strings.TrimSuffix(opener.test.Name, "{"), " ")
	p.last, p.state = pending{}, betweenPoints
	return &opener
}

func (p *parser) closeBraced(child *level) {
	p.last, p.state = *child.opener, afterPoint
	p.last.child, p.last.braced = child, false
	p.settle()
}

// sumUp applies a parent's point to its subtest, and reports whether the parent is a test of its own.
func (p *parser) sumUp(parent *result.Test, child *level) bool {
	depth := len(child.path) - 1
	for _, test := range p.held[min(child.firstHeld, len(p.held)):] {
		if !child.named && len(test.Suite) > depth {
			test.Suite[depth] = parent.Name
		}
		if parent.Status == result.Pending && test.Status == result.Failed && !p.node {
			test.Status = result.Pending
			p.counts.Failed--
			p.counts.Pending++
		}
	}
	if p.node {
		return true
	}
	switch fault := child.planFault(); {
	case parent.Status != result.Passed:
	case child.skipsAll && child.count == 0:
		// Test2 says so only in the subtest's plan.
		parent.Status = result.Skipped
	case fault != "":
		p.doubt(result.TotalsDisagree, child.planLine, fault)
	case !child.planned && !child.named:
		p.doubt(result.Damaged, p.last.line, "the indented points before this one have no plan")
	}
	return child.count == 0 || parent.Status == result.Failed && !child.failed
}

// deliver hands over a test, or holds it while an enclosing point may still name or excuse it.
func (p *parser) deliver(test *result.Test) {
	p.counts.Add(test.Status, 1)
	nested := len(p.levels) > 1
	if nested && (len(p.held) > 0 || p.inner().nameless || test.Status == result.Failed && !p.node) || !nested && len(p.held) > 0 {
		p.held = append(p.held, test)
		return
	}
	p.send(test)
}

func (p *parser) release() {
	for _, test := range p.held {
		p.send(test)
	}
	p.held = nil
}

func (p *parser) send(test *result.Test) {
	if p.prove == nil || !p.strays.await(test) {
		p.emit.Test(test)
	}
}

// Test output can look like counters, so a summary counts only if no result follows it.
func (p *parser) forgetSummary() { p.summary = nodetest.Summary{} }
