package pytest

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"runparity/adapters/result"
)

// bookListed adds what the short summary says. In CI and at -vv it holds whole
// messages, whose lines can look like its own.
func (r *run) bookListed(verbose bool, stated *summary) {
	var titled tally
	for _, section := range r.sections.all {
		titled[section.how]++
	}
	titles := sync.OnceValue(r.sections.titles)
	known := func(id string) bool { return r.knows(id) || strings.Contains(id, "::") && titles()[headline(id)] }
	printed := newQueue(r.failures, func(f *failure) string { return f.test.ID })
	for i, line := range r.closing.listed {
		r.closing.listed[i].text = ""
		if line.how == skipped && r.bookFoldedSkip(line, verbose) {
			continue
		}
		id, message := line.split(known)
		surplus := stated != nil && r.closing.counts[line.how] > stated.reports[line.how]
		partial := stated != nil && r.closing.counts[line.how] < stated.reports[line.how]
		switch failure := printed.take(id, line.how); {
		case failure != nil:
			failure.message, failure.listedAt = strings.Clone(message), line.span
		case !strings.Contains(id, "::") || line.how == rerun:
		case line.how.fails():
			if known(id) || !surplus || titled[line.how] == 0 && !verbose {
				r.overrule(id, line)
				r.book(id, verdict{how: line.how, subtest: line.subtest, span: line.span})
				r.failures[len(r.failures)-1].message = strings.Clone(message)
			}
		case verbose && r.knows(id):
			if test := r.byID[id]; test.Status == line.how.status() && message != "" && !line.subtest {
				conclude(test, line.how, bareReason(message))
			}
		// -r lists all reports of an outcome or none.
		case !partial && (!verbose || !r.header) && (stated == nil || r.reports[line.how] < stated.reports[line.how]):
			r.book(id, verdict{how: line.how, subtest: line.subtest, reason: bareReason(message), span: line.span})
		}
	}
	r.closing.listed = nil
}

// overrule takes back a pass that the short summary lists as failed: under -s, the test printed that word itself.
func (r *run) overrule(id string, line listedLine) {
	if test := r.byID[id]; test != nil && test.Previewed && test.Status == result.Passed && line.how == failed && !line.subtest {
		r.reports[passed]--
		test.Status = result.Other
	}
}

// bookFoldedSkip reads the line that stands for all skips at one place. It names
// a test only where that is a module of which -v showed nothing.
func (r *run) bookFoldedSkip(line listedLine, verbose bool) bool {
	match := foldedSkip.FindStringSubmatch(line.text)
	if match == nil {
		return false
	}
	collected := &r.progress.collected
	// pytest 4 prints the path in full.
	file := strings.TrimPrefix(match[1], r.rootdir+"/")
	if verbose && (collected.skipped > 0 || collected.parallel) && isTestModule(file) && !r.names.files[file] {
		collected.skipped--
		r.book(file, verdict{how: skipped, reason: match[2], span: line.span}).File = file
	}
	return true
}

func isTestModule(file string) bool {
	_, base, _ := cutLast("/"+file, "/")
	return strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py")
}

// attachSections gives each failure its text, and books those that nothing else names.
func (r *run) attachSections(stated *summary, collectionErrors int) {
	byTitle := newQueue(r.failures, func(f *failure) string { return headline(f.test.ID) })
	for _, section := range r.sections.all {
		if section.used {
			continue
		}
		failure := byTitle.take(section.title, section.how)
		if failure == nil {
			failure = byTitle.take(parentTitle(section.title), section.how)
		}
		if failure != nil {
			failure.section, section.used = section, true
		}
	}
	// Doctests, crashed workers and plugins have titles of their own, but keep the order.
	waiting := newQueue(
		slices.DeleteFunc(slices.Clone(r.failures), func(f *failure) bool { return f.section != nil }),
		func(*failure) string { return "" },
	)
	r.placeSections()
	var byHeadline map[string]*result.Test
	for _, section := range r.sections.all {
		if section.used {
			continue
		}
		if failure := waiting.take("", section.how); failure != nil {
			failure.section = section
			continue
		}
		if counted := r.reports[section.how]; stated != nil &&
			(counted >= stated.reports[section.how] || section.how == errored && counted+collectionErrors >= stated.reports[errored]) {
			continue
		}
		if byHeadline == nil {
			byHeadline = make(map[string]*result.Test, len(r.tests))
			for _, test := range r.tests {
				byHeadline[headline(test.ID)] = test
			}
		}
		r.bookSection(section, byHeadline)
	}
	// A test's call comes before its teardown, though ERRORS is printed first.
	for _, how := range [...]outcome{failed, errored} {
		for _, failure := range r.failures {
			if failure.how == how {
				r.explainFailure(failure)
			}
		}
	}
}

// placeSections gives each failure the file on whose line of progress its F stands.
func (r *run) placeSections() {
	first := slices.IndexFunc(r.sections.all, func(s *section) bool { return s.how == failed })
	if first >= 0 && len(r.sections.all)-first == len(r.progress.failedIn) {
		for i, file := range r.progress.failedIn {
			r.sections.all[first+i].file = file
		}
	}
}

func (r *run) bookSection(section *section, byHeadline map[string]*result.Test) {
	title := parentTitle(section.title)
	subtest := title != section.title
	section.title = title
	id := section.id()
	// A failed call that is booked already is that of a namesake in another file.
	if test := byHeadline[title]; test != nil && (subtest || section.how == errored || !r.hasCall(test)) {
		id = test.ID
	}
	byHeadline[title] = r.book(id, verdict{how: section.how, subtest: subtest, span: section.span})
	r.failures[len(r.failures)-1].section = section
}

func (r *run) explainFailure(f *failure) {
	if f.how == failed {
		f.test.Edit().RawStatus = ""
	}
	if f.section == nil {
		message, trace, span := f.message, "", f.listedAt
		if message == "..." {
			message = ""
		}
		if crashes := r.sections.crashes; f.how == failed && len(crashes) > 0 {
			if whole := crashes[0].text[crashes[0].message:]; strings.HasPrefix(whole, strings.TrimSuffix(message, "...")) {
				message, trace, span, r.sections.crashes = whole, crashes[0].text, crashes[0].span, crashes[1:]
			} else if !strings.HasPrefix(message, "[XPASS") && !strings.HasPrefix(message, "contains ") {
				// Only their order ties these lines to the tests, and it is lost.
				r.sections.crashes = nil
			}
		}
		explain(f.test, message, trace, span)
		return
	}
	message := crashMessage(f.section.trace)
	if message == "" && !strings.HasSuffix(f.message, "...") && !strings.HasPrefix(f.section.trace, f.message) {
		message = f.message
	}
	// Only --tb=native keeps the class of a plain assertion.
	if strings.HasPrefix(f.message, "assert ") {
		message = strings.TrimPrefix(message, "AssertionError: ")
	}
	explain(f.test, cmp.Or(message, f.section.trace), f.section.trace, f.section.span)
}
