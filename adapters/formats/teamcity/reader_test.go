package teamcity_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/result"
)

func TestMessages(t *testing.T) {
	const (
		green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted

		pass = "@[testStarted name='a']\n@[testFinished name='a']\n"
		fail = "@[testStarted name='a']\n@[testFailed name='a']\n@[testFinished name='a']\n"
	)
	for name, c := range map[string]struct {
		log     string // @ stands for ##teamcity
		verdict result.Verdict
		tests   []string
	}{
		"escapes": {
			"@[testIgnored name='|0x00e9|0xD83C|0xDF6F |||'|x']\n" + pass, green, []string{"passed a", "skipped é🍯 |'\u0085"},
		},
		"messages glued to output": {"...@[testStarted name='a']@[testFinished name='a']", green, []string{"passed a"}},
		"a flow inherits its parent's suites": {
			"@[testSuiteStarted name='s' flowId='1']\n@[flowStarted flowId='2' parent='1']\n@[testStarted name='a' flowId='2']\n" +
				"@[testFinished name='a' flowId='2']\n@[flowFinished flowId='2']\n@[testSuiteFinished name='s' flowId='1']",
			green, []string{"passed s > a"},
		},
		"a tree of nodes": {
			"@[testSuiteStarted nodeId='1' parentNodeId='0' name='s']\n@[testStarted nodeId='2' parentNodeId='1' name='a']\n" +
				"@[testFinished nodeId='2']\n@[testSuiteFinished nodeId='1']",
			green, []string{"passed s > a"},
		},
		"namesakes are no retries":   {fail + pass, red, []string{"failed a", "passed a"}},
		"unless the run says so":     {"@[testRetrySupport enabled='true']\n" + fail + pass, green, []string{"passed a"}},
		"a failure that never began": {pass + "@[testFailed name='hook']", red, []string{"passed a", "failed hook"}},
		"a test that never ends":     {"@[testStarted name='b']\n" + pass, red, []string{"passed a", "failed b"}},
		"a suite that never ends":    {"@[testSuiteStarted name='s']\n" + pass, unsure, []string{"passed s > a"}},
		"a suite that never began":   {pass + "@[testSuiteFinished name='s']", unsure, []string{"passed a"}},
		"fewer tests than announced": {"@[testCount count='2']\n" + pass, unsure, []string{"passed a"}},
		"a cut message":              {pass + "@[testFailed name='b' mess", unsure, []string{"passed a"}},
		"a message cut in its name":  {pass + "@[tes", unsure, []string{"passed a"}},
		"a problem of the build":     {pass + "@[buildProblem description='no disk']", red, []string{"passed a"}},
		"a counted rerun replaces":   {"@[testCount count='1']\n" + fail + "@[testCount count='1']\n" + pass, result.VerdictUntrusted, []string{"passed a"}},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := adapters.Read(strings.NewReader(strings.ReplaceAll(c.log, "@", "##teamcity")), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var tests []string
			for _, test := range report.Tests {
				tests = append(tests, test.Status.String()+" "+test.FullName())
			}
			if diff := cmp.Diff(c.tests, tests); diff != "" || report.Verdict() != c.verdict {
				t.Errorf("got %s %q, want %s\n%s", report.Verdict(), report.Reasons(), c.verdict, diff)
			}
		})
	}
}

func TestPHPUnitsSummaryDoesNotCountARiskyRunAgain(t *testing.T) {
	const log = `PHPUnit 9.6.7 by Sebastian Bergmann and contributors.
##teamcity[testStarted name='testRisky']
##teamcity[testFailed name='testRisky' message='This test did not perform any assertions']
##teamcity[testFinished name='testRisky']
OK, but incomplete, skipped, or risky tests!
Tests: 1, Assertions: 0, Risky: 1.
`
	report, err := adapters.Read(strings.NewReader(log), adapters.Options{})
	if err != nil || report.Counts != (result.Counts{Failed: 1}) {
		t.Errorf("got %+v, %v", report, err)
	}
}
