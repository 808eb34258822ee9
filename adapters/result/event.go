package result

// Kind says what an Event reports.
type Kind uint8

// The kinds of event. The methods of Emit say when a reader sends each.
const (
	TestStarted Kind = iota + 1
	TestPreviewed
	TestFinished
	RunErred
	RunDoubted
	RunEnded
	ExitStated
	BuildResumed
)

// Event is one thing that a reader learned. Only the fields of its Kind are set.
type Event struct {
	Kind      Kind
	Named     bool // a TestPreviewed from PreviewNamed
	Previewed bool // a TestFinished whose outcome a TestPreviewed already told
	Test      *Test
	Error     *RunError
	Ending    *Ending
	Doubt     *Doubt
	Code      int // of ExitStated
	Line      int // of ExitStated
}

// IsOutcome reports whether the event is the first to tell a test's outcome.
// A live view counts these, and so counts each test once.
func (e Event) IsOutcome() bool {
	return e.Kind == TestPreviewed || e.Kind == TestFinished && !e.Previewed
}

// RunError is a failure outside any test: a build, a load, a hook, a crash.
type RunError struct {
	Message string `json:"message"` // one line
	File    string `json:"file,omitempty"`
	Trace   string `json:"trace,omitempty"`
	Span    Span   `json:"span,omitzero"`
}

func (e RunError) String() string {
	if e.File == "" {
		return e.Message
	}
	return e.File + ": " + e.Message
}

// Ending closes a run, with what the runner claimed about it.
type Ending struct {
	Complete  bool      // the output reached its proper end: a summary, a plan, a closing event
	RanAll    bool      // the runner says that every test it collected had its turn
	Cached    bool      // for some or all of the tests the runner repeated an earlier result, and executed nothing
	Claim     Counts    // the runner's totals
	Stated    StatusSet // the totals of Claim that the runner states
	Quiet     StatusSet // statuses whose tests this output may leave unnamed
	Bare      bool      // counters alone, with no header, test, file or package
	Announced bool      // it opened with a line that only its runner prints
	Part      bool      // one part of a larger run, which adds up with the others whatever it names
	InBuild   bool      // its build owes its last line, which may come after other runners' runs; see Emit.Resume
	Restates  bool      // may report again the run just before it, which it replaces if their totals agree
	Scope     string    // the package or project, if stated; runs of different scopes add up
	Version   string    // of the runner, if stated
	Span      Span      // of the totals

	// A report that was made from other output names the source of its results.
	Format     string
	Confidence Confidence
	// Restored is what a report of runparity's own said of its run. Its Doubts,
	// ExitCode, Mode, TTY, Started and Duration are kept, and not weighed again.
	Restored *Report
}

// Emit receives a reader's events. A run opens with the first event after an End.
type Emit func(Event)

// Start tells live views that a test began. If it never finishes, the reader
// still owes a Test, marked with MarkUnfinished.
func (emit Emit) Start(test *Test) { emit(Event{Kind: TestStarted, Test: test}) }

// Preview tells live views the outcome of a test whose details are printed
// later. The reader still owes a Test with the same pointer.
func (emit Emit) Preview(test *Test) {
	test.Previewed = true
	emit(Event{Kind: TestPreviewed, Test: test})
}

// PreviewNamed is Preview for a test whose suites, name and duration are
// already final, so that the event stream can give a pass in full at once.
func (emit Emit) PreviewNamed(test *Test) {
	test.Previewed = true
	emit(Event{Kind: TestPreviewed, Test: test, Named: true})
}

// Test hands over a test, once and for good: the reader may not touch it again.
func (emit Emit) Test(test *Test) {
	previewed := test.Previewed
	test.Previewed = false
	emit(Event{Kind: TestFinished, Test: test, Previewed: previewed})
}

// Error reports a failure outside any test, which fails the run.
func (emit Emit) Error(err RunError) { emit(Event{Kind: RunErred, Error: &err}) }

// Doubt gives a reason not to trust the run. line is 0 where no line is to blame.
func (emit Emit) Doubt(kind DoubtKind, line int, text string) {
	emit(Event{Kind: RunDoubted, Doubt: &Doubt{Kind: kind, Text: text, Line: line, Span: At(line)}})
}

// Restate gives a doubt that a report of runparity's own holds as a sentence alone.
func (emit Emit) Restate(sentence string) {
	emit(Event{Kind: RunDoubted, Doubt: new(ParseDoubt(sentence))})
}

// End closes the run. A run that is never closed is incomplete.
func (emit Emit) End(ending Ending) { emit(Event{Kind: RunEnded, Ending: &ending}) }

// Exit reports an exit code that the output itself states, for the run before it.
// line is 0 where the runner states it itself, and could still crash afterwards.
func (emit Emit) Exit(line, code int) { emit(Event{Kind: ExitStated, Code: code, Line: line}) }

// Resume says that the build goes on in which this format's last run ended InBuild.
func (emit Emit) Resume() { emit(Event{Kind: BuildResumed}) }

// Reporter shows a run. Events come as they happen; the report is the last word.
type Reporter interface {
	Event(Event) error
	Finish(*Report) error
}
