package console

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Pattern is a regular expression that costs nothing until a line holds the literal text that it needs.
type Pattern struct {
	cues     func() []string
	compiled func() *regexp.Regexp
}

// Re returns the pattern of a regular expression.
func Re(expression string) Pattern {
	return Pattern{
		cues: sync.OnceValue(func() []string {
			parsed, err := syntax.Parse(expression, syntax.Perl)
			if err != nil {
				panic(err)
			}
			return required(parsed)
		}),
		compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) }),
	}
}

// required returns texts of which every match holds one, as long as can be found, or none.
func required(expression *syntax.Regexp) (cues []string) {
	switch expression.Op {
	case syntax.OpLiteral:
		if expression.Flags&syntax.FoldCase == 0 {
			return []string{string(expression.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(expression.Sub[0])
	case syntax.OpConcat:
		for _, part := range expression.Sub {
			if found := required(part); shortest(found) > shortest(cues) {
				cues = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range expression.Sub {
			found := required(choice)
			if found == nil {
				return nil
			}
			cues = append(cues, found...)
		}
	}
	return cues
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func (p Pattern) cued(text string) bool {
	cues := p.cues()
	return cues == nil || slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) })
}

// Matches reports whether the text holds a match.
func (p Pattern) Matches(text string) bool { return p.cued(text) && p.compiled().MatchString(text) }

// Find returns the first match in the text, or nil.
func (p Pattern) Find(text string) Match {
	match, _, _ := p.split(text)
	return match
}

func (p Pattern) split(text string) (match Match, before, after string) {
	if p.compiled == nil {
		return Match{text}, "", ""
	}
	if !p.cued(text) {
		return nil, "", ""
	}
	at := p.compiled().FindStringSubmatchIndex(text)
	if at == nil {
		return nil, "", ""
	}
	match = make(Match, len(at)/2)
	for i := range match {
		if at[2*i] >= 0 {
			match[i] = text[at[2*i]:at[2*i+1]]
		}
	}
	return match, text[:at[0]], text[at[1]:]
}

// Match is the text that a pattern matched, and then that of each group.
type Match []string

// Int reads a group as a count. Nothing is 0, and the cap keeps any sum from overflowing.
func (m Match) Int(group int) int {
	count, _ := strconv.ParseInt(m[group], 10, 32) // out of range gives the nearest limit
	return int(count)
}

var plainNumber = strings.NewReplacer(" ", "", ",", ".")

// Time gives a test the duration in a group, if there is one. unit is for a bare number, such as "ms".
func (m Match) Time(test *Test, group int, unit string) {
	took, err := time.ParseDuration(plainNumber.Replace(m[group]) + unit)
	if err == nil && m[group] != "" {
		test.Took(took)
	}
}
