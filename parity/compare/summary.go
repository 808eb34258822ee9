package compare

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/jsondiff"
)

// A parser may print fields that only restate its result, such as "green", "total" or "rate". Such a field
// is known by its values: on each side it is the same measure of that side's result, and that measure moved.

// outcome is what a measure is taken of.
type outcome struct {
	result.Counts
	green bool
}

func outcomeOf(output *external.Output) outcome {
	return outcome{output.Report.Counts, output.Verdict() == result.VerdictPassed}
}

// measure is one way to restate an outcome.
type measure struct {
	of       func(outcome) float64
	flag     bool           // it restates the verdict, as 1 or 0
	usualKey *regexp.Regexp // stands in for evidence where the old value followed nothing
}

var (
	totalKey    = regexp.MustCompile(`(?i)(?:^|\.)(?:\w*total\w*|(?:num_?)?tests|count)$`)
	passRateKey = regexp.MustCompile(`(?i)(?:^|\.|(?:pass(?:ed|ing)?|success|ok)_?)rate$`)
	failRateKey = regexp.MustCompile(`(?i)(?:fail(?:ed|ing|ure)?|error)_?rate$`)
	exitKey     = regexp.MustCompile(`(?i)exit_?code$`)
	greenKey    = regexp.MustCompile(`(?i)(?:^|\.)(?:is_?|all_?)?(?:green|ok|success(?:ful)?|pass(?:ed|ing)?)$`)
	redKey      = regexp.MustCompile(`(?i)(?:^|\.)(?:(?:is_?|has_?|any_?)?(?:red|fail(?:ed|ing|ures?))|exit_?code)$`)
	// A number, or a word that may be a truth value or a verdict.
	valueToken = regexp.MustCompile(`\d+(?:\.\d+)?|\pL+`)
)

var measures = func() []measure {
	count := func(statuses ...result.Status) func(outcome) float64 {
		return func(o outcome) (sum float64) {
			for _, status := range statuses {
				sum += float64(o.Of(status))
			}
			return sum
		}
	}
	isGreen := func(o outcome) float64 { return map[bool]float64{true: 1}[o.green] }
	passed, failed := count(result.Passed), count(result.Failed)
	ran, total := count(result.Passed, result.Failed), count(result.Statuses[:]...)
	all := []measure{
		{of: isGreen, flag: true, usualKey: greenKey},
		{of: func(o outcome) float64 { return 1 - isGreen(o) }, flag: true, usualKey: redKey},
		{of: total, usualKey: totalKey}, {of: ran, usualKey: totalKey}, {of: passed}, {of: failed},
		{of: count(result.Skipped)}, {of: count(result.Pending)}, {of: count(result.Skipped, result.Pending)},
		{of: func(o outcome) float64 { return total(o) - passed(o) }},
	}
	for _, part := range []measure{{of: passed, usualKey: passRateKey}, {of: failed, usualKey: failRateKey}} {
		for _, whole := range []func(outcome) float64{ran, total} {
			for _, scale := range []float64{1, 100} {
				share := func(o outcome) float64 { return scale * part.of(o) / max(1, whole(o)) }
				all = append(all, measure{of: share, usualKey: part.usualKey})
			}
		}
	}
	return all
}()

// fits reports whether a value is the measure of an outcome, as far as its digits go.
func (m measure) fits(value string, o outcome) bool {
	truly := m.of(o)
	number, err := strconv.ParseFloat(value, 64)
	if err == nil {
		_, decimals, _ := strings.Cut(value, ".")
		isRounded := truly != math.Trunc(truly) && (decimals != "" || truly > 1)
		return number == truly || isRounded && math.Abs(number-truly) < math.Pow10(-min(len(decimals), 9))
	}
	switch word := strings.ToLower(value); {
	case !m.flag:
		return false
	case word == "true" || word == "yes", word == "false" || word == "no":
		return (word == "true" || word == "yes") == (truly == 1)
	case word == "green" || external.StatusOf(word) == result.Passed:
		return o.green
	default:
		return !o.green && (word == "red" || external.StatusOf(word) == result.Failed)
	}
}

// restated is what the evidence says of a field beside the tests and totals.
type restated struct {
	follows bool   // it changed only as the result did
	by      Source // the witness that shows it to be right now, and wrong before
}

// restates weighs each number or word that differs, so that "2 passed, 0 failed" is judged as its parts are.
func (c *comparer) restates(found jsondiff.Difference) restated {
	frame := func(text string) string { return valueToken.ReplaceAllString(text, "") }
	was, is := valueToken.FindAllString(found.Before, -1), valueToken.FindAllString(found.After, -1)
	sameType := typeAt(c.before.Rest, found.Path) == typeAt(c.after.Rest, found.Path)
	sameFrame := len(was) == len(is) && frame(found.Before) == frame(found.After)
	if found.Kind != jsondiff.Replaced || !sameType || !sameFrame {
		return restated{}
	}
	var parts []restated
	for i := range was {
		if was[i] != is[i] {
			parts = append(parts, c.restatesValue(found.Path, was[i], is[i]))
		}
	}
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part restated) bool { return !part.follows && part.by == "" }) {
		return restated{}
	}
	if slices.ContainsFunc(parts, func(part restated) bool { return part.by == "" }) {
		return restated{follows: true}
	}
	return parts[0]
}

// typeAt is nil inside a list.
func typeAt(value any, path string) reflect.Type {
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return reflect.TypeOf(value)
}

func (c *comparer) restatesValue(path, was, is string) (best restated) {
	if exitKey.MatchString(path) {
		was, is = strconv.FormatBool(was != "0"), strconv.FormatBool(is != "0")
	}
	before, after := outcomeOf(c.before), outcomeOf(c.after)
	isUsual := func(m measure) bool { return m.usualKey != nil && m.usualKey.MatchString(path) }
	usual := slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return !isUsual(m) })
	// A field that was what its name says must stay that very measure: a share does not turn into a percentage.
	candidates := slices.DeleteFunc(slices.Clone(usual), func(m measure) bool { return !m.fits(was, before) })
	switch {
	case len(candidates) > 0:
	case len(usual) == 0, totalKey.MatchString(path) && before.Counts != after.Counts:
		candidates = measures
	default:
		candidates = usual
	}
	wasRight := func(m measure) bool { return c.confirms(m, was) != "" }
	for _, m := range candidates {
		moved := m.of(before) != m.of(after)
		follows := moved && m.fits(is, after) && (m.fits(was, before) || isUsual(m))
		byName := isUsual(m) && !slices.ContainsFunc(candidates, wasRight)
		if by := c.confirms(m, is); by != "" && !wasRight(m) && (follows || byName) {
			return restated{follows, by}
		}
		best.follows = best.follows || follows
	}
	return best
}

// confirms returns the witness by which a value is the true measure of the run, if there is one.
func (c *comparer) confirms(m measure, value string) Source {
	w, truths := c.onTotals, []outcome{{Counts: c.onTotals.counts}}
	if m.flag {
		w, truths = c.onVerdict, []outcome{{green: c.onVerdict.Verdict == result.VerdictPassed}}
	} else if w.confirmsTotals(c.after.Report) {
		truths = append(truths, outcomeOf(c.after)) // the same, in the statuses that the parser has a place for
	}
	if slices.ContainsFunc(truths, func(truly outcome) bool { return m.fits(value, truly) }) {
		return w.Source
	}
	return ""
}

// deniesVerdict reports whether a new field, by its usual name, says that a red run is green.
func (c *comparer) deniesVerdict(found jsondiff.Difference) bool {
	isFlag := found.After == "true" || found.After == "false"
	saysGreen := func(m measure) bool {
		return m.flag && m.usualKey.MatchString(found.Path) && m.fits(found.After, outcome{green: true})
	}
	return isFlag && c.onVerdict.Verdict == result.VerdictFailed && slices.ContainsFunc(measures, saysGreen)
}
