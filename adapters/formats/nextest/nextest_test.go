package nextest_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

func TestLogs(t *testing.T) {
	const (
		green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted

		starting = "    Starting 2 tests across 1 binary\n"
		passA    = "        PASS [   0.004s] shop a\n"
		passB    = "        PASS [   0.004s] shop b\n"
		allPass  = "     Summary [   0.021s] 2 tests run: 2 passed, 0 skipped\n"
		oneFails = "     Summary [   0.021s] 2 tests run: 1 passed, 1 failed, 0 skipped\nerror: test run failed\n"
		redJSON  = `{"type":"suite","event":"started","test_count":1}
{"type":"test","event":"failed","name":"till::till$c","stdout":""}
{"type":"suite","event":"failed","passed":0,"failed":1,"ignored":0}
`
	)
	for name, c := range map[string]struct {
		log, counts string
		verdict     result.Verdict
	}{
		"a rerun replaces the run":      {starting + passA + "     SIGSEGV [   0.004s] shop b\n" + oneFails + starting + passA + passB + allPass, "2 passed", unsure},
		"a line is missing":             {starting + passA + allPass, "2 passed", unsure},
		"the recap repeats passes":      {starting + passA + passB + allPass + passA + passB, "2 passed", green},
		"cancelled with no failure":     {starting + passA + "     Summary [   0.021s] 1/2 tests run: 1 passed, 0 skipped\n", "1 passed", unsure},
		"failed with no failed test":    {starting + passA + passB + allPass + "error: test run failed\n", "2 passed", red},
		"a slow test never ends":        {starting + passA + "        SLOW [> 60.000s] shop b\n", "1 passed, 1 failed", red},
		"the JSON of another run":       {starting + passA + passB + allPass + redJSON, "2 passed, 1 failed", red},
		"an event is cut in the middle": {strings.Replace(redJSON, `"stdout":""}`, "", 1), "1 failed", red},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := adapters.Read(strings.NewReader(c.log), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if report.Counts.String() != c.counts || report.Verdict() != c.verdict {
				t.Errorf("got %s, %s, %q; want %s, %s", report.Verdict(), report.Counts, report.Reasons(), c.verdict, c.counts)
			}
		})
	}
}
