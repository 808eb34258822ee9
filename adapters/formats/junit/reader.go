package junit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// reader descends through one document.
type reader struct {
	scanner *scanner
	emit    result.Emit
	dialect dialect
	depth   int
	text    lines.Text

	held    []*result.Test // cases of pytest and Jest, until their suite shows which are no tests of their own
	failed  int            // tests emitted as failed
	unnamed int            // failures that a header counts and no element shows

	skipped   int  // tests, whether emitted or only counted by a header
	unwritten bool // some were only counted
	rootSkips int  // mocha-junit-reporter counts them in the outermost header alone

	dated     bool // the report's clock is real
	unstarted int  // cases of googletest that have no time of start
}

// errRestarted says that a cut document is followed by the declaration of another.
var errRestarted = errors.New("another document starts inside it")

func (r *reader) document() error {
	for {
		next, err := r.scanner.next(nil)
		switch {
		case err != nil:
			return err
		case next.kind == comment:
		case next.kind == declaration:
			if r.scanner.charset, err = charsetOf(next.name); err != nil {
				return err
			}
		case !isSuite(next.name):
			return nil
		case next.kind == closeTag:
			return fmt.Errorf("</%s> closes nothing, so the start is missing", next.name)
		default:
			if err = r.root(next); !errors.Is(err, errRestarted) {
				return err
			}
			r.emit.Doubt(result.CutShort, 0, "a junit document stops before its end, and another follows")
			r.emit.End(result.Ending{})
			*r = reader{scanner: r.scanner, emit: r.emit}
		}
	}
}

func isSuite(element string) bool { return element == "testsuite" || element == "testsuites" }

func (r *reader) root(start token) error {
	header := r.scanner.since(r.scanner.opened)
	r.dated = !isEpoch(start.attributes.get("timestamp"))
	if _, err := r.suite(start, &scope{}); err != nil {
		r.release(len(r.held))
		return err
	}
	if r.unstarted > 0 {
		r.emit.At(header).Doubt(result.NotAllRan, 0, fmt.Sprintf("%d of the tests never started: googletest's global environment skipped them", r.unstarted))
	}
	ending := result.Ending{Complete: true, Span: header}
	if r.dialect == nextest {
		ending.Quiet = result.SetOf(result.Skipped)
	}
	if r.unnamed > 0 {
		ending.Claim.Failed, ending.Stated = r.failed+r.unnamed, result.SetOf(result.Failed)
	}
	if r.unwritten {
		ending.Claim.Skipped, ending.Quiet = r.skipped, result.SetOf(result.Skipped)
		ending.Stated |= ending.Quiet
	}
	r.emit.End(ending)
	return nil
}

// children calls each for every element and comment inside start. each must read an element to its end.
func (r *reader) children(start token, text *lines.Text, each func(token) error) error {
	if start.kind != openTag {
		return nil
	}
	if r.depth++; r.depth > format.MaxDepth {
		return fmt.Errorf("its elements nest deeper than %d", format.MaxDepth)
	}
	for {
		next, err := r.scanner.next(text)
		switch {
		case err != nil:
			return err
		case next.kind == declaration:
			r.scanner.charset, err = charsetOf(next.name)
			return cmp.Or(err, errRestarted)
		case next.kind == closeTag && next.name != start.name:
			return fmt.Errorf("<%s> is closed by </%s>", start.name, next.name)
		case next.kind == closeTag:
			r.depth--
			return nil
		}
		if err := each(next); err != nil {
			return err
		}
	}
}

func (r *reader) discard(start token) error { return r.children(start, nil, r.discard) }

// content returns the text of an element, with that of <stackTrace> and the like, but no captured output.
func (r *reader) content(start token) (string, error) {
	r.text.Reset()
	err := r.children(start, &r.text, func(child token) error {
		if strings.HasPrefix(child.name, "system-") {
			return r.discard(child)
		}
		return r.children(child, &r.text, r.discard)
	})
	return strings.TrimSpace(r.text.String()), err
}

// scope is what a suite hands down to its cases.
type scope struct {
	suites []string
	file   string

	// The last of pytest's class names, so that its tests share one path.
	class     string
	classPath []string
}

func (r *reader) suite(start token, parent *scope) (tally, error) {
	r.dialect = cmp.Or(dialectOf(start), r.dialect)
	name, stated := start.attributes.get("name"), headerOf(start.attributes)
	stated.span = r.scanner.since(r.scanner.opened)
	own := &scope{suites: parent.suites, file: cmp.Or(start.attributes.get("file"), parent.file)}
	if start.name == "testsuite" && name != "" {
		own.suites = append(slices.Clip(parent.suites), name)
	}
	if r.dialect == mocha && start.name == "testsuites" {
		r.rootSkips = stated.skips
	}
	var seen tally
	err := r.children(start, nil, func(child token) error {
		first := r.scanner.opened
		switch {
		case child.kind == comment:
			stated.readComment(child.name)
			if diagnostic := strings.TrimSpace(child.name); nodetest.FailsRun(diagnostic) {
				r.emit.Error(result.RunError{Message: unescapeEntities(diagnostic), Span: r.scanner.since(first)})
			}
		case child.name == "testcase":
			return r.testcase(child, own, &seen)
		case child.name == "failure" || child.name == "error":
			fault, err := r.note(child)
			seen.faults++
			r.emit.At(r.scanner.since(first)).Error(fault.runError(name, own.file))
			return err
		case isSuite(child.name):
			inner, err := r.suite(child, own)
			seen.add(inner)
			return err
		}
		return r.discard(child)
	})
	if err != nil {
		return seen, err
	}
	uncounted := r.release(len(r.held) - stated.tests)
	seen.cases, seen.optional = seen.cases-uncounted, seen.optional+uncounted
	r.weigh(cmp.Or(name, start.name), stated, &seen)
	return seen, nil
}

// release emits the cases that were held, and returns how many of them a header need not count.
func (r *reader) release(surplus int) (uncounted int) {
	tests := r.held
	r.held = nil
	if r.dialect == jest {
		uncounted = markTodos(tests, surplus)
	} else {
		uncounted = mergeAttempts(tests, surplus > 0)
	}
	for _, test := range tests {
		if test != nil {
			r.finish(test)
		}
	}
	return uncounted
}

func (r *reader) finish(test *result.Test) {
	switch test.Status {
	case result.Failed:
		r.failed++
	case result.Skipped:
		r.skipped++
	}
	r.emit.Test(test)
}

func number(text string) int {
	if text == "" {
		return 0
	}
	whole, _, _ := strings.Cut(strings.TrimSpace(text), ".")
	value, _ := strconv.Atoi(whole) // what is no number counts nothing
	return max(value, 0)
}
