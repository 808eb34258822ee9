package logview

import (
	"bytes"
	"errors"
	"io"

	"runparity/adapters/lines"
	"runparity/adapters/secret"
	"runparity/adapters/view"
)

// lineRange includes its last line.
type lineRange struct{ first, last int }

// errEnough ends a scan after the last wanted line.
var errEnough = errors.New("no more lines are wanted")

// scanner makes a row of each wanted line of the UTF-8 that is written to it. The others it only counts and skims.
type scanner struct {
	wanted  []lineRange // by their first lines; they may overlap
	number  int         // of the line that the next byte belongs to
	pen     pen
	secrets *secret.Masker
	raw     bool                 // as in Window
	start   func(number int) row // gives an empty row its room
	each    func(view.LogRow)    // may empty wanted

	writer *lines.Writer
	row    row
	begun  bool // the row
	breaks bool // the next text was printed over what the row has
	tidied bool // as in Page
}

// scan reads text until no more is wanted. A last line with no line feed counts only if the console ends there.
func (s *scanner) scan(text io.Reader, endsConsole bool) error {
	s.writer = lines.NewColourWriter(s.piece)
	s.writer.Skip(s.number - 1)
	masked := s.secrets.Writer(s)
	_, err := io.Copy(masked, text)
	if err == nil {
		err = masked.Close()
	}
	switch {
	case errors.Is(err, errEnough):
		return nil
	case err == nil && endsConsole:
		return s.writer.Close()
	default:
		return err
	}
}

func (s *scanner) Write(data []byte) (int, error) {
	for rest := data; ; {
		for len(s.wanted) > 0 && s.wanted[0].last < s.number {
			s.wanted = s.wanted[1:]
		}
		if len(s.wanted) == 0 {
			return 0, errEnough
		} else if len(rest) == 0 {
			return len(data), nil
		}
		unwanted := s.wanted[0].first - s.number
		length, ended := leadingLines(rest, max(unwanted, 1))
		if unwanted > 0 {
			s.pen.skim(rest[:length])
			s.writer.Skip(ended)
		} else if _, err := s.writer.Write(rest[:length]); err != nil {
			return 0, err
		}
		rest, s.number = rest[length:], s.number+ended
	}
}

// leadingLines measures the first lines of data, or all of it if it has fewer.
func leadingLines(data []byte, most int) (length, ended int) {
	for ; ended < most; ended++ {
		next := bytes.IndexByte(data[length:], '\n')
		if next < 0 {
			return len(data), ended
		}
		length += next + 1
	}
	return length, ended
}

// piece takes a line, or a part of one. Text that was printed over is evidence, and stays above what covered it.
func (s *scanner) piece(line lines.Line, colours []lines.Colour) {
	if !s.begun {
		s.row, s.begun, s.breaks = s.start(line.Number), true, false
	}
	event, isEvent := goEventOf(line.Text)
	s.tidied = s.tidied || isEvent || line.Erased
	if isEvent && !s.raw && !line.Erased {
		s.show(lines.Line{}, colours)
		s.showEvent(event)
	} else {
		s.show(line, colours)
	}
	if !line.Return && !line.Continues {
		s.begun = false
		s.each(view.LogRow{Number: line.Number, Parts: s.row.parts()})
	}
}

func (s *scanner) show(line lines.Line, colours []lines.Colour) {
	// Stripping may have joined a secret that other escapes than colours had split.
	text, from := s.secrets.Mask(line.Text), 0
	if line.Erased && !s.raw {
		text = ""
	}
	if text != "" && s.breaks {
		s.row.add("\n", view.LogStyle{})
	}
	if text != "" {
		s.breaks = line.Return
	}
	if line.Erased || text != line.Text {
		s.row.add(text, view.LogStyle{Dim: line.Erased})
		text = ""
	}
	for _, colour := range colours {
		to := max(from, runeStart(text, colour.At))
		s.row.add(text[from:to], s.pen.style())
		s.pen.set(colour.Codes)
		from = to
	}
	s.row.add(text[from:], s.pen.style())
}
