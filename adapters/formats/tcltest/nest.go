package tcltest

const (
	// A pass that answers no start is held in case the start was the look-alike, but not past this many marks.
	maxHeldPasses = 1 << 16
	// How many marks a body may print after a look-alike of its own outcome.
	maxProvisional = 64
)

// nest drops what a test prints between its start and its outcome: false
// results, and nested tests, which tcltest does not count. Until the outcome
// comes those marks are held, since they are real if the test died or if the
// run does not name its passes.
type nest struct {
	run         run
	outer       string         // the test that started first, while open is not empty
	last        string         // the test that started last
	open        map[string]int // how many marks were held after each start without an outcome
	held        []mark
	provisional []mark // the last test's pass or skip, which its body may have printed, and the marks since
	sawStart    bool
	namesPasses bool // a start was answered by a pass
}

// innermost names the test that is running, if the output says.
func (n *nest) innermost() string {
	if _, running := n.open[n.last]; running || len(n.open) == 0 {
		return n.last
	}
	return n.outer
}

// idle also holds after a summary that waits for a pass which may never be printed.
func (n *nest) idle() bool {
	if len(n.provisional) > 0 {
		return endsIn(n.provisional, summarised) && !n.run.inSuite
	}
	if len(n.open) == 0 {
		return !n.run.open
	}
	return !n.namesPasses && endsIn(n.held, summarised)
}

func endsIn(marks []mark, kind markKind) bool {
	return len(marks) > 0 && marks[len(marks)-1].kind == kind
}

func (n *nest) add(m mark) {
	if len(n.provisional) > 0 && n.revises(m) {
		return
	}
	if len(n.open) > 0 && n.outlived(m) {
		n.flush(true)
	}
	switch {
	case m.kind == started:
		n.start(m)
	case len(n.open) == 0:
		n.forward(m)
	case m.kind == filesCounted && n.idle():
		n.flush(true)
	case n.answers(m):
		n.answer(m)
	case m.kind == passed && len(n.held) > maxHeldPasses:
	default:
		n.held = append(n.held, m)
	}
}

// outlived reports whether m shows that the open tests will never have an outcome.
func (n *nest) outlived(m mark) bool {
	switch m.kind {
	case suiteEnded:
		return n.run.inSuite
	case fileOpened:
		return endsIn(n.held, fileErred)
	case started, suiteOpened, suiteDescended:
		return n.idle()
	default:
		return false
	}
}

func (n *nest) start(m mark) {
	if len(n.open) == 0 {
		if n.open == nil {
			n.open = map[string]int{}
		}
		n.outer = m.text
		n.forward(m)
	} else {
		n.held = append(n.held, m)
	}
	n.open[m.text], n.last, n.sawStart = len(n.held), m.text, true
}

// answers reports whether m is the outcome of an open test, and not of a namesake that never started.
func (n *nest) answers(m mark) bool {
	at, open := n.open[m.text]
	// A skip has no start, unless the body asks for it: where passes are silent, a later one is a namesake's.
	return open && m.isOutcome() && !m.unstarted && (m.kind != skipped || n.namesPasses || at == len(n.held))
}

func (n *nest) answer(m mark) {
	at := n.open[m.text]
	for _, inner := range n.held[at:] {
		if inner.kind == started && n.open[inner.text] > at {
			delete(n.open, inner.text)
		}
	}
	n.held = n.held[:at]
	n.namesPasses = n.namesPasses || m.kind == passed
	if at == 0 {
		clear(n.open)
		n.conclude(m)
		return
	}
	n.held = append(n.held, m)
	if m.text == n.outer {
		n.open[m.text] = 0
	} else {
		delete(n.open, m.text)
	}
}

func (n *nest) conclude(outcome mark) {
	if n.provisional = n.provisional[:0]; outcome.kind == failed {
		n.forward(outcome)
	} else {
		n.provisional = append(n.provisional, outcome)
	}
}

// revises reports whether it took m. A second outcome with no second start shows that the first was output.
func (n *nest) revises(m mark) bool {
	switch {
	case m.text == n.provisional[0].text && (m.kind == passed || m.kind == failed && !m.unstarted):
		n.conclude(m)
	case (m.kind == passed || m.kind == skipped || m.kind == summarised) && !endsIn(n.provisional, summarised) && len(n.provisional) < maxProvisional:
		n.provisional = append(n.provisional, m)
	default:
		n.confirm()
		return false
	}
	return true
}

func (n *nest) confirm() {
	for _, m := range n.provisional {
		n.forward(m)
	}
	n.provisional = n.provisional[:0]
}

// flush passes on what was held, as real.
func (n *nest) flush(ranOn bool) {
	held, namesPasses := n.held, n.namesPasses
	n.held, n.open = nil, nil
	// Passes that answer no start show that the run prints none: what looked like one was output.
	stray := false
	for _, m := range held {
		stray = stray || ranOn && !namesPasses && m.kind == passed
	}
	if stray {
		n.run.running = nil
	}
	n.run.abandoned = namesPasses
	for _, m := range held {
		if m.kind == started {
			m.abandoned = namesPasses
		}
		if m.kind != started || !stray {
			n.forward(m)
		}
	}
}

func (n *nest) forward(m mark) {
	n.run.add(m)
	if !n.run.open {
		n.last, n.sawStart, n.namesPasses = "", false, false
	}
}

func (n *nest) end() {
	n.confirm()
	if len(n.open) > 0 {
		n.flush(n.idle())
	}
	n.run.cut()
}
