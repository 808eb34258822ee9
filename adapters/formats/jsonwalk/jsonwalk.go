// Package jsonwalk reads a JSON document piece by piece, so that it is never held whole.
package jsonwalk

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

// Lenient reads the JSON that programs really write.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Walker stands before a value of a document.
type Walker struct {
	decoder  *jsontext.Decoder
	document format.Document
}

// Document calls member for each key of the object that a document is, and gives back what follows it.
func Document(document format.Document, member func(walker Walker, key string) error) error {
	source := &bounded{reader: document}
	source.decoder = jsontext.NewDecoder(source, Lenient)
	walker := Walker{source.decoder, document}
	err := walker.Object(func(key string) error { return member(walker, key) })
	if err == nil {
		document.Unread(walker.decoder.UnreadBuffer())
	}
	return err
}

// MaxValue is the longest string of a document, since a string is held whole.
const MaxValue = 32 << 20

// bounded stops feeding a decoder that has held more than MaxValue without finishing a token.
type bounded struct {
	reader  io.Reader
	decoder *jsontext.Decoder
	given   int64
}

func (b *bounded) Read(buffer []byte) (int, error) {
	room := MaxValue - (b.given - b.decoder.InputOffset())
	if room <= 0 {
		return 0, fmt.Errorf("one value is longer than %d MiB", MaxValue>>20)
	}
	n, err := b.reader.Read(buffer[:min(int64(len(buffer)), room)])
	b.given += int64(n)
	return n, err
}

// Object calls member for each key. It must read or skip the value.
func (w Walker) Object(member func(key string) error) error {
	return w.each('{', '}', func() error {
		key, err := w.decoder.ReadToken()
		if err != nil {
			return err
		}
		return member(key.String())
	})
}

// Array calls element before each value. It must read or skip the value.
func (w Walker) Array(element func() error) error { return w.each('[', ']', element) }

// Read decodes the next value.
func (w Walker) Read(into any) error { return json.UnmarshalDecode(w.decoder, into) }

// ReadSpan is Read, and returns the lines of the value.
func (w Walker) ReadSpan(into any) (result.Span, error) {
	opening := w.decoder.PeekKind() // of any value but a number, its first byte
	unread := w.decoder.UnreadBuffer()
	first := w.document.LineBefore(unread[max(0, bytes.IndexByte(unread, byte(opening))):])
	err := w.Read(into)
	return result.Lines(first, w.document.LineBefore(w.decoder.UnreadBuffer())), err
}

// Skip passes over the next value.
func (w Walker) Skip() error { return w.decoder.SkipValue() }

func (w Walker) each(opening, closing jsontext.Kind, visit func() error) error {
	token, err := w.decoder.ReadToken()
	if err != nil || token.Kind() == 'n' { // Go programs write null for an empty list
		return err
	}
	if token.Kind() != opening {
		return fmt.Errorf("%s should open with %s", w.decoder.StackPointer(), opening)
	}
	for err == nil && w.decoder.PeekKind() != closing {
		err = visit()
	}
	if err == nil {
		_, err = w.decoder.ReadToken()
	}
	return err
}
