package compare

import (
	"regexp"
	"slices"

	"runparity/adapters/external"
	"runparity/parity/jsondiff"
	"runparity/parity/match"
)

var (
	valuePath     = regexp.MustCompile(`(?i)(?:^|\.)(?:expected|actual|want|got|received)\w*(?:$|[.\[])`)
	followsTotals = regexp.MustCompile(`(?i)^(?:\w+\.)*(?:\w*total\w*|(?:num_?)?tests|count|\w*rate|exit_?code)$`)
	failureWord   = regexp.MustCompile(`(?i): ?"(?:fail(?:ed|ure)?|error(?:ed)?|not ok)"|` +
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
		c.recordJSON(c.diffJSON(c.before.JSON, c.after.JSON))
	}
}

// compareRest compares what two parsers printed beside their tests and totals.
func (c *comparer) compareRest() {
	if c.before.Rest == nil || c.after.Rest == nil {
		return
	}
	c.recordJSON(slices.DeleteFunc(c.diffJSON(c.before.Rest, c.after.Rest), func(found jsondiff.Difference) bool {
		return c.before.Report.Counts != c.after.Report.Counts && followsTotals.MatchString(found.Path)
	}))
}

func (c *comparer) recordJSON(differences []jsondiff.Difference) {
	for _, found := range differences {
		was, is := jsonFacts(found)
		values := []Difference{{"value", found.Before, found.After}}
		c.record(Change{Class: Judge(was, is), Name: found.Path, Differences: values})
	}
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
