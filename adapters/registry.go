// Package adapters finds the format of a runner's output and reads it into a report.
//
// A Decoder cleans bytes into lines, and sorts those into streams by their CI prefixes. Between runs, each
// stream's detector shows a line to each format that has a cue in it, and keeps in a backlog what none is sure of.
// The parser of the format that knows the line gets the run, and result.Fold weighs its events.
// ReportOf adds how the process ended.
package adapters

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/ava"
	"runparity/adapters/formats/bats"
	"runparity/adapters/formats/bun"
	"runparity/adapters/formats/cargo"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/formats/ctest"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/formats/dart"
	"runparity/adapters/formats/deno"
	"runparity/adapters/formats/exunit"
	"runparity/adapters/formats/googletest"
	"runparity/adapters/formats/gotest"
	"runparity/adapters/formats/gotestsum"
	"runparity/adapters/formats/gradle"
	"runparity/adapters/formats/jest"
	"runparity/adapters/formats/junit"
	"runparity/adapters/formats/maven"
	"runparity/adapters/formats/minitest"
	"runparity/adapters/formats/mocha"
	"runparity/adapters/formats/nextest"
	"runparity/adapters/formats/nodespec"
	"runparity/adapters/formats/nunit"
	"runparity/adapters/formats/phpunit"
	"runparity/adapters/formats/playwright"
	"runparity/adapters/formats/pytest"
	"runparity/adapters/formats/rspec"
	"runparity/adapters/formats/scrape"
	"runparity/adapters/formats/side"
	"runparity/adapters/formats/sympy"
	"runparity/adapters/formats/tap"
	"runparity/adapters/formats/tcltest"
	"runparity/adapters/formats/teamcity"
	"runparity/adapters/formats/testunit"
	"runparity/adapters/formats/trx"
	"runparity/adapters/formats/unittest"
	"runparity/adapters/formats/utest"
	"runparity/adapters/formats/vitest"
	"runparity/adapters/formats/xunit"
	"runparity/adapters/result"
)

// registry is the ladder: where two formats claim a line equally, the earlier wins.
var registry = []format.Format{
	side.Format,
	checkevents.Format,
	gotestsum.Format, // before the two that also know its lines
	gotestsum.Around(gotest.JSON),
	pytest.ReportLog,
	nextest.JSON,
	dart.Format,
	mocha.JSONStream,
	mocha.JSON,
	jest.JSON,
	rspec.JSON,
	utest.Format,
	ctrf.Format,
	junit.Format,
	trx.Format,
	nunit.Format,
	xunit.Format,
	teamcity.Format,
	tcltest.Format,
	tap.Format,
	nodespec.Format,
	gotestsum.Around(gotest.Text),
	pytest.Console,
	nextest.Console,
	cargo.Text,
	rspec.Console,
	vitest.Console,
	jest.Console,
	ava.Format, // before Mocha, whose marks it shares
	mocha.Spec,
	bats.Format,
	googletest.Format,
	minitest.Format,
	testunit.Format,
	ctest.Format,
	exunit.Format,
	playwright.Format,
	bun.Format,
	deno.Format,
	sympy.Format,
	unittest.Format,
	maven.Format,
	gradle.Format,
	phpunit.Format,
	scrape.Format,
}

// Formats lists every format that can be read.
func Formats() []format.Format { return slices.Clone(registry) }

// Carries returns the fields of a shape that all of a report's formats carry.
func Carries(report *result.Report) result.Field {
	carried := result.AllFields
	for _, candidate := range registry {
		if slices.Contains(report.Formats(), candidate.Name) {
			carried &= candidate.Carries
		}
	}
	return carried
}

// CheckFormat fails on a name that is not registered, and lists those that are.
func CheckFormat(name string) error {
	if known := names(registry); !slices.Contains(known, name) {
		return fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(known, ", "))
	}
	return nil
}

func pick(wanted []string) ([]format.Format, error) {
	if len(wanted) == 0 {
		return registry, nil
	}
	for _, name := range wanted {
		if err := CheckFormat(name); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(Formats(), func(f format.Format) bool { return !slices.Contains(wanted, f.Name) }), nil
}

func names(formats []format.Format) []string {
	listed := make([]string, len(formats))
	for i, f := range formats {
		listed[i] = f.Name
	}
	return listed
}
