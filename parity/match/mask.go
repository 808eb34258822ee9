package match

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The kinds of noise, as they are shown to users.
const (
	frames         = "runner stack frames"
	temporaryPaths = "temporary paths"
	workingFolder  = "the working folder"
	addresses      = "addresses"
	processIDs     = "process ids"
	durations      = "durations"
	Stamps         = "wall-clock stamps"
)

// How times are written.
const (
	// 1.5ms, 0.02 seconds, 1m30s
	duration = `(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµμum]?s|msecs?|secs?|(?:milli|micro)?seconds?)\b`
	// Seconds since 1970, or their thousandths down to nanoseconds
	epoch = `[12]\d{9}(?:(?:\d{3}){1,3}|\.\d+)?`
	// 10:00:00.5, 10:00 AM, 10:00:00 GMT+0200 (Central European Summer Time)
	clock = `\d\d?:\d\d(?:(?::\d\d(?:[.,]\d+)?)?[ \x{202f}]?[AaPp][Mm]\b|:\d\d(?:[.,]\d+)?)` + zone
	zone  = `(?: (?:GMT)?[+-]\d{4}\b(?: \([\w ]+\))?)?(?: (?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?`
	// 2026-09-01, 9/1/2026, 01.09.2026, Tue, Sep 1, 2026, 1 September 2026
	date     = `(?:` + weekday + `,? )?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{4}|` + monthDay + `,?[ -]\d{4})`
	monthDay = `(?:` + month + ` +\d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)?[ -]` + month + `)`
	month    = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?`
	weekday  = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*`
	dateAt   = `(?:T|,? (?:at )?)`

	loopback = `127\.0\.0\.1|localhost`
)

// noise is one kind of text that differs from one execution to the next, and how it is found in each place.
type noise struct {
	kind string
	// mayHold is a quick look at a message in lower case. It spares most lines the patterns, which cost far more.
	mayHold   func(string) bool
	inMessage []rule                      // a failure's text, which can also hold the values under test
	inOutput  []rule                      // all that a reporter prints for runs that are known
	inField   func(key, a, b string) bool // two values of a key of JSON
}

// rule edits one line. hasValues reports whether the line states values under test.
type rule func(line string, hasValues func() bool) string

// noises is applied in this order.
var noises = []noise{
	{kind: workingFolder, inOutput: []rule{hideWorkingFolder}},
	{
		kind: frames, mayHold: anyOf(quirks.FrameCues...),
		inMessage: []rule{always("", `^[ \t]*(?:`+strings.Join(quirks.Frames, "|")+`)\n?$`)},
	},
	{
		kind: temporaryPaths, mayHold: anyOf("/tmp", "/var/folders", `\temp`, strings.ToLower(temporaryFolder)),
		inMessage: []rule{hideTemporaryPaths},
	},
	{kind: addresses, mayHold: anyOf("0x"), inMessage: []rule{
		always("<address>", `(\bat |Object:|\w:)0x[0-9a-fA-F]{6,16}\b`),
		outsideValues("<address>", `(^|\W)0x[0-9a-f]{9,16}\b`),
	}},
	{kind: addresses, mayHold: anyOf("127.0.0.1", "localhost", "::1"), inMessage: []rule{
		always("<port>", `((?:ECONN\w+|EADDR\w+|dial tcp) (?:`+loopback+`|\[?::1\]?):)\d{5}\b`),
		outsideValues("<port>", `((?:`+loopback+`|\[::1\]):)\d{5}\b`),
	}},
	{
		kind: processIDs, mayHold: anyOf("(node:", "goroutine ", "thread '", "pid", "process"),
		inMessage: []rule{
			always("<id>", `(\(node:|goroutine |thread '[^']*' \()\d+`),
			outsideValues("<id>", `(?i)(\b(?:p?pid|process(?: id)?)["']?[ :=#]+)\d+`),
		},
		inField: func(key, _, _ string) bool { return processKey.MatchString(key) },
	},
	{
		kind: Stamps,
		inOutput: []rule{
			always("<time>", `\b`+weekday+` `+month+` +\d\d? `+clock+` \d{4}\b`), // Tue Sep  1 10:00:00 UTC 2026
			always("<time>", `\b`+date+`(?:`+dateAt+`(?:`+clock+`|\d\d?:\d\d)(?:Z|[+-]\d\d:?\d\d)?)?`),
			always("<time>", `\b`+clock+`|\b`+epoch+`\b`),
		},
		inField: func(key, a, b string) bool {
			both := func(form *regexp.Regexp) bool { return form.MatchString(a) && form.MatchString(b) }
			return stampKey.MatchString(key) && (both(stampText) || both(stampNumber))
		},
	},
	{
		kind: durations, mayHold: mayHoldDuration,
		inMessage: []rule{
			always("<duration>", `(?i)(\b(?:took|elapsed|after)[ :=]+)`+duration),
			outsideValues("<duration>", `(^|[^\w.'"])`+duration+`|duration_ms:? [\d.]+`),
		},
		inOutput: []rule{
			// duration_ms: 1.5    "durationMs":12    time="0.002"
			always("<duration>", `(?i)(\b(?:duration|elapsed|time|took)\w*["']?[ :=]+["']?)\d+(?:\.\d+)?(?:e-\d+)?`),
			// A golden file can hold 1m30.5s with only its fraction masked.
			always("<duration>", `(\b|\x1b\[[\d;]*m)(?:`+duration+`|(?:\d+h)?\d+m\d+\.<duration>)`),
		},
		inField: func(key, _, _ string) bool { return durationKey.MatchString(key) && !settingKey.MatchString(key) },
	},
	{kind: frames, inOutput: []rule{always("", `(`+strings.Join(quirks.OwnFiles, "|")+`):\d+:\d+`)}},
}

var (
	durationKey = regexp.MustCompile(`(?i:duration|elapsed|^took$|^(?:run|wall|cpu|total)?_?time(?:_?[mun]?s)?$|` +
		`^(?:ms|millis|secs?|seconds)$)|_ms$|[a-z]Ms$`)
	settingKey = regexp.MustCompile(`(?i)timeout|limit|budget|delay|interval`)
	processKey = regexp.MustCompile(`(?i)^p?pid$|^process_?id$`)
	stampKey   = regexp.MustCompile(`(?i:time|stamp|date|^(?:start|stop|end|finish|creat|generat)\w*$|` +
		`^(?:at|ts|now)$|_at$)|[a-z]At$`)
	stampText   = regexp.MustCompile(`^` + date + dateAt + clock + `[\d.,:+Z -]*$`)
	stampNumber = regexp.MustCompile(`^` + epoch + `(?:\.\d+)?$`)

	// AssertionError: expected '5s' to equal '6s'
	// E       assert 0x7f0000000001 == 0x7f0000000002
	// cart_test.go:9: Wait() = 5s
	statesValues = regexp.MustCompile(`(?i)\bexpect|actual|\bassert(?:\b|[^i])|receiv|\b(?:left|right):|[!=]=|\) = |` +
		`\b(?:got|want(?:ed)?|should|equal)\b|^\s*(?:E\s+)?[-+] |^\s*(?:E\s+)?(?:[\w.]*Error: )?[\w.µ]+\s*$`)
	// Actual:
	headsValues = regexp.MustCompile(`(?i)^\s*(?:E\s+)?` +
		`(?:(?:but )?(?:expected|actual|received|got|want(?:ed)?)(?:(?: [a-z]+)?:)?|result was:)\s*$`)

	temporaryFolder = strings.TrimRight(os.TempDir(), `/\`)
	temporaryPath   = regexp.MustCompile(`(^|[^\w./-]|file://)((?:(?:/private)?(?:/var/folders|/var/tmp|/tmp)|` +
		regexp.QuoteMeta(temporaryFolder) + `|[A-Z]:\\[^\n:]*\\Temp)[/\\])([^\s:'"()<>,;\]]+)`)
	generatedName = regexp.MustCompile(`^\.?tmp|\d{4}`)
	// out/report.txt: short words, which no library would make up
	chosenPath = regexp.MustCompile(`^[a-z]{1,7}(?:[/\\.][a-z]{1,7})*$`)
)

// Mask returns a failure's text without its noise.
func Mask(text string) string {
	for _, one := range noises {
		text = one.maskMessage(text)
	}
	return strings.TrimSpace(text)
}

// MaskBoth masks two texts only until they are equal, and lists the kinds of noise that it met.
func MaskBoth(a, b string) (maskedA, maskedB string, met []string) {
	for _, one := range noises {
		if a != b && one.inMessage != nil {
			maskedA, maskedB = one.maskMessage(a), one.maskMessage(b)
			if maskedA != a || maskedB != b {
				met = append(met, one.kind)
			}
			a, b = strings.TrimSpace(maskedA), strings.TrimSpace(maskedB)
		}
	}
	return a, b, met
}

// MaskOutput returns a reporter's output without its noise, and with line feeds for line endings.
func MaskOutput(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, one := range noises {
		for _, hide := range one.inOutput {
			text = hide(text, nil)
		}
	}
	return text
}

// NoiseInField returns the kind of noise that two values of a key of JSON are, or nothing.
func NoiseInField(key, a, b string) string {
	for _, one := range noises {
		if one.inField != nil && one.inField(key, a, b) {
			return one.kind
		}
	}
	return ""
}

// maskMessage takes a line to state values by its own words, or because it stands under a heading such as "Actual:".
func (n noise) maskMessage(text string) string {
	if n.inMessage == nil || !n.mayHold(strings.ToLower(text)) {
		return text
	}
	var out strings.Builder
	headed := false
	for line := range strings.Lines(text) {
		headed = strings.TrimSpace(line) != "" && (headed || headsValues.MatchString(line))
		if whole := line; n.mayHold(strings.ToLower(line)) {
			hasValues := sync.OnceValue(func() bool { return headed || statesValues.MatchString(whole) })
			for _, hide := range n.inMessage {
				line = hide(line, hasValues)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// always puts a mark in place of a pattern, of which it keeps the first group.
func always(mark, pattern string) rule {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(line string, _ func() bool) string { return compiled().ReplaceAllString(line, "${1}"+mark) }
}

// outsideValues is always for a pattern that could also match a value under test.
func outsideValues(mark, pattern string) rule {
	hide := always(mark, pattern)
	return func(line string, hasValues func() bool) string {
		if hidden := hide(line, nil); hidden != line && !hasValues() {
			return hidden
		}
		return line
	}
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

// hideTemporaryPaths keeps a file's name, unless that too was made up. Among values, it keeps a chosen path.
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

// hideWorkingFolder looks at what stands around the folder, since /app could as well be part of another path.
func hideWorkingFolder(text string, _ func() bool) string {
	folder, err := os.Getwd()
	if err != nil || folder == filepath.Dir(folder) || !strings.Contains(text, folder) {
		return text
	}
	return always("<folder>$2", `(^|[^\w.-]|\x1b\[[\d;]*m)`+regexp.QuoteMeta(folder)+`([^\w-]|$)`)(text, nil)
}
