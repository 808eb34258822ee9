package console

import (
	"cmp"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// index finds tests by RunnerID. It is built when first asked, which a green run seldom does.
type index struct {
	indexed   int
	latest    map[string]*Test
	namesakes map[string][]*Test // in order, of the few ids that several tests have
	asked     map[question]answer
	more      map[*Test]*laterText
}

type question struct {
	id     string
	status result.Status
}

type answer struct {
	test       *Test
	passedOver int // namesakes that need no second look
}

// laterText is the text of a test that failed more than once.
type laterText struct{ message, trace lines.Text }

// Named returns the latest test that the runner calls id, or nil.
func (r *Run) Named(id string) *Test {
	if r.latest == nil {
		r.latest, r.namesakes, r.asked = map[string]*Test{}, map[string][]*Test{}, map[question]answer{}
	}
	for _, test := range r.Tests[r.indexed:] {
		key := test.RunnerID()
		if earlier := r.latest[key]; earlier != nil {
			if r.namesakes[key] == nil {
				r.namesakes[key] = []*Test{earlier}
			}
			r.namesakes[key] = append(r.namesakes[key], test)
		}
		r.latest[key] = test
	}
	r.indexed = len(r.Tests)
	return r.latest[id]
}

// Listed gives the status to a test that a closing list or a section names, and adds it if the output had not
// named it. Of namesakes it takes the next with that status or with none, else the one that it took last.
func (r *Run) Listed(named result.Test, status result.Status) *Test {
	test := r.Named(named.RunnerID())
	if test == nil {
		test = r.Add(named)
	} else if namesakes := r.namesakes[named.RunnerID()]; namesakes != nil {
		test = r.nextOf(namesakes, status)
	}
	test.Status = status
	r.tell(test)
	return test
}

func (r *Run) nextOf(namesakes []*Test, status result.Status) *Test {
	ask := question{namesakes[0].RunnerID(), status}
	last := r.asked[ask]
	for found := false; !found && last.passedOver < len(namesakes); last.passedOver++ {
		next := namesakes[last.passedOver]
		found = next.Status == status || next.Status == result.Other
		if found {
			last.test = next
		}
	}
	r.asked[ask] = last
	return cmp.Or(last.test, namesakes[len(namesakes)-1])
}

// Failure is Listed for the heading of a failure section. shape reads the block below it.
func (r *Run) Failure(named result.Test, shape func(text string) result.Shape) *Test {
	test, heading := r.Listed(named, result.Failed), r.Here()
	r.Below(func(block Block) { r.Explain(test, shape(block.Text), heading.Near(block.Span)) })
	return test
}

// Explain gives a test its failure or its reason, and the lines that tell of it. A second adds to the first.
func (r *Run) Explain(test *Test, shape result.Shape, span result.Span) {
	if !test.Explained {
		test.Explained, test.Span = true, span.With(test.Span)
		if shape != (result.Shape{}) {
			test.Edit().Shape = shape
		}
		return
	}
	if r.more == nil {
		r.more = map[*Test]*laterText{}
	}
	if r.more[test] == nil {
		r.more[test] = &laterText{}
		r.more[test].add(test.Shape())
	}
	r.more[test].add(shape)
	test.Span = test.Span.Near(span)
}

func (t *laterText) add(shape result.Shape) {
	addParagraph(&t.message, shape.Message)
	addParagraph(&t.trace, shape.Trace)
}

func addParagraph(text *lines.Text, paragraph string) {
	if paragraph == "" {
		return
	}
	if !text.Empty() {
		text.AddString("")
	}
	text.AddString(paragraph)
}

func (r *Run) joinTexts() {
	for test, text := range r.more {
		test.Edit().Message, test.Edit().Trace = text.message.String(), text.trace.String()
	}
}

// SectionsDecide is for a runner that has printed a section for every failure. A
// failing mark with none was the test's own output, or the failure of a hook after it.
func (r *Run) SectionsDecide() {
	for _, test := range r.Tests {
		if test.Status == result.Failed && !test.Explained {
			test.Status = test.unfailed
		}
	}
}
