package nodetest

import (
	"regexp"
	"slices"
	"strings"
)

const (
	framePrefix = "    at "
	maxCauses   = 5
)

var (
	// AssertionError [ERR_ASSERTION]: text
	// Refusal [Error]: text, a subclass that kept the name Error
	errorHeading = regexp.MustCompile(`^([A-Za-z_$][\w$.]*)(?: \[([^\]]*)\])*(?:: ?|$)`)
	// Node 20 prints "TypeError [Error]" for a TypeError from another process.
	builtinError = regexp.MustCompile(`^(?:Type|Range|Syntax|Reference|Eval|URI)Error$`)
	// [Error: text] { code: 'E_FAR' }, an error with no stack
	stackless = regexp.MustCompile(`(?s)^\[(\w*Error\b.*?)\](?: \{.*\})?$`)
)

// ParseError reads what was thrown, as util.inspect prints it (Node 20 to 25).
//
//	AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
//
//	5 !== 6
//
//	    at TestContext.<anonymous> (file:///home/dev/project/test/ship.test.mjs:6:53)
//	    at async Test.run (node:internal/test_runner/test:1208:7) {
//	  actual: 5,
//	  expected: 6,
//	  operator: 'strictEqual'
//	}
func ParseError(rows []string) Failure { return parseError(rows, maxCauses) }

func parseError(rows []string, causes int) Failure {
	end := len(rows)
	for end > 0 && !isFrame(rows[end-1]) {
		end--
	}
	if end == 0 {
		return parseThrown(strings.TrimSpace(strings.Join(rows, "\n")))
	}
	start := end
	for start > 0 && isFrame(rows[start-1]) {
		start--
	}
	// An error of a module comes after the line of source that caused it.
	heading := max(0, slices.IndexFunc(rows[:start], func(row string) bool {
		return errorHeading.MatchString(row) && !strings.HasPrefix(row, "file:") && !strings.HasPrefix(row, "node:")
	}))
	failure := parseHeading(strings.Join(rows[heading:start], "\n"))
	for _, row := range rows[start:end] {
		if frame, ok := strings.CutPrefix(row, framePrefix); ok {
			failure.Frames = append(failure.Frames, trimFrame(frame))
		}
	}
	failure.readProperties(rows[end:], causes)
	return failure
}

func trimFrame(row string) string { return strings.TrimRight(row, ", {") }

func isFrame(row string) bool {
	if !strings.HasPrefix(row, framePrefix) {
		return strings.HasPrefix(row, "    ... ") && strings.HasSuffix(row, " matching cause stack trace ...")
	}
	row = trimFrame(row)
	_, line := Location(row)
	return line > 0 || strings.HasSuffix(row, ")") || strings.HasSuffix(row, "<anonymous>")
}

func parseThrown(text string) Failure {
	if unquoted, ok := Unquote(text); ok {
		return Failure{Message: unquoted}
	}
	if match := stackless.FindStringSubmatch(text); match != nil {
		return parseHeading(match[1])
	}
	return Failure{Message: text}
}

func parseHeading(text string) Failure {
	match := errorHeading.FindStringSubmatch(text)
	if match == nil {
		return Failure{Name: "Error", Message: text}
	}
	name := match[1]
	if strings.HasSuffix(match[2], "Error") && !builtinError.MatchString(name) {
		name = match[2]
	}
	return Failure{Name: name, Message: text[len(match[0]):]}
}

func (f *Failure) readProperties(rows []string, causes int) {
	for at, row := range rows {
		key, value, _ := strings.Cut(row, ": ")
		switch key {
		case "  expected":
			f.Expected = Inspected(strings.TrimSuffix(value, ","))
		case "  actual":
			f.Actual = Inspected(strings.TrimSuffix(value, ","))
		case "  [cause]", "  cause":
			if causes == 0 || f.Cause != nil {
				continue
			}
			nested := []string{value}
			for _, row := range rows[at+1:] {
				if !strings.HasPrefix(row, "  ") {
					break
				}
				nested = append(nested, row[2:])
			}
			cause := parseError(nested, causes-1)
			f.Cause = &cause
		}
	}
}
