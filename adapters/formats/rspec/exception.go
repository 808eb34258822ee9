package rspec

import (
	"regexp"
	"strings"

	"runparity/adapters/result"
)

// rspec-core 3.12 and 3.13:
//
//	An error occurred while loading ./spec/broken_spec.rb. - Did you mean?
//	An error occurred in an `after(:context)` hook.
//	While loading ./spec/a_spec.rb an `exit` / `raise SystemExit` occurred, RSpec will now quit.
var errorHeading = regexp.MustCompile("^(?:An error occurred while loading (.+)\\.|An error occurred in an? `.+` hook\\.|While loading (.+?) an? `.+)(?: - Did you mean\\?)?$")

func opensError(text string) bool {
	return (strings.HasPrefix(text, "An error occurred ") || strings.HasPrefix(text, "While loading ")) && errorHeading.MatchString(text)
}

// readError reads the text of an error outside examples, from its heading on.
func readError(text string) (result.RunError, bool) {
	text = strings.TrimSpace(text)
	heading, body, _ := strings.Cut(text, "\n")
	if !opensError(heading) {
		return result.RunError{}, false
	}
	match := errorHeading.FindStringSubmatch(heading)
	if at := strings.Index(body, snippetLabel); at >= 0 {
		body = body[at:]
	}
	cause, _, _ := strings.Cut(readBody(body).Message, "\n")
	return result.RunError{
		Message: strings.TrimSpace(strings.TrimSuffix(heading, " - Did you mean?") + " " + cause),
		File:    strings.TrimPrefix(match[1]+match[2], "./"),
		Trace:   body,
	}, true
}

const snippetLabel = "Failure/Error:"

var (
	className = regexp.MustCompile(`^(?:[A-Z][\w:]*|\(anonymous error class\)):$`)
	frameLine = regexp.MustCompile(`\n *# \S+:\d+.*`)
)

// readBody finds the exception between the failing source and the backtrace.
//
//	Failure/Error: it("sends a reminder") { raise IOError, "printer is offline" }
//
//	IOError:
//	  printer is offline
//	# ./spec/library_spec.rb:5:in `block (3 levels) in <top (required)>'
func readBody(body string) *result.Detail {
	first, rest, _ := strings.Cut(body, "\n")
	switch {
	case strings.HasPrefix(first, "Expected pending '"):
		return failure("", "Expected example to fail since it is pending, but it passed.", body)
	case first == snippetLabel:
		_, rest, _ = strings.Cut(rest, "\n\n")
	case !strings.HasPrefix(first, snippetLabel):
		// "Got 2 failures:" and the like.
		return failure("", frameLine.ReplaceAllString(body, ""), body)
	}
	var class string
	var message []string
	for line := range strings.SplitSeq(strings.TrimLeft(rest, "\n"), "\n") {
		text, indented := strings.CutPrefix(line, "  ")
		if message == nil && class == "" && className.MatchString(line) {
			class = strings.TrimSuffix(line, ":")
			continue
		}
		if !indented && line != "" {
			break
		}
		message = append(message, text)
	}
	return failure(class, strings.Join(message, "\n"), body)
}
