package compare

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/loglines"
	"runparity/parity/match"
)

// rename ties the change of an id that is gone to that of the id that took its place. It needs evidence:
// a witness knows both as one test, one rule maps old ids to new ones, or both come from one place in the log.
type rename struct {
	old, fresh  *result.Test
	byRule      bool // which the log may yet contradict
	differences []Difference
	sameRest    bool
}

// lone is what is kept of a test that only one side has, until it is known whether it was renamed.
type lone struct {
	mangled bool    // it is BEFORE's, and its id is no test's or a part of one
	shapes  *Shapes // nil where the other side is no result
	rest    string  // its status as it is spelled, and the parser's own fields
}

// keepsTheRest reports whether there is a rename, and it changes only the id.
func (r *rename) keepsTheRest() bool {
	return r != nil && r.sameRest && len(r.differences) == 0 && StatusWord(r.old) == StatusWord(r.fresh)
}

// how is the same sentence for tests that were renamed in the same way.
func (r *rename) how() string {
	old, fresh := match.NameOf(r.old), match.NameOf(r.fresh)
	switch rule, found := match.RuleOf(old, fresh); {
	case strings.HasPrefix(fresh, old):
		return "the id is longer at its end"
	case strings.HasSuffix(fresh, old):
		return "the id is longer at its start"
	case strings.HasPrefix(old, fresh):
		return "the id is shorter at its end"
	case strings.HasSuffix(old, fresh):
		return "the id is shorter at its start"
	case found:
		return fmt.Sprintf("%.40q in the id becomes %.40q", rule.From, rule.To)
	default:
		return "the id is another"
	}
}

// linkRenamed follows the judging of tests. It changes no class.
func (c *comparer) linkRenamed() {
	changed := map[*result.Test]*Change{}
	for i := range c.out.Changes {
		change := &c.out.Changes[i]
		changed[change.Before], changed[change.After] = change, change
		change.known = c.knownAs(change)
		if (change.Before == nil) != (change.After == nil) {
			change.lone = c.loneOf(change)
		}
	}
	c.takeCensus(changed)
	gone, fresh := c.out.unlinked()
	if len(gone) == 0 || len(fresh) == 0 {
		return
	}
	successors := map[*result.Test]*Change{}
	for _, change := range fresh {
		successors[change.known] = change
	}
	for _, change := range gone {
		if successor := successors[change.known]; change.known != nil && successor != nil {
			link(change, successor, false)
			delete(successors, change.known)
		}
	}
	gone, fresh = c.out.unlinked()
	isGone := func(test *result.Test) bool { return changed[test] != nil && changed[test].After == nil }
	kept := slices.DeleteFunc(slices.Clone(c.before.Report.Tests), isGone)
	for _, pair := range match.Renamed(testsOf(gone), testsOf(fresh), kept) {
		link(changed[pair.Before], changed[pair.After], true)
	}
}

func (c *comparer) loneOf(change *Change) *lone {
	if c.Golden {
		return &lone{}
	}
	was, _ := c.ask(change.Before)
	// A summary that is gone goes unsaid beside a loss, which therefore has to stay one.
	keepsSummary := c.after.Report.SummaryDetected || !c.before.Report.SummaryDetected
	phantom := was.Says == Wrong && change.known == nil
	one := &lone{mangled: keepsSummary && (phantom || isCut(change.Before, change.known)), shapes: c.shapes}
	side := c.after
	if change.After == nil {
		side = c.before
	}
	if c.before.Kind == c.after.Kind {
		one.rest = fmt.Sprint(side.Words[change.test()], side.Extras[change.test()])
	}
	return one
}

// isCut reports whether an id has lost the end of its test's name. Several that lost the same can pass for a spelling.
func isCut(entry, known *result.Test) bool {
	return entry != nil && known != nil && entry.Name != known.Name && strings.HasPrefix(known.Name, entry.Name)
}

// knownAs prefers the witness that can tell where in the log the test is.
func (c *comparer) knownAs(change *Change) (known *result.Test) {
	for _, a := range c.answers {
		for _, own := range []*result.Test{a.knows[change.After], a.knows[change.Before]} {
			if own != nil && (known == nil || known.Span.First == 0 && own.Span.First > 0) {
				known = own
			}
		}
	}
	return known
}

// unlinked lists the ids that are gone and those that are new, where they are not yet known to be renamed.
func (c *Comparison) unlinked() (gone, fresh []*Change) {
	for i := range c.Changes {
		switch change := &c.Changes[i]; {
		case change.rename != nil || change.lone == nil:
		case change.After == nil:
			gone = append(gone, change)
		case change.Before == nil:
			fresh = append(fresh, change)
		}
	}
	return gone, fresh
}

func testsOf(changes []*Change) (tests []*result.Test) {
	for _, change := range changes {
		tests = append(tests, change.test())
	}
	return tests
}

// link refuses two tests that a witness tells apart.
func link(old, fresh *Change, byRule bool) bool {
	if old.known != nil && fresh.known != nil && old.known != fresh.known {
		return false
	}
	old.rename = &rename{old: old.Before, fresh: fresh.After, byRule: byRule, sameRest: old.lone.rest == fresh.lone.rest}
	if old.lone.shapes != nil && old.Before.Status == fresh.After.Status {
		old.rename.differences = old.lone.shapes.Differences(old.Before, fresh.After)
	}
	fresh.rename, old.ReplacedBy, fresh.Replaces = old.rename, fresh.Name, old.Name
	return true
}

// LinkByLog is for the comparison of one capture. It pairs an old and a
// new id that come from the same text of the same lines, and from no others.
func (c *Comparison) LinkByLog(console capture.Blob) error {
	origins, err := c.originsOfIDs(console)
	if err != nil {
		return err
	}
	for i := range c.Changes {
		if change := &c.Changes[i]; change.rename != nil && change.rename.byRule {
			was, is := origins[change.rename.old], origins[change.rename.fresh]
			if len(was) > 0 && len(is) > 0 && !was.Overlaps(is) {
				change.rename, change.ReplacedBy, change.Replaces = nil, "", ""
			}
		}
	}
	type rivals struct{ gone, fresh []*Change }
	byLines := map[string]rivals{}
	for i := range c.Changes {
		if change := &c.Changes[i]; len(origins[change.test()]) > 0 {
			lines := fmt.Sprint(origins[change.test()].Numbers())
			found := byLines[lines]
			if change.After == nil {
				found.gone = append(found.gone, change)
			} else {
				found.fresh = append(found.fresh, change)
			}
			byLines[lines] = found
		}
	}
	for _, found := range byLines {
		if len(found.gone) != 1 || len(found.fresh) != 1 {
			continue
		}
		old, fresh := found.gone[0], found.fresh[0]
		if old.rename == fresh.rename && origins[old.Before].Overlaps(origins[fresh.After]) && link(old, fresh, false) {
			c.forgiveMangled(old, fresh)
		}
	}
	return nil
}

// originsOfIDs finds the ids that only one side has, if both sides have such.
func (c *Comparison) originsOfIDs(console capture.Blob) (map[*result.Test]loglines.Lines, error) {
	var tests []*result.Test
	var queries []loglines.Query
	anyGone, anyFresh := false, false
	for _, change := range c.Changes {
		if change.lone != nil {
			anyGone, anyFresh = anyGone || change.After == nil, anyFresh || change.Before == nil
			tests, queries = append(tests, change.test()), append(queries, loglines.Query{Names: []string{change.test().Name}})
		}
	}
	if !anyGone || !anyFresh {
		return nil, nil
	}
	found, err := loglines.Find(console, queries)
	origins := map[*result.Test]loglines.Lines{}
	for i, lines := range found {
		origins[tests[i]] = lines.Origin()
	}
	return origins, err
}

// forgiveMangled is for an id that the judge calls lost, as it does a failed phantom while any real
// failure is missing. The log has now shown which test it stood for, and that one is there.
func (c *Comparison) forgiveMangled(old, fresh *Change) {
	mended := old.lone.mangled && fresh.Class == Recovered && old.Before.Status == fresh.After.Status
	if mended && old.Class == Lost && !isCut(fresh.After, fresh.known) {
		c.Counts[Lost]--
		c.Counts[Recovered]++
		old.Class, old.Detail = Recovered, "a mangled id that is gone"
	}
}
