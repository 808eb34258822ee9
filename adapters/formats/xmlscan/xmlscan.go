// Package xmlscan reads the XML of test reports piece by piece, so that none is held whole.
//
// A format names its Roots, which find its documents and hand it each one's first tag. From there it descends
// with Children, and reads or discards every element that it is given. encoding/xml refuses the control
// characters that runners write, and holds each text whole, however large. This scanner reads the little of XML
// that reports use, accepts any character, and keeps only the text that is asked for. It passes over a DOCTYPE,
// so it opens no file and expands no entity.
package xmlscan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Roots names the elements that a format's documents can open with.
type Roots []string

// Cues is those of every XML format.
var Cues = cue.List(cue.Start + "<")

// Sniff knows a root's tag. A closing one is what remains of a report that lost its head.
func (r Roots) Sniff(line lines.Line) format.Strength {
	if slices.Contains(r, strings.TrimPrefix(FirstTag(line.Text), "/")) {
		return format.Strong
	}
	return format.None
}

// FirstTag returns the name of the tag that text opens with, after any declaration, comment and DOCTYPE.
// That of a closing tag starts with its slash.
func FirstTag(text string) string {
	for strings.HasPrefix(strings.TrimLeft(text, " \t"), "<") {
		_, text, _ = strings.Cut(text, "<")
		closing := ">"
		switch head, _, _ := strings.Cut(text, ">"); {
		case strings.HasPrefix(text, "!--"):
			closing = "-->"
		case strings.HasPrefix(text, "!DOCTYPE") && strings.Contains(head, "["):
			closing = "]>"
		case !strings.HasPrefix(text, "!") && !strings.HasPrefix(text, "?"):
			name, _, _ := strings.Cut(head, " ")
			name, _, _ = strings.Cut(name, "\t")
			return strings.TrimSuffix(name, "/")
		}
		_, text, _ = strings.Cut(text, closing)
	}
	return ""
}

// errRestarted says that a cut document is followed by the declaration of another.
var errRestarted = errors.New("another document starts inside it")

// Read gives the root of a document of the named format to read, which must read it to its end.
func (r Roots) Read(document format.Document, emit result.Emit, name string, read func(*Scanner, Token) error) error {
	s := &Scanner{source: document, buffer: make([]byte, scanBuffer)}
	defer func() { document.Unread(s.unread) }()
	for {
		root, err := s.next(nil)
		switch {
		case err != nil:
			return err
		case root.kind == comment || root.kind == declaration:
			continue
		case !slices.Contains(r, root.Name):
			return nil
		case root.kind == closeTag:
			return fmt.Errorf("</%s> closes nothing, so the start is missing", root.Name)
		}
		err = read(s, root)
		if !errors.Is(err, errRestarted) {
			return err
		}
		emit.Doubt(result.CutShort, 0, "a "+name+" document stops before its end, and another follows")
		emit.End(result.Ending{})
		s.depth = 0
	}
}

// Children calls each for every element and comment inside start. each must read an element to its end.
// The text between them goes to text, unless that is nil.
func (s *Scanner) Children(start Token, text *lines.Text, each func(Token) error) error {
	if start.kind != openTag {
		return nil
	}
	s.depth++
	if s.depth > format.MaxDepth {
		return fmt.Errorf("its elements nest deeper than %d", format.MaxDepth)
	}
	for {
		next, err := s.next(text)
		switch {
		case err != nil:
			return err
		case next.kind == declaration:
			return errRestarted
		case next.kind == closeTag && next.Name != start.Name:
			return fmt.Errorf("<%s> is closed by </%s>", start.Name, next.Name)
		case next.kind == closeTag:
			s.depth--
			return nil
		}
		if err := each(next); err != nil {
			return err
		}
	}
}

// Each is Children for the elements of one name. It discards the others.
func (s *Scanner) Each(start Token, name string, each func(Token) error) error {
	return s.Children(start, nil, func(child Token) error {
		if child.Name == name {
			return each(child)
		}
		return s.Discard(child)
	})
}

// Discard passes over an element.
func (s *Scanner) Discard(start Token) error { return s.Children(start, nil, s.Discard) }

// Text returns the text directly inside an element.
func (s *Scanner) Text(start Token) (string, error) {
	s.content.Reset()
	err := s.Children(start, &s.content, s.Discard)
	return s.content.String(), err
}

// Opened returns the line on which the latest markup opens.
func (s *Scanner) Opened() int { return s.opened }

// Since returns the lines from an earlier one to the end of the latest markup.
func (s *Scanner) Since(first int) result.Span {
	return result.Lines(first, s.source.LineBefore(s.unread))
}
