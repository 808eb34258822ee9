package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/parity/stored"
)

// Places among the sections.
const (
	flakySection       = 5
	quarantinedSection = 7
)

// sections words each list.
func (d *Digest) sections() []*section {
	isNew := func(f Failure) bool { return f.New }
	failures := func(heading, noun string, all []Failure, word func([]Failure) entry) *section {
		return sectionOf(heading, noun, all, func(f Failure) int { return f.Group }, word)
	}
	gaps := &section{heading: "Incomplete", noun: "incomplete"}
	for _, gap := range d.Incomplete {
		gaps.entries = append(gaps.entries, entry{
			tone: view.Bad, badge: "incomplete", title: terminal.Shorten(oneLine(gap.Why), mostBytes-len("…")), next: gap.Next,
			aside: joined(d.labelOf(gap.Label), terminal.List(gap.Where, mostNamed)),
			links: view.Line{view.Link(fmt.Sprint("Run ", gap.Run), view.RunAddress(gap.Run))},
		})
	}
	return []*section{
		gaps,
		failures("New failures", "newly failing", only(d.Failing, isNew), d.failing),
		failures("Still failing", "still failing", slices.DeleteFunc(slices.Clone(d.Failing), isNew), d.failing),
		failures("Silenced, not fixed", "silenced", d.Silenced, d.silenced),
		failures("Fixed", "fixed", d.Fixed, d.fixed),
		flakySection: sectionOf("Flaky", "flaky", d.otherFlakes(), func(f Flake) int { return f.Group }, d.flaky),
		sectionOf("Slower", "slower", d.Slower, func(s Slowdown) int { return s.group }, d.slower),
		quarantinedSection: sectionOf("Quarantined", "quarantined", d.Quarantined,
			func(q Quarantined) int { return q.Group }, d.quarantined),
	}
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

// listed is a Failure, Flake, Slowdown or Quarantined.
type listed interface{ test() Test }

func (t Test) test() Test { return t }

func (t Test) links() view.Line {
	if t.run == 0 {
		return nil
	}
	return view.Line{
		view.Link("History of the test", view.TestAddress(t.Suite, t.Name)),
		view.Link(fmt.Sprint("In run ", t.run), view.ResultAddress(t.run, t.name().String())),
	}
}

// sectionOf has an entry for each group. Those of group 0 are parents, for which their subtests stand.
func sectionOf[T listed](heading, noun string, all []T, groupOf func(T) int, word func([]T) entry) *section {
	var groups [][]T
	places := map[int]int{}
	for _, one := range all {
		group := groupOf(one)
		if group == 0 {
			continue
		} else if _, met := places[group]; !met {
			places[group], groups = len(groups), append(groups, nil)
		}
		groups[places[group]] = append(groups[places[group]], one)
	}
	s := &section{heading: heading, noun: noun}
	for _, members := range groups {
		e, first := word(members), members[0].test()
		e.title, e.next = titleOf(first.name()), first.Next
		e.links = first.links()
		if len(members) > 1 {
			e.title += fmt.Sprintf(" and %d more", len(members)-1)
			for _, member := range members {
				e.members = append(e.members, member.test().name().String())
			}
		}
		s.entries, s.count = append(s.entries, e), s.count+len(members)
	}
	return s
}

// labelOf names a label where there are several.
func (d *Digest) labelOf(label string) string {
	if len(d.Nights) == 1 {
		return ""
	}
	return cmp.Or(label, "no label")
}

func (d *Digest) failing(members []Failure) entry {
	f := members[0]
	e := entry{tone: view.Bad, badge: "failing", detail: f.Cause}
	var age, blame, cells string
	if f.New {
		e.badge = "new"
	} else {
		age = terminal.Count(f.Nights, "night") + ", since " + stored.LocalTime(f.Since)
	}
	switch {
	case f.bySeed:
		blame = "it may follow the seed"
	case f.Flaky:
		blame = "a known flake"
	case f.Good != "" && f.Bad != "" && f.Good != f.Bad:
		blame = "commits " + stored.ShortCommit(f.Good, false) + ".." + stored.ShortCommit(f.Bad, false)
	case f.Good != "" && f.Good == f.Bad:
		blame = "it passed at this commit before"
	case !f.hasPassed:
		blame = "no pass is stored"
	}
	if f.someCells && len(f.Cells) > 0 {
		cells = "in " + terminal.List(f.Cells, mostNamed)
	}
	e.aside = joined(d.labelOf(f.Label), age, blame, cells, otherMessages(members), f.relapses())
	if f.Tonight != "" {
		e.aside += "; " + f.Tonight + " tonight"
	}
	return e
}

// otherMessages is for the rows of a table, of which an entry shows the first.
func otherMessages(members []Failure) string {
	messages := map[string]bool{}
	for _, member := range members {
		messages[member.Cause] = true
	}
	if len(messages) == 1 {
		return ""
	}
	return fmt.Sprintf("the first of %d messages", len(messages))
}

// relapses is the only hint at a flake where no two runs share their sources.
func (f Failure) relapses() string {
	if f.Earlier == 0 || f.Flaky {
		return ""
	}
	return "it failed and recovered " + terminal.Count(f.Earlier, "time") + " before, so it may be flaky"
}

func (d *Digest) silenced(members []Failure) entry {
	f := members[0]
	aside := joined(d.labelOf(f.Label), fmt.Sprintf("failed in run %d, and has not passed since", f.Run))
	return entry{tone: view.Warn, badge: f.Tonight, aside: aside}
}

func (d *Digest) fixed(members []Failure) entry {
	f := members[0]
	aside := joined(d.labelOf(f.Label), "after "+terminal.Count(f.Nights, "night"), f.relapses())
	return entry{tone: view.Good, badge: "fixed", aside: aside}
}

// otherFlakes leaves out those that are listed as failing or as quarantined.
func (d *Digest) otherFlakes() []Flake {
	type key struct{ label, name string }
	failing := map[key]bool{}
	for _, f := range d.Failing {
		failing[key{f.Label, f.name().String()}] = true
	}
	return only(d.Flaky, func(f Flake) bool { return !f.Quarantined && !failing[key{f.Label, f.name().String()}] })
}

func (d *Digest) flaky(members []Flake) entry {
	f := members[0]
	record := fmt.Sprintf("failed %d of %s", f.Failures, terminal.Count(f.Runs, "run"))
	if f.Retried > 0 {
		record += fmt.Sprintf(", and passed %d on a retry", f.Retried)
	}
	cost := ""
	if f.CostMS > 0 {
		cost = "cost " + duration(f.CostMS)
	}
	return entry{tone: view.Warn, badge: "flaky", aside: joined(d.labelOf(f.Label), record, cost), detail: f.Cause}
}

func (d *Digest) slower(members []Slowdown) entry {
	s := members[0]
	rise := fmt.Sprintf("from %s to %s over %d nights", duration(s.BeforeMS), duration(s.NowMS), s.Nights)
	return entry{tone: view.Warn, badge: "slower", aside: joined(d.labelOf(s.Label), rise)}
}

func duration(milliseconds int64) string {
	return terminal.Roughly(time.Duration(milliseconds) * time.Millisecond)
}

func (d *Digest) quarantined(members []Quarantined) entry {
	q := members[0]
	e := entry{tone: view.Warn, badge: "allowed"}
	passes := "passed its last " + strings.TrimPrefix(terminal.Count(q.Passes, "run"), "1 ")
	if q.Passes == 0 {
		passes = "passed only on a retry"
	}
	state := map[State]string{
		Expired:  "its quarantine expired on " + q.Expires,
		Unneeded: "its quarantine is no longer needed: it " + passes,
		Unused:   "its quarantine is no longer needed here: no such test ran",
		Crashed:  "its quarantine does not cover a crash or a hang",
		Failing:  "quarantined, and failed tonight",
		Passing:  "quarantined, and " + passes,
		NotRun:   "quarantined, and did not run",
	}[q.State]
	expiry := ""
	switch {
	case q.State == Expired:
		e.badge = "expired"
	case q.State == Crashed:
		e.badge = "crashed"
	case q.State == Unneeded || q.State == Unused:
		e.badge = "stale"
	case q.ExpiresSoon:
		expiry = "expires soon, on " + q.Expires
	case q.Expires != "":
		expiry = "until " + q.Expires
	}
	e.aside = joined(state, expiry, terminal.Shorten(oneLine(q.Reason), mostBytes))
	return e
}
