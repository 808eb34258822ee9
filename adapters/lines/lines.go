// Package lines turns a runner's raw bytes into clean lines, once for every format. The writer
// decodes UTF-16, splits at line feeds, strips escapes and follows what a terminal would
// overprint or erase. CutStamp and CutStream take off what a CI system puts before a line,
// and Text gathers a message of any length in bounded memory.
package lines

import (
	"bytes"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the longest line that is held whole. A longer one comes in pieces.
const MaxLine = 8 << 20

const byteOrderMark = "\ufeff"

// Line is a line of output without its escapes and its line ending.
type Line struct {
	Text   string
	Number int // counted from 1 by line feeds, as an editor shows it

	// Return is set when a lone carriage return ended the text. What follows
	// comes as a line of its own, so that overprinting never hides a result.
	Return bool
	// Erased is set on text that the runner wiped from the terminal. Parsers never see it.
	Erased bool
	// Continues is set on a piece of a line longer than MaxLine. Only whole
	// documents are read in pieces; parsers get such a line clipped.
	Continues bool
	// Up is how many lines the cursor climbed before this one was written: a
	// display that redraws takes that many earlier lines back.
	Up int
}

// Ending returns what stood between this line and the next.
func (l Line) Ending() string {
	switch {
	case l.Continues:
		return ""
	case l.Return:
		return "\r"
	default:
		return "\n"
	}
}

// NewWriter returns a writer that calls each for every line written to it.
func NewWriter(each func(Line)) *Writer {
	return &Writer{split: splitter{each: each, number: 1}}
}

// Decoded returns the text of a reader as UTF-8, whatever its byte order mark says.
func Decoded(reader io.Reader) io.Reader {
	return transform.NewReader(reader, unicode.BOMOverride(transform.Nop))
}

// ReadFile returns the text of a small file that a user saved, as UTF-8.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(Decoded(bytes.NewReader(data)))
}

// Writer cuts bytes into lines.
type Writer struct {
	split   splitter
	begun   bool
	decoder *transform.Writer // only for text that may open with a byte order mark: it copies every byte
}

// Share lets the lines of each Write be parts of one string. That is faster, but a line that is kept holds on to all.
func (w *Writer) Share(shares bool) { w.split.shares = shares }

func (w *Writer) Write(data []byte) (int, error) {
	if !w.begun && len(data) > 0 {
		w.begun = true
		if data[0] >= utf8.RuneSelf {
			w.decoder = transform.NewWriter(&w.split, unicode.BOMOverride(transform.Nop))
		}
	}
	if w.decoder != nil {
		return w.decoder.Write(data)
	}
	return w.split.Write(data)
}

// Close delivers a last line that has no line feed.
func (w *Writer) Close() (err error) {
	if w.decoder != nil {
		err = w.decoder.Close()
	}
	if len(w.split.pending) > 0 || w.split.midLine {
		w.split.deliver(w.split.pending, false)
	}
	return err
}

type splitter struct {
	each    func(Line)
	pending []byte
	number  int
	midLine bool
	shares  bool
	colours *colours // nil for readers, which have no use for them
}

func (s *splitter) Write(data []byte) (int, error) {
	first, last := bytes.IndexByte(data, '\n')+1, bytes.LastIndexByte(data, '\n')+1
	whole, ok := "", false
	if s.shares && last <= MaxLine && !bytes.Contains(data, []byte(byteOrderMark)) {
		whole, ok = uncoloured(data[first:last])
	}
	if !ok {
		s.split(data)
		return len(data), nil
	}
	s.split(data[:first])
	for line := range strings.Lines(whole) {
		s.each(Line{Text: line[:len(line)-1], Number: s.number})
		s.number++
	}
	s.split(data[last:])
	return len(data), nil
}

func (s *splitter) split(data []byte) {
	for {
		piece, rest, ended := bytes.Cut(data, []byte{'\n'})
		if len(s.pending) > 0 || !ended || len(piece) > MaxLine {
			s.hold(piece)
			if !ended {
				return
			}
			piece, s.pending = s.pending, s.pending[:0]
		}
		s.deliver(piece, false)
		s.number++
		data = rest
	}
}

func (s *splitter) hold(piece []byte) {
	s.pending = append(s.pending, piece...)
	for len(s.pending) > MaxLine {
		cut := MaxLine
		for cut > MaxLine-utf8.UTFMax && !utf8.RuneStart(s.pending[cut]) {
			cut--
		}
		s.deliver(s.pending[:cut], true)
		s.pending = s.pending[:copy(s.pending, s.pending[cut:])]
	}
}

func (s *splitter) deliver(raw []byte, continues bool) {
	s.midLine = continues
	// A pty ends lines in \r\n, or \r\r\n. A BOM opens each of several joined files.
	if !continues {
		raw = bytes.TrimRight(raw, "\r")
	}
	raw = bytes.TrimPrefix(raw, []byte(byteOrderMark))
	line := Line{Number: s.number, Continues: continues}
	if text, ok := uncoloured(raw); ok {
		if s.colours != nil {
			s.colours.note(string(raw), 0)
		}
		line.Text = text
		s.each(line)
		return
	}
	line.Text = string(raw)
	render(line, s.each, s.colours)
}
