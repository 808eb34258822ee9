package verify

import (
	"strings"
	"testing"

	"runparity/adapters/external"
	"runparity/harness/parsers"
	"runparity/parity/compare"
)

func TestARedRunFollowsAGreenOneOfAnotherFormatIfItMust(t *testing.T) {
	const spec = `✔ opens (1ms)
ℹ tests 1
ℹ suites 0
ℹ pass 1
ℹ fail 0
ℹ cancelled 0
ℹ skipped 0
ℹ todo 0
ℹ duration_ms 5
`
	prefersSpec := parser(func(console string) string {
		switch {
		case strings.Contains(console, "duration_ms"):
			return `{"passed": 1, "failed": 0}`
		case strings.Contains(console, "not ok"):
			return `{"passed": 1, "failed": 1}`
		default:
			return "null"
		}
	})
	j := between(prefersSpec, prefersSpec, logged(spec), logged(red), logged(red))
	c, err := j.replayAll(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := j.probe(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	const want = "a red run after a green one is green"
	if len(c.Findings) != 1 || c.Findings[0].Finding != want || len(c.Findings[0].Captures) != 2 {
		t.Errorf("%+v", c.Findings)
	}
}

func TestOneParserThatNoProbeReachesProvesNothing(t *testing.T) {
	inUTF16 := "\xff\xfe" + strings.Join(strings.Split(red, ""), "\x00") + "\x00"
	for console, proves := range map[string]bool{red: true, inUTF16: false} {
		own := parsers.Builtin(external.Reading{})
		j := between(own, own, logged(console))
		j.Probe, j.Allowed = true, &compare.AllowList{}
		c, err := j.replayAll(t.Context())
		if err != nil || !c.Holds() {
			t.Fatalf("%v: %+v", err, c)
		}
		if err := j.probeAndShrink(t.Context(), c); (err == nil) != proves {
			t.Errorf("%d probes of %q give %v", c.Probed, console, err)
		}
	}
}
