package trouble

import (
	"math/bits"
	"strings"
)

// parts finds any of some texts in one pass, since every line between runs is searched.
type parts struct {
	texts []string
	// A bit for each text, under its first byte and under its second.
	first, second [256]uint64
}

// newParts takes at most 64 texts, of two bytes or more.
func newParts(texts ...string) *parts {
	p := &parts{texts: texts}
	for i, text := range texts {
		p.first[text[0]] |= 1 << i
		p.second[text[1]] |= 1 << i
	}
	return p
}

func (p *parts) in(line string) bool {
	for at := 1; at < len(line); at++ {
		for rest := p.first[line[at-1]] & p.second[line[at]]; rest != 0; rest &= rest - 1 {
			if strings.HasPrefix(line[at-1:], p.texts[bits.TrailingZeros64(rest)]) {
				return true
			}
		}
	}
	return false
}
