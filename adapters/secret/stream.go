package secret

import (
	"bufio"
	"hash/maphash"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"runparity/adapters/capture"
)

// stream masks bytes that arrive in pieces.
type stream struct {
	masker *Masker
	held   []byte // may be the beginning of a secret
	out    []byte
}

// next returns what can be passed on now. It is valid until the next call.
func (s *stream) next(piece []byte, final bool) []byte {
	index := s.masker.current()
	if index == nil {
		return piece
	}
	if len(s.held) > 0 {
		s.held = append(s.held, piece...)
		piece = s.held
	}
	var left []byte
	s.out, left = index.mask(s.out[:0], piece, final)
	s.held = append(s.held[:0], left...)
	return s.out
}

// Writer masks what is written to it. It holds back only bytes that may begin
// a secret; Close writes those, and leaves the underlying writer open.
func (m *Masker) Writer(to io.Writer) io.WriteCloser { return &writer{stream{masker: m}, to} }

type writer struct {
	stream
	to io.Writer
}

func (w *writer) Write(piece []byte) (int, error) {
	if err := w.pass(piece, false); err != nil {
		return 0, err
	}
	return len(piece), nil
}

func (w *writer) Close() error { return w.pass(nil, true) }

func (w *writer) pass(piece []byte, final bool) error {
	masked := w.next(piece, final)
	if len(masked) == 0 {
		return nil
	}
	_, err := w.to.Write(masked)
	return err
}

// Reader masks what is read from it, and like Writer passes on at once all that it can.
func (m *Masker) Reader(from io.Reader) io.Reader {
	return &anyEncoding{masker: m, from: from}
}

type reader struct {
	stream
	from  io.Reader
	ready []byte
	err   error
}

func (r *reader) Read(into []byte) (int, error) {
	for len(r.ready) == 0 && r.err == nil && len(into) > 0 {
		if r.masker.Empty() {
			return r.from.Read(into)
		}
		var n int
		n, r.err = r.from.Read(into)
		r.ready = r.next(into[:n], r.err != nil)
	}
	n := copy(into, r.ready)
	r.ready = r.ready[n:]
	if len(r.ready) > 0 {
		return n, nil
	}
	return n, r.err
}

// Blob returns a blob that is masked whenever it is read. No blob stays none.
func (m *Masker) Blob(blob capture.Blob) capture.Blob {
	if m == nil || blob == nil {
		return blob
	}
	return maskedBlob{m, blob}
}

// FindsIn reports whether masking would change a blob.
func (m *Masker) FindsIn(blob capture.Blob) (bool, error) {
	seed := maphash.MakeSeed()
	var plain, masked maphash.Hash
	plain.SetSeed(seed)
	masked.SetSeed(seed)
	opened, err := blob.Open()
	if err != nil {
		return false, err
	}
	defer opened.Close()
	_, err = io.Copy(&masked, m.Reader(io.TeeReader(opened, &plain)))
	return plain.Sum64() != masked.Sum64(), err
}

type maskedBlob struct {
	masker *Masker
	blob   capture.Blob
}

func (b maskedBlob) Open() (io.ReadCloser, error) {
	opened, err := b.blob.Open()
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{b.masker.Reader(opened), opened}, nil
}

// wideEncoding returns the UTF-16 that a byte order mark announces, as in a log that PowerShell saved, or nil.
// The mark passes through it as a character.
func wideEncoding(text *bufio.Reader) encoding.Encoding {
	// A live stream is not kept waiting for a second byte without cause.
	if first, _ := text.Peek(1); first[0] < 0xfe {
		return nil
	}
	switch mark, _ := text.Peek(2); string(mark) {
	case "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return nil
	}
}

// anyEncoding masks text in the encoding that its first bytes show, and keeps that encoding.
type anyEncoding struct {
	masker *Masker
	from   io.Reader
	masked io.Reader // nil until the first read
}

func (r *anyEncoding) Read(into []byte) (int, error) {
	if r.masked == nil {
		text := bufio.NewReader(r.from)
		if _, err := text.Peek(1); err != nil {
			return 0, err
		}
		plain := &reader{stream: stream{masker: r.masker}, from: text}
		r.masked = plain
		if wide := wideEncoding(text); wide != nil && !r.masker.Empty() {
			plain.from = wide.NewDecoder().Reader(text)
			r.masked = transform.NewReader(plain, wide.NewEncoder())
		}
	}
	return r.masked.Read(into)
}
