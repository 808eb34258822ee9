package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

func (j *judge) compareTests() {
	before, after := j.before.Report, j.after.Report
	pairs := match.Reports(before, after, j.steps())
	if j.quiet {
		pairs = j.allowForQuiet(pairs)
	}
	for _, pair := range pairs {
		j.tally(pair, j.classify(pair))
	}
	linkReplacements(j.out.Changes, j.panel)
	if missing := result.AllFields &^ j.shapes.Fields; missing != 0 && before.Counts.Failed > 0 && after.Counts.Failed > 0 {
		var names []string
		for _, field := range result.Fields {
			if missing&field != 0 {
				names = append(names, field.String())
			}
		}
		j.note("%s and %s do not both carry these fields, which were not compared: %s", before.Format, after.Format, strings.Join(names, ", "))
	}
}

// tally counts a classified test, and takes it out of the totals that remain to be explained.
func (j *judge) tally(pair match.Pair, change Change) {
	if pair.Before != nil {
		j.unexplained.before.Add(pair.Before.Status, -1)
	}
	if pair.After != nil {
		j.unexplained.after.Add(pair.After.Status, -1)
	}
	j.out.Counts[change.Class]++
	if change.Class != Preserved {
		change.Name, change.Before, change.After = match.NameOf(cmp.Or(pair.After, pair.Before)), pair.Before, pair.After
		j.record(change)
	}
}

// StatusWord is a test's status, or the word that stood for it if that is unknown.
func StatusWord(test *result.Test) string {
	if test.Status == result.Other {
		return cmp.Or(test.RawStatus(), test.Status.String())
	}
	return test.Status.String()
}

func (j *judge) classify(pair match.Pair) Change {
	switch {
	case pair.After == nil:
		return j.classifyGone(pair.Before)
	case pair.Before == nil:
		return j.classifyNew(pair.After)
	case StatusWord(pair.Before) != StatusWord(pair.After):
		return j.classifyStatus(pair)
	default:
		return j.classifyShape(pair)
	}
}

func (j *judge) classifyGone(test *result.Test) Change {
	said, by := j.panel.judge(test)
	switch {
	case said != phantom:
		return Change{Class: Lost, Witness: by.source()}
	case test.Status == result.Failed && by.missedFailure:
		return Change{Class: Lost, Witness: by.Source, Detail: "a phantom, but it may have stood for a real failure that is still missing"}
	default:
		return Change{Class: Recovered, Witness: by.Source, Detail: "a phantom that is gone"}
	}
}

func (j *judge) classifyNew(test *result.Test) Change {
	said, by := j.panel.judge(test)
	switch {
	case said == right:
		return j.classifyFound(test, by)
	case said == wrong:
		return Change{Class: Invented, Witness: by.Source, Detail: by.truthOf(test)}
	case said == phantom:
		return Change{Class: Invented, Witness: by.Source, Detail: "there is no such test"}
	case j.vouches:
		return Change{Class: Recovered, Witness: TrustedAfter}
	case j.totalsMended(test.Status, -1):
		return Change{Class: Recovered, Witness: j.counter().Source, Detail: judgedByTotals}
	case test.Status == result.Failed:
		return Change{Class: Regressed}
	default:
		return Change{Class: Added}
	}
}

// classifyFound is for a new test with the right status, which must not bring values of another.
func (j *judge) classifyFound(test *result.Test, confirmer *testimony) Change {
	for _, field := range []result.Field{result.Expected, result.Actual} {
		if said, by := j.panel.judgeField(test, field); said == wrong {
			if truly, text := by.knows[test].Shape().Get(field), test.Shape().Get(field); otherValue(truly, text) {
				return Change{Class: Invented, Witness: by.Source, Detail: fmt.Sprintf("its %s value is %.60q, not %.60q", field, truly, text)}
			}
		}
	}
	return Change{Class: Recovered, Witness: confirmer.Source}
}

const judgedByTotals = "judged by the totals"

// totalsMended reports whether ids cannot be judged, the totals are right now,
// and BEFORE had too few (-1) or too many (+1) tests of the status.
func (j *judge) totalsMended(status result.Status, sign int) bool {
	counter := j.counter()
	return len(j.panel) == 0 && counter != nil && counter.confirmsTotals(j.after.Report) &&
		sign*counter.surplus(j.before.Report.Counts, status) > 0
}

func (t *testimony) truthOf(test *result.Test) string {
	if t == nil || t.knows[test] == nil {
		return ""
	}
	return "its true status is " + t.knows[test].Status.String()
}

func (j *judge) classifyStatus(pair match.Pair) Change {
	was, earlier := j.panel.judge(pair.Before)
	is, by := j.panel.judge(pair.After)
	change := Change{Class: Changed, Witness: cmp.Or(by, earlier).source()}
	if is == wrong {
		change.Detail = by.truthOf(pair.After)
	}
	switch {
	case is == right && was != right:
		change.Class = Recovered
	case is == right:
	case was == right:
		change.Class = Regressed
	case j.totalsMended(pair.Before.Status, +1) && j.totalsMended(pair.After.Status, -1):
		change.Class, change.Witness, change.Detail = Recovered, j.counter().Source, judgedByTotals
	case pair.After.Status == result.Failed:
		change.Class = Regressed
	case pair.Before.Status == result.Failed && pair.After.Status == result.Passed && is == unknown:
		change.Class = Fixed
	}
	return change
}

// classifyShape gives a test the gravest class among its fields.
func (j *judge) classifyShape(pair match.Pair) Change {
	change := Change{Class: Preserved, Differences: j.shapes.Differences(pair.Before, pair.After)}
	gravity := []Class{Preserved, Added, Recovered, Changed}
	weigh := func(class Class, witness Source) {
		if slices.Index(gravity, class) > slices.Index(gravity, change.Class) {
			change.Class, change.Witness = class, witness
		}
	}
	for _, difference := range change.Differences {
		at := slices.IndexFunc(result.Fields[:], func(field result.Field) bool { return field.String() == difference.Field })
		weigh(j.classifyField(pair, result.Fields[at]))
	}
	if j.before.Kind != external.Formatted && j.after.Kind != external.Formatted {
		for _, extra := range j.diffJSON(j.before.Extras[pair.Before], j.after.Extras[pair.After]) {
			change.Differences = append(change.Differences, Difference{extra.Path, extra.Before, extra.After})
			if classOfJSON(extra) == Added {
				weigh(Added, "")
			} else {
				weigh(Changed, "")
			}
		}
	}
	return change
}

func (j *judge) classifyField(pair match.Pair, field result.Field) (Class, Source) {
	was, _ := j.panel.judgeField(pair.Before, field)
	is, by := j.panel.judgeField(pair.After, field)
	filled := pair.Before.Shape().Get(field) == ""
	switch {
	case is == right && filled, is == right && was != right && by.Source != OwnReading:
		return Recovered, by.Source
	case is == wrong && (field&(result.Message|result.Trace) == 0 || by.accepted):
		return Changed, by.Source
	case !filled:
		return Changed, ""
	case j.vouches:
		return Recovered, TrustedAfter
	default:
		return Added, ""
	}
}

func (j *judge) steps() match.Steps {
	if j.Executions {
		return match.MovedLines
	}
	return 0
}

func linkReplacements(changes []Change, witnesses panel) {
	var gone, fresh []*result.Test
	changeOf := map[*result.Test]*Change{}
	for i, change := range changes {
		if change.After == nil {
			gone, changeOf[change.Before] = append(gone, change.Before), &changes[i]
		} else if change.Before == nil {
			fresh, changeOf[change.After] = append(fresh, change.After), &changes[i]
		}
	}
	knownAs := func(test *result.Test) *result.Test {
		if _, by := witnesses.judge(test); by != nil {
			return by.knows[test]
		}
		return nil
	}
	for _, pair := range match.Renamed(gone, fresh, knownAs) {
		if old, successor := changeOf[pair.Before], changeOf[pair.After]; old != nil && successor != nil {
			old.ReplacedBy, successor.Replaces = successor.Name, old.Name
		}
	}
}
