package loglines

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// The weight of the first line of each kind. Each further one weighs 1 more, so that no kind crowds out the others.
const (
	withOutcome  = 0
	named        = 3
	inSpan       = 4
	inLongerName = 1000
)

// maxTokens is how much of a name is sought, which keeps the time linear.
const maxTokens = 64

// names is a tree of the tokens of many names, with the lines that hold each name.
type names struct {
	next   map[branch]int // the root is 0
	hits   map[int]*hits  // by the node at which a name ends
	tokens []token        // of the line that is being read
}

type branch struct {
	from  int
	token string
}

// hits holds the first lines of each kind.
type hits struct{ failing, otherOutcome, plain, longer Lines }

// token is a word, or one other character that is no space.
type token struct{ start, end int }

func tokenize(tokens []token, text string) []token {
	inWord := false
	for at, r := range text {
		isLetter := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		_, size := utf8.DecodeRuneInString(text[at:])
		if isLetter && inWord {
			tokens[len(tokens)-1].end = at + size
		} else if !unicode.IsSpace(r) {
			tokens = append(tokens, token{at, at + size})
		}
		inWord = isLetter
	}
	return tokens
}

// add returns the lines of a name, which are none until the log is read.
func (n *names) add(name string) *hits {
	if n.next == nil {
		n.next, n.hits = map[branch]int{}, map[int]*hits{}
	}
	name, _, _ = strings.Cut(strings.TrimSpace(name), "\n")
	name = ansi.Strip(name)
	tokens, node := tokenize(nil, name), 0
	for _, one := range tokens[:min(len(tokens), maxTokens)] {
		step := branch{node, name[one.start:one.end]}
		if n.next[step] == 0 {
			n.next[step] = len(n.next) + 1
		}
		node = n.next[step]
	}
	if n.hits[node] == nil {
		n.hits[node] = &hits{}
	}
	return n.hits[node]
}

func (n *names) read(line lines.Line) {
	n.tokens = tokenize(n.tokens[:0], line.Text)
	for first, opening := range n.tokens {
		node := 0
		for _, one := range n.tokens[first:] {
			node = n.next[branch{node, line.Text[one.start:one.end]}]
			if node == 0 {
				break
			} else if found := n.hits[node]; found != nil {
				found.add(line, opening.start, one.end)
			}
		}
	}
}

var (
	failure = regexp.MustCompile(`(?i)\b(?:fail(?:ed|ure)?|error|not ok)\b|[✕✗✘✖×●]`)
	outcome = regexp.MustCompile(`(?i)\b(?:pass(?:ed)?|ok|skip(?:ped)?|ignored|todo|x(?:fail|pass))\b|[✓✔√○↓]`)
	// TestTotal/empty, test_total[0], total-1.2, cart.test.js
	goesOn = regexp.MustCompile(`^(?:\[|[/.-][\pL\pN_])`)
)

func (h *hits) add(line lines.Line, start, end int) {
	// What stands near the name, which may itself hold a word such as "error".
	before, after := line.Text[max(0, start-maxBytes):start], line.Text[end:min(len(line.Text), end+maxBytes)]
	kind, weight := &h.plain, named
	switch {
	case goesOn.MatchString(after):
		kind, weight = &h.longer, inLongerName
	case failure.MatchString(before + " " + after):
		kind, weight = &h.failing, withOutcome
	case outcome.MatchString(before + " " + after):
		kind, weight = &h.otherOutcome, withOutcome
	}
	kept := len(*kind)
	if kept == 0 || kept < Most && (*kind)[kept-1].Number != line.Number {
		*kind = append(*kind, Line{
			Number: line.Number, Text: shortened(line.Text, start),
			weight: weight + kept, hasOutcome: weight == withOutcome, start: start, end: end,
		})
	}
}

// linesOf goes by the first of some names that the log holds. The others count only within the spans.
func (n *names) linesOf(names []string, spans []result.Span) (found Lines) {
	settled := false
	for _, name := range names {
		h := n.add(name)
		for _, line := range slices.Concat(h.failing, h.otherOutcome, h.plain, h.longer) {
			holds := func(span result.Span) bool { return int(span.First) <= line.Number && line.Number <= int(span.Last) }
			if !settled || slices.ContainsFunc(spans, holds) {
				found = append(found, line)
			}
		}
		settled = settled || len(h.failing)+len(h.otherOutcome)+len(h.plain) > 0
	}
	return found
}

var joint = regexp.MustCompile(`^.*(?:::| [>›-] |[/#.:])`)

// lastPart is the test's own name in an id that a parser has put together from several lines.
func lastPart(id string) string { return joint.ReplaceAllString(id, "") }
