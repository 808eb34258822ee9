package jsrunner_test

import (
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
)

func TestOnlyARunThatLeftNoTestOutRanAll(t *testing.T) {
	live.Slow(t)
	each(t, everyVersion, func(t *testing.T, r installed) {
		threeFiles := map[string]string{"a.test.js": failing + passing,
			"b.test.js": failing + skipped, "c.test.js": failing + passing}
		for _, c := range []struct {
			name, settings string
			files          map[string]string
			mode           capture.Mode
			ranAll         bool
		}{
			{"failures stop nothing", "", threeFiles, capture.Multi, true},
			{"bail", "bail: 1", threeFiles, capture.Single, false},
			{"bail among workers", "bail: 1", threeFiles, capture.Multi, false},
			{"bail at the last test", "bail: 1", map[string]string{"a.test.js": passing + skipped + failing},
				capture.AsTyped, true},
			// Jest finishes the file.
			{"bail within a file", "bail: 1", map[string]string{"a.test.js": failing + passing},
				capture.AsTyped, r.name == "jest"},
		} {
			if r.list == "npm-old" && r.name != "vitest" && c.mode != capture.Single {
				continue // they go through the same code as the newest
			}
			report, console := run(t.Context(), t, r.project(t, c.settings, c.files),
				harness.Options{Cell: capture.CellOf(c.mode, ""), Jobs: 2})
			// When Vitest bails among workers, it can lose even the failure that stopped it.
			mayLoseIt := r.name == "vitest" && c.mode == capture.Multi && !c.ranAll && report.Verdict() != result.VerdictPassed
			surelyFailed := report.Verdict() == result.VerdictFailed && report.Trusted()
			if report.RanAll != c.ranAll || !mayLoseIt && !surelyFailed {
				t.Errorf("%s: RanAll is %t, with %s and %q:\n%s", c.name, report.RanAll, report.Counts, report.Reasons(), console)
			}
		}
	})
}

func TestMochaOwesOnlyTheTestsThatItsFiltersKeep(t *testing.T) {
	live.Slow(t)
	for name, c := range map[string]struct {
		source, settings string
		verdict          result.Verdict
	}{
		"only": {failing + "it.only('alone', () => {});", "'forbid-only': false", result.VerdictPassed},
		"grep": {failing + passing, "grep: 'passes'", result.VerdictPassed},
		"retry": {"let n = 0; it('settles', () => { if (n++ < 2) throw new Error('no'); });",
			"retries: 2", result.VerdictPassed},
		"skipped": {passing + "describe('a', () => { before(function () { this.skip(); }); describe('b', () => {" +
			failing + "}); });", "", result.VerdictPassed},
		"late": {"it('adds a test too late', function () { this.test.parent.addTest(this.test.clone()); });",
			"", result.VerdictUntrusted},
	} {
		report, console := run(t.Context(), t, newest[0].project(t, c.settings, map[string]string{"a.test.js": c.source}),
			harness.Options{})
		if report.Verdict() != c.verdict || report.RanAll != (c.verdict == result.VerdictPassed) {
			t.Errorf("%s: %s, RanAll is %t, %q:\n%s", name, report.Verdict(), report.RanAll, report.Reasons(), console)
		}
	}
}
