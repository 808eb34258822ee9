package cargo_test

import (
	"os"
	"path/filepath"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/cargo"
	"runparity/harness/runners/runnertest"
)

const profiles = `
[profile.thorough]
fail-fast = false
junit.path = "junit.xml"

[profile.offline]
default-filter = "not test(tax) & not test(debt) & not binary(front-till)"
`

func (s shop) testRanAll(t *testing.T) {
	live.Write(t, s.dir, ".config/nextest.toml", profiles)
	for command, want := range map[string]bool{
		"cargo test": false, "cargo test --tests --no-fail-fast": true,
		"cargo nextest run -j1": false, "cargo nextest run -j1 -P thorough": true,
	} {
		runnertest.RanAll(t, s.suite(command), harness.Options{}, want)
	}
}

func (s shop) testDefaultFilter(t *testing.T) {
	live.Write(t, s.dir, ".config/nextest.toml", profiles)
	for _, mode := range []capture.Mode{capture.Single, capture.Multi} {
		wantOutcomes(t, s.run(t, "cargo nextest run -P offline", harness.Options{Cell: capture.CellOf(mode, "")}).Report,
			libAdds)
	}
}

func (s shop) testReports(t *testing.T) {
	live.Write(t, s.dir, ".config/nextest.toml", profiles)
	runnertest.RetryKeepsReports(t, s.suite("cargo nextest run -P thorough"), "target/nextest/thorough/junit.xml")

	live.Write(t, s.dir, ".config/nextest.toml", "[profile.default]\njunit.path = 'junit.xml'\n")
	s.run(t, "cargo test --lib", harness.Options{Cell: capture.CellOf(capture.Multi, "")})
	if _, err := os.Stat(filepath.Join(s.dir, "target/nextest/default/junit.xml")); err == nil {
		t.Error("cargo test wrote nextest's report")
	}
}

func TestMultiIsRefusedForOneHarnessOfItsOwn(t *testing.T) {
	live.Need(t, "cargo")
	s := shop{live.Folder(t, map[string]string{
		"Cargo.toml": "[package]\nname = 'own'\nversion = '0.1.0'\nedition = '2021'\n" +
			"[[test]]\nname = 'own'\nharness = false\n[workspace]\n",
		"tests/own.rs": `fn main() { println!("\nrunning 2 tests\ntest a ... ok\ntest b ... ok\n\n` +
			`test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"); }`,
	})}
	runnertest.RefusesMode(t, s.suite("cargo test"), capture.Multi, "harness of its own")
	report := s.run(t, "cargo test", harness.Options{}).Report
	if report.Verdict() != result.VerdictPassed || !report.RanAll {
		t.Errorf("%+v", report)
	}
}

func TestQuestionsAreNoRuns(t *testing.T) {
	runnertest.Recognises(t, cargo.Runner, "", map[string]bool{
		"cargo +nightly t -v": true, "cargo build": false, "cargo --version": false, "cargo --help test": false,
		"cargo test --no-run": false, "cargo test -- --list": false, "cargo test -h": false,
	})
	runnertest.Recognises(t, cargo.Nextest, "", map[string]bool{
		"cargo nextest r": true, "cargo nextest list": false, "cargo nextest --version": false,
		"cargo nextest run --no-run": false,
	})
}
