package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/adapters/view/textdiff"
	"runparity/parity/compare"
)

// Text prints a comparison on about one screen: the answer, what broke, what was recovered.
func Text(w io.Writer, c *compare.Comparison, paint terminal.Paint) error {
	return (&page{w: w, paint: paint, broken: 20, harmless: 10, rows: 16}).write(c)
}

// Full is Text with nothing left out.
func Full(w io.Writer, c *compare.Comparison, paint terminal.Paint) error {
	return (&page{w: w, paint: paint, broken: math.MaxInt, harmless: math.MaxInt, rows: math.MaxInt}).write(c)
}

type page struct {
	w     io.Writer
	paint terminal.Paint
	// The most that is shown of changes that break parity, of other lists, and of one text.
	broken, harmless, rows int
	err                    error
}

const (
	margin = "  "
	indent = "             " // the margin and the column of classes
)

func (p *page) line(text string) {
	if p.err == nil {
		_, p.err = fmt.Fprintln(p.w, text)
	}
}

func (p *page) write(c *compare.Comparison) error {
	headline := terminal.Line(Headline(c))
	if c.Holds() {
		p.line(p.paint.Bold(p.paint.Good(headline)))
	} else {
		p.line(p.paint.Bold(p.paint.Bad(headline)))
	}
	p.sides(c)
	groups := Groups(c)
	p.section("What broke", groups, p.broken, func(g Group) bool { return g.Breaks() }, c)
	p.doubleCrash(c)
	p.findings(c)
	p.section("Recovered", groups, p.harmless, func(g Group) bool { return g.Class == compare.Recovered }, c)
	p.section("Added", groups, p.harmless, func(g Group) bool { return g.Class == compare.Added }, c)
	p.section("Allowed", groups, p.harmless, func(g Group) bool { return g.Allowed != nil }, c)
	p.footnotes(c)
	return p.err
}

func (p *page) sides(c *compare.Comparison) {
	before, after := Scores(c)
	p.side("before", c.Before, c, before, func(one compare.Capture) compare.Summary { return one.Before })
	p.side("after", c.After, c, after, func(one compare.Capture) compare.Summary { return one.After })
	var witnesses []string
	var sources []compare.Source
	judged := map[compare.Source]int{}
	for _, one := range c.Captures {
		if judged[one.Witness]++; judged[one.Witness] == 1 {
			sources = append(sources, one.Witness)
		}
	}
	for _, source := range sources {
		if n := judged[source]; n == len(c.Captures) {
			witnesses = append(witnesses, cmp.Or(string(source), "none"))
		} else {
			witnesses = append(witnesses, fmt.Sprintf("%s (%d)", cmp.Or(string(source), "none"), n))
		}
	}
	if len(c.Captures) > 0 && c.Captures[0].Name != "" {
		over := terminal.Count(len(c.Captures), "capture")
		if len(c.Captures) == 1 {
			over = c.Captures[0].Name
		}
		p.line(margin + p.paint.Faint("over    ") + terminal.Line(over) + "; witness: " + strings.Join(witnesses, ", "))
	}
}

func (p *page) side(label, name string, c *compare.Comparison, score *compare.Score, of func(compare.Capture) compare.Summary) {
	if name == "" {
		return
	}
	var counts result.Counts
	for _, one := range c.Captures {
		counts = counts.Plus(of(one).Counts)
	}
	text := terminal.Line(name)
	if score != nil {
		text += ": " + score.String()
	} else if counts.Total() > 0 {
		text += ": " + counts.String()
	}
	p.line(margin + p.paint.Faint(fmt.Sprintf("%-8s", label)) + text)
}

func (p *page) heading(text string) { p.line("\n" + p.paint.Bold(text)) }

func (p *page) more(left int, prefix string) {
	if left > 0 {
		p.line(prefix + p.paint.Faint(fmt.Sprintf("… and %d more (-r full shows all)", left)))
	}
}

func (p *page) section(heading string, groups []Group, most int, belongs func(Group) bool, c *compare.Comparison) {
	count := 0
	for _, group := range groups {
		if !belongs(group) {
			continue
		}
		if count++; count == 1 {
			p.heading(heading)
		}
		if count <= most {
			p.change(group, len(c.Captures))
		}
	}
	p.more(count-most, margin)
}

func (p *page) change(group Group, captures int) {
	colour := p.paint.Good
	if group.Breaks() {
		colour = p.paint.Bad
	} else if group.Allowed != nil {
		colour = p.paint.Warn
	}
	var tags []string
	if len(group.Captures) == captures && captures > 1 {
		tags = append(tags, fmt.Sprintf("in all %d captures", captures))
	} else if captures > 1 || group.Crash != nil && group.Capture != "" {
		tags = append(tags, "in "+terminal.List(group.Captures, maxNamedCaptures))
	}
	if group.Times > len(group.Captures) {
		tags = append(tags, fmt.Sprintf("%d times", group.Times))
	}
	if group.Witness != "" {
		tags = append(tags, "by "+string(group.Witness))
	}
	text := margin + colour(fmt.Sprintf("%-11s", group.Class)) + terminal.Line(Title(group.Change))
	if len(tags) > 0 {
		text += p.paint.Faint("  [" + terminal.Line(strings.Join(tags, "; ")) + "]")
	}
	p.line(text)
	p.remark("replaced by ", group.ReplacedBy)
	p.remark("allowed: ", group.Allowed.Why())
	p.evidence(group.Change)
	p.remark("shrunk to ", group.Shrunk)
}

func (p *page) remark(label, text string) {
	if text != "" {
		p.line(indent + p.paint.Faint(label) + terminal.Line(text))
	}
}

func (p *page) evidence(change compare.Change) {
	switch {
	case change.Crash != nil:
		p.stderr(change.Crash)
	case change.Differences != nil:
		for _, difference := range change.Differences {
			p.difference(difference, change.Class.Breaks() || p.rows == math.MaxInt)
		}
	case change.Class == compare.Regressed && change.After != nil:
		shape := change.After.Shape()
		first, _, _ := strings.Cut(strings.TrimSpace(shape.Message), "\n")
		p.remark("", brief(first))
		if shape.Expected != shape.Actual {
			p.block("expected → actual", textdiff.Unified(shape.Expected, shape.Actual, p.paint))
		}
	}
}

func (p *page) difference(d compare.Difference, inFull bool) {
	label := terminal.Line(d.Field)
	switch {
	case slices.Contains([]string{"totals", "verdict"}, d.Field):
		p.remark(d.Field+": ", d.Before+" → "+d.After)
	case inFull:
		p.block(label, textdiff.Unified(d.Before, d.After, p.paint))
	default:
		p.remark(label+": ", brief(cmp.Or(d.After, "no longer: "+d.Before)))
	}
}

func brief(text string) string {
	const most = 100
	if runes := []rune(text[:min(len(text), 4*most+4)]); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

func (p *page) block(label string, rows []string) {
	p.line(indent + p.paint.Faint(label+":"))
	for _, row := range rows[:min(len(rows), p.rows)] {
		p.line(indent + row)
	}
	p.more(len(rows)-p.rows, indent)
}

// stderr shows the end, where most languages put the cause.
func (p *page) stderr(crash *external.Crash) {
	if text := strings.TrimSpace(crash.Stderr); text != "" {
		rows := strings.Split("| "+strings.ReplaceAll(terminal.Block(text), "\n", "\n| "), "\n")
		if half := p.rows / 2; len(rows) > p.rows {
			rows = slices.Concat(rows[:half], []string{"| …"}, rows[len(rows)-half+1:])
		}
		p.block("stderr", rows)
	}
}

func (p *page) doubleCrash(c *compare.Comparison) {
	at := slices.IndexFunc(c.Captures, func(one compare.Capture) bool { return one.Crashed })
	if at < 0 {
		return
	}
	one := c.Captures[at]
	p.heading("Crashes on " + terminal.Line(one.Name))
	for i, crash := range []*external.Crash{one.Before.Crash, one.After.Crash} {
		if crash != nil {
			p.line(margin + p.paint.Bad(fmt.Sprintf("%-11s", []string{"before", "after"}[i])) + "the parser " + terminal.Line(crash.Reason))
			p.stderr(crash)
		}
	}
}

func (p *page) findings(c *compare.Comparison) {
	if c.Probed > 0 && len(c.Findings) == 0 {
		p.line("\nProbes: no finding in " + terminal.Count(c.Probed, "altered capture") + ".")
	} else if len(c.Findings) > 0 {
		p.heading("What will break it next")
	}
	for _, finding := range c.Findings {
		colour := p.paint.Bad
		if finding.Allowed != nil {
			colour = p.paint.Warn
		}
		p.line(margin + colour(fmt.Sprintf("%-11s", finding.Perturbation)) + terminal.Line(finding.Finding) +
			p.paint.Faint("  [in "+terminal.Line(terminal.List(finding.Captures, maxNamedCaptures))+"]"))
		p.remark("", brief(finding.Example))
		p.remark("allowed: ", finding.Allowed.Why())
		p.remark("shrunk to ", finding.Shrunk)
	}
}

func (p *page) footnotes(c *compare.Comparison) {
	warnings := Warnings(c)
	if len(warnings)+len(c.Notes)+len(c.Masked) > 0 {
		p.line("")
	}
	// Notices about allowances come last, and are never left out.
	general := len(warnings) - len(c.Notices)
	for i, warning := range warnings {
		if i < p.harmless || i >= general {
			p.line(p.paint.Warn("Warning: ") + terminal.Line(warning))
		}
	}
	p.more(general-p.harmless, "")
	for _, note := range c.Notes {
		p.line(p.paint.Faint("Note: " + terminal.Line(note)))
	}
	if len(c.Masked) > 0 {
		p.line(p.paint.Faint("Masked: " + strings.Join(c.Masked, ", ")))
	}
}
