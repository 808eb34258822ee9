package rspec_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

const (
	finished = "\nFinished in 0.01 seconds (files took 0.1 seconds to load)\n"
	document = `{"version":"3.13.0","seed":4,"examples":[{"id":"./a_spec.rb[1:1]","description":"packs","full_description":"Crate packs",` +
		`"status":"passed","file_path":"./shared.rb","line_number":2}],"summary":{"example_count":1,"failure_count":0,"pending_count":0}}`
)

func TestOutput(t *testing.T) {
	for name, c := range map[string]struct {
		output  string
		verdict result.Verdict
		passed  int
		names   string
	}{
		"JSON between other text on its line": {`{"log":1} noise` + document + "Coverage: 90%\n", result.VerdictPassed, 1, "Crate > packs"},
		"indented JSON": {
			strings.NewReplacer(`{"`, "{\n  \"", `,"`, ",\n  \"", `":`, `": `).Replace(document), result.VerdictPassed, 1, "Crate > packs",
		},
		"JSON that is cut":         {document[:len(document)-10], result.VerdictUntrusted, 1, "Crate > packs"},
		"JSON of an exit":          {strings.Replace(document, `"passed"`, `""`, 1), result.VerdictFailed, 0, "Crate > packs"},
		"progress and then JSON":   {".\n" + finished + "1 example, 0 failures\n\n" + document, result.VerdictPassed, 1, "Crate > packs"},
		"an exit in progress":      {"..\n" + finished + "3 examples, 0 failures\n", result.VerdictUntrusted, 3, ""},
		"an exit in documentation": {"Run options: none\n\nCrate\n  packs\n" + finished + "2 examples, 0 failures\n", result.VerdictUntrusted, 2, "Crate > packs"},
		"coverage is too low":      {".\n" + finished + "1 example, 0 failures\n\nSimpleCov failed with exit 2 due to a coverage related error\n", result.VerdictFailed, 1, ""},
		"an interruption": {
			"..\nRSpec is shutting down and will print the summary report... Interrupt again to force quit.\n.\n" + finished + "3 examples, 0 failures\n",
			result.VerdictUntrusted, 3, "",
		},
		"indented text before progress": {"\nInstalling\n  rake\n  rspec\n..\n" + finished + "2 examples, 0 failures\n", result.VerdictPassed, 2, ""},
		"indented text before documentation": {
			"\nInstalling\n  rake\n\nCrate\n  .new\n    packs\n" + finished + "1 example, 0 failures\n", result.VerdictPassed, 1, "Crate.new > packs",
		},
		"output among the examples": {
			"\nCrate\n  when full\nloading\n\ndone\n    packs\nno newline    seals\n  opens\n" + finished + "3 examples, 0 failures\n",
			result.VerdictPassed, 3, "Crate when full > packs, Crate > opens",
		},
		"another runner's list of failures": {
			"Failures:\n\n  1) lint\n     too long\ndone\n\nCrate\n  packs\n" + finished + "1 example, 0 failures\n", result.VerdictPassed, 1, "Crate > packs",
		},
		"the total of parallel_tests": {
			".\n" + finished + "1 example, 0 failures\n..\n" + finished + "2 examples, 0 failures\n\n3 examples, 0 failures\n", result.VerdictPassed, 3, "",
		},
		"the tail of a log": {
			"2 examples, 1 failure\n\nFailed examples:\n\nrspec ./a_spec.rb:4 # Crate packs\n", result.VerdictFailed, 1, "Crate packs",
		},
	} {
		report, err := adapters.Read(strings.NewReader(c.output), adapters.Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var names []string
		for _, test := range report.Tests {
			names = append(names, test.FullName())
		}
		if report.Verdict() != c.verdict || report.Counts.Passed != c.passed || strings.Join(names, ", ") != c.names {
			t.Errorf("%s: %s, %s, %q, %q", name, report.Verdict(), report.Counts, names, report.Reasons())
		}
	}
}
