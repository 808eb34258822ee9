package lines

import (
	"regexp"
	"strings"
)

var (
	// @shop/web:test:unit: text, and lerna's @shop/web: text
	turboPrefix = regexp.MustCompile(`^(?:(?:[@\w][\w./-]*|//):[A-Za-z][\w-]*(?::[\w-]+)*|@[\w.-]+/[\w.-]+):$`)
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
	// gh run view --log: job, step and the stamped line, between tabs.
	if tab := strings.IndexByte(text, '\t'); tab > 0 {
		_, stamped, _ := strings.Cut(text[tab+1:], "\t")
		stamped = strings.TrimPrefix(stamped, byteOrderMark)
		if hasDate(stamped, 'T') && hasTime(stamped[dateLength:]) {
			return text[:tab], stamped, true
		}
	}
	stream, length := streamPrefix(text[:min(len(text), maxPrefix)])
	return stream, text[length:], length > 0
}

// streamPrefix returns a stream's name and the length of its prefix, or 0.
// Every line of a log comes here, so a pattern is tried only where it is likely to match.
func streamPrefix(head string) (name string, length int) {
	word, after := head, ""
	if space := strings.IndexByte(head, ' '); space >= 0 {
		word, after = head[:space], head[space+1:]
	}
	switch {
	case word == "":
	case word[0] == '[':
		if isNumber(strings.TrimSuffix(word[1:], "]")) || strings.HasPrefix(word, "[pod/") || isActJob(head) {
			return matchPrefix(bracketPrefix, head)
		}
	case word[0] == '#':
		// #12 3.456 text, from docker build
		whole, fraction, _ := strings.Cut(firstWord(after), ".")
		if isNumber(word[1:]) && isNumber(whole) && isNumber(fraction) {
			return word, min(len(head), len(word)+len(whole)+len(fraction)+len(" . "))
		}
	case word[len(word)-1] == ':':
		task := word[strings.IndexByte(word, ':')+1:]
		if (word[0] == '@' || task != "" && isLetter(task[0])) && turboPrefix.MatchString(word) {
			return word[:len(word)-1], len(head) - len(after)
		}
	case strings.HasPrefix(after, "test"):
		if strings.Contains(word, "/") {
			return matchPrefix(pnpmPrefix, head)
		}
	case after != "" && (after[0] == ' ' || after[0] == '|'):
		// till-1       | text, from docker compose
		bar := strings.TrimLeft(after, " ")
		if (bar == "|" || strings.HasPrefix(bar, "| ")) && isService(word) {
			return word, min(len(head), len(head)-len(bar)+len("| "))
		}
	}
	return "", 0
}

func matchPrefix(pattern *regexp.Regexp, head string) (name string, length int) {
	match := pattern.FindStringSubmatch(head)
	if match == nil {
		return "", 0
	}
	return strings.Join(match[1:], ""), len(match[0])
}

func isActJob(head string) bool {
	return strings.HasPrefix(head[strings.IndexByte(head, ']')+1:], "   |")
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func isNumber(text string) bool { return text != "" && afterDigits(text) == "" }

func isService(word string) bool {
	for _, c := range []byte(word) {
		if isMark := c == '_' || c == '.' || c == '-'; !isLetter(c) && !isDigit(c) && !isMark {
			return false
		}
	}
	return isLetter(word[0]) && word != "ok" && word != "FAILED" // Deno's summary: "ok | 2 passed | 0 failed"
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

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
