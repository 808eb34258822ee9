package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/match"
)

func (c *comparer) compareTests() {
	before, after := c.before.Report, c.after.Report
	for _, pair := range c.allowForQuiet(c.allowForParents(c.pairs)) {
		switch {
		case pair.After == nil:
			c.tally(pair, c.judgeGone(pair.Before))
		case pair.Before != nil && StatusWord(pair.Before) == StatusWord(pair.After):
			c.tally(pair, c.judgeShape(pair))
		default:
			c.tally(pair, c.judgeStatus(pair))
		}
	}
	c.linkRenamed()
	var missing []string
	for _, field := range result.Fields {
		if c.shapes.Fields&field == 0 {
			missing = append(missing, field.String())
		}
	}
	if missing != nil && before.Counts.Failed > 0 && after.Counts.Failed > 0 {
		c.note("%s and %s do not both carry these fields, which were not compared: %s",
			before.Format, after.Format, strings.Join(missing, ", "))
	}
}

// tally counts a judged test, and takes it out of the totals that remain to be explained.
func (c *comparer) tally(pair match.Pair, change Change) {
	if pair.Before != nil {
		c.unexplained.before.Add(pair.Before.Status, -1)
	}
	if pair.After != nil {
		c.unexplained.after.Add(pair.After.Status, -1)
	}
	if change.Class != Preserved {
		change.Name, change.Before, change.After = match.NameOf(cmp.Or(pair.After, pair.Before)), pair.Before, pair.After
	}
	if change.Class == notJudged {
		c.unproved = append(c.unproved, change)
		return
	}
	c.out.Counts[change.Class]++
	if change.Class != Preserved {
		c.record(change)
	}
}

// notJudged is no class: such a change is not recorded, and leaves its capture with nothing proved.
const notJudged Class = ""

func (c *comparer) whyUnproved() string {
	return fmt.Sprintf("no witness knows %s by name, such as %s, and totals cannot tell which test failed",
		terminal.Count(len(c.unproved), "changed test"), c.unproved[0].Name)
}

// StatusWord is a test's status, or the word that stood for it if that is unknown.
func StatusWord(test *result.Test) string {
	if test.Status == result.Other {
		return cmp.Or(test.RawStatus(), test.Status.String())
	}
	return test.Status.String()
}

const noSuchTest = "there is no such test"

// judgeGone is for an entry that only BEFORE has. It is lost, unless it told nothing that is not still told.
func (c *comparer) judgeGone(entry *result.Test) Change {
	was, earlier := c.ask(entry)
	is := FactOf(nil)
	phantom := was.Says == Wrong && earlier.knows[entry] == nil
	standIn := was.Says == Right && c.standsIn(entry)
	var detail string
	switch {
	case !phantom && !standIn:
	case standIn && !c.mayDrop(entry):
		detail = standsForError
	case was.State == Failing && earlier.missedFailure:
		detail = "a phantom, but it may have stood for a real failure that is still missing"
	case phantom && earlier.lacksTestOf(entry):
		detail = "a mangled id, but its test is now missing altogether"
	default:
		was.Says, is.Says, detail = Wrong, Right, "a phantom that is gone"
	}
	return changeOf(was, is, detail)
}

// judgeStatus is for a test that is new, or has another status.
func (c *comparer) judgeStatus(pair match.Pair) Change {
	was, _ := c.ask(pair.Before)
	is, by := c.ask(pair.After)
	fresh := pair.Before == nil
	if fresh && is.Says == Silent {
		is = c.confirmedByAfter(FactOf(pair.After))
	}
	var detail string
	switch {
	case is.Says == Wrong && by.repeats[pair.After] != nil:
		detail = "a second entry for " + match.NameOf(by.repeats[pair.After])
	case is.Says == Wrong && by.knows[pair.After] != nil:
		detail = "its true status is " + by.knows[pair.After].Status.String()
	case is.Says == Wrong && fresh:
		detail = noSuchTest
	case is.Says == Right && c.standsIn(pair.After):
		detail = standsForError
	case is.Says == Right && fresh:
		is, detail = c.checkValues(pair.After, is)
	case is.Says == Right && pair.Before.Status == result.Other && c.hadOwnWords():
		return c.respelt(pair)
	case is.Says == Right && is.State == Failing && by.knows[pair.Before] != by.knows[pair.After]:
		was.Says = Wrong // the one entry of two namesakes hid the failure
	case is.Says != Silent:
	case c.glimpsed[pair.After] != "":
		is, detail = is.judged(c.glimpsed[pair.After], false), "the log shows that it failed"
	case fresh && c.isSurplus(pair.After.Status):
		is, detail = is.judged(c.onTotals.Source, false), "the true totals are "+c.onTotals.counts.String()
	case c.onlyTotalsSpeak(pair):
		return Change{Class: notJudged}
	}
	return changeOf(was, is, detail)
}

const standsForError = "it stands for an error outside the tests"

// hadOwnWords reports whether none of BEFORE's statuses is a known word. They
// are then the parser's way to spell them, and no outcome that it failed to read.
func (c *comparer) hadOwnWords() bool {
	counts := c.before.Report.Counts
	return c.before.Words != nil && counts.Other == counts.Total()
}

// StatusWordField is the field of a Difference in how a parser spells a status that stays the same.
const StatusWordField = "status word"

// isRespelt is false where a side has no word, as a format or an older accepted file has none.
func isRespelt(was, is any) bool { return was != nil && is != nil && was != is }

// acceptedWord is what is known of AFTER's word for a status. Only an accepted result can call one right.
func acceptedWord(accepted, word any) Fact {
	if accepted == word {
		return Fact{Text, Right, Approved}
	}
	return Fact{State: Text}
}

func wordsDiffer(was, is any) Difference {
	if jsonvalue.Text(was) == jsonvalue.Text(is) {
		return Difference{StatusWordField, jsonvalue.Encode(was), jsonvalue.Encode(is)}
	}
	return Difference{StatusWordField, jsonvalue.Text(was), jsonvalue.Text(is)}
}

func (c *comparer) respelt(pair match.Pair) Change {
	return changeOf(Fact{}, Fact{}, "", wordsDiffer(c.before.Words[pair.Before], c.after.Words[pair.After]))
}

// isSurplus reports whether AFTER has gained tests of a status, and has more of them than the run had.
func (c *comparer) isSurplus(status result.Status) bool {
	before, after := c.before.Report.Counts, c.after.Report.Counts
	gained := status != result.Other && after.Of(status) > before.Of(status)
	return gained && c.onTotals.surplus(after, status) > 0
}

// onlyTotalsSpeak reports whether a change would be right or wrong by its name alone, which no witness knows.
func (c *comparer) onlyTotalsSpeak(pair match.Pair) bool {
	if c.byName || c.glimpsesIDs {
		return false
	}
	after, w := c.standIns.after.leftOutOf(c.after.Report), c.onTotals
	if pair.Before == nil && pair.After.Status != result.Failed {
		// A new pass may be the very failure that the parser lacks.
		failures := max(w.counts.Failed, c.glimpsedFailures())
		return pair.After.Status == result.Passed && after.Counts.Failed < failures
	}
	had := c.standIns.before.leftOutOf(c.before.Report).Counts
	hadTooMany := pair.Before == nil || w.surplus(had, pair.Before.Status) > 0
	return hadTooMany && w.surplus(had, pair.After.Status) < 0 && w.confirmsTotals(after)
}

// checkValues is for a new test with the right status, which must not bring the values or text of another.
func (c *comparer) checkValues(test *result.Test, is Fact) (Fact, string) {
	for _, field := range []result.Field{result.Expected, result.Actual} {
		if said, by := c.askField(test, field); said.Says == Wrong {
			if truly, text := by.knows[test].Shape().Get(field), test.Shape().Get(field); otherValue(truly, text) {
				return is.judged(by.Source, false), fmt.Sprintf("its %s value is %.60q, not %.60q", field, truly, text)
			}
		}
	}
	if text := c.weighText(match.Pair{After: test}, "", wholeText(test, c.after.Extras[test])); text.spoiled {
		return is.judged(text.by, false), "its message is another test's"
	}
	return is, ""
}

// judgeShape gives a test the gravest class among its fields.
func (c *comparer) judgeShape(pair match.Pair) Change {
	change := Change{Class: Preserved, Differences: c.shapes.Differences(pair.Before, pair.After)}
	gravity := []Class{Preserved, Added, Recovered, Changed}
	weigh := func(was, is Fact) {
		if class := Judge(was, is); slices.Index(gravity, class) > slices.Index(gravity, change.Class) {
			change.Class, change.Witness = class, is.By
		}
	}
	for _, field := range result.Fields {
		if len(change.Differences) > 0 && slices.Contains(change.Fields(), field.String()) {
			weigh(c.fieldFacts(pair, field))
		}
	}
	was, is := c.before.Words[pair.Before], c.after.Words[pair.After]
	sameLayout := c.before.OnePerStatus == c.after.OnePerStatus || c.before.Kind == c.after.Kind
	if isRespelt(was, is) && sameLayout {
		_, by := c.ask(pair.After)
		change.Differences = append(change.Differences, wordsDiffer(was, is))
		weigh(Fact{State: Text}, acceptedWord(by.stated[by.knows[pair.After]].Word, is))
	}
	if c.before.Kind != external.Formatted && c.after.Kind != external.Formatted {
		change.Differences = append(change.Differences, c.compareExtras(pair, weigh)...)
	}
	return change
}

// compareExtras weighs the fields that a parser gives a test beside its status and shape.
func (c *comparer) compareExtras(pair match.Pair, weigh func(was, is Fact)) (differences []Difference) {
	before, _ := c.before.Extras[pair.Before].(map[string]any)
	after, _ := c.after.Extras[pair.After].(map[string]any)
	if before == nil && after == nil {
		return nil
	}
	evidence := map[string]textEvidence{}
	for _, extra := range c.diffJSON(before, after) {
		differences = append(differences, Difference{extra.Path, extra.Before, extra.After})
		key, _, _ := strings.Cut(extra.Path, "[")
		old, wasText := asText(before[key])
		now, isText := asText(after[key])
		_, isKept := after[key]
		if _, weighed := evidence[key]; !weighed && wasText && isText && isKept {
			evidence[key] = c.weighText(pair, old, now)
		}
		was, is := jsonFacts(extra)
		if is.State == Failing {
			was.State = Text // a new word of failure is no harmless addition
		}
		weigh(was, evidence[key].of(Fact{State: Text}))
	}
	return differences
}

func (c *comparer) fieldFacts(pair match.Pair, field result.Field) (was, is Fact) {
	old, now := pair.Before.Shape().Get(field), pair.After.Shape().Get(field)
	is, by := c.askField(pair.After, field)
	// Parsers word a failure in their own ways, so only their own accepted words can be wrong.
	reworded := is.Says == Wrong && field&(result.Message|result.Trace) != 0 && !by.accepted
	if reworded {
		is = Fact{State: Text}
	}
	var evidence textEvidence
	if field&valueFields == 0 && !by.accepted {
		evidence = c.weighText(pair, old, now)
	}
	if old == "" {
		return Fact{State: Absent}, c.confirmedByAfter(evidence.of(is))
	}
	// Nor is a text better for being runparity's, or for agreeing with a witness as the old one did.
	was, _ = c.askField(pair.Before, field)
	onlyOurWording := (is.By == OwnReading || is.By == ExecReading) && was.Says != Wrong
	if is.Says == Right && (was.Says == Right || evidence.held || onlyOurWording) {
		is = Fact{State: Text}
	}
	if evidence.mended {
		was.Says = Wrong
	}
	return was, evidence.of(is)
}
