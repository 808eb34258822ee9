package compare

import (
	"hash/maphash"
	"maps"

	"runparity/adapters/result"
)

// census lets many captures be counted by their distinct tests. Two captures show the same test where its
// suites, name and status are the same. Only a hash is kept of it, and none for each further capture.
type census map[heading]map[uint64]share

// heading is a number that people read: how many tests were preserved, or what one side made of them.
type heading struct {
	side int
	what string
}

const (
	beforeSide = iota
	afterSide
)

var preservedTests = heading{what: string(Preserved)}

// share is how many namesakes one capture has at most, and how many of them some capture keeps out of the heading.
type share struct{ all, out int }

var censusSeed = maphash.MakeSeed()

func hashOf(test *result.Test) uint64 {
	return maphash.String(censusSeed, test.Key()) + uint64(test.Status)
}

// takeCensus notes which tests stand behind each number of the capture. It is for parsers that read the same bytes.
func (c *comparer) takeCensus(changed map[*result.Test]*Change) {
	if c.Executions || c.Capture == "" {
		return
	}
	c.out.census = census{}
	var kept, touched []*result.Test
	for _, test := range c.after.Report.Tests {
		if changed[test] == nil {
			kept = append(kept, test)
		}
	}
	for _, change := range c.out.Changes {
		touched = append(touched, change.test())
		if change.Before != nil && change.After != nil && change.Before.Status != change.After.Status {
			touched = append(touched, change.Before)
		}
	}
	c.enter(preservedTests, c.out.Counts[Preserved], kept, touched)
	sides := [...][]*result.Test{c.before.Report.Tests, c.after.Report.Tests}
	if c.Golden {
		sides[beforeSide] = c.strongest((*Witness).isApproved).tests
	}
	for side, summary := range []Summary{c.capture.Before, c.capture.After} {
		byStatus := map[result.Status][]*result.Test{}
		for _, test := range sides[side] {
			byStatus[test.Status] = append(byStatus[test.Status], test)
		}
		for _, status := range result.Statuses {
			c.enter(heading{side, status.String()}, summary.Counts.Of(status), byStatus[status], nil)
		}
		if summary.Score != nil && len(c.answers) > 0 {
			c.enterScore(side, *summary.Score, sides[side])
		}
	}
}

func (c *comparer) enterScore(side int, score Score, tests []*result.Test) {
	a := c.answers[0]
	var right, wrong, missed, invented []*result.Test
	found := map[*result.Test]bool{}
	for _, test := range tests {
		own := a.knows[test]
		found[own] = true
		switch {
		case own == nil && a.callsPhantom(test):
			invented = append(invented, test)
		case own == nil:
		case a.agrees(test.Status, own.Status):
			right = append(right, own)
		default:
			wrong = append(wrong, own)
		}
	}
	for _, own := range a.tests {
		if !found[own] && !a.Unseen.Has(own.Status) && len(missed) < score.Missed {
			missed = append(missed, own)
		}
	}
	c.enter(heading{side, "right"}, score.Right, right, append(missed, wrong...))
	c.enter(heading{side, "wrong"}, score.Wrong, wrong, nil)
	c.enter(heading{side, "missed"}, score.Missed, missed, nil)
	c.enter(heading{side, "invented"}, score.Invented, invented, nil)
}

// enter puts n tests under a heading, as far as they have names. Those in out are under it for no capture.
func (c *comparer) enter(under heading, n int, tests, out []*result.Test) {
	shares := make(map[uint64]share, len(tests))
	for _, test := range tests[:max(0, min(n, len(tests)))] {
		hash := hashOf(test)
		shares[hash] = share{all: shares[hash].all + 1}
	}
	for _, test := range out {
		hash := hashOf(test)
		shares[hash] = share{shares[hash].all + 1, shares[hash].out + 1}
	}
	c.out.census[under] = shares
}

// TakeCensus takes over which tests another comparison has seen, so that memory follows the distinct tests.
func (c *Comparison) TakeCensus(other *Comparison) {
	if other.census == nil {
		return
	}
	if c.census == nil {
		c.census = census{}
	}
	if len(other.Captures) == 1 {
		other.enterUnnamed()
	}
	for under, shares := range other.census {
		if c.census[under] == nil {
			c.census[under] = map[uint64]share{}
		}
		for hash, one := range shares {
			known := c.census[under][hash]
			c.census[under][hash] = share{max(known.all, one.all), max(known.out, one.out)}
		}
	}
	other.census = nil
}

// enterUnnamed adds the tests that one capture only counts. They are
// those of another capture only where both are cells with the same totals.
func (c *Comparison) enterUnnamed() {
	one := c.Captures[0]
	run := maphash.String(censusSeed, one.Name)
	if one.Cell != "" {
		run = maphash.Comparable(censusSeed, one.After.Counts)
	}
	fill := func(under heading, n int) {
		if unnamed := n - c.census.count(under); unnamed > 0 {
			if c.census[under] == nil {
				c.census[under] = map[uint64]share{}
			}
			c.census[under][run] = share{all: unnamed}
		}
	}
	fill(preservedTests, c.Counts[Preserved])
	for side, summary := range []Summary{one.Before, one.After} {
		for _, status := range result.Statuses {
			fill(heading{side, status.String()}, summary.Counts.Of(status))
		}
		if summary.Score != nil {
			for what, n := range summary.Score.parts() {
				fill(heading{side, what}, *n)
			}
		}
	}
}

func (s *Score) parts() map[string]*int {
	return map[string]*int{"right": &s.Right, "wrong": &s.Wrong, "missed": &s.Missed, "invented": &s.Invented}
}

func (c census) count(under heading) (n int) {
	for _, one := range c[under] {
		n += one.all - one.out
	}
	return n
}

// summary is a side's sum with each test in it once.
func (c census) summary(side int, sum Summary) (distinct Summary) {
	for _, status := range result.Statuses {
		distinct.Counts.Add(status, c.count(heading{side, status.String()}))
	}
	if sum.Score != nil {
		distinct.Score = &Score{}
		for what, n := range distinct.Score.parts() {
			*n = c.count(heading{side, what})
		}
	}
	return distinct
}

func (c *Comparison) countsDistinctly() bool { return c.census != nil && len(c.Captures) > 1 }

// distinctCounts counts a renamed test once, and a test once for each way in which it changed.
// It is preserved only if it is so in every capture.
func (c *Comparison) distinctCounts(classOf func(Change) Class) map[Class]int {
	counts := map[Class]int{}
	maps.Copy(counts, c.Counts)
	if c.countsDistinctly() {
		counts[Preserved] = c.census.count(preservedTests)
	}
	for _, change := range c.Changes {
		if change.isOfTest() {
			counts[change.Class]--
		}
	}
	type way struct {
		class               Class
		test, before, after string
	}
	most, inCapture := map[way]int{}, map[way]map[string]int{}
	for _, change := range c.joined() {
		if !change.isOfTest() {
			continue
		}
		one := way{classOf(change), change.steadyName(), statusIfAny(change.Before), statusIfAny(change.After)}
		if inCapture[one] == nil {
			inCapture[one] = map[string]int{}
		}
		inCapture[one][change.Capture]++
		if inCapture[one][change.Capture] > most[one] || !c.countsDistinctly() {
			most[one]++
			counts[one.class]++
		}
	}
	return withoutZeros(counts)
}

func withoutZeros(counts map[Class]int) map[Class]int {
	maps.DeleteFunc(counts, func(_ Class, n int) bool { return n <= 0 })
	return counts
}
