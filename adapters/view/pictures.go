package view

import (
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// The blocks that only a page draws. Other media pass over them, and draw the parts of a box one after the other.
type (
	// Beside is a box that sets its blocks in columns, to be read across.
	Beside []Block

	// Panels is a box that sets as many blocks in a row as fit. A page hides it while it is filtered.
	Panels []Block

	// Toolbar is a box that sets Links and Forms on one row, from edge to edge.
	Toolbar []Block

	// Refreshed is a box that a served page keeps current. The page at From has one with the same From.
	// If that address comes to lead elsewhere, a page that is open at it follows.
	Refreshed struct {
		From   Address
		Blocks Blocks
		// Edition stands for all else on the page. Once it is another, and not empty, the page loads again.
		Edition string
	}

	// Gauge is a bar of outcomes.
	Gauge struct {
		Label      Phrase
		State      Phrase // such as "running", or a verdict
		Counts     result.Counts
		Expected   int  // tests in all, if that is known
		Unfinished bool // the bar leaves room for more
		Aside      string
	}

	// Calendar has a mark for each thing and moment.
	Calendar struct {
		Corner  string // says what the rows are
		Moments []Moment
		Rows    []CalendarRow
	}

	// Plot shows how some values change.
	Plot struct {
		Title   string
		Moments []Moment
		Series  []Series
		Bars    bool                 // for one series of counts
		Spell   func(float64) string // a value with its unit
	}

	// Log is lines of a capture, in their colours.
	Log struct {
		Label Line
		Rows  []LogRow
	}

	// Form leads to an address with a parameter for each field.
	Form struct {
		To     Address
		Fields []Field
		Button string
	}

	// Links is a row of ways on from a served page.
	Links Line
)

func (Beside) isBlock()    {}
func (Panels) isBlock()    {}
func (Toolbar) isBlock()   {}
func (Refreshed) isBlock() {}
func (Gauge) isBlock()     {}
func (Calendar) isBlock()  {}
func (Plot) isBlock()      {}
func (Log) isBlock()       {}
func (Form) isBlock()      {}
func (Links) isBlock()     {}

// Moment is a night or a run, on the axis of a Calendar or a Plot. The oldest comes first.
type Moment struct {
	Time   time.Time
	Commit string // shortened
	Doubt  string // why its values may not be the whole story; it then has a sign, and nothing of it is plotted as Good
	Link   Address
}

// CalendarRow has a mark for each moment. Its text names the outcome, and its tone gives the
// sign: Good passed, Bad failed, Warn did both, and Faint did not run. An empty one leaves a blank.
type CalendarRow struct {
	Title Phrase
	Marks []Phrase
}

// Series has a point for each moment of its plot.
type Series struct {
	Name   string
	Points []Point
}

// Point is drawn only if it is Known. A Bad one has a shape of its own.
type Point struct {
	Value float64
	Known bool
	Tone  Tone
}

// LogRow is a line of a capture or, with no Number, a remark on what is left out.
type LogRow struct {
	Number int
	Parts  []LogPart
	Tone   Tone    // of the result that the line belongs to
	Notes  Line    // stand beside it, such as the results that start here
	Link   Address // of the line itself
	Chosen bool    // the page opens at the first such line
}

// LogRemark is a row that the runner did not print.
func LogRemark(text string) LogRow { return LogRow{Parts: []LogPart{{Text: text}}} }

// LogGap stands for the lines between two rows. It cannot count them from a remark.
func LogGap(before, after LogRow) LogRow {
	if before.Number == 0 || after.Number == 0 {
		return LogRemark("more lines")
	}
	return LogRemark(terminal.Count(after.Number-before.Number-1, "more line"))
}

// LogPart is a stretch of a line in one style.
type LogPart struct {
	Text  string
	Style LogStyle
}

// LogStyle has a terminal's 16 colours, from 1, which page.css keeps readable in light and dark. 0 is the usual one.
type LogStyle struct {
	Colour, Ground               uint8
	Bold, Dim, Italic, Underline bool
}

// Field is a line of text to fill in or, if it is Hidden, to pass on.
type Field struct {
	Name, Label, Value string
	Hidden             bool
}
