// Package render prints a comparison.
package render

import (
	"cmp"
	"io"
	"time"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/compare"
)

type document struct {
	Parity     bool                  `json:"parity"`
	Void       string                `json:"nothingCompared,omitempty"`
	Before     string                `json:"before,omitempty"`
	After      string                `json:"after,omitempty"`
	Counts     map[compare.Class]int `json:"counts"`
	Changes    []change              `json:"changes"`
	Probes     []probe               `json:"probes"`
	Scores     *scores               `json:"scores,omitzero"`
	Captures   []capture             `json:"captures"`
	Masked     []string              `json:"masked,omitempty"`
	Warnings   []string              `json:"warnings,omitempty"`
	Notes      []string              `json:"notes,omitempty"`
	Allowances []notice              `json:"allowances,omitempty"`
}

type change struct {
	Class      compare.Class     `json:"class"`
	Name       string            `json:"name"`
	Suite      []string          `json:"suite,omitempty"`
	Capture    string            `json:"capture,omitempty"`
	Before     map[string]string `json:"before,omitzero"`
	After      map[string]string `json:"after,omitzero"`
	Fields     []string          `json:"fields,omitempty"`
	Detail     string            `json:"detail,omitempty"`
	Witness    compare.Source    `json:"witness,omitempty"`
	ReplacedBy string            `json:"replacedBy,omitempty"`
	Replaces   string            `json:"replaces,omitempty"`
	FalseGreen bool              `json:"falseGreen,omitzero"`
	Stderr     string            `json:"stderr,omitempty"`
	Allowed    string            `json:"allowed,omitempty"`
	Shrunk     string            `json:"shrunk,omitempty"`
}

type probe struct {
	Capture      string   `json:"capture"`
	Perturbation string   `json:"perturbation"`
	Finding      string   `json:"finding"`
	Captures     []string `json:"captures"`
	Example      string   `json:"example,omitempty"`
	Allowed      string   `json:"allowed,omitempty"`
	Shrunk       string   `json:"shrunk,omitempty"`
}

type scores struct {
	Before *compare.Score `json:"before,omitzero"`
	After  *compare.Score `json:"after"`
}

type capture struct {
	Name        string         `json:"name,omitempty"`
	Witness     compare.Source `json:"witness,omitempty"`
	Before      summary        `json:"before"`
	After       summary        `json:"after"`
	NotCompared string         `json:"notCompared,omitempty"`
}

type summary struct {
	Verdict result.Verdict `json:"verdict,omitempty"`
	Counts  result.Counts  `json:"counts"`
	Score   *compare.Score `json:"score,omitzero"`
	Crash   string         `json:"crash,omitempty"`
	Stderr  string         `json:"stderr,omitempty"`
}

type notice struct {
	Entry   string `json:"entry"`
	Reason  string `json:"reason"`
	State   string `json:"state"`
	Expires string `json:"expires,omitempty"`
}

// JSON prints a comparison for programs.
func JSON(w io.Writer, c *compare.Comparison, _ terminal.Paint) error {
	doc := document{
		Parity: c.Holds(), Void: c.Void(), Before: c.Before, After: c.After, Counts: map[compare.Class]int{},
		Masked: c.Masked, Warnings: Warnings(c), Notes: c.Notes,
	}
	for class, n := range c.Counts {
		if n > 0 {
			doc.Counts[class] = n
		}
	}
	for _, one := range c.Changes {
		doc.Changes = append(doc.Changes, changeOf(one))
	}
	for _, one := range c.Findings {
		doc.Probes = append(doc.Probes, probe{one.Captures[0], one.Perturbation, one.Finding, one.Captures, one.Example, one.Allowed.Why(), one.Shrunk})
	}
	if before, after := Scores(c); after != nil {
		doc.Scores = &scores{before, after}
	}
	for _, one := range c.Captures {
		doc.Captures = append(doc.Captures, capture{one.Name, one.Witness, summaryOf(one.Before), summaryOf(one.After), one.Empty})
	}
	for _, one := range c.Notices {
		entry := notice{Entry: one.Allowance.String(), Reason: one.Allowance.Reason, State: "stale"}
		if one.Expired {
			entry.State, entry.Expires = "expired", one.Allowance.Expires.Format(time.DateOnly)
		}
		doc.Allowances = append(doc.Allowances, entry)
	}
	return jsonvalue.Write(w, doc)
}

func changeOf(one compare.Change) change {
	entry := change{
		Class: one.Class, Name: one.Name, Capture: one.Capture, Fields: one.Fields(), Detail: one.Detail, Witness: one.Witness,
		ReplacedBy: one.ReplacedBy, Replaces: one.Replaces, FalseGreen: one.FalseGreen, Allowed: one.Allowed.Why(), Shrunk: one.Shrunk,
	}
	if test := cmp.Or(one.Before, one.After); test != nil && test.Name != "" && one.Name != "" {
		entry.Name, entry.Suite = test.Name, test.Suite
	}
	side := func(test *result.Test, value func(compare.Difference) string) map[string]string {
		if test == nil && len(one.Differences) == 0 {
			return nil
		}
		values := map[string]string{}
		for _, difference := range one.Differences {
			values[difference.Field] = value(difference)
		}
		if test != nil {
			if values["status"] = test.Status.String(); test.Status == result.Other && test.RawStatus() != "" {
				values["rawStatus"] = test.RawStatus()
			}
		}
		return values
	}
	entry.Before = side(one.Before, func(d compare.Difference) string { return d.Before })
	entry.After = side(one.After, func(d compare.Difference) string { return d.After })
	if one.Crash != nil {
		entry.Stderr = one.Crash.Stderr
	}
	return entry
}

func summaryOf(side compare.Summary) summary {
	entry := summary{Verdict: side.Verdict, Counts: side.Counts, Score: side.Score}
	if side.Crash != nil {
		entry.Crash, entry.Stderr = side.Crash.Reason, side.Crash.Stderr
	}
	return entry
}
