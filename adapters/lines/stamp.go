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
	if len(rest) < len("00:00:00") || !isDigit(rest[0]) {
		return text, false
	}
	rest, dated := cutShape(rest, "0000-00-00T")
	if !dated {
		rest, _ = cutShape(rest, "0000-00-00 ")
	}
	rest, found = cutShape(rest, "00:00:00")
	if !found {
		return text, false
	}
	if strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ",") {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	}
	for _, zone := range [...]string{"Z", "+00:00", "-00:00", "+0000", "-0000"} {
		rest, _ = cutShape(rest, zone)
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
