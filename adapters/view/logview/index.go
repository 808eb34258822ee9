package logview

import (
	"bytes"
	"io"
	"sort"

	"runparity/adapters/lines"
)

// Chunks returns a part of a console, from 0. All but the last have an even size, and only a sole one is empty.
type Chunks func(n int) (data []byte, isLast bool, err error)

// Index knows at which line, and in which style, each chunk of a console starts. The zero value has counted none.
type Index struct {
	starts  []chunkStart // of each counted chunk, and of what follows them
	mark    string       // the byte order mark that a reader of later chunks needs
	ended   bool
	midLine bool // where the counted chunks end
}

type chunkStart struct {
	line   int // that its first byte belongs to
	offset int64
	pen    pen
}

const utf8Mark = "\ufeff"

// Counted says how much of the console is counted, and whether that is all.
func (x *Index) Counted() (lines int, size int64, all bool) {
	if len(x.starts) == 0 {
		return 0, 0, false
	}
	end := x.starts[len(x.starts)-1]
	if x.ended && x.midLine {
		return end.line, end.offset, true
	}
	return end.line - 1, end.offset, x.ended
}

// Reaches reports whether enough is counted for a Page at a line: the chunk in which that ends, and one more.
func (x *Index) Reaches(line int) bool {
	return x.ended || len(x.starts) > 2 && x.starts[len(x.starts)-2].line > line
}

// CountNext counts one more chunk.
func (x *Index) CountNext(chunks Chunks) error {
	n := max(len(x.starts)-1, 0)
	data, isLast, err := chunks(n)
	if err != nil {
		return err
	}
	text := data
	if n == 0 {
		x.starts, x.mark = []chunkStart{{line: 1}}, utf8Mark
		if opening := string(data[:min(len(data), 2)]); opening == "\xff\xfe" || opening == "\xfe\xff" {
			x.mark = opening
		}
	}
	if n == 0 || x.mark != utf8Mark {
		if text, err = io.ReadAll(x.decoded(n, bytes.NewReader(data))); err != nil {
			return err
		}
	}
	next := x.starts[n]
	next.line += bytes.Count(text, []byte{'\n'})
	next.offset += int64(len(data))
	next.pen.skim(text)
	x.starts, x.ended = append(x.starts, next), isLast
	x.midLine = len(text) > 0 && text[len(text)-1] != '\n'
	return nil
}

// decoded is UTF-8 of the console from the start of a chunk.
func (x *Index) decoded(chunk int, data io.Reader) io.Reader {
	if chunk > 0 {
		data = io.MultiReader(bytes.NewReader([]byte(x.mark)), data)
	}
	return lines.Decoded(data)
}

// endOf returns the chunk in which a line ends. Line 0 ends in the first.
func (x *Index) endOf(line int) int {
	counted := len(x.starts) - 1
	return max(0, sort.Search(counted, func(n int) bool { return x.starts[n].line > line })-1)
}
