package compare

import (
	"regexp"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/jsondiff"
	"runparity/parity/match"
)

var (
	valuePath   = regexp.MustCompile(`(?i)(?:^|\.)(?:expected|actual|want|got|received)\w*(?:$|[.\[])`)
	failureWord = regexp.MustCompile(`(?i): ?"(?:fail(?:ed|ure)?|error(?:ed)?|not ok)"|` +
		`"(?:ok|pass(?:ed)?|success)": ?false`)
	// failures[name=a], or suites[0].error itself
	failurePath = regexp.MustCompile(`(?i)(?:^|\.)(?:fail(?:ed|ing|ures?)|errors?)(?:_?(?:tests|cases|files))?` +
		`(?:\[[^.]*\]|\[\w+=[^\]]*\])?$`)
	emptyValue = regexp.MustCompile(`^(?:|null|false|0|\[\]|\{\})$`)
)

// comparePlain compares JSON in which no tests were recognised.
func (c *comparer) comparePlain() {
	isJSON := func(output *external.Output) bool { return output.Kind != external.Formatted && output.JSON != nil }
	switch {
	case c.after.Crash != nil:
	case !isJSON(c.before) || !isJSON(c.after):
		kinds := Difference{"output", c.before.Kind.String(), c.after.Kind.String()}
		c.record(changeOf(Fact{}, Fact{}, "the two outputs are of different kinds", kinds))
	default:
		c.note("no tests were recognised in the JSON, so it was compared by its structure and no witness judged it")
		for _, found := range c.diffJSON(c.before.JSON, c.after.JSON) {
			was, is := jsonFacts(found)
			c.recordJSON(found, was, is)
		}
	}
}

// compareRest compares what two parsers printed beside their tests and totals.
func (c *comparer) compareRest() {
	if c.before.Rest == nil || c.after.Rest == nil {
		return
	}
	mended := c.mendedFailures()
	for _, found := range c.diffJSON(c.before.Rest, c.after.Rest) {
		was, is := jsonFacts(found)
		switch field := c.restates(found); {
		case field.by != "":
			is = is.judged(field.by, true)
		case field.follows:
			continue // the tests or totals that it follows have been judged
		case found.Kind == jsondiff.Inserted && c.deniesVerdict(found):
			is = is.judged(c.onVerdict.Source, false)
		case failurePath.MatchString(found.Path):
			is = is.judged(mended[listItem{found.Kind, itemName(found)}], true)
		}
		c.recordJSON(found, was, is)
	}
}

// listItem is a test that comes into a list of failures, or leaves it.
type listItem struct {
	kind jsondiff.Kind
	name string
}

// mendedFailures returns the witness for each change that a list of failures beside the tests must follow.
func (c *comparer) mendedFailures() map[listItem]Source {
	mended := map[listItem]Source{}
	fails := func(test *result.Test) bool { return FactOf(test).State == Failing }
	for _, change := range c.out.Changes {
		switch {
		case change.Class != Recovered || fails(change.Before) == fails(change.After):
		case fails(change.After):
			mended[listItem{jsondiff.Inserted, change.After.Name}] = change.Witness
		default:
			mended[listItem{jsondiff.Removed, change.Before.Name}] = change.Witness
		}
	}
	return mended
}

// itemName is the a of failures[name=a], or else the item itself.
func itemName(found jsondiff.Difference) string {
	if _, key, isKeyed := strings.Cut(found.Path, "="); isKeyed {
		return strings.TrimSuffix(key, "]")
	}
	return found.Before + found.After
}

func (c *comparer) recordJSON(found jsondiff.Difference, was, is Fact) {
	change := changeOf(was, is, "", Difference{"value", found.Before, found.After})
	change.Name = found.Path
	c.record(change)
}

func jsonFacts(found jsondiff.Difference) (was, is Fact) {
	switch {
	case found.Kind == jsondiff.Removed:
		return Fact{}, Fact{State: Absent}
	case found.Kind == jsondiff.Replaced:
		return Fact{}, Fact{}
	case failureWord.MatchString(found.After), failurePath.MatchString(found.Path) && !emptyValue.MatchString(found.After):
		return Fact{State: Absent}, Fact{State: Failing}
	default:
		return Fact{State: Absent}, Fact{}
	}
}

func (c *comparer) diffJSON(before, after any) []jsondiff.Difference {
	if before == nil && after == nil {
		return nil
	}
	return jsondiff.Diff(before, after, jsondiff.Options{Key: c.Key, Same: c.sameButForNoise})
}

// sameButForNoise is asked about two scalars that differ.
func (c *comparer) sameButForNoise(path, key, before, after string) bool {
	kind := match.NoiseInField(key, before, after)
	switch {
	case valuePath.MatchString(path), !c.Executions && kind != match.Stamps:
		return false
	case kind == "":
		before, after = c.shapes.texts(before, after)
		return before == after
	}
	c.out.Masked = union(c.out.Masked, kind)
	return true
}
