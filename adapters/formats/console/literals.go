package console

import (
	"regexp/syntax"
	"slices"
	"strings"

	"runparity/adapters/cue"
)

// literal is fixed text in a pattern, which may be tied to either end of the line.
type literal struct {
	text           string
	atStart, atEnd bool
}

// maxSpellings bounds the texts that the choices in one stretch of a pattern multiply to.
const maxSpellings = 16

func (l literal) in(text string) bool {
	switch {
	case l.atStart:
		return strings.HasPrefix(text, l.text)
	case l.atEnd:
		return strings.HasSuffix(text, l.text)
	default:
		return strings.Contains(text, l.text)
	}
}

func (l literal) cue() string {
	text := l.text
	if l.atStart {
		text = cue.Start + text
	}
	if l.atEnd {
		text += cue.End
	}
	return text
}

// required returns literals of which every match holds one, as rare as can be found, or none.
func required(expression *syntax.Regexp) (best []literal) {
	consider := func(found []literal) {
		if rarity(found) > rarity(best) {
			best = found
		}
	}
	consider(spellings(expression))
	switch expression.Op {
	case syntax.OpCapture, syntax.OpPlus:
		consider(required(expression.Sub[0]))
	case syntax.OpConcat:
		var stretch []literal
		for _, part := range inOrder(expression) {
			own := spellings(part)
			stretch = joined(stretch, own)
			if stretch == nil {
				stretch = own
			}
			consider(stretch)
			consider(required(part))
		}
	case syntax.OpAlternate:
		consider(eachOf(expression.Sub, required))
	}
	return best
}

// inOrder returns the parts that follow each other in an expression, whatever groups they stand in.
func inOrder(expression *syntax.Regexp) (parts []*syntax.Regexp) {
	if expression.Op != syntax.OpConcat && expression.Op != syntax.OpCapture {
		return []*syntax.Regexp{expression}
	}
	for _, part := range expression.Sub {
		parts = append(parts, inOrder(part)...)
	}
	return parts
}

// spellings returns all that an expression matches, if that is a few texts.
func spellings(expression *syntax.Regexp) []literal {
	switch expression.Op {
	case syntax.OpLiteral:
		if expression.Flags&syntax.FoldCase == 0 {
			return []literal{{text: string(expression.Rune)}}
		}
	case syntax.OpCharClass:
		return characters(expression.Rune)
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText:
		return []literal{{atStart: expression.Op == syntax.OpBeginText, atEnd: expression.Op == syntax.OpEndText}}
	case syntax.OpCapture, syntax.OpAlternate:
		return eachOf(expression.Sub, spellings)
	case syntax.OpQuest:
		if found := spellings(expression.Sub[0]); found != nil {
			return append(found, literal{})
		}
	case syntax.OpConcat:
		all := []literal{{}}
		for _, part := range expression.Sub {
			all = joined(all, spellings(part))
		}
		return all
	}
	return nil
}

// characters spells a class of a few, given as the first and the last of each range.
func characters(ranges []rune) (all []literal) {
	const few = 4
	for pair := range slices.Chunk(ranges, 2) {
		for character := pair[0]; character <= pair[1]; character++ {
			if len(all) == few {
				return nil
			}
			all = append(all, literal{text: string(character)})
		}
	}
	return all
}

// eachOf gathers the literals of all choices, or none if one of them has none.
func eachOf(choices []*syntax.Regexp, find func(*syntax.Regexp) []literal) (all []literal) {
	for _, choice := range choices {
		found := find(choice)
		if found == nil {
			return nil
		}
		all = append(all, found...)
	}
	return all
}

func joined(heads, tails []literal) (all []literal) {
	if len(heads)*len(tails) > maxSpellings {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			atStart := head.atStart || head.text == "" && tail.atStart
			atEnd := tail.atEnd || tail.text == "" && head.atEnd
			all = append(all, literal{head.text + tail.text, atStart, atEnd})
		}
	}
	return all
}

// rarity goes by the commonest of some literals. Past a dozen bytes, fewer literals are better than longer ones.
func rarity(literals []literal) int {
	if len(literals) == 0 {
		return 0
	}
	const enough, anchorWorth = 12, 2
	scores := make([]int, len(literals))
	for i, one := range literals {
		scores[i] = len(strings.TrimSpace(one.text))
		if scores[i] > 0 && (one.atStart || one.atEnd) {
			scores[i] += anchorWorth
		}
	}
	return min(slices.Min(scores), enough)
}
