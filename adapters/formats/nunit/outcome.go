package nunit

import (
	"strings"

	"runparity/adapters/formats/dotnet"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

// NUnit counts a warning and an inconclusive test as neither passed nor failed, and dotnet test skips both.
var warning = dotnet.Outcome{Status: result.Skipped, Raw: "warning"}

// NUnit 2 counts a test that it cannot run as not run, and fails the run. From 3 on it is a failed test.
var notRunnable = dotnet.Outcome{Status: result.Skipped, Raw: "invalid"}

// outcomes has the results of both versions, and the labels of version 3, which were results in version 2.
var outcomes = dotnet.Outcomes{
	"Passed":       {Status: result.Passed},
	"Success":      {Status: result.Passed},
	"Failed":       {Status: result.Failed},
	"Failure":      {Status: result.Failed},
	"Error":        {Status: result.Failed, Raw: "error"},
	"Cancelled":    {Status: result.Failed, Raw: "cancelled"},
	"Invalid":      {Status: result.Failed, Raw: "invalid"},
	"NotRunnable":  {Status: result.Failed, Raw: "invalid"},
	"Skipped":      {Status: result.Skipped},
	"Ignored":      {Status: result.Skipped, Raw: "ignored"},
	"Explicit":     {Status: result.Skipped, Raw: "explicit"},
	"Inconclusive": {Status: result.Skipped, Raw: "inconclusive"},
	"Warning":      warning,
}

// outcomeOf reads the outcome of a case or a suite. One that states none, as in a listing, has the status Other.
func outcomeOf(a xmlscan.Attributes) dotnet.Outcome {
	if !a.Has("result") {
		return oldOutcomeOf(a)
	}
	// Unity adds the site and the label to the result: Failed(Child), Skipped:Ignored.
	word, _, _ := strings.Cut(a.Get("result"), "(")
	word, label, joined := strings.Cut(word, ":")
	if !joined {
		label = a.Get("label")
	}
	outcome := outcomes.Of(word)
	// A label is free text, so it only refines the result, unless it tells of a failure.
	if refined, known := outcomes[label]; known && (refined.Status == outcome.Status || refined.Status == result.Failed) {
		return refined
	}
	// This is how NUnitLite writes a warning in version 2.
	if outcome.Status == result.Passed && strings.EqualFold(a.Get("success"), "false") {
		return warning
	}
	return outcome
}

// <test-case name="Shop.Cart.Adds" executed="True" success="True" time="0.001" />    NUnit 2.4
func oldOutcomeOf(a xmlscan.Attributes) dotnet.Outcome {
	executed, success := strings.ToLower(a.Get("executed")), strings.ToLower(a.Get("success"))
	switch {
	case executed == "false":
		return outcomes["Skipped"]
	case success == "false":
		return outcomes["Failed"]
	case success == "true", executed == "true" && !a.Has("success"): // which is optional: a <failure> then tells
		return outcomes["Passed"]
	}
	return dotnet.Outcome{Status: result.Other, Raw: success}
}
