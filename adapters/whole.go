package adapters

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// ReadSaved is ReadBlob for what is probably a saved report. One JSON document
// and nothing else needs no cleaning, which would cost more than decoding it.
func ReadSaved(blob capture.Blob, options Options) (*result.Report, error) {
	decoder, err := NewDecoder(options)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if options.Observe == nil && decoder.readWhole(&wholeDocument{Reader: bufio.NewReaderSize(reader, 64<<10)}) {
		return decoder.fold.Report(options.Runs), nil
	}
	return ReadBlob(blob, options)
}

func (d *Decoder) readWhole(document *wholeDocument) bool {
	head, _ := document.Peek(maxDocumentHead)
	if !bytes.HasPrefix(head, []byte("{")) {
		return false
	}
	joined := ""
	for line := range strings.Lines(string(head)) {
		joined += strings.TrimSpace(line)
		if match := d.root.detector.sniffDocuments(lines.Line{Text: joined, Number: 1}); match != 0 {
			emit := d.root.detector.open(match.first())
			err := d.formats[match.first()].Decode(document, func(event result.Event) {
				event.Place(result.At(document.LineBefore(document.rest)))
				emit(event)
			})
			return err == nil && d.fold.Runs() > 0 && document.atEnd()
		}
	}
	return false
}

type wholeDocument struct {
	*bufio.Reader
	rest      []byte
	lineFeeds int    // that were read
	unread    []byte // at the last LineBefore, unless more was read since
	ahead     int    // the line feeds in that
}

func (w *wholeDocument) Read(buffer []byte) (int, error) {
	n, err := w.Reader.Read(buffer)
	w.lineFeeds, w.unread = w.lineFeeds+bytes.Count(buffer[:n], []byte("\n")), nil
	return n, err
}

// LineBefore counts only the bytes since its last call, where it can.
func (w *wholeDocument) LineBefore(unread []byte) int {
	if len(unread) == 0 {
		return 1 + w.lineFeeds
	}
	if passed := len(w.unread) - len(unread); passed >= 0 {
		w.ahead -= bytes.Count(w.unread[:passed], []byte("\n"))
	} else {
		w.ahead = bytes.Count(unread, []byte("\n"))
	}
	w.unread = unread
	return 1 + w.lineFeeds - w.ahead
}

func (w *wholeDocument) Unread(rest []byte) { w.rest = append(w.rest, rest...) }

func (w *wholeDocument) atEnd() bool {
	more, err := w.Peek(w.Size())
	return errors.Is(err, io.EOF) && len(bytes.TrimSpace(w.rest))+len(bytes.TrimSpace(more)) == 0
}
