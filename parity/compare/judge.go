package compare

import "runparity/adapters/result"

// Fact is all that the judge knows of one side of a difference.
type Fact struct {
	State State
	Says  Opinion
	By    Source // the witness to name in the change
}

// State is what a side has: of a test, a field, a value of JSON, or a whole run's totals, errors, trust or verdict.
type State string

// Other is whatever is there and neither passes nor fails, such as a skipped test.
const (
	Other   State = ""
	Absent  State = "absent"
	Passing State = "passing"
	Failing State = "failing"
	Text    State = "text" // a field of a test that keeps its status
)

// Opinion is what a witness says of a state.
type Opinion string

// Silent is also the opinion where there is no witness.
const (
	Silent     Opinion = ""
	Right      Opinion = "right"
	Wrong      Opinion = "wrong"
	FalseGreen Opinion = "false green"
)

const either = "any"

// rules is the table in docs/diff.md, and a test holds the two together. The first row that fits decides.
var rules = []struct {
	before, after     State
	ofBefore, ofAfter Opinion
	class             Class
}{
	{either, either, either, FalseGreen, Regressed},
	{either, either, Right, Right, Changed},
	{either, either, either, Right, Recovered},
	{either, Absent, either, either, Lost},
	{Absent, Text, either, Silent, Added},
	{either, Text, either, either, Changed},
	{Absent, either, either, Wrong, Invented},
	{either, either, Right, either, Regressed},
	{either, Failing, either, either, Regressed},
	{Absent, either, either, either, Added},
	{Failing, Passing, either, Silent, Fixed},
	{either, either, either, either, Changed},
}

// Judge returns the class of something that differs between two sides.
func Judge(before, after Fact) Class {
	for _, rule := range rules {
		statesFit := fits(rule.before, before.State) && fits(rule.after, after.State)
		if statesFit && fits(rule.ofBefore, before.Says) && fits(rule.ofAfter, after.Says) {
			return rule.class
		}
	}
	panic("the last rule fits everything")
}

func fits[T ~string](cell, value T) bool { return cell == either || cell == value }

// FactOf returns the state of a test, which may be nil.
func FactOf(test *result.Test) Fact {
	if test == nil {
		return Fact{State: Absent}
	}
	return Fact{State: statesOfStatuses[result.SetOf(test.Status)]}
}

var statesOfStatuses = map[result.StatusSet]State{
	0: Absent, result.SetOf(result.Passed): Passing, result.SetOf(result.Failed): Failing,
}

// judged adds the opinion of a witness, if there is one.
func (f Fact) judged(by Source, right bool) Fact {
	switch {
	case by == "":
		return f
	case right:
		return Fact{f.State, Right, by}
	default:
		return Fact{f.State, Wrong, by}
	}
}
