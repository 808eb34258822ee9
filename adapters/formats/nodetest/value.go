package nodetest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// util.inspect cuts a string of more characters than this, so no longer one comes out alike in every format.
const maxString = 10000

// Value is the expected or actual value of an assertion. Only primitives are
// Known: TAP prints [], {} and a Map alike, and spec may print just [Object].
type Value struct {
	Text     string
	Known    bool
	isString bool
}

// String is the value of a string that is printed as it is.
func String(text string) Value {
	if len(text) > maxString {
		return Value{}
	}
	return Value{Text: text, Known: true, isString: true}
}

var primitive = regexp.MustCompile(`^(?:true|false|null|NaN|-?Infinity|-?\d[\d.e+-]*n?)$`)

// Inspected is the value that util.inspect printed as literal.
func Inspected(literal string) Value {
	if text, ok := Unquote(literal); ok {
		return String(text)
	}
	if primitive.MatchString(literal) {
		return Value{Text: literal, Known: true}
	}
	return Value{}
}

// Unquote reads a string as util.inspect prints it, in any of its three quotes.
func Unquote(literal string) (string, bool) {
	if len(literal) < 2 || strings.IndexByte("'\"`", literal[0]) < 0 || literal[len(literal)-1] != literal[0] {
		return "", false
	}
	var text strings.Builder
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		plain, _, escaped := strings.Cut(rest, `\`)
		text.WriteString(plain)
		if !escaped {
			break
		}
		char, _, tail, err := strconv.UnquoteChar(rest[len(plain):], '\'')
		if err != nil {
			return "", false
		}
		text.WriteRune(char)
		rest = tail
	}
	return text.String(), true
}

// quote is the reverse of Unquote.
func quote(text string) string {
	mark := '\''
	switch {
	case !strings.Contains(text, "'"):
	case !strings.Contains(text, `"`):
		mark = '"'
	case !strings.Contains(text, "`") && !strings.Contains(text, "${"):
		mark = '`'
	}
	var literal strings.Builder
	literal.WriteRune(mark)
	for _, char := range text {
		switch named := strings.IndexRune("\b\t\n\f\r", char); {
		case char == mark || char == '\\':
			literal.WriteString(`\` + string(char))
		case named >= 0:
			literal.WriteString(`\` + "btnfr"[named:named+1])
		case char < ' ' || 0x7f <= char && char <= 0x9f:
			fmt.Fprintf(&literal, `\x%02X`, char)
		default:
			literal.WriteRune(char)
		}
	}
	literal.WriteRune(mark)
	return literal.String()
}
