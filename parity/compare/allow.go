package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/match"
)

// Allowance is an intended difference. It covers what meets all of the
// conditions that it sets. In a pattern, * stands for any text.
type Allowance struct {
	Test    string // a pattern for the test's name, full name or runner id, or for a JSON path
	Class   Class
	Field   string // the only field that may differ
	Capture string // a pattern
	Cell    string // a pattern for the cell, or for any of its axis values
	Probe   string // a perturbation whose findings are known; such an entry covers nothing else
	Reason  string
	Expires time.Time // the last day on which it holds; zero for none
	Given   bool      // on the command line, so that it cannot go stale
}

// String lists the conditions.
func (a Allowance) String() string {
	var parts []string
	for _, part := range [][2]string{
		{"test", a.Test}, {"class", string(a.Class)}, {"field", a.Field},
		{"capture", a.Capture}, {"cell", a.Cell}, {"probe", a.Probe},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

// Why returns the reason, or nothing for a nil allowance.
func (a *Allowance) Why() string {
	if a == nil {
		return ""
	}
	return a.Reason
}

// Notice is an allowance that needs attention: it has expired, or else it covered nothing.
type Notice struct {
	Allowance Allowance
	Expired   bool
}

// AllowQuery is a difference for which an allowance is sought.
type AllowQuery struct {
	Name          string         // empty for a whole run
	Tests         []*result.Test // whose names and runner ids an entry may use too; a nil one is skipped
	Class         Class
	Fields        []string
	Capture, Cell string
	Probe         string
	Grave         bool // a false green, a crash or an overlooked capture, which only an entry for its capture covers
	OnlyRenamed   bool // the id is all that differs, so an entry for Renamed covers it too
}

// AllowList remembers which of its entries were used.
type AllowList struct{ entries []allowEntry }

type allowEntry struct {
	Allowance
	test, capture, cell *regexp.Regexp
	opening, ending     string // of Test, before its first star and after its last
	expired, used       bool
}

// NewAllowList returns the entries as they stand on the day of now.
func NewAllowList(allowances []Allowance, now time.Time) *AllowList {
	list := &AllowList{}
	for _, one := range allowances {
		opening, _, _ := strings.Cut(one.Test, "*")
		list.entries = append(list.entries, allowEntry{
			Allowance: one, test: pattern(one.Test), capture: pattern(one.Capture), cell: pattern(one.Cell),
			opening: opening, ending: one.Test[strings.LastIndexByte(one.Test, '*')+1:],
			expired: !one.Expires.IsZero() && now.Format(time.DateOnly) > one.Expires.Format(time.DateOnly),
		})
	}
	return list
}

// pattern takes only * as special: brackets and question marks are common in test names.
func pattern(text string) *regexp.Regexp {
	if text == "" {
		return nil
	}
	literal := regexp.QuoteMeta(strings.ToValidUTF8(text, "*"))
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(literal, `\*`, ".*") + `$`)
}

// Find returns the first entry that covers the query, or nil.
func (l *AllowList) Find(query AllowQuery) *Allowance {
	var found *Allowance
	for i := range l.entries {
		if entry := &l.entries[i]; !entry.expired && entry.covers(query) {
			entry.used, found = true, cmp.Or(found, &entry.Allowance)
		}
	}
	return found
}

func (e *allowEntry) covers(query AllowQuery) bool {
	matches := func(pattern *regexp.Regexp, names ...string) bool {
		return pattern == nil || slices.ContainsFunc(names, pattern.MatchString)
	}
	sameClass := e.Class == "" || e.Class == query.Class || e.Class == Renamed && query.OnlyRenamed
	sameKind := e.Probe == query.Probe && sameClass
	sameField := e.Field == "" || slices.Equal(query.Fields, []string{e.Field})
	sameCapture := matches(e.capture, query.Capture) && (!query.Grave || e.Capture != "")
	samePlace := sameCapture && matches(e.cell, append(strings.Split(query.Cell, "/"), query.Cell)...)
	named := e.test == nil || query.Name != "" && matches(e.test, query.Name)
	for _, test := range query.Tests {
		named = named || test != nil && matches(e.test, test.Name, test.FullName(), test.RunnerID())
	}
	return sameKind && sameField && samePlace && named
}

// Notices lists the entries that have expired, and those that Find never needed.
func (l *AllowList) Notices() []Notice {
	var notices []Notice
	for _, entry := range l.entries {
		if entry.expired || !entry.used && !entry.Given {
			notices = append(notices, Notice{entry.Allowance, entry.expired})
		}
	}
	return notices
}

// Allow marks the changes, captures and findings that the list covers, and notes its stale and expired entries.
func (c *Comparison) Allow(list *AllowList) {
	for i := range c.Changes {
		if change := &c.Changes[i]; change.needsAllowance() {
			tests := []*result.Test{change.Before, change.After}
			if change.rename != nil {
				tests = []*result.Test{change.rename.old, change.rename.fresh}
			}
			change.Allowed = list.Find(AllowQuery{
				Name: change.Name, Tests: tests, Class: change.Class,
				Fields: change.Fields(), Capture: change.Capture, Cell: change.Cell,
				Grave: change.FalseGreen || change.Crash != nil, OnlyRenamed: change.rename.keepsTheRest(),
			})
		}
	}
	for i := range c.Captures {
		if one := &c.Captures[i]; one.Overlooked {
			one.Overlooked = list.Find(AllowQuery{Capture: one.Name, Cell: one.Cell, Grave: true}) == nil
		}
	}
	for i := range c.Findings {
		finding := &c.Findings[i]
		for _, name := range finding.Captures {
			finding.Allowed = list.Find(AllowQuery{Probe: finding.Perturbation, Capture: name})
			if finding.Allowed == nil {
				break
			}
		}
	}
	untried := func(n Notice) bool { return n.Allowance.Probe != "" && !n.Expired && c.Probed == 0 }
	c.Notices = slices.DeleteFunc(list.Notices(), untried)
}

// Freeze lets every difference between the two results of one capture break parity, an improvement too.
func (c *Comparison) Freeze(before, after *external.Output) {
	outline := func(report *result.Report) string {
		summary := map[bool]string{true: "a summary", false: "no summary"}[report.SummaryDetected]
		return terminal.Count(len(report.Tests), "named test") + " and " + summary
	}
	// The judge passes over these, since they lose nothing.
	passedOver := func(detail string, difference Difference) {
		if one := c.Captures[0]; difference.Before != difference.After && len(c.Changes) == 0 && before.Yields() {
			c.Changes = []Change{
				{Class: Added, Capture: one.Name, Cell: one.Cell, Detail: detail, Differences: []Difference{difference}},
			}
		}
	}
	passedOver("the result has another outline", Difference{"output", outline(before.Report), outline(after.Report)})
	if before.JSON != nil && after.JSON != nil {
		for _, pair := range match.Reports(before.Report, after.Report, 0) {
			if pair.Before != nil && pair.After != nil {
				passedOver("a test has another file", Difference{"file", pair.Before.File, pair.After.File})
			}
		}
	}
	for i := range c.Changes {
		c.Changes[i].Frozen = !c.Changes[i].Class.Breaks()
	}
}

// Accept marks the differences in some captures as reviewed: AFTER's result has become their truth.
func (c *Comparison) Accept(captures map[string]bool) {
	accepted := &Allowance{Reason: "accepted", Given: true}
	for i := range c.Changes {
		if change := &c.Changes[i]; change.Breaks() && captures[change.Capture] {
			change.Allowed = accepted
		}
	}
	for i := range c.Captures {
		one := &c.Captures[i]
		one.Overlooked = one.Overlooked && !captures[one.Name]
		if one.Empty != "" && captures[one.Name] && one.After.Counts.Total() > 0 {
			one.Empty = ""
			c.count(Added, one.After.Counts.Total())
		}
	}
}
