// Package reportfiles keeps whole files as the side channel of a capture: the
// report files that a process wrote, or what the user's parser printed for it.
//
// Each file follows a record that names it, as text, so that secrets can be masked in it at any later time.
// A closing record counts the files, and holds what only the live run could know against them. The records
// look like those of the side channel, so that an earlier release distrusts what it cannot read.
package reportfiles

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Kind says who wrote the files of a side channel.
type Kind uint8

// Any other side channel, and none at all, is NoFiles.
const (
	NoFiles Kind = iota
	ByRunner
	ByParser
)

// Objections is what spoke against the files when they were taken.
type Objections struct {
	Errors []result.RunError `json:"errors,omitempty"`
	Doubts []result.Doubt    `json:"doubts,omitempty"`
}

// Doubt adds a reason not to trust the files.
func (o *Objections) Doubt(kind result.DoubtKind, text string) {
	o.Doubts = append(o.Doubts, result.Doubt{Kind: kind, Text: text})
}

// {"runparity":1,"event":"file","name":"target/surefire-reports/TEST-CartTest.xml"}
// {"runparity":1,"event":"files","count":1}
type record struct {
	Runparity  int    `json:"runparity"`
	Event      string `json:"event"`
	Name       string `json:"name,omitempty"`
	Parser     bool   `json:"parser,omitzero"`
	Count      int    `json:"count,omitzero"`
	Objections `json:",inline"`
}

const (
	fileEvent    = "file"
	closingEvent = "files"
	recordStart  = `{"runparity":1,"event":"file` // of both
)

var anyBytes = jsontext.AllowInvalidUTF8(true)

// Writer writes a side channel.
type Writer struct {
	To    io.Writer
	Kind  Kind
	count int
}

// Add writes a file as UTF-8. A line of it that would read as a record gets a space before it.
func (w *Writer) Add(name string, content io.Reader) error {
	w.count++
	if err := w.write(record{Event: fileEvent, Name: name, Parser: w.Kind == ByParser}); err != nil {
		return err
	}
	text := &section{from: bufio.NewReader(lines.Decoded(content))}
	_, err := io.Copy(w.To, text)
	for err == nil && text.atRecord() {
		text.midLine = true
		_, err = io.Copy(w.To, io.MultiReader(bytes.NewReader([]byte(" ")), text))
	}
	if err == nil && text.midLine {
		_, err = io.WriteString(w.To, "\n")
	}
	return err
}

// Close ends the side channel, and leaves To open.
func (w *Writer) Close(against Objections) error {
	return w.write(record{Event: closingEvent, Count: w.count, Objections: against})
}

func (w *Writer) write(next record) error {
	next.Runparity = 1
	line, err := json.Marshal(next, anyBytes)
	if err == nil {
		_, err = w.To.Write(append(line, '\n'))
	}
	return err
}

// KindOf reads the first line of a side channel, which may be nil.
func KindOf(side capture.Blob) Kind {
	if side == nil {
		return NoFiles
	}
	opened, err := side.Open()
	if err != nil {
		return NoFiles // whoever reads it next is told why
	}
	defer opened.Close()
	text := &section{from: bufio.NewReader(opened)}
	if !text.atRecord() {
		return NoFiles
	}
	if first, _ := text.record(); first.Parser {
		return ByParser
	}
	return ByRunner
}

// Read gives each file to read. A side channel that is not whole gets a doubt.
func Read(side capture.Blob, read func(name string, content io.Reader) error) (Objections, error) {
	opened, err := side.Open()
	if err != nil {
		return Objections{}, err
	}
	defer opened.Close()
	text := &section{from: bufio.NewReaderSize(opened, 64<<10)}
	for count := 0; ; count++ {
		next, err := text.record()
		if err != nil {
			return Objections{}, err
		}
		if next.Event != fileEvent {
			_, more := text.from.Peek(1)
			if next.Event != closingEvent || next.Count != count || !errors.Is(more, io.EOF) {
				next.Doubt(result.Damaged, "the side channel that holds the results is cut or damaged")
			}
			return next.Objections, nil
		}
		if err := read(next.Name, text); err != nil {
			return Objections{}, err
		}
		if _, err := io.Copy(io.Discard, text); err != nil {
			return Objections{}, err
		}
	}
}

// section reads up to the next record.
type section struct {
	from    *bufio.Reader
	midLine bool
}

func (s *section) atRecord() bool {
	if s.midLine {
		return false
	}
	head, _ := s.from.Peek(len(recordStart))
	return string(head) == recordStart
}

func (s *section) Read(into []byte) (int, error) {
	if s.atRecord() {
		return 0, io.EOF
	}
	if _, err := s.from.Peek(1); err != nil || len(into) == 0 {
		return 0, err
	}
	text, _ := s.from.Peek(min(len(into), s.from.Buffered()))
	// It stops before a record, and before a last line that may yet turn out to be one.
	if at := bytes.Index(text, []byte("\n"+recordStart)); at >= 0 {
		text = text[:at+1]
	} else if at := bytes.LastIndexByte(text, '\n'); at >= 0 {
		text = text[:at+1]
	}
	s.midLine = text[len(text)-1] != '\n'
	return s.from.Discard(copy(into, text))
}

// record returns one with no event where the line is missing or damaged.
func (s *section) record() (next record, err error) {
	line, err := s.from.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return record{}, err
	}
	if json.Unmarshal(line, &next, anyBytes) != nil {
		return record{}, nil
	}
	return next, nil
}
