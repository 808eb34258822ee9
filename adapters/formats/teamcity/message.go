package teamcity

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"runparity/adapters/result"
)

const marker = "##teamcity["

// ##teamcity[testFailed name='opens' message='can|'t open |[box|]' flowId='25349']
type message struct {
	kind       string
	properties []property
	at         result.Span
}

// property holds its value still escaped, since most values are never asked for.
type property struct{ name, value string }

// read takes the text after the marker, and returns what follows the message.
func (m *message) read(text string) (rest string, ok bool) {
	end := strings.IndexAny(text, " ]")
	if end < 0 {
		m.kind = text
		return "", false
	}
	m.kind, m.properties = text[:end], m.properties[:0]
	for rest = text[end:]; ; {
		rest = strings.TrimLeft(rest, " \t")
		if after, closed := strings.CutPrefix(rest, "]"); closed {
			return after, true
		}
		name, quoted, found := strings.Cut(rest, "'")
		if end = closingQuote(quoted); !found || end < 0 {
			return "", false
		}
		m.properties = append(m.properties, property{strings.TrimRight(name, "= "), quoted[:end]})
		rest = quoted[end+1:]
	}
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '|':
			i++
		case '\'':
			return i
		}
	}
	return -1
}

func (m *message) get(name string) string {
	for _, p := range m.properties {
		if p.name == name {
			return unescapeValue(p.value)
		}
	}
	return ""
}

var escapedLetters = map[byte]rune{'n': '\n', 'r': '\r', 'x': '\u0085', 'l': '\u2028', 'p': '\u2029'}

// unescapeValue always copies, so that no value keeps its whole line alive.
func unescapeValue(value string) string {
	var text strings.Builder
	text.Grow(len(value))
	for {
		before, after, _ := strings.Cut(value, "|")
		text.WriteString(before)
		if after == "" {
			return text.String()
		}
		value = after[1:]
		if char, width := codePoint(after); width > 0 {
			text.WriteRune(char)
			value = after[width:]
		} else if char, known := escapedLetters[after[0]]; known {
			text.WriteRune(char)
		} else {
			text.WriteByte(after[0])
		}
	}
}

// codePoint reads 0x00e9, or the two halves of a surrogate pair.
func codePoint(text string) (char rune, width int) {
	const unit = len("0x0000")
	char, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if next, escaped := strings.CutPrefix(text[unit:], "|"); escaped && utf16.IsSurrogate(char) {
		if low, ok := codeUnit(next); ok {
			return utf16.DecodeRune(char, low), 2*unit + 1
		}
	}
	return char, unit
}

func codeUnit(text string) (rune, bool) {
	if len(text) < len("0x0000") || !strings.HasPrefix(text, "0x") {
		return 0, false
	}
	code, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(code), err == nil
}
