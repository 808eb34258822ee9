package tap

import (
	"slices"
	"strings"

	"runparity/adapters/result"
)

// strictness is a "pragma +strict" or "pragma -strict". It holds for the rest of its subtest.
type strictness struct {
	indent int
	strict bool
}

// pragma reports whether the line is one.
//
//	pragma +strict
//	pragma -bail, +strict    Perl takes a list
func (p *parser) pragma(indent int, text string) bool {
	keys, ok := strings.CutPrefix(text, "pragma ")
	if !ok || !strings.HasPrefix(keys, "+") && !strings.HasPrefix(keys, "-") {
		return false
	}
	for key := range strings.SplitSeq(keys, ",") {
		if key = strings.TrimSpace(key); key == "+strict" || key == "-strict" {
			p.forgetPragmas(indent)
			p.pragmas = append(p.pragmas, strictness{indent, key == "+strict"})
		}
	}
	return true
}

func (p *parser) forgetPragmas(fromIndent int) {
	p.pragmas = slices.DeleteFunc(p.pragmas, func(set strictness) bool { return set.indent >= fromIndent })
}

// notTAP doubts a strict stream for a line that is no TAP. prove does so itself.
func (p *parser) notTAP(indent int) {
	if p.prove != nil || p.finished() {
		return
	}
	for _, set := range slices.Backward(p.pragmas) {
		if set.indent > indent {
			continue
		}
		if set.strict {
			p.doubt(result.Damaged, p.line, `this line is not TAP, which "pragma +strict" forbids`)
			p.pragmas = nil // once is enough
		}
		return
	}
}
