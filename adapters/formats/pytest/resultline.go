package pytest

import (
	"regexp"
	"strings"

	"runparity/adapters/result"
)

var verdictWords = [...]struct {
	word string
	how  outcome
}{
	{"PASSED", passed}, {"FAILED", failed}, {"SKIPPED", skipped}, {"XFAIL", xfailed},
	{"XPASS", xpassed}, {"ERROR", errored}, {"RERUN", rerun},
}

// verdict is a status word, with what follows it.
type verdict struct {
	how     outcome
	subtest bool
	reason  string
	wraps   bool // at -vv a long reason goes on in the next lines
	span    result.Span
}

// cutWord removes a leading status word. A subtest's is SUBFAILED in pytest 9 and SUBFAIL in pytest-subtests.
func cutWord(text string) (read verdict, rest string, found bool) {
	text, read.subtest = strings.CutPrefix(text, "SUB")
	for _, known := range verdictWords {
		if rest, found = strings.CutPrefix(text, known.word); !found && read.subtest {
			rest, found = strings.CutPrefix(text, known.word[:len("FAIL")])
		}
		if found {
			read.how = known.how
			return read, rest, true
		}
	}
	return verdict{}, "", false
}

// readVerdict reads text that holds a verdict and nothing else.
//
//	SKIPPED (no winter timetable)
//	SUBFAILED[small crate] (size=1)
//	(size=1) SUBFAIL
func readVerdict(text string) (verdict, bool) {
	if text == "xfail" { // pytest 3
		return verdict{how: xfailed}, true
	}
	if strings.HasPrefix(text, "(") || strings.HasPrefix(text, "[") {
		if _, word, found := cutLast(text, " SUB"); found {
			text = "SUB" + word
		}
	}
	read, rest, found := cutWord(text)
	if !found || rest == "" || read.subtest && strings.ContainsAny(rest[:1], "([ ") {
		return read, found
	}
	reason, opened := strings.CutPrefix(rest, " (")
	if !opened || read.how != skipped && read.how != xfailed && read.how != xpassed {
		return verdict{}, false
	}
	read.reason, read.wraps = closeReason(reason)
	return read, true
}

func closeReason(reason string) (text string, wraps bool) {
	if strings.HasSuffix(reason, ")") && (strings.Count(reason, ")") > strings.Count(reason, "(") || strings.HasSuffix(reason, "...)")) {
		return reason[:len(reason)-1], false
	}
	return reason, true
}

// The styles of console_output_style: "[ 50%]", "[ 3/12]" and "1.203ms".
var progressMark = regexp.MustCompile(`^(?:\[ *(\d+)%\]|\[ *(\d+) ?/ ?(\d+) ?\]|\d+\.\d+[um]?s)$`)

// mark is what ends a line of progress. pytest prints none under -s.
type mark uint8

const (
	noMark mark = iota
	timeMark
	partWay
	allDone
)

func cutMark(text string) (string, mark) {
	text = strings.TrimRight(text, " ")
	at := strings.LastIndexByte(text, ' ') + 1
	if strings.HasSuffix(text, "]") {
		at = strings.LastIndexByte(text, '[')
	} else if !strings.HasSuffix(text, "s") {
		return text, noMark
	}
	if at < 0 || at > 0 && text[at-1] != ' ' || len(text)-at > len("[1000000/1000000]") {
		return text, noMark
	}
	match := progressMark.FindStringSubmatch(text[at:])
	rest := strings.TrimRight(text[:at], " ")
	switch {
	case match == nil:
		return text, noMark
	case !strings.HasSuffix(text, "]"):
		return rest, timeMark
	case match[1] == "100" || match[2] != "" && match[2] == match[3]:
		return rest, allDone
	default:
		return rest, partWay
	}
}

// cutID removes the node id that opens a line of -v. Parameters can hold
// anything, so the id ends where a whole verdict follows, or else where its brackets close.
//
//	tests/test_memo.py::test_memo[x PASSED] FAILED
//	tests/test_memo.py::TestCopy::test_text <- tests/base.py PASSED
//	tests/test_memo.py::test_prints first line of output
func cutID(text string) (id, rest string, found bool) {
	file, names, found := strings.Cut(text, "::")
	if !found || names == "" || names[0] == ' ' || !isFile(file) {
		return "", "", false
	}
	start := len(file) + len("::")
	bracket := strings.IndexAny(names, " [")
	hasParameters := bracket >= 0 && names[bracket] == '['
	fallback := 0
	for end, tried := start, 0; end < len(text) && tried < maxIDEndings; {
		end++
		if space := strings.IndexByte(text[end:], ' '); space >= 0 {
			end += space
		} else {
			end = len(text)
		}
		id = withoutGroup(text[:end])
		if hasParameters && !strings.HasSuffix(id, "]") {
			continue
		}
		tried++
		if _, whole := readVerdict(afterID(text[end:])); whole {
			return id, afterID(text[end:]), true
		}
		if fallback == 0 || !balanced(text[:fallback]) && balanced(id) {
			fallback = end
		}
		// Only the items of plugins, such as those of a YAML file, have spaces in their names.
		if !hasParameters && strings.HasSuffix(file, ".py") {
			break
		}
	}
	return withoutGroup(text[:fallback]), afterID(text[fallback:]), fallback > 0
}

// afterID skips the file in which -vv says that an inherited test is written.
func afterID(rest string) string {
	rest = strings.TrimPrefix(rest, " ")
	if strings.HasPrefix(rest, "<- ") {
		if _, after, found := strings.Cut(rest, ".py "); found {
			return after
		}
		_, rest, _ = strings.Cut(rest[len("<- "):], " ")
	}
	return rest
}

// isFile tells the file of a node id from prose that holds "::". A file outside the rootdir has no name.
func isFile(text string) bool {
	if text == "" || text == "." {
		return true
	}
	if _, _, isWord := cutWord(text); isWord && strings.Contains(text, " ") {
		return false
	}
	_, extension, found := cutLast(text, ".")
	return found && extension != "" && !strings.ContainsAny(extension, " /") && text[0] != ' ' && text[0] != '[' &&
		!strings.ContainsAny(text, "\t\"'=") && !strings.Contains(text, ": ")
}

// cutReportedWord removes the word before the node id in a line of the short summary, or of xdist.
//
//	SUBFAILED(size=1) tests/test_crates.py::Crates::test_sizes - AssertionError: 1 != 0
//	(size=1) SUBFAIL tests/test_crates.py::Crates::test_sizes - AssertionError: 1 != 0
func cutReportedWord(text string) (read verdict, rest string, found bool) {
	if strings.HasPrefix(text, "(") || strings.HasPrefix(text, "[") {
		if at := strings.Index(text, " SUB"); at >= 0 {
			text = text[at+1:]
		}
	}
	read, rest, found = cutWord(text)
	if found && read.subtest && !strings.HasPrefix(rest, " ") {
		file, _, _ := strings.Cut(rest, ".py::")
		rest = rest[max(strings.LastIndex(file, ") "), strings.LastIndex(file, "] "))+1:]
	}
	rest, spaced := strings.CutPrefix(rest, " ")
	return read, rest, found && spaced && rest != ""
}

// readWorkerLine reads a result of xdist 3.8.0 under -v.
//
//	[gw1] [ 45%] FAILED tests/test_memo.py::test_memo[in - out]
func readWorkerLine(text string) (id string, read verdict, progress mark, found bool) {
	at := strings.Index(text, "[gw")
	if at < 0 {
		return "", read, noMark, false
	}
	_, text, _ = strings.Cut(text[at:], "] ")
	end := strings.IndexByte(text, ' ')
	if strings.HasPrefix(text, "[") {
		end = strings.Index(text, "] ") + 1
	}
	if end > 0 {
		if rest, cut := cutMark(text[:end]); cut != noMark && rest == "" {
			text, progress = text[end+1:], cut
		}
	}
	read, id, found = cutReportedWord(strings.TrimRight(text, " "))
	return withoutOrigin(id), read, progress, found && strings.Contains(id, "::")
}

// withoutOrigin reads an id that ends its line.
func withoutOrigin(id string) string {
	if before, origin, inherited := cutLast(id, " <- "); inherited && !strings.Contains(origin, "]") {
		id = before
	}
	return withoutGroup(id)
}

const testLetters = ".FsxXE"

var letterOutcomes = [256]outcome{'.': passed, 'F': failed, 's': skipped, 'x': xfailed, 'X': xpassed, 'E': errored, 'R': rerun}

// readLetters reads a line of progress without its mark. The letters of subtests count for nothing.
//
//	tests/test_labels.py .FF..s
func readLetters(text string) (file string, read tally, found bool) {
	file, letters, named := cutLast(text, " ")
	if !named {
		file, letters = "", text
	}
	if letters == "" || named && !isFile(file) || strings.Trim(letters, ".FsxXERuy,-") != "" {
		return "", read, false
	}
	for i := range len(letters) {
		read[letterOutcomes[letters[i]]]++
	}
	return file, read, true
}
