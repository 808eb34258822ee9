package logview

import (
	"bytes"
	"io"

	"runparity/adapters/secret"
	"runparity/adapters/view"
)

// Window asks for a line, and for as many of those around it as fit.
type Window struct {
	Line          int
	Before, After int
	Bytes         int  // for the lines before it, and again for those after
	Raw           bool // also show erased text, and Go's events as JSON
}

// Page is the rows of a window, which has at least its line unless the console ends before that.
type Page struct {
	Rows   []view.LogRow
	More   bool // lines follow
	Tidied bool // Raw changes what some row shows
}

// The line that was asked for has more room than others: it may be a whole report.
const (
	pageLineBytes = 2000
	ownLineBytes  = 64 << 10
	bytesPerPart  = 40 // for its markup
)

// Page reads a few chunks around a line that the index Reaches.
func (x *Index) Page(chunks Chunks, window Window, secrets *secret.Masker) (Page, error) {
	total, _, counted := x.Counted()
	if window.Line > total {
		return Page{}, nil
	}
	// Whatever the lines' lengths, only the chunks of the line and one on either side are shown.
	begin, end, last := x.endOf(window.Line-1), x.endOf(window.Line), len(x.starts)-2
	first := max(window.Line-window.Before, 1)
	if begin > 1 {
		first = max(first, x.starts[begin-1].line+1)
	}
	// A secret may begin in the chunk before.
	from, to := max(x.endOf(first-1)-1, 0), min(end+1, last)
	var parts []io.Reader
	skipped := 0
	for n := from; n <= to; n++ {
		if n == begin+2 && n < end-1 {
			n, skipped = end-1, int(x.starts[end-1].offset-x.starts[n].offset)
		}
		data, _, err := chunks(n)
		if err != nil {
			return Page{}, err
		}
		parts = append(parts, bytes.NewReader(data))
	}
	scanner := &scanner{
		wanted: []lineRange{{first, window.Line + window.After}}, number: x.starts[from].line, pen: x.starts[from].pen,
		secrets: secrets, raw: window.Raw,
	}
	scanner.start = func(number int) row {
		if number == window.Line {
			return row{room: ownLineBytes / 2, leftOut: skipped}
		}
		return row{room: pageLineBytes / 2}
	}
	filling := &filling{Window: window}
	scanner.each = func(row view.LogRow) {
		if !filling.add(row) {
			scanner.wanted = nil
		}
	}
	err := scanner.scan(x.decoded(from, io.MultiReader(parts...)), counted && to == last)
	rows := filling.rows
	more := !counted || len(rows) > 0 && rows[len(rows)-1].Number < total
	return Page{Rows: rows, More: more, Tidied: scanner.tidied}, err
}

// filling keeps the rows nearest to a window's line.
type filling struct {
	Window
	rows          []view.LogRow
	before, after int // bytes
}

// add reports whether there is room for more.
func (f *filling) add(row view.LogRow) bool {
	f.rows = append(f.rows, row)
	if row.Number > f.Line {
		f.after += sizeOf(row)
	} else if row.Number < f.Line {
		for f.before += sizeOf(row); f.before > f.Bytes; f.rows = f.rows[1:] {
			f.before -= sizeOf(f.rows[0])
		}
	}
	return f.after < f.Bytes
}

func sizeOf(row view.LogRow) (size int) {
	for _, part := range row.Parts {
		size += len(part.Text) + bytesPerPart
	}
	return size
}
