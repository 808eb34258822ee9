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

const (
	screenLines = 40
	mostNotes   = 3
	mostNamed   = 4
	mostBytes   = 160 // of a name or a cause on the screen
)

// entry is one cause, as people read it.
type entry struct {
	tone                view.Tone
	badge, title, aside string
	detail, next        string
	members             []string // all of its tests, where it has several
	links               view.Line
}

// lines is what it takes in a terminal. In Markdown it takes one.
func (e entry) lines() int {
	if e.detail == "" {
		return 2
	}
	return 3
}

// section is the entries of one kind, the most urgent first.
type section struct {
	heading, noun string // noun follows a number
	entries       []entry
	count         int // of its tests
	shown         int // on one screen
}

// Document fits 40 lines on a screen and in Markdown. A page and the full text have every entry.
func (d *Digest) Document() *view.Document {
	sections := d.sections()
	notes := d.Notes
	if len(notes) > mostNotes {
		notes = append(notes[:mostNotes-1:mostNotes-1], fmt.Sprintf("%d more notes are in -r json.", len(notes)-mostNotes+1))
	}
	var legend []string
	if len(sections[flakySection].entries) > 0 {
		legend = []string{"Flakes are ranked by cost: the time to run again each suite that they failed, and each retry."}
	}
	if slices.ContainsFunc(d.Failing, func(f Failure) bool { return f.needsCommand }) {
		legend = append(legend, "These runs have no command. Give yours to find a commit: runparity bisect TEST -- CMD")
	}
	// The verdict and its source take two lines, and a blank one stands on each side of the entries.
	fit(sections, screenLines-4-len(notes)-len(legend))
	remarks := func(notes []string) view.Block {
		return view.Blocks{
			view.Only{In: view.Terminal, Show: view.If(len(notes)+len(legend) > 0, view.Line{})},
			view.Remarks(view.Warn, "", notes), view.Remarks(view.Faint, "", legend),
		}
	}
	hasEntries := slices.ContainsFunc(sections, func(s *section) bool { return len(s.entries) > 0 })
	return &view.Document{Layout: view.Rows, Verdict: d.verdict(sections), Blocks: view.Blocks{
		view.Only{In: view.Screen, Show: view.Blocks{view.If(hasEntries, view.Line{}), view.Each(sections, onScreen)}},
		view.Only{In: view.Markdown, Show: table(sections)},
		view.Only{In: view.Screen | view.Markdown, Show: remarks(notes)},
		view.Only{In: view.FullText, Show: view.Blocks{view.Each(sections, inFull), remarks(d.Notes)}},
		view.Only{In: view.HTML, Show: view.Blocks{
			view.Remarks(view.Warn, "", d.Notes),
			d.overview.around(view.Blocks{view.Each(sections, inFull), view.Remarks(view.Faint, "", legend)}),
		}},
	}}
}

// fit deals out the lines in rounds, so that a flood of one kind leaves room for the others.
func fit(sections []*section, lines int) {
	for _, s := range sections {
		lines -= min(1, len(s.entries)) // to say what is left out
	}
	for dealt := true; dealt; {
		dealt = false
		for _, s := range sections {
			if s.shown == len(s.entries) {
				continue
			}
			needed := s.entries[s.shown].lines()
			if s.shown == len(s.entries)-1 {
				needed--
			}
			if needed <= lines {
				s.shown, lines, dealt = s.shown+1, lines-needed, true
			}
		}
	}
}

func onScreen(s *section) view.Block {
	rest := view.Faint.Line(fmt.Sprintf("  %-11s%s", "", s.leftOut("-r full shows all")))
	return view.Each(s.entries, func(e entry) view.Block { return e.brief().fold() }).OnScreen(s.shown, rest)
}

func (s *section) leftOut(way string) string {
	return fmt.Sprintf("… and %d more %s (%s)", len(s.entries)-s.shown, s.noun, way)
}

func inFull(s *section) view.Block {
	return view.Each(s.entries, func(e entry) view.Block { return e.fold() }).Under(s.heading)
}

func (e entry) brief() entry {
	e.title, e.detail, e.members = shorten(e.title), terminal.Shorten(e.detail, mostBytes), nil
	return e
}

// shorten keeps the end of a long name, which tells more than its suites.
func shorten(title string) string {
	if len(title) <= mostBytes {
		return title
	}
	return "…" + strings.ToValidUTF8(title[len(title)-mostBytes:], "")
}

func (e entry) fold() view.Fold {
	body := view.Blocks{
		view.If(e.detail != "", view.Plain.Line(e.detail)), view.Command{Label: "next", Text: e.next},
		view.Code{Label: "tests", Text: strings.Join(e.members, "\n")},
	}
	return view.Fold{
		Tone: e.tone, Badge: e.badge, Title: e.title, Aside: e.aside, Links: e.links, Open: true,
		Body: func() view.Blocks { return body },
	}
}

func table(sections []*section) view.Block {
	var rows []view.Line
	for _, s := range sections {
		for _, e := range s.entries[:s.shown] {
			e = e.brief()
			rows = append(rows, view.Line{
				e.tone.Of(e.badge), {Text: e.title}, {Text: joined(e.detail, e.aside)}, {Text: e.next, Copy: true},
			})
		}
		if s.shown < len(s.entries) {
			rows = append(rows, view.Line{{}, {Text: s.leftOut("-r html and -r json have all")}, {}, {}})
		}
	}
	return view.Grid(rows, "state", "what", "details", "next")
}

func joined(parts ...string) string { return terminal.Join("; ", parts...) }

func (d *Digest) verdict(sections []*section) view.Verdict {
	word := "Green"
	if len(d.Failing) > 0 {
		word = "Red"
	} else if !d.Green {
		word = "Incomplete"
	}
	var totals, nights []string
	idle := len(only(d.Quarantined, Quarantined.isIdle))
	for at, s := range sections {
		count := s.count
		if at == quarantinedSection {
			count -= idle
		}
		if count > 0 {
			totals = append(totals, fmt.Sprint(count, " ", s.noun))
		}
	}
	if idle > 0 {
		totals = append(totals, terminal.Count(idle, "quarantine")+" to review")
	}
	if len(d.Failing) > 0 && len(d.Incomplete) > 0 {
		word = "Red and incomplete"
	} else if len(totals) == 0 && d.Green {
		totals = []string{"nothing to fix"}
	}
	for _, night := range d.Nights {
		nights = append(nights, night.String())
	}
	if len(nights) > mostNamed {
		nights = append(nights[:mostNamed-1], fmt.Sprintf("and %d more labels", len(nights)-mostNamed+1))
	}
	text := strings.TrimSuffix(word+": "+strings.Join(totals, ", "), ": ")
	return view.Verdict{Tone: view.GoodIf(d.Green), Text: text, Source: joined(nights...)}
}

func (n Night) String() string {
	text := strings.TrimSpace(n.Label + " " + stored.LocalTime(n.Started))
	if n.Commit != "" {
		text += " at " + stored.ShortCommit(n.Commit, false)
	}
	text += fmt.Sprintf(": %s in %s", n.Counts, terminal.Count(len(n.Runs), "run"))
	if n.Earlier == 0 {
		text += ", the first night"
	}
	return text
}

// span is an age in its largest unit.
func span(age time.Duration) string {
	switch {
	case age >= 24*time.Hour:
		return terminal.Count(int(age.Round(24*time.Hour).Hours()/24), "day")
	case age >= time.Hour:
		return terminal.Count(int(age.Hours()), "hour")
	case age >= time.Minute:
		return terminal.Count(int(age.Minutes()), "minute")
	default:
		return terminal.Count(int(age.Seconds()), "second")
	}
}

// sort puts the most urgent first, and keeps the tests of a cause together.
func (d *Digest) sort() {
	for _, failures := range [][]Failure{d.Failing, d.Fixed, d.Silenced} {
		sizes := map[int]int{}
		for _, failure := range failures {
			sizes[failure.Group] += min(1, failure.Group)
		}
		slices.SortStableFunc(failures, func(a, b Failure) int {
			return cmp.Or(sizes[b.Group]-sizes[a.Group], a.Group-b.Group)
		})
	}
	slices.SortStableFunc(d.Slower, func(a, b Slowdown) int { return cmp.Compare(b.NowMS-b.BeforeMS, a.NowMS-a.BeforeMS) })
	slices.SortStableFunc(d.Flaky, byCost)
	urgency := func(q Quarantined) int {
		if q.ExpiresSoon {
			return 1
		}
		return 2 * slices.Index(statesInOrder, q.State)
	}
	slices.SortStableFunc(d.Quarantined, func(a, b Quarantined) int { return urgency(a) - urgency(b) })
}
