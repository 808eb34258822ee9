package tap

import (
	"fmt"

	"runparity/adapters/result"
)

// numbering checks the points of one level against each other and against its plan.
type numbering struct {
	count    int
	numbered bool
	highest  int
	inOrder  int          // points 1 to inOrder came in order
	others   map[int]bool // the numbers of the rest

	plan     int
	planLine int
	planned  bool
	planLast bool // the plan came after points
	skipsAll bool

	// loose holds lines such as a bare "ok", which are points only if the next number or the plan leaves room for them.
	loose []point
}

// record counts a point, and returns what is wrong with its number, if anything.
func (n *numbering) record(point point, version int) string {
	n.count++
	number := n.count
	if point.numbered {
		number, n.numbered = point.number, true
	}
	n.highest = max(n.highest, number)
	if number == n.inOrder+1 && n.others == nil {
		n.inOrder++
		return ""
	}
	if number == 0 {
		return "a test has the number 0"
	}
	if number <= n.inOrder || n.others[number] {
		return fmt.Sprintf("test number %d is used twice", number)
	}
	first := n.others == nil
	if first {
		n.others = map[int]bool{}
	}
	n.others[number] = true
	// Only TAP 14 allows any order.
	if first && version < 14 {
		return fmt.Sprintf("test number %d comes where %d is due", number, n.count)
	}
	return ""
}

func (n *numbering) planFault() string {
	switch {
	case !n.planned:
		return ""
	case n.count != n.plan:
		return fmt.Sprintf("the plan is 1..%d, but %d ran", n.plan, n.count)
	case n.highest > n.plan:
		return fmt.Sprintf("the plan is 1..%d, but a test has the number %d", n.plan, n.highest)
	default:
		return ""
	}
}

func (p *parser) plan(indent int, plan plan) {
	if indent > p.inner().indent && (indent < 2 || p.finished() && !p.last.braced || !p.descend(indent)) {
		return
	}
	at := p.levelAt(indent)
	if at < 0 || p.node && at < len(p.levels)-1 {
		return
	}
	p.settle()
	// Node passes on the plans of single files, so only its last plan is the run's.
	if at == 0 && (p.node && p.finished() || !p.node && p.levels[0].planned || !p.opened && p.summary.Decisive()) {
		p.nextDocument()
	}
	p.unwind(at)
	level := p.levels[at]
	if at > 0 && level.planned {
		p.doubt(result.Damaged, p.line, "a subtest has a second plan")
	}
	p.admitLoose(level, plan.count-level.count)
	level.plan, level.planLine, level.planned = plan.count, p.line, true
	level.planLast, level.skipsAll = level.count > 0, plan.count == 0 && plan.comment != ""
	p.opened = true
	p.forgetSummary()
}

// admitLoose makes points of the loose lines if there is room for exactly them. A failure is always believed.
func (p *parser) admitLoose(level *level, room int) {
	loose := level.loose
	level.loose = nil
	for _, point := range loose {
		if room == len(loose) || !point.ok {
			p.admit(level, point, nil)
			p.settle()
		}
	}
}
