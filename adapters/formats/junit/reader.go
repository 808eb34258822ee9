package junit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/formats/nodetest"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// reader descends through one document.
type reader struct {
	scanner *xmlscan.Scanner
	emit    result.Emit
	dialect dialect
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

func (r *reader) root(start xmlscan.Token) error {
	header := r.scanner.Since(r.scanner.Opened())
	r.dated = !isEpoch(start.Attributes.Get("timestamp"))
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

// content returns the text of an element, with that of <stackTrace> and the like, but no captured output.
func (r *reader) content(start xmlscan.Token) (string, error) {
	r.text.Reset()
	err := r.scanner.Children(start, &r.text, func(child xmlscan.Token) error {
		if strings.HasPrefix(child.Name, "system-") {
			return r.scanner.Discard(child)
		}
		return r.scanner.Children(child, &r.text, r.scanner.Discard)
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

func (r *reader) suite(start xmlscan.Token, parent *scope) (tally, error) {
	r.dialect = cmp.Or(dialectOf(start), r.dialect)
	name, stated := start.Attributes.Get("name"), headerOf(start.Attributes)
	stated.span = r.scanner.Since(r.scanner.Opened())
	own := &scope{suites: parent.suites, file: cmp.Or(start.Attributes.Get("file"), parent.file)}
	if start.Name == "testsuite" && name != "" {
		own.suites = append(slices.Clip(parent.suites), name)
	}
	if r.dialect == mocha && start.Name == "testsuites" {
		r.rootSkips = stated.skips
	}
	var seen tally
	err := r.scanner.Children(start, nil, func(child xmlscan.Token) error {
		first := r.scanner.Opened()
		switch {
		case child.Comment != "":
			stated.readComment(child.Comment)
			if diagnostic := strings.TrimSpace(child.Comment); nodetest.FailsRun(diagnostic) {
				r.emit.Error(result.RunError{Message: xmlscan.Unescape(diagnostic), Span: r.scanner.Since(first)})
			}
		case child.Name == "testcase":
			return r.testcase(child, own, &seen)
		case child.Name == "failure" || child.Name == "error":
			fault, err := r.note(child)
			seen.faults++
			r.emit.At(r.scanner.Since(first)).Error(fault.runError(name, own.file))
			return err
		case slices.Contains(roots, child.Name):
			inner, err := r.suite(child, own)
			seen.add(inner)
			return err
		}
		return r.scanner.Discard(child)
	})
	if err != nil {
		return seen, err
	}
	uncounted := r.release(len(r.held) - stated.tests)
	seen.cases, seen.optional = seen.cases-uncounted, seen.optional+uncounted
	r.weigh(cmp.Or(name, start.Name), stated, &seen)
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
