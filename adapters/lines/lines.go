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
// Close delivers a last line that has no line feed.
func NewWriter(each func(Line)) io.WriteCloser {
	return &writer{split: splitter{each: each, number: 1}}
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

type writer struct {
	split   splitter
	begun   bool
	decoder *transform.Writer // only for text that may open with a byte order mark: it copies every byte
}

func (w *writer) Write(data []byte) (int, error) {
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

func (w *writer) Close() (err error) {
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
}

func (s *splitter) Write(data []byte) (int, error) {
	// One search of all the data is much faster than one of each line.
	plain := isPlain(data)
	for rest := data; len(rest) > 0; {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 {
			s.hold(rest)
			break
		}
		piece := rest[:end]
		rest = rest[end+1:]
		if len(s.pending) > 0 || len(piece) > MaxLine {
			s.hold(piece)
			s.deliver(s.pending, false)
			s.pending = s.pending[:0]
		} else if plain {
			s.each(Line{Text: strings.TrimPrefix(string(piece), byteOrderMark), Number: s.number})
		} else {
			s.deliver(piece, false)
		}
		s.number++
	}
	return len(data), nil
}

// isPlain reports that text holds nothing that a terminal would act on.
func isPlain(text []byte) bool {
	return bytes.IndexByte(text, escape) < 0 && bytes.IndexByte(text, '\r') < 0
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
	line := Line{Text: strings.TrimPrefix(string(raw), byteOrderMark), Number: s.number, Continues: continues}
	if isPlain(raw) {
		s.each(line)
		return
	}
	render(line, s.each)
}
