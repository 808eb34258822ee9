package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Scanner stands at a place in a document.
type Scanner struct {
	source  format.Document
	buffer  []byte
	unread  []byte
	charset *encoding.Decoder // nil for UTF-8
	opened  int               // the line on which the latest markup opens
	depth   int

	scratch    lines.Text
	attributes Attributes
	content    lines.Text
}

const (
	scanBuffer    = 32 << 10
	maxName       = 1 << 10
	maxAttributes = 256
)

// next returns the next markup. The text before it goes to text, unless that is nil.
func (s *Scanner) next(text *lines.Text) (Token, error) {
	for {
		if err := s.characters("<", text, Unescape); err != nil {
			return Token{}, err
		}
		s.opened = s.source.LineBefore(s.unread)
		switch {
		case s.skip("/"):
			name := s.name()
			s.skipSpace()
			if !s.skip(">") {
				return Token{}, s.fault("</" + name)
			}
			return Token{kind: closeTag, Name: name}, nil
		case s.skip("!--"):
			body, err := s.value("-->")
			return Token{kind: comment, Comment: body}, err
		case s.skip("![CDATA["):
			if err := s.characters("]]>", text, func(raw string) string { return raw }); err != nil {
				return Token{}, err
			}
		case s.skip("!"):
			if err := s.until(">", nil); err != nil {
				return Token{}, err
			}
		case s.skip("?"):
			body, err := s.value("?>")
			if err != nil {
				return Token{}, err
			}
			if strings.HasPrefix(body, "xml ") {
				s.charset, err = charsetOf(body)
				return Token{kind: declaration}, err
			}
		default:
			return s.tag()
		}
	}
}

func (s *Scanner) tag() (Token, error) {
	name := s.name()
	s.attributes = s.attributes[:0]
	for name != "" && len(s.attributes) < maxAttributes {
		s.skipSpace()
		if s.skip(">") {
			return Token{kind: openTag, Name: name, Attributes: s.attributes}, nil
		}
		if s.skip("/>") {
			return Token{kind: emptyTag, Name: name, Attributes: s.attributes}, nil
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
			return Token{}, err
		}
		s.attributes = append(s.attributes, attribute{key, Unescape(value)})
	}
	return Token{}, s.fault("<" + name)
}

func (s *Scanner) fault(tag string) error {
	if s.skipSpace(); !s.need(len("/>")) {
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("the tag that starts with %q is malformed", tag)
}

// need reads only when it must: what follows the document is another reader's.
func (s *Scanner) need(count int) bool {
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

func (s *Scanner) skip(prefix string) bool {
	for i := range len(prefix) {
		if len(s.unread) <= i && !s.need(i+1) || s.unread[i] != prefix[i] {
			return false
		}
	}
	s.unread = s.unread[len(prefix):]
	return true
}

func (s *Scanner) skipSpace() {
	for s.need(1) && s.unread[0] <= ' ' {
		s.unread = s.unread[1:]
	}
}

func (s *Scanner) name() string {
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
func (s *Scanner) until(delimiter string, raw *lines.Text) error {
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

func (s *Scanner) value(delimiter string) (string, error) {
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

func (s *Scanner) characters(delimiter string, text *lines.Text, decode func(string) string) error {
	if text == nil {
		return s.until(delimiter, nil)
	}
	raw, err := s.value(delimiter)
	text.Write(decode(raw))
	return err
}
