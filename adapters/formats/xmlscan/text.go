package xmlscan

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// <?xml version="1.0" encoding="ISO-8859-1"?>
var declaredEncoding = regexp.MustCompile(`^xml [^>]*encoding\s*=\s*["']([\w.:-]+)["']`)

// charsetOf returns no decoder for Unicode's encodings, which package lines has decoded already.
func charsetOf(declaration string) (*encoding.Decoder, error) {
	match := declaredEncoding.FindStringSubmatch(declaration)
	if match == nil {
		return nil, nil
	}
	if name := strings.ToLower(match[1]); strings.HasPrefix(name, "utf") || strings.HasSuffix(name, "ascii") {
		return nil, nil
	}
	charset, err := ianaindex.IANA.Encoding(match[1])
	if err != nil || charset == nil {
		return nil, fmt.Errorf("its encoding %s is not known: convert it to UTF-8", match[1])
	}
	return charset.NewDecoder(), nil
}

// Unescape replaces references to characters. Any other ampersand stays as it is, so no entity is ever expanded.
func Unescape(raw string) string {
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
