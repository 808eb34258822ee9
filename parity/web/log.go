package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view"
	"runparity/adapters/view/logview"
	"runparity/adapters/view/terminal"
	"runparity/parity/stored"
)

const (
	pageLines   = 1000
	pageBytes   = 400_000
	linesBefore = 200 // a chosen line
	// lastLine is at or past the end of any log.
	lastLine = math.MaxInt32
)

// logPage is one page of a capture. Its address has a chosen line, or the line that it goes from, or to.
type logPage struct {
	*storedLog
	logview.Page
	capture        int
	line, from, to int // 0 where the address has none
	raw            bool
}

func (r *request) log() (*view.Document, error) {
	page, err := r.askedPage()
	if err != nil {
		return nil, err
	}
	window := page.window()
	console, err := r.consoleTo(page.Run, page.capture, window.Line)
	if err != nil {
		return nil, err
	}
	total, _, counted := console.Counted()
	pastEnd := max(page.line, page.from) > total
	if window.Line > total {
		page.line, page.from, page.to = 0, 0, max(total, 1)
	}
	if page.Page, err = console.Page(console.chunks, page.window(), r.session.Secrets); err != nil {
		return nil, err
	}
	if err := r.readMarks(page.storedLog); err != nil {
		return nil, err
	}
	neighbours, _, err := r.neighboursOf(page.Run)
	if err != nil {
		return nil, err
	}
	notice := fmt.Sprintf("There is no line %d: this log has %s.", window.Line, terminal.Count(total, "line"))
	return &view.Document{
		Verdict: view.Verdict{
			Tone: view.ToneOf(page.Verdict), Text: "Log of " + stored.Title(page.Run),
			Totals: string(page.Verdict),
		},
		Stamp: stored.StampOf(page.Run, r.session.Secrets),
		Blocks: view.Blocks{
			view.If(pastEnd, view.Warn.Line(notice)),
			view.Toolbar{page.runLinks(neighbours), page.troubleLinks()},
			view.Log{Label: r.logLabel(page, total, counted), Rows: page.markedRows()},
			view.Toolbar{page.pageLinks(), page.form()},
			r.ownCommand(page), r.captureTable(page.storedLog),
		},
	}, nil
}

func (r *request) askedPage() (*logPage, error) {
	capture, captureErr := r.number("capture", 1)
	line, lineErr := r.number("line", 0)
	from, fromErr := r.number("from", 0)
	to, toErr := r.number("to", 0)
	if err := cmp.Or(captureErr, lineErr, fromErr, toErr); err != nil {
		return nil, err
	}
	log, err := r.logOf("run")
	if err != nil {
		return nil, err
	} else if capture > len(log.captures) {
		return nil, notFound(fmt.Sprintf("Run %d has no capture %d", log.ID, capture),
			fmt.Sprintf("It has %s: one for each process that it started.", terminal.Count(len(log.captures), "capture")))
	}
	return &logPage{storedLog: log, capture: capture, line: line, from: from, to: to, raw: r.query.Has("raw")}, nil
}

func (p *logPage) window() logview.Window {
	window := logview.Window{Bytes: pageBytes, Raw: p.raw}
	switch {
	case p.line > 0:
		window.Line, window.Before, window.After = p.line, linesBefore, pageLines-linesBefore-1
	case p.to > 0:
		window.Line, window.Before = p.to, pageLines-1
	default:
		window.Line, window.After = max(p.from, 1), pageLines-1
	}
	return window
}

// place is where the reader is.
func (p *logPage) place() result.Span {
	return result.Span{Capture: int32(p.capture), First: int32(p.window().Line)}
}

func (p *logPage) markedRows() []view.LogRow {
	rows := linked(p.Rows, func(line int) view.Address { return p.leadsTo(lineAddress(p.ID, p.capture, line)) })
	p.marks.mark(p.Rows, p.ID, p.capture)
	// A page that was reached backwards opens at its end.
	if at := cmp.Or(p.line, p.to); at > 0 {
		chosen := result.At(at)
		if mark := p.marks.at(p.place()); int(mark.span.First) == p.line {
			chosen = cmp.Or(mark.span, chosen)
		}
		choose(p.Rows, chosen)
	}
	return rows
}

// linked gives each row its address, in place. A console with no rows gets a remark.
func linked(rows []view.LogRow, address func(line int) view.Address) []view.LogRow {
	if len(rows) == 0 {
		return []view.LogRow{view.LogRemark("Nothing was printed.")}
	}
	for at, row := range rows {
		rows[at].Link = address(row.Number)
	}
	return rows
}

func (r *request) logLabel(p *logPage, total int, counted bool) view.Line {
	process := p.captures[p.capture-1]
	label := view.Line{exitOf(process.Exit)}
	if len(p.captures) > 1 || process.Name != "" {
		label = append(label, view.Plain.Of(r.captureName(p.storedLog, p.capture)+" ·"))
	}
	extent := terminal.Count(total, "line")
	if len(p.Rows) > 0 && (p.More || p.Rows[0].Number > 1) {
		extent = fmt.Sprintf("lines %d to %d", p.Rows[0].Number, p.Rows[len(p.Rows)-1].Number)
		if counted {
			extent += fmt.Sprint(" of ", total)
		}
	}
	label = append(label, view.Plain.Of(extent))
	if len(p.captures) > 1 {
		list := p.leadsTo(p.address()).At(r.captureName(p.storedLog, p.capture))
		label = append(label, view.Plain.Of("·"), view.Link(fmt.Sprintf("all %d captures", len(p.captures)), list))
	}
	if p.raw {
		label = append(label, view.Plain.Of("·"), view.Link("show tidied", p.address()))
	} else if p.Tidied {
		label = append(label, view.Plain.Of("·"), view.Link("show as printed", p.address().With("raw", "1")))
	}
	return label
}

// ownCommand is for a process that was not started as the stamp says. It has the flags that runparity added.
func (r *request) ownCommand(p *logPage) view.Block {
	command := p.captures[p.capture-1].Command
	started := func() view.Blocks {
		return view.Blocks{view.Code{Text: shell.Join(r.session.Secrets.Command(command))}}
	}
	isOwn := len(command) > 0 && !slices.Equal(command, p.Command)
	return view.If(isOwn, view.Fold{Title: "How this process was started", Body: started})
}
