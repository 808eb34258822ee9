package lines

import (
	"regexp"
	"strings"
)

var (
	// till-1       | text
	composePrefix = regexp.MustCompile(`^([A-Za-z][\w.-]*) +\|(?: |$)`)
	// @shop/web:test:unit: text, and lerna's @shop/web: text
	turboPrefix = regexp.MustCompile(`^((?:[@\w][\w./-]*|//):[A-Za-z][\w-]*(?::[\w-]+)*|@[\w.-]+/[\w.-]+):(?: |$)`)
	// #12 3.456 text, from docker build
	buildKitPrefix = regexp.MustCompile(`^(#\d+) \d+\.\d+(?: |$)`)
	// [0] text from concurrently, [pod/web-1/app] text from kubectl, [CI/test]   | text from act.
	// Other words in brackets are too often a test's own.
	bracketPrefix = regexp.MustCompile(`^\[(?:(\d+|pod/[^\] ]+)\]|([^\]]+?) *\]   \|)(?: |$)`)
	// packages/web test: text, from pnpm -r
	pnpmPrefix = regexp.MustCompile(`^([\w.-]+/[\w./-]+ test[\w:-]*):(?: |$)`)
)

// maxPrefix bounds the search for a prefix, so that long lines cost no more than short ones.
const maxPrefix = 200

// CutStream removes the name of the job, container or task that a line of an
// interleaved log belongs to. Ordinary text can look the same, so the caller
// decides whether to believe it.
func CutStream(text string) (stream, rest string, found bool) {
	head := text[:min(len(text), maxPrefix)]
	// gh run view --log: job, step and the stamped line, between tabs.
	if job, after, ok := strings.Cut(text, "\t"); ok && job != "" {
		_, stamped, _ := strings.Cut(after, "\t")
		stamped = strings.TrimPrefix(stamped, "\ufeff")
		if _, ok := cutShape(stamped, "0000-00-00T00:00:00"); ok {
			return job, stamped, true
		}
	}
	word, after, _ := strings.Cut(head, " ")
	var pattern *regexp.Regexp
	switch {
	case strings.HasPrefix(word, "["):
		pattern = bracketPrefix
	case len(word) > 1 && word[0] == '#' && isDigit(word[1]):
		pattern = buildKitPrefix
	case strings.HasSuffix(word, ":"):
		pattern = turboPrefix
	case strings.HasPrefix(strings.TrimLeft(after, " "), "|"):
		pattern = composePrefix
	case strings.HasPrefix(after, "test"):
		pattern = pnpmPrefix
	default:
		return "", text, false
	}
	match := pattern.FindStringSubmatch(head)
	if match == nil {
		return "", text, false
	}
	return strings.Join(match[1:], ""), text[len(match[0]):], true
}

// > @shop/api@1.0.0 test
var npmBanner = regexp.MustCompile(`^> (@?[\w./-]+)@\S* \S`)

// AnnouncedPackage returns the package that npm, pnpm or yarn names before it runs a script.
func AnnouncedPackage(text string) (string, bool) {
	if !strings.HasPrefix(text, "> ") {
		return "", false
	}
	match := npmBanner.FindStringSubmatch(text[:min(len(text), maxPrefix)])
	if match == nil {
		return "", false
	}
	return strings.Clone(match[1]), true
}
