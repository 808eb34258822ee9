package causes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/match"
	"runparity/parity/words"
)

// failure is what a failed test tells of its cause.
type failure struct {
	plain      wording
	impersonal wording // with a mark for the test's own name, parameters and file
	last       wording // the last line of that, where there is no trace
	asserts    bool    // a check of the test failed, as against an error that reached it
	file       string
	frames     []string // the project's own lines in its trace, the innermost first
	site       string   // where in its test it failed
	origin     string   // the line outside the test's file that raised it
}

// How much is read of each end of a text. What tells a cause stands there, and patterns are slow on the rest.
const (
	maxMessageBytes = 600
	maxTraceBytes   = 4000
)

// ends leaves out the middle of a long text, in whole lines where it has short ones.
func ends(text string, most int) string {
	if len(text) <= 2*most {
		return text
	}
	head, tail := text[:most], text[len(text)-most:]
	if at := strings.LastIndexByte(head, '\n'); at > most/2 {
		head = head[:at]
	}
	if at := strings.IndexByte(tail, '\n'); at < most/2 {
		tail = tail[at+1:]
	}
	return strings.ToValidUTF8(head+"\n…\n"+tail, "")
}

func read(test *result.Test) *failure {
	if test == nil {
		return &failure{}
	}
	shape := test.Shape()
	traceHead := ends(terminal.FirstLine(shape.Trace), maxMessageBytes)
	message := ends(shape.Message, maxMessageBytes)
	if message == "" && !frame.MatchString(traceHead) {
		message = traceHead
	}
	text := statement(message)
	if text == "" {
		return &failure{}
	}
	f := &failure{plain: wordingOf(text), frames: framesOf(ends(shape.Trace, maxTraceBytes))}
	f.impersonal = f.plain
	if without := withoutOwn(text, test); without != text {
		f.impersonal = wordingOf(without)
	}
	if test.File != "" {
		f.file = test.File
		if strings.HasSuffix(test.File, ".go") && len(test.Suite) > 0 {
			f.file = test.Suite[0] + "/" + test.File // Go names a file without its package
		}
	}
	f.asserts = shape.Expected != shape.Actual || assertion.MatchString(text) || assertion.MatchString(traceHead)
	f.site = strings.Join(f.frames, " ")
	if len(f.frames) == 0 {
		f.last = wordingOf(f.impersonal.text[strings.LastIndexByte(f.impersonal.text, '\n')+1:])
		// This line may be a helper's, so only the subtests of one test are sure to share it.
		parent, _, _ := strings.Cut(test.Name, "/")
		places := loggedAt.FindAllString(message, -1)
		f.site = keyIf(len(places) > 0, f.file, parent, strings.Join(distinct(places), ""))
	} else if !f.asserts && !strings.Contains(f.frames[0], baseName(test.File)+":") {
		f.origin = f.frames[0]
	}
	return f
}

var (
	// cart_test.go:12: Total() = 3, want 4
	loggedAt = regexp.MustCompile(`(?m)^[ \t]*[\w./-]+\.go:\d+:(?: |$)`)
	// <temporary>/cart.json, as match.Mask leaves it, and #<RSpec::ExampleGroups::Cart "adds" (./spec/cart_spec.rb:5)>
	temporaryFile = regexp.MustCompile(`<temporary>/[^\s:'"()<>,;\]]*`)
	example       = regexp.MustCompile(`#<RSpec::ExampleGroups::.*>`)

	assertion = regexp.MustCompile(`(?m)\A(?:AssertionError|expect(?:\(|ed\b))|^assert `)
	// pytest's " +  where 2 = total(1)"
	explanation = regexp.MustCompile(`^\s*\+\s+(?:where|and)\s`)
	changedLine = regexp.MustCompile(`^\s*[-+](?:\s|$)`)
)

// statement returns what a message says, without its noise, its places and the unchanged lines of a diff.
func statement(message string) string {
	message = match.Mask(loggedAt.ReplaceAllString(message, ""))
	message = example.ReplaceAllString(temporaryFile.ReplaceAllString(message, "<temporary>"), "<test>")
	var kept []string
	afterAssert, inDiff := false, false
	for line := range strings.SplitSeq(message, "\n") {
		changed := changedLine.MatchString(line)
		isContext := inDiff && !changed && strings.HasPrefix(line, " ")
		if afterAssert && !explanation.MatchString(line) || isContext || strings.TrimSpace(line) == "" {
			continue
		}
		kept = append(kept, strings.TrimRight(line, " \t\r"))
		afterAssert = afterAssert || strings.HasPrefix(strings.TrimPrefix(line, "AssertionError: "), "assert ")
		inDiff = inDiff || changed
	}
	return strings.Join(kept, "\n")
}

var (
	// What stands before and after a file's name: /src/shop/cart_test.go:12:5
	folders  = regexp.MustCompile(`[\w./\\@-]*<file>(?::\d+)*`)
	ownParts = regexp.MustCompile(`[\[\]/]`)
)

// withoutOwn hides the test's file, its name and the parameters in its name: test_add[eur], TestAdd/in_euros.
func withoutOwn(text string, test *result.Test) string {
	if test.File != "" && strings.Contains(text, baseName(test.File)) {
		text = folders.ReplaceAllString(strings.ReplaceAll(text, baseName(test.File), "<file>"), "<file>")
	}
	names := append([]string{test.ID, test.Name}, ownParts.Split(test.Name, -1)...)
	for _, name := range slices.Clone(names) {
		names = append(names, strings.ReplaceAll(name, "_", " ")) // Go writes the spaces of a name so
	}
	if _, parameters, has := strings.Cut(strings.TrimSuffix(test.Name, "]"), "["); has {
		names = append(names, strings.Split(parameters, "-")...)
	}
	for _, name := range names {
		// Numbers are values anyway.
		if strings.Trim(name, "0123456789.-") != "" {
			text = replaceWhole(text, name, "<test>")
		}
	}
	return text
}

// replaceWhole replaces a name where it is no part of a longer word, or of a mark.
func replaceWhole(text, name, mark string) string {
	var out strings.Builder
	done := 0
	for from := 0; ; {
		at := strings.Index(text[from:], name)
		if at < 0 {
			return out.String() + text[done:]
		}
		start, end := from+at, from+at+len(name)
		inMark := strings.HasSuffix(text[:start], "<") && strings.HasPrefix(text[end:], ">")
		if words.StandsAt(text, start, name) && !inMark {
			out.WriteString(text[done:start] + mark)
			done = end
		}
		from = end
	}
}

func baseName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }

var (
	//	lib.py:3: KeyError                               pytest
	//	  File "lib.py", line 3, in rate                 Python
	//	    at rate (/src/lib.js:2:52)                   Node, Java
	//	./lib.rb:2:in `rate'                             Ruby
	frame = regexp.MustCompile(`^\s*(?:(?:at|❯) (?:.*[ (])?|File "|# )?([^\s"()]+\.[a-z]+)(?::|", line )(\d+)`)

	othersCode = []string{
		"node_modules", "-packages", "/lib/python", "/gems/", "/lib/ruby/", "/pkg/mod/", "/src/testing/", "/src/runtime/",
		"at org.junit.", "at java.", "at jdk.",
	}
)

func framesOf(trace string) (frames []string) {
	isPython := false
	for line := range strings.Lines(trace) {
		if slices.ContainsFunc(othersCode, func(mark string) bool { return strings.Contains(line, mark) }) {
			continue
		}
		if found := frame.FindStringSubmatch(line); found != nil {
			frames = append(frames, found[1]+":"+found[2])
			isPython = isPython || strings.HasSuffix(found[1], ".py")
		}
	}
	if isPython {
		slices.Reverse(frames)
	}
	return frames
}
