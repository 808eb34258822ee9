package jest

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// A failure's heading joins its suites and name. The text beneath is indented by four.
//
//	● garden › beds › counts tulips
const (
	bullet        = "  ● "
	nameSeparator = " › "
	bodyIndent    = "    "
)

type fileState uint8

const (
	inTree fileState = iota
	inOutput
	inHeading // a name can span lines
	inFailure
)

// file reads what follows the header of one test file.
type file struct {
	emit   result.Emit
	path   string
	failed bool
	state  fileState

	titles   []string
	suite    []string
	listed   bool // its tests are named one by one
	merged   bool // a heading came twice, for two errors or for two namesakes
	erred    bool
	failures jserror.Failures
	heading  lines.Text
	body     lines.Text
	block    result.Span // the heading and the body
}

func (f *file) line(line lines.Line, afterBlank bool) {
	text := line.Text
	heading, headed := strings.CutPrefix(text, bullet)
	switch {
	case headed:
		f.finishFailure()
		// Jest's own warnings have a second space: ●  Cannot log after tests are done.
		if f.failed && !strings.HasPrefix(heading, " ") && (heading != "Console" || f.listed) {
			f.state, f.block = inHeading, result.At(line.Number)
			f.heading.Reset()
			f.heading.AddString(heading)
		}
	case f.state >= inHeading && (strings.TrimSpace(text) == "" || strings.HasPrefix(text, bodyIndent)):
		f.state, line.Text = inFailure, strings.TrimPrefix(text, bodyIndent)
		f.body.Add(line)
		f.block.Add(line)
	case f.state == inHeading:
		f.heading.AddString(text)
		f.block.Add(line)
	case text == "":
	case f.state == inTree && !afterBlank && strings.HasPrefix(text, "  "):
		f.branch(line)
	// A test of another file can write while the tree is being printed.
	case f.state == inTree && !afterBlank:
	default:
		f.finishFailure()
	}
}

func (f *file) branch(line lines.Line) {
	text := strings.TrimLeft(line.Text, " ")
	depth := (len(line.Text)-len(text))/2 - 1
	if depth > format.MaxDepth {
		f.emit.Doubt(result.Damaged, line.Number, "suites are nested too deeply to follow")
		return
	}
	if depth < len(f.titles) {
		f.titles = f.titles[:depth]
		f.suite = jserror.Named(f.titles)
	}
	test := parseResult(text)
	if test == nil {
		f.titles = append(append(f.titles, make([]string, depth-len(f.titles))...), text)
		f.suite = jserror.Named(f.titles)
		return
	}
	f.listed = true
	test.Suite, test.File = f.suite, f.path
	test.ID = test.Joined(" ")
	if test.Status == result.Failed {
		f.failures.Hold(f.emit, test.Joined(nameSeparator), test)
	} else {
		f.emit.Test(test)
	}
}

func (f *file) finishFailure() {
	wasFailure := f.state >= inHeading
	if f.state = inOutput; !wasFailure {
		return
	}
	shape := shapeOf(strings.TrimSpace(f.body.String()))
	f.body.Reset()
	if f.heading.String() == suiteFailure {
		f.erred = true
		f.emit.At(f.block).Error(jserror.RunError("", f.path, shape))
		return
	}
	titles := strings.Split(f.heading.String(), nameSeparator)
	suite, name := jserror.Named(titles[:len(titles)-1]), titles[len(titles)-1]
	heading := strings.Join(append(suite[:len(suite):len(suite)], name), nameSeparator)
	if f.listed {
		// The tree knows a name by its first line.
		heading, _, _ = strings.Cut(heading, "\n")
	}
	test, again := f.failures.Take(heading)
	if test == nil && f.listed {
		return
	}
	if test == nil {
		test = &result.Test{Name: name, Suite: suite, File: f.path, Status: result.Failed, Span: f.block}
		f.failures.Hold(f.emit, heading, test)
		f.failures.Take(heading)
	}
	if strings.Contains(name, "\n") {
		test.Name = name
	}
	test.ID = test.Joined(" ")
	f.merged = f.merged || again
	jserror.Attach(test, shape, f.block)
}

func (f *file) close() {
	f.finishFailure()
	f.failures.Release(f.emit)
}
