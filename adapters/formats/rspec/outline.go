package rspec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

// maxOutline bounds what is kept of indented text that may never turn out to be RSpec's.
const maxOutline = 1 << 20

// outline reads what comes before RSpec's lists. The documentation format marks
// neither groups nor passing examples: an example is a line with nothing under it.
//
//	Library
//	  opens at nine
//	  with an overdue book
//	    charges a fine (FAILED - 1)
//	    works by phone (PENDING: no phone line)
type outline struct {
	examples []outlined
	groups   []*group // that are open, outermost first
	root     string   // a line at the margin, which is a group if an indented one follows
	last     string   // the latest indented line, which is a group if a deeper one follows
	hasLast  bool
	lastAt   int
	blank    bool // the line before was empty
	fresh    bool // the latest text belongs to the outline
	hidden   int  // lines that may be examples but have no place in it
	marked   result.Counts
	headless bool // the log has lost its top
	tooDeep  bool

	progress
}

type outlined struct {
	test   *result.Test
	group  *group
	number int // of its failure
	listed *entry
}

type group struct {
	parent *group
	name   string
	quoted bool // a string, however much it looks like a class
	suite  []string
}

var constant = regexp.MustCompile(`^[A-Z]\w*(?:::[A-Z]\w*)*$`)

// description joins the groups. RSpec puts no space between a class and "#method",
// and the outline does not tell a class from a string that looks like one.
func (g *group) description() string {
	if g.parent == nil {
		return g.name
	}
	separator := " "
	if strings.HasPrefix(g.name, "#") || strings.HasPrefix(g.name, ".") || strings.HasPrefix(g.name, "::") {
		if !g.parent.quoted && constant.MatchString(g.parent.name) {
			separator = ""
		}
	}
	return g.parent.description() + separator + g.name
}

func (g *group) suites() []string {
	if g == nil {
		return nil
	}
	if g.suite == nil {
		g.suite = suiteOf(g.description(), "")
	}
	return g.suite
}

// learn takes the spelling of the groups from the full description of an example in them.
func (g *group) learn(full string) {
	for ; g != nil && g.parent != nil; g = g.parent {
		if strings.Contains(full, g.parent.name+" "+g.name) && g.name != "" && strings.ContainsAny(g.name[:1], "#.:") {
			g.parent.quoted = true
		}
	}
}

// cutMark reads "name (FAILED - 1)" and "name (PENDING: reason)".
func cutMark(text string) (name string, status result.Status, number int) {
	if at := strings.LastIndex(text, " (FAILED - "); at >= 0 {
		digits, closed := strings.CutSuffix(text[at+len(" (FAILED - "):], ")")
		if number, err := strconv.Atoi(digits); err == nil && closed {
			return text[:at], result.Failed, number
		}
	}
	if name, _, found := strings.Cut(text, " (PENDING: "); found {
		return name, result.Pending, 0
	}
	return text, result.Passed, 0
}

func (o *outline) line(text string, number int) {
	afterBlank := o.blank
	if o.blank = text == ""; o.blank {
		return
	}
	name := strings.TrimLeft(text, " ")
	indent := len(text) - len(name)
	depth := indent / 2
	o.count(text)
	_, status, _ := cutMark(text)
	switch {
	case indent == 0 && status == result.Passed:
		// Only a top-level group follows a blank line.
		if o.fresh = false; strings.Contains(text, "  ") {
			o.hidden++
		}
		if afterBlank || len(o.groups) == 0 && o.root == "" {
			o.root = text
		}
	case o.root != "" && indent == 2:
		o.flush()
		o.groups, o.root = append(o.groups[:0], &group{name: strings.Clone(o.root)}), ""
		o.add(name, number)
	case indent%2 == 0 && depth == len(o.groups)+1 && o.hasLast && depth <= format.MaxDepth:
		o.groups, o.hasLast = append(o.groups, &group{parent: o.innermost(), name: strings.Clone(o.last)}), false
		o.add(name, number)
	case indent%2 == 0 && depth >= 1 && depth <= len(o.groups):
		o.flush()
		o.groups = o.groups[:depth]
		o.add(name, number)
	case status != result.Passed:
		// Output without a line feed is glued to the indentation.
		if _, after, found := strings.Cut(name, "  "); found && indent == 0 {
			name = strings.TrimLeft(after, " ")
		}
		o.flush()
		o.add(name, number)
	default:
		o.headless = o.headless || len(o.groups) == 0
		o.tooDeep = o.tooDeep || depth > format.MaxDepth && len(o.groups) == format.MaxDepth
		o.hidden++
	}
}

func (o *outline) innermost() *group {
	if len(o.groups) == 0 {
		return nil
	}
	return o.groups[len(o.groups)-1]
}

func (o *outline) add(text string, line int) {
	o.last, o.lastAt, o.hasLast, o.fresh, o.root = text, line, true, true, ""
	if _, status, _ := cutMark(text); status != result.Passed {
		o.marked.Add(status, 1)
		o.flush()
	}
}

// flush takes the latest line for an example.
func (o *outline) flush() {
	if !o.hasLast {
		return
	}
	o.hasLast = false
	name, status, number := cutMark(o.last)
	// A message of RSpec's own begins with a line of mere indentation.
	if o.last == "" {
		return
	}
	if status == result.Passed && len(o.examples) >= maxOutline {
		o.hidden++
		return
	}
	test := &result.Test{Name: strings.Clone(name), Status: status, Span: result.At(o.lastAt)}
	if status == result.Pending {
		test.Detail = pendingReason(strings.TrimSuffix(o.last[len(name)+len(" (PENDING: "):], ")"))
	}
	o.examples = append(o.examples, outlined{test: test, group: o.innermost(), number: number})
}

// joinNames makes one example of the lines of a name that has several. Only the lists show that it has.
func (o *outline) joinNames() {
	joined := o.examples[:0]
	for _, example := range o.examples {
		for at := max(0, len(joined)-maxTitleLines); at < len(joined) && example.listed != nil; at++ {
			if name, opens := joined[at].opens(example); opens {
				example.test.Name, example.group = name, joined[at].group
				example.test.Span = example.test.Span.With(joined[at].test.Span)
				joined = joined[:at]
			}
		}
		joined = append(joined, example)
	}
	o.examples = joined
}

// opens returns the whole name of a later example, if what looks like a pass is its first line.
func (e outlined) opens(later outlined) (name string, found bool) {
	rows := strings.Split(later.listed.full, "\n")
	first := len(rows) - 1 - int(later.test.Span.First-e.test.Span.First)
	isAbove := e.test.Status == result.Passed && first >= 0 && first < len(rows)-1
	if !isAbove || !strings.HasSuffix(rows[first], e.test.Name) {
		return "", false
	}
	return e.test.Name + "\n" + strings.Join(rows[first+1:], "\n"), true
}

// settle drops what cannot be the outline of a run with these totals: all of it
// in the progress format, and any indented text that came before the run.
func (o *outline) settle(stated result.Counts) {
	o.flush()
	surplus := len(o.examples) - stated.Total()
	if o.marked.Total() == 0 && (o.dots.Total() > 0 && (surplus != 0 || o.dots == stated) || surplus != 0 && !o.fresh || stated.Passed < stated.Total()) {
		o.examples = nil
		return
	}
	if surplus > 0 && surplus < len(o.examples) && o.examples[surplus].group.top() != o.examples[surplus-1].group.top() &&
		!slices.ContainsFunc(o.examples[:surplus], func(e outlined) bool { return e.test.Status != result.Passed }) {
		o.examples = o.examples[surplus:]
	}
}

func (g *group) top() *group {
	for g != nil && g.parent != nil {
		g = g.parent
	}
	return g
}
