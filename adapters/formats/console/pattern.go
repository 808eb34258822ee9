package console

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"runparity/adapters/lines"
)

// Pattern is a regular expression that costs nothing until a line holds the literal text that it needs.
type Pattern struct {
	literals func() []literal
	compiled func() *regexp.Regexp
}

// Re returns the pattern of a regular expression.
func Re(expression string) Pattern {
	return Pattern{
		literals: sync.OnceValue(func() []literal {
			parsed, err := syntax.Parse(expression, syntax.Perl)
			if err != nil {
				panic(err)
			}
			return required(parsed)
		}),
		compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) }),
	}
}

func (p Pattern) cued(text string) bool {
	literals := p.literals()
	return literals == nil || slices.ContainsFunc(literals, func(one literal) bool { return one.in(text) })
}

// Cues returns the cues of the pattern, as a format.Format has them. With no literal, every line has its cue.
func (p Pattern) Cues() (cues []string) {
	for _, one := range p.literals() {
		cues = append(cues, one.cue())
	}
	if cues == nil {
		return []string{""}
	}
	return cues
}

// Matches reports whether the text holds a match.
func (p Pattern) Matches(text string) bool { return p.cued(text) && p.compiled().MatchString(text) }

// view takes off the padding that a copy from a terminal has, unless the pattern needs it to match.
// One space stays where the pattern takes it: runners end lines so, and so do names.
func (p Pattern) view(line string) string {
	if p.compiled == nil || !strings.HasSuffix(line, " ") {
		return line
	}
	if !strings.HasSuffix(line, "  ") && p.Matches(line) {
		return line
	}
	if unpadded := lines.Unpadded(line); p.Matches(unpadded) {
		return unpadded
	}
	return line
}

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
