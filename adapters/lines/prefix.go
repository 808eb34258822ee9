package lines

import (
	"regexp"
	"strings"
)

// CutStamp removes the timestamp that a CI system puts before a line.
//
//	2026-03-09T14:02:58.0759036Z text     GitHub Actions, Azure Pipelines, docker logs -t
//	2026-03-09T14:02:58.075903Z 01O text  GitLab
//	[2026-03-09T14:02:58.075Z] text       Jenkins pipelines
//	14:02:58 text, [14:02:58] text        Jenkins, TeamCity
func CutStamp(text string) (rest string, found bool) {
	rest, bracketed := strings.CutPrefix(text, "[")
	if len(rest) < len("00:00:00") || !isDigit(rest[0]) {
		return text, false
	}
	rest, dated := cutShape(rest, "0000-00-00T")
	rest, found = cutShape(rest, "00:00:00")
	if !found {
		return text, false
	}
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeft(fraction, "0123456789")
	}
	for _, zone := range [...]string{"Z", "+00:00", "-00:00"} {
		rest, _ = cutShape(rest, zone)
	}
	if bracketed {
		if rest, found = strings.CutPrefix(rest, "]"); !found {
			return text, false
		}
	}
	if rest, found = strings.CutPrefix(rest, " "); !found && rest != "" {
		return text, false
	}
	if dated {
		for _, mark := range [...]string{"00O ", "00E ", "00O+", "00E+", "##[error]", "##[warning]"} {
			rest, _ = cutShape(rest, mark)
		}
	}
	return rest, true
}

// cutShape removes a prefix in which each 0 of shape stands for any digit.
func cutShape(text, shape string) (string, bool) {
	if len(text) < len(shape) {
		return text, false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return text, false
		}
	}
	return text[len(shape):], true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

var (
	// till-1       | text
	composePrefix = regexp.MustCompile(`^([A-Za-z][\w.-]*) +\|(?: |$)`)
	// @shop/web:test:unit: text
	turboPrefix = regexp.MustCompile(`^((?:[@\w][\w./-]*|//):[A-Za-z][\w-]*(?::[\w-]+)*):(?: |$)`)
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
	return match[1], text[len(match[0]):], true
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
