package secret

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// pattern is one secret: for each of its characters, the spellings.
type pattern struct {
	chars [][]string
	mask  string
}

// index finds many secrets in one pass. It does not change once it is made.
type index struct {
	// The secrets that may begin with one byte, and with two. The table spares most bytes the map.
	byFirst [256][]*pattern
	byPair  map[uint16][]*pattern
	begins  [1 << 16]bool
}

func newIndex(masks map[string]string) *index {
	x := &index{byPair: map[uint16][]*pattern{}}
	spelled := map[string][]string{}
	for _, text := range slices.Sorted(maps.Keys(masks)) {
		p := &pattern{mask: masks[text]}
		for char := range strings.SplitSeq(text, "") {
			if spelled[char] == nil {
				spelled[char] = spellings(char)
			}
			p.chars = append(p.chars, spelled[char])
		}
		for _, first := range p.chars[0] {
			x.byFirst[first[0]] = appendOnce(x.byFirst[first[0]], p)
			for _, second := range slices.Concat(p.chars[1], gapStarts) {
				two := pair([]byte(first + second))
				x.byPair[two], x.begins[two] = appendOnce(x.byPair[two], p), true
			}
		}
	}
	return x
}

func appendOnce(patterns []*pattern, p *pattern) []*pattern {
	if len(patterns) > 0 && patterns[len(patterns)-1] == p {
		return patterns
	}
	return append(patterns, p)
}

func pair(text []byte) uint16 { return uint16(text[0]) | uint16(text[1])<<8 }

// mayBeIn rules out most short texts without copying them. A report has some for each test.
func (x *index) mayBeIn(text string) bool {
	for at := 1; at < len(text); at++ {
		if x.begins[uint16(text[at-1])|uint16(text[at])<<8] {
			return true
		}
	}
	return false
}

// mask appends text to out with its secrets masked. Unless the text is final, it stops
// where a secret may begin that the text ends in, and returns what is left from there.
func (x *index) mask(out, text []byte, final bool) (masked, left []byte) {
	copied := 0
	for at := 0; at < len(text); at++ {
		if at+1 < len(text) && !x.begins[pair(text[at:])] {
			continue
		}
		candidates := x.byFirst[text[at]]
		if at+1 < len(text) {
			candidates = x.byPair[pair(text[at:])]
		}
		length, mask := 0, ""
		for _, p := range candidates {
			n, open := p.match(text[at:])
			if open && !final {
				return append(out, text[copied:at]...), text[at:]
			}
			if n > length {
				length, mask = n, p.mask
			}
		}
		if length > 0 {
			out = append(append(out, text[copied:at]...), mask...)
			out = appendGaps(out, text[at:at+length])
			copied = at + length
			at = copied - 1
		}
	}
	return append(out, text[copied:]...), nil
}

// match returns the length of the longest spelling of the secret that text begins with,
// or 0, and whether more text could give a longer one.
func (p *pattern) match(text []byte) (length int, open bool) {
	// Where the characters so far may end. Only a backslash or a quote gives more than one place.
	var room [2][8]int
	ends, next := append(room[0][:0], 0), room[1][:0]
	for i, char := range p.chars {
		for _, at := range ends {
			if i > 0 {
				n, cut := gaps(text[at:])
				at, open = at+n, open || cut
			}
			for _, spelling := range char {
				whole, cut := startsWith(text[at:], spelling)
				open = open || cut
				if whole && !slices.Contains(next, at+len(spelling)) {
					next = append(next, at+len(spelling))
				}
			}
		}
		if len(next) == 0 {
			return 0, open
		}
		ends, next = next, ends[:0]
	}
	return slices.Max(ends), open
}

// startsWith reports whether text begins with all of prefix, or else ends within it.
func startsWith(text []byte, prefix string) (whole, cut bool) {
	n := min(len(text), len(prefix))
	same := string(text[:n]) == prefix[:n]
	return same && n == len(prefix), same && n < len(prefix)
}

// otherSpellings are those that follow no rule: XML's names, C's letters, a form's plus, TeamCity's bars,
// and the ways in which YAML, CSV and a shell quote a quote.
var otherSpellings = map[string][]string{
	"&": {"&amp;"}, "<": {"&lt;"}, ">": {"&gt;"}, `"`: {"&quot;", `""`},
	"'":  {"&apos;", "&#039;", "''", `'\''`, `'"'"'`, "|'"},
	"\t": {`\t`}, "\r": {`\r`, "|r"}, "\n": {`\n`, "\r\n", `\r\n`, "|n"},
	" ": {"+"}, "|": {"||"}, "[": {"|["}, "]": {"|]"},
}

// spellings returns the ways in which output may hold one character. Encoders disagree on which
// characters they escape, so each character is matched by itself, and any mixture is found.
func spellings(char string) []string {
	if isWordByte(char[0]) {
		return []string{char}
	}
	var percent, hex, units string
	for _, b := range []byte(char) {
		percent += fmt.Sprintf("%%%02x", b)
		hex += fmt.Sprintf(`\x%02x`, b)
	}
	r, _ := utf8.DecodeRuneInString(char)
	for _, unit := range utf16.Encode([]rune{r}) {
		units += fmt.Sprintf(`\u%04x`, unit)
	}
	all := append([]string{char, `\` + char, fmt.Sprintf("&#%d;", r)}, otherSpellings[char]...)
	for _, coded := range []string{percent, hex, units, fmt.Sprintf("&#x%x;", r), fmt.Sprintf(`\x%02x`, r)} {
		all = append(all, coded, upperHex.Replace(coded))
	}
	// A value that a test printed with escapes is escaped again in a report.
	for _, once := range all {
		all = append(all, inJSON.Replace(once), inXML.Replace(once))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

var (
	upperHex = strings.NewReplacer("a", "A", "b", "B", "c", "C", "d", "D", "e", "E", "f", "F")
	inJSON   = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	inXML    = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
)
