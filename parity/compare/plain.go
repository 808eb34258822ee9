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
	failureWord   = regexp.MustCompile(`(?i): ?"(?:fail(?:ed|ure)?|error(?:ed)?|not ok)"|"(?:ok|pass(?:ed)?|success)": ?false`)
	// failures[name=a], or suites[0].error itself
	failurePath = regexp.MustCompile(`(?i)(?:^|\.)(?:fail(?:ed|ing|ures?)|errors?)(?:_?(?:tests|cases|files))?(?:\[[^.]*\]|\[\w+=[^\]]*\])?$`)
)

var emptyValues = []string{"", "null", "false", "0", "[]", "{}"}

// comparePlain compares JSON in which no tests were recognised.
func (j *judge) comparePlain() {
	switch {
	case j.after.Crash != nil:
	case j.before.Kind == external.Formatted || j.after.Kind == external.Formatted || j.before.JSON == nil || j.after.JSON == nil:
		j.recordRun(Changed, "", "output", j.before.Kind.String(), j.after.Kind.String(), "the two outputs are of different kinds")
	default:
		j.note("no tests were recognised in the JSON, so it was compared by its structure and no witness judged it")
		j.recordJSON(j.diffJSON(j.before.JSON, j.after.JSON))
	}
}

// compareRest compares what two parsers printed beside their tests and totals.
func (j *judge) compareRest() {
	if j.before.Rest == nil || j.after.Rest == nil {
		return
	}
	j.recordJSON(slices.DeleteFunc(j.diffJSON(j.before.Rest, j.after.Rest), func(found jsondiff.Difference) bool {
		return j.before.Report.Counts != j.after.Report.Counts && followsTotals.MatchString(found.Path)
	}))
}

func (j *judge) recordJSON(differences []jsondiff.Difference) {
	for _, found := range differences {
		j.record(Change{Class: classOfJSON(found), Name: found.Path, Differences: []Difference{{"value", found.Before, found.After}}})
	}
}

func classOfJSON(found jsondiff.Difference) Class {
	switch {
	case found.Kind == jsondiff.Removed:
		return Lost
	case found.Kind == jsondiff.Replaced:
		return Changed
	case failureWord.MatchString(found.After), failurePath.MatchString(found.Path) && !slices.Contains(emptyValues, found.After):
		return Regressed
	default:
		return Added
	}
}

func (j *judge) diffJSON(before, after any) []jsondiff.Difference {
	if before == nil && after == nil {
		return nil
	}
	return jsondiff.Diff(before, after, jsondiff.Options{Key: j.Key, Same: j.sameButForNoise})
}

// sameButForNoise is asked about two scalars that differ.
func (j *judge) sameButForNoise(path, key, before, after string) bool {
	kind := match.NoiseInField(key, before, after)
	switch {
	case valuePath.MatchString(path), !j.Executions && kind != match.Stamps:
		return false
	case kind == "":
		before, after = j.shapes.texts(before, after)
		return before == after
	}
	j.out.Masked = union(j.out.Masked, kind)
	return true
}
