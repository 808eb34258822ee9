package junit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// encoding/xml refuses the control characters that runners write, and holds
// each text whole, however large. This scanner reads the little of XML that
// reports use, accepts any character, and keeps only the text that is asked for.
type scanner struct {
	source  format.Document
	buffer  []byte
	unread  []byte
	charset *encoding.Decoder // nil for UTF-8
	opened  int               // the line on which the latest markup opens

	scratch    lines.Text
	attributes attributes
}

const (
	scanBuffer    = 32 << 10
	maxName       = 1 << 10
	maxAttributes = 256
)

type tokenKind uint8

const (
	openTag tokenKind = iota
	emptyTag
	closeTag
	comment
	declaration // <?xml ...?>
)

// token is valid until the next one is read.
type token struct {
	kind       tokenKind
	name       string // of a comment or a declaration, its text
	attributes attributes
}

type attribute struct{ name, value string }

type attributes []attribute

func (a attributes) get(name string) string {
	for i := range a {
		if a[i].name == name {
			return a[i].value
		}
	}
	return ""
}

func newScanner(source format.Document) *scanner {
	return &scanner{source: source, buffer: make([]byte, scanBuffer)}
}

// next returns the next markup. The text before it goes to text, unless that is nil.
func (s *scanner) next(text *lines.Text) (token, error) {
	for {
		if err := s.characters("<", text, unescapeEntities); err != nil {
			return token{}, err
		}
		s.opened = s.source.LineBefore(s.unread)
		switch {
		case s.skip("/"):
			name := s.name()
			s.skipSpace()
			if !s.skip(">") {
				return token{}, s.fault("</" + name)
			}
			return token{kind: closeTag, name: name}, nil
		case s.skip("!--"):
			body, err := s.value("-->")
			return token{kind: comment, name: body}, err
		case s.skip("![CDATA["):
			if err := s.characters("]]>", text, func(raw string) string { return raw }); err != nil {
				return token{}, err
			}
		case s.skip("!"):
			if err := s.until(">", nil); err != nil {
				return token{}, err
			}
		case s.skip("?"):
			if body, err := s.value("?>"); err != nil || strings.HasPrefix(body, "xml ") {
				return token{kind: declaration, name: body}, err
			}
		default:
			return s.tag()
		}
	}
}

// since returns the lines from an earlier one to the end of the latest markup.
func (s *scanner) since(first int) result.Span {
	return result.Lines(first, s.source.LineBefore(s.unread))
}

func (s *scanner) tag() (token, error) {
	name := s.name()
	s.attributes = s.attributes[:0]
	for name != "" && len(s.attributes) < maxAttributes {
		s.skipSpace()
		if s.skip(">") {
			return token{openTag, name, s.attributes}, nil
		}
		if s.skip("/>") {
			return token{emptyTag, name, s.attributes}, nil
		}
		key := s.name()
		if s.skipSpace(); !s.skip("=") {
			break
		}
		s.skipSpace()
		quote := `"`
		if !s.skip(quote) {
			if quote = "'"; !s.skip(quote) {
				break
			}
		}
		value, err := s.value(quote)
		if err != nil {
			return token{}, err
		}
		s.attributes = append(s.attributes, attribute{key, unescapeEntities(value)})
	}
	return token{}, s.fault("<" + name)
}

func (s *scanner) fault(tag string) error {
	if s.skipSpace(); !s.need(len("/>")) {
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("the tag that starts with %q is malformed", tag)
}

// need reads only when it must: what follows the document is another reader's.
func (s *scanner) need(count int) bool {
	for len(s.unread) < count {
		kept := copy(s.buffer, s.unread)
		read, err := s.source.Read(s.buffer[kept:])
		s.unread = s.buffer[:kept+read]
		if err != nil && read == 0 {
			return false
		}
	}
	return true
}

func (s *scanner) skip(prefix string) bool {
	for i := range len(prefix) {
		if len(s.unread) <= i && !s.need(i+1) || s.unread[i] != prefix[i] {
			return false
		}
	}
	s.unread = s.unread[len(prefix):]
	return true
}

func (s *scanner) skipSpace() {
	for s.need(1) && s.unread[0] <= ' ' {
		s.unread = s.unread[1:]
	}
}

func (s *scanner) name() string {
	end := 0
	for ; end < maxName && (end < len(s.unread) || s.need(end+1)); end++ {
		if c := s.unread[end]; c <= ' ' || c == '/' || c == '<' || c == '=' || c == '>' {
			break
		}
	}
	name := string(s.unread[:end])
	s.unread = s.unread[end:]
	return name
}

// until reads past the delimiter. What comes before it goes to raw, unless that is nil.
func (s *scanner) until(delimiter string, raw *lines.Text) error {
	for s.need(len(delimiter)) {
		end := bytes.Index(s.unread, []byte(delimiter))
		found := end >= 0
		if !found {
			end = len(s.unread) - len(delimiter) + 1
		}
		if raw != nil {
			raw.Write(string(s.unread[:end]))
		}
		if s.unread = s.unread[end:]; found {
			s.unread = s.unread[len(delimiter):]
			return nil
		}
	}
	return io.ErrUnexpectedEOF
}

func (s *scanner) value(delimiter string) (string, error) {
	var (
		value string
		err   error
	)
	if before, after, found := bytes.Cut(s.unread, []byte(delimiter)); found {
		value, s.unread = string(before), after
	} else {
		s.scratch.Reset()
		err = s.until(delimiter, &s.scratch)
		value = s.scratch.String()
	}
	if s.charset == nil {
		return value, err
	}
	value, charsetErr := s.charset.String(value)
	return value, errors.Join(err, charsetErr)
}

func (s *scanner) characters(delimiter string, text *lines.Text, decode func(string) string) error {
	if text == nil {
		return s.until(delimiter, nil)
	}
	raw, err := s.value(delimiter)
	text.Write(decode(raw))
	return err
}

// unescapeEntities leaves an ampersand that starts no reference as it is.
func unescapeEntities(raw string) string {
	const longestReference = len("#x0010FFFF;")
	before, rest, found := strings.Cut(raw, "&")
	if !found {
		return raw
	}
	text := make([]byte, 0, len(raw))
	for ; found; before, rest, found = strings.Cut(rest, "&") {
		text = append(text, before...)
		end := strings.IndexByte(rest[:min(len(rest), longestReference)], ';')
		if char, known := referenced(rest[:max(end, 0)]); known {
			text, rest = utf8.AppendRune(text, char), rest[end+1:]
		} else {
			text = append(text, '&')
		}
	}
	return string(append(text, before...))
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

func referenced(name string) (rune, bool) {
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		char, known := entities[name]
		return char, known
	}
	base := 10
	if hex, is := strings.CutPrefix(digits, "x"); is {
		digits, base = hex, 16
	}
	code, err := strconv.ParseInt(digits, base, 32)
	return rune(code), err == nil
}
