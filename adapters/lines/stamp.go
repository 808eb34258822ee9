package lines

import (
	"regexp"
	"strings"
)

// [12:36:23]W:	 [Step 1/1] text, after the time; a tab for each block that it stands in
var teamCityColumns = regexp.MustCompile(`^[ iWEF]:\t*(?: \[[^\]]*\])?`)

// CutStamp removes the timestamp that a CI system puts before a line.
//
//	2026-03-09T14:02:58.0759036Z text     GitHub Actions, Azure Pipelines, docker logs -t
//	2026-03-09T14:02:58.075903Z 01O text  GitLab
//	[2026-03-09T14:02:58.075Z] text       Jenkins pipelines
//	[2026-03-09 14:02:58] text            ts with a format
//	14:02:58 text, [14:02:58] text        Jenkins, TeamCity
func CutStamp(text string) (rest string, found bool) {
	rest, bracketed := strings.CutPrefix(text, "[")
	if len(rest) < timeLength || !isDigit(rest[0]) {
		return text, false
	}
	dated := hasDate(rest, 'T') || hasDate(rest, ' ')
	if dated {
		rest = rest[dateLength:]
	}
	if !hasTime(rest) {
		return text, false
	}
	rest = rest[timeLength:]
	if strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ",") {
		rest = afterDigits(rest[1:])
	}
	rest = strings.TrimPrefix(rest, "Z")
	if strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-") {
		rest = cutShapes(rest, "+00:00", "-00:00", "+0000", "-0000")
	}
	if bracketed {
		rest, found = strings.CutPrefix(rest, "]")
		if !found {
			return text, false
		}
		if len(rest) > 1 && rest[1] == ':' {
			rest = rest[len(teamCityColumns.FindString(rest[:min(len(rest), maxPrefix)])):]
		}
	}
	rest, found = strings.CutPrefix(rest, " ")
	if !found && rest != "" {
		return text, false
	}
	if dated && rest != "" && (isDigit(rest[0]) || rest[0] == '#') {
		rest = cutShapes(rest, "00O ", "00E ", "00O+", "00E+", "##[error]", "##[warning]")
	}
	return rest, true
}

const (
	dateLength = len("2026-03-09T")
	timeLength = len("14:02:58")
)

// hasDate and hasTime are spelled out, since every line of a CI log passes them.
func hasDate(text string, separator byte) bool {
	marked := len(text) >= dateLength && text[4] == '-' && text[7] == '-' && text[10] == separator
	return marked && twoDigits(text, 0) && twoDigits(text, 2) && twoDigits(text, 5) && twoDigits(text, 8)
}

func hasTime(text string) bool {
	marked := len(text) >= timeLength && text[2] == ':' && text[5] == ':'
	return marked && twoDigits(text, 0) && twoDigits(text, 3) && twoDigits(text, 6)
}

func twoDigits(text string, at int) bool { return isDigit(text[at]) && isDigit(text[at+1]) }

// cutShapes removes, in turn, each shape that the text starts with. A 0 in a shape stands for any digit.
func cutShapes(text string, shapes ...string) string {
	for _, shape := range shapes {
		if hasShape(text, shape) {
			text = text[len(shape):]
		}
	}
	return text
}

func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

func afterDigits(text string) string {
	for text != "" && isDigit(text[0]) {
		text = text[1:]
	}
	return text
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
