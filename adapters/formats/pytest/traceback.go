package pytest

import (
	"strings"
)

// crashMessage finds the exception's text in a printed traceback, as pytest's own reports state it.
//
//	>       assert fare(10) == 36
//	E       assert 40 == 36
//	E        +  where 40 = fare(10)
func crashMessage(trace string) string {
	var block []string
	indent, inBlock := 0, false
	for line := range strings.SplitSeq(trace, "\n") {
		if line != "E" && !strings.HasPrefix(line, "E   ") {
			inBlock = false
			continue
		}
		if !inBlock {
			block, indent, inBlock = block[:0], len(line)-len(strings.TrimLeft(line[1:], " ")), true
		}
		spaces := len(line) - len(strings.TrimLeft(line[1:], " "))
		block = append(block, line[min(indent, spaces):])
	}
	if len(block) == 0 {
		return nativeMessage(trace)
	}
	return strings.TrimRight(strings.Join(block, "\n"), " \n")
}

// nativeMessage reads --tb=native, where the exception follows the last frame.
//
//	  File "/home/dev/project/test_a.py", line 2, in test_a
//	    assert 1 == 2
//	AssertionError: assert 1 == 2
func nativeMessage(trace string) string {
	_, rest, found := cutLast(trace, "\n  File \"")
	for found = found && strings.HasPrefix(trace, "Traceback "); found; {
		if _, rest, found = strings.Cut(rest, "\n"); found && !strings.HasPrefix(rest, "  ") {
			return rest
		}
	}
	return ""
}

// causeOf returns the line that says why a module could not be collected. A
// SyntaxError puts the source first, so that is the last line which is not indented.
func causeOf(trace string) string {
	message := crashMessage(trace)
	if strings.HasPrefix(message, `File "`) {
		_, message, _ = cutLast(message, "\n")
	}
	if message == "" {
		return trace
	}
	return message
}

func cutLast(text, separator string) (before, after string, found bool) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(separator):], true
}
