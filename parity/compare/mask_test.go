package compare

import (
	"slices"
	"testing"

	"runparity/adapters/result"
)

func failing(shape result.Shape) *result.Test {
	return &result.Test{Status: result.Failed, Detail: &result.Detail{Shape: shape}}
}

func TestMasksHideNoiseAndNeverAValue(t *testing.T) {
	for _, c := range []struct{ a, b, kind string }{
		{"gave up after 1.52s", "gave up after 310ms", "durations"},
		{"expected it to be quick, but it took 153 ms", "expected it to be quick, but it took 98 ms", "durations"},
		{"assert <Cart object at 0x7f3a1c0b2e50> is None", "assert <Cart object at 0x7f99aa01ff10> is None", "addresses"},
		{"shop.Pay(0xc000012345)", "shop.Pay(0xc0000a8000)", "addresses"},
		{"connect ECONNREFUSED 127.0.0.1:41233", "connect ECONNREFUSED 127.0.0.1:35001", "addresses"},
		{
			"no /tmp/pytest-of-dev/pytest-3/test_a0/x.txt", "no /tmp/pytest-of-dev/pytest-4/popen-gw1/test_a0/x.txt",
			"temporary paths",
		},
		{"open /tmp/tmpab12cd: denied", "open /tmp/tmpzz90xy: denied", "temporary paths"},
		{"thread 'pays' (4021) panicked", "thread 'pays' (77) panicked", "process ids"},
		{
			"at pay (shop.js:3:9)\n    at Test.run (node:internal/test_runner/test:1047:25)",
			"at pay (shop.js:3:9)\n    at async Promise.all (index 0)", "runner stack frames",
		},
		{
			"x.go:3 +0x1d\ntesting.tRunner(0x1, 0x2)\n\t/usr/go/src/testing/testing.go:1934 +0xea", "x.go:3 +0x1d",
			"runner stack frames",
		},
		{"AssertionError: worker pid 12 left in 3ms", "AssertionError: worker pid 34 left in 5ms", "process ids"},
		{"    at process.processImmediate (node:internal/timers:485:21)", "", "runner stack frames"},
		{"unexpected end of pid 12", "unexpected end of pid 34", "process ids"},
		{"assert exists('/tmp/shop-Qx7bTz/a')", "assert exists('/tmp/shop-k2LmnO/a')", "temporary paths"},
		{"Actual:\n3\n\nran for 5s", "Actual:\n3\n\nran for 6s", "durations"},

		{"Actual:\nwaits 5s", "Actual:\nwaits 6s", ""},
		{"Wait() = 1m30s", "Wait() = 1m31s", ""},
		{"it printed\n5s", "it printed\n6s", ""},
		{"  left: 5ms", "  left: 6ms", ""},
		{`Received: "/tmp/in/a"`, `Received: "/tmp/out/a"`, ""},
		{"expected 5s, got 6s", "expected 5s, got 7s", ""},
		{"assert 0x7f0000000001 == 2", "assert 0x7f0000000003 == 2", ""},
		{"- 5ms\n+ 6ms", "- 5ms\n+ 7ms", ""},
		{"flags are 0xdeadbeef", "flags are 0xcafebabe", ""},
		{"no /tmp/run1/a.txt", "no /tmp/run2/b.txt", ""},
		{"no /srv/tmp/a/1", "no /srv/tmp/b/1", ""},
		{"at pay (shop.js:3:9)", "at pay (shop.js:4:9)", ""},
		{"3 spoons", "4 spoons", ""},
	} {
		shapes := &Shapes{Fields: result.AllFields, Mask: true}
		differences := shapes.Differences(failing(result.Shape{Message: c.a}), failing(result.Shape{Message: c.b}))
		if (len(differences) == 0) != (c.kind != "") || c.kind != "" && !slices.Contains(shapes.Masked, c.kind) {
			t.Errorf("%q and %q: differences %q, masked %q", c.a, c.b, differences, shapes.Masked)
		}
		if len(shapes.Differences(failing(result.Shape{Actual: c.a}), failing(result.Shape{Actual: c.b}))) != 1 {
			t.Errorf("the actual value %q was masked", c.a)
		}
	}
}

func TestValuesThatTwoFormatsSpellDifferentlyMustStillAgree(t *testing.T) {
	for actual, differences := range map[string]int{"'4 jars'": 0, "": 0, "5 jars": 1} {
		before, after := failing(result.Shape{Actual: "4 jars"}), failing(result.Shape{Actual: actual})
		if got := (&Shapes{Mask: true}).Differences(before, after); len(got) != differences {
			t.Errorf("%q: %q", actual, got)
		}
	}
}
