package view

import (
	"fmt"
	"hash/fnv"
	"net/url"
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// Address leads from one served page to another. No other medium draws it, so any document may have some.
type Address string

// The served pages that show no one thing.
const (
	OverviewAddress Address = "./"
	RunsAddress     Address = "runs"
	LiveAddress     Address = "live"
	CompareAddress  Address = "compare"
)

// RunAddress is that of a stored run, or none for 0.
func RunAddress(run int64) Address {
	if run == 0 {
		return ""
	}
	return Address(fmt.Sprint("run?id=", run))
}

// GroupAddress lists the runs that one call stored.
func GroupAddress(group string) Address { return RunsAddress.With("group", group) }

// ConsoleAddress is that of a run's log, from its start.
func ConsoleAddress(run int64) Address { return Address(fmt.Sprint("log?run=", run)) }

// LogAddress is that of some lines, or none where the span has no lines or no run.
func LogAddress(span result.Span) Address {
	if span.Run == 0 || span.First == 0 {
		return ""
	}
	return Address(fmt.Sprintf("log?run=%d&capture=%d&line=%d", span.Run, span.CaptureNumber(), span.First))
}

// TestAddress is that of a test across runs. suite is its suites, joined by result.SuiteSeparator.
func TestAddress(suite, name string) Address { return Address("test").Of(suite, name) }

// ResultAddress opens a run at the test with this full name.
func ResultAddress(run int64, fullName string) Address { return RunAddress(run).At(fullName) }

// LogsAddress sets the logs of two runs side by side. Address.Of aligns them at a test.
func LogsAddress(left, right int64) Address {
	return Address(fmt.Sprintf("logs?left=%d&right=%d", left, right))
}

// ComparisonAddress compares two runs.
func ComparisonAddress(before, after int64) Address {
	return CompareAddress.With("before", fmt.Sprint(before)).With("after", fmt.Sprint(after))
}

// With adds a parameter.
func (a Address) With(name, value string) Address {
	joint := "?"
	if strings.Contains(string(a), "?") {
		joint = "&"
	}
	return a + Address(joint+name+"="+url.QueryEscape(value))
}

// Of adds the parameters that name a test.
func (a Address) Of(suite, name string) Address { return a.With("suite", suite).With("name", name) }

// anchorOf is short, and the same on every page that has the title.
func anchorOf(title string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(title))
	return strconv.FormatUint(hash.Sum64()>>16, 36)
}

// At opens the page at the fold or row with this title.
func (a Address) At(title string) Address {
	if a == "" {
		return ""
	}
	return a + Address("#at="+anchorOf(title))
}

// To makes a phrase lead to an address.
func (p Phrase) To(address Address) Phrase {
	p.Link = address
	return p
}

// Link is a phrase that is only there to be followed. It is empty where the address is.
func Link(text string, address Address) Phrase {
	if address == "" {
		return Phrase{}
	}
	return Phrase{Text: text, Link: address}
}
