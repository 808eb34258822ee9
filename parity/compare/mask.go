package compare

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"runparity/adapters/result"
)

// mask hides one kind of text that differs from one execution to the next.
type mask struct {
	kind string
	// mayHold is a quick look at a line in lower case. It spares most lines the patterns, which cost far more.
	mayHold func(line string) bool
	hide    hider
}

// hider edits one line. hasValues reports whether the line states values under test.
type hider func(line string, hasValues func() bool) string

const (
	durationsKind = "durations"
	stampsKind    = "wall-clock stamps"
	duration      = `(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµμum]?s|msecs?|secs?|(?:milli|micro)?seconds?)\b`
)

var (
	// AssertionError: expected '5s' to equal '6s'
	// E       assert 0x7f0000000001 == 0x7f0000000002
	// cart_test.go:9: Wait() = 5s
	statesValues = regexp.MustCompile(`(?i)\bexpect|actual|\bassert(?:\b|[^i])|receiv|\b(?:got|want(?:ed)?|should|equal)\b|\b(?:left|right):|` +
		`[!=]=|\) = |^\s*(?:E\s+)?[-+] |^\s*(?:E\s+)?(?:[\w.]*Error: )?[\w.µ]+\s*$`)
	// Actual:
	headsValues = regexp.MustCompile(`(?i)^\s*(?:E\s+)?(?:(?:but )?(?:expected|actual|received|got|want(?:ed)?)(?:(?: [a-z]+)?:)?|result was:)\s*$`)

	//     at Test.run (node:internal/test_runner/test:1047:25)
	//     at async Promise.all (index 0)
	//   File "/usr/lib/python3/site-packages/_pytest/runner.py", line 344, in from_call
	// testing.tRunner(0xc000003a40, 0x5a1b28)
	// 	/usr/local/go/src/testing/testing.go:1934 +0xea
	internalFrame = regexp.MustCompile(`^[ \t]*(?:` + strings.Join([]string{
		`(?:at )?(?:[^\n(]* \(|async )?node:[\w/]+:\d+:\d+\)?(?: \{)?`,
		`(?:at )?(?:new |async )?(?:Promise|Array|Generator)[\w.]* \((?:<anonymous>|index \d+)\)(?: \{)?`,
		`.*node_modules[/\\](?:@?jest[\w-]*|@?vitest|mocha|tinypool|workerpool)[/\\].*:\d+\)?`,
		`.*-packages[/\\](?:_pytest|pluggy|xdist|execnet)[/\\].*`,
		`.*/gems/rspec-.*:\d+:in .*`,
		`(?:created by )?(?:testing|runtime)\.[\w.()*]+(?:\(.*\)| in goroutine \d+)?`,
		`\S*/src/(?:testing|runtime)/[\w/]+\.(?:go|s):\d+.*`,
		`at /rustc/.*`,
		`\[gw\d+\] \w+ -- Python .*`,
	}, "|") + `)\n?$`)

	temporaryFolder = strings.TrimRight(os.TempDir(), `/\`)
	temporaryPath   = regexp.MustCompile(`(^|[^\w./-]|file://)((?:(?:/private)?(?:/var/folders|/var/tmp|/tmp)|` +
		regexp.QuoteMeta(temporaryFolder) + `|[A-Z]:\\[^\n:]*\\Temp)[/\\])([^\s:'"()<>,;\]]+)`)
	generatedName = regexp.MustCompile(`^\.?tmp|\d{4}`)
	// out/report.txt: short words, which no library would make up
	chosenPath = regexp.MustCompile(`^[a-z]{1,7}(?:[/\\.][a-z]{1,7})*$`)
)

var masks = []mask{
	{
		"runner stack frames", anyOf("node:", "node_modules", "<anonymous>", "(index ", "-packages", "/gems/", "testing", "runtime", "/rustc/", "[gw"),
		func(line string, _ func() bool) string { return internalFrame.ReplaceAllString(line, "") },
	},
	{"temporary paths", anyOf("/tmp", "/var/folders", `\temp`, strings.ToLower(temporaryFolder)), hideTemporaryPaths},
	{"addresses", anyOf("0x"), replacing("<address>", `(\bat |Object:|\w:)0x[0-9a-fA-F]{6,16}\b`, `(^|\W)0x[0-9a-f]{9,16}\b`)},
	{
		"addresses", anyOf("127.0.0.1", "localhost", "::1"),
		replacing("<port>", `((?:ECONN\w+|EADDR\w+|dial tcp) (?:127\.0\.0\.1|localhost|\[?::1\]?):)\d{5}\b`, `((?:127\.0\.0\.1|localhost|\[::1\]):)\d{5}\b`),
	},
	{
		"process ids", anyOf("(node:", "goroutine ", "thread '", "pid", "process"),
		replacing("<id>", `(\(node:|goroutine |thread '[^']*' \()\d+`, `(?i)(\b(?:p?pid|process(?: id)?)["']?[ :=#]+)\d+`),
	},
	{
		durationsKind, mayHoldDuration,
		replacing("<duration>", `(?i)(\b(?:took|elapsed|after)[ :=]+)`+duration, `(^|[^\w.'"])`+duration+`|(duration_ms:? )[\d.]+`),
	},
}

func anyOf(cues ...string) func(string) bool {
	return func(line string) bool {
		return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(line, cue) })
	}
}

// mayHoldDuration looks for a digit before the start of a unit.
func mayHoldDuration(line string) bool {
	afterDigit := false
	for _, r := range line {
		if afterDigit && strings.ContainsRune("nµμums", r) {
			return true
		}
		afterDigit = '0' <= r && r <= '9' || afterDigit && r == ' '
	}
	return strings.Contains(line, "duration_ms")
}

// apply takes a line to state values by its own words, or because it stands under a heading such as "Actual:".
func (m mask) apply(text string) string {
	if !m.mayHold(strings.ToLower(text)) {
		return text
	}
	var out strings.Builder
	headed := false
	for line := range strings.Lines(text) {
		headed = strings.TrimSpace(line) != "" && (headed || headsValues.MatchString(line))
		if m.mayHold(strings.ToLower(line)) {
			line = m.hide(line, sync.OnceValue(func() bool { return headed || statesValues.MatchString(line) }))
		}
		out.WriteString(line)
	}
	return out.String()
}

// replacing hides what follows a pattern's first group. The second pattern could
// also match a value under test, so it leaves alone the lines that state values.
func replacing(mark, certain, likely string) hider {
	always, elsewhere := regexp.MustCompile(certain), regexp.MustCompile(likely)
	return func(line string, hasValues func() bool) string {
		line = always.ReplaceAllString(line, "${1}"+mark)
		if hidden := elsewhere.ReplaceAllString(line, "${1}"+mark); hidden != line && !hasValues() {
			return hidden
		}
		return line
	}
}

// hideTemporaryPaths keeps the name of a file, unless that too was made up. Among values, it keeps a path that someone chose.
func hideTemporaryPaths(line string, hasValues func() bool) string {
	return temporaryPath.ReplaceAllStringFunc(line, func(found string) string {
		parts := temporaryPath.FindStringSubmatch(found)
		if chosenPath.MatchString(parts[3]) && !generatedName.MatchString(parts[3]) && hasValues() {
			return found
		}
		folder, name := path.Split(strings.ReplaceAll(parts[3], `\`, "/"))
		if folder == "" || generatedName.MatchString(name) {
			name = ""
		}
		return parts[1] + "<temporary>/" + name
	})
}

// Mask returns a text without what differs from one execution to the next.
func Mask(text string) string {
	for _, one := range masks {
		text = one.apply(text)
	}
	return strings.TrimSpace(text)
}

// Shapes compares the shapes of tests.
type Shapes struct {
	Fields result.Field // those that both sides carry
	Mask   bool         // the sides are different executions
	Masked []string     // the kinds of noise that were found
}

// Differences lists the fields in which two tests of one status differ.
// Of different executions, only failures have a shape to compare.
func (s *Shapes) Differences(before, after *result.Test) []Difference {
	a, b := before.Shape(), after.Shape()
	if a == b || s.Mask && before.Status != result.Failed && before.Status != result.Other {
		return nil
	}
	var differences []Difference
	for _, field := range result.Fields {
		was, is := a.Get(field), b.Get(field)
		switch {
		// Formats that spell values differently can still disagree on one.
		case s.Fields&field == 0 && (field&valueFields == 0 || !otherValue(was, is)):
			continue
		case field&valueFields == 0:
			was, is = s.texts(was, is)
		}
		if was != is {
			differences = append(differences, Difference{field.String(), was, is})
		}
	}
	return differences
}

// texts returns two texts as they are to be compared.
func (s *Shapes) texts(a, b string) (string, string) {
	if !s.Mask {
		return a, b
	}
	for _, one := range masks {
		if a == b {
			break
		}
		maskedA, maskedB := one.apply(a), one.apply(b)
		if (maskedA != a || maskedB != b) && !slices.Contains(s.Masked, one.kind) {
			s.Masked = append(s.Masked, one.kind)
		}
		a, b = strings.TrimSpace(maskedA), strings.TrimSpace(maskedB)
	}
	return a, b
}
