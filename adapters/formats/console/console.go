// Package console is the kit for reading a runner's console. A reader is a table of rules: each
// has the states that it holds in, a pattern, and what to do with a line that matches. The first
// rule that fits takes the line, and the lines between two such are a block of text.
//
// A reader embeds Run, which keeps the tests until the run closes, since a later section or list may
// still overturn a result. Run knows what consoles share: a result line that output splits (Start, Mark),
// a failure section (Failure, Explain), a closing list (Listed) and the totals (Count, Claim).
package console

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// State is where in its output a runner is. States are bits, so that a State also serves as a set.
type State uint32

// Another format can take over in the first three states, and in no state that a reader adds.
const (
	Between State = 1 << iota // no run is open
	Banner                    // a run has begun, but its results may yet come in another format
	Summed                    // the summary was read, and more counts or lists may follow
	Next                      // no state: in a rule's In, it has the line close a Summed run and open the next
	First                     // the first of a reader's own: First << iota

	Always = ^State(0)
)

// Rule says what one kind of line means to the reader R.
type Rule[R Reader] struct {
	In   State
	Line Pattern // with none, the rule takes every line that reaches it
	// Sniff makes the line a sign of the format, so that the rule also holds in Between,
	// Banner and Summed. Unless In has Summed, it there closes the run and opens the next.
	Sniff format.Strength
	If    func(R, Match) bool // false leaves the line to later rules; it changes nothing
	Then  State               // entered before Do, which may move on; 0 stays
	Do    func(R, Match)

	Header bool // the line opens a run; one that is under way was killed
	Keep   bool // the line is text, and the block goes on
	Rest   bool // what follows the match is read as the next line
}

// Reader is a pointer to a struct that embeds Run. Each run gets a new one.
type Reader interface {
	run() *Run
	// Closing is the reader's last word on a run, before its tests are handed over.
	Closing()
}

// Format completes a format with the reader T and its rules.
func Format[T any, R interface {
	*T
	Reader
}](about format.Format, rules []Rule[R]) format.Format {
	signs := slices.DeleteFunc(slices.Clone(rules), func(rule Rule[R]) bool { return rule.Sniff == format.None })
	about.Confidence = cmp.Or(about.Confidence, result.Parsed)
	about.Cues = func() (cues []string) {
		for i := range signs {
			cues = append(cues, signs[i].Line.Cues()...)
		}
		return cues
	}
	about.Sniff = func(line lines.Line) format.Strength {
		strongest := format.None
		for i := range signs {
			if signs[i].Sniff > strongest && signs[i].Line.Matches(signs[i].Line.view(line.Text)) {
				strongest = signs[i].Sniff
			}
		}
		return strongest
	}
	index := sync.OnceValue(func() *cue.Index {
		lists := make([][]string, len(rules))
		for i := range rules {
			if rules[i].Line.compiled != nil {
				lists[i] = rules[i].Line.Cues()
			}
		}
		return cue.NewIndex(lists...)
	})
	about.New = func(emit result.Emit) format.Parser {
		p := &parser[R]{rules: rules, index: index(), emit: emit, fresh: func() R { return new(T) }}
		p.reset()
		return p
	}
	return about
}

type parser[R Reader] struct {
	rules  []Rule[R]
	index  *cue.Index // has a list for each rule
	emit   result.Emit
	fresh  func() R
	reader R
	run    *Run
}

func (p *parser[R]) reset() {
	p.reader = p.fresh()
	p.run = p.reader.run()
	p.run.Emit, p.run.State = p.emit, Between
}

func (p *parser[R]) Idle() bool { return p.run.State&(Between|Banner|Summed) != 0 }

func (p *parser[R]) MidRun() bool { return p.run.State == Banner }

func (p *parser[R]) Line(line lines.Line) {
	for more := true; more; {
		line.Text, more = p.read(line)
	}
}

// read gives a line to the first rule that takes it, or else to the block.
func (p *parser[R]) read(line lines.Line) (rest string, more bool) {
	p.run.Line = line
	for cued := p.index.Find(line.Text); cued != 0; cued &= cued - 1 {
		rule := &p.rules[bits.TrailingZeros64(uint64(cued))]
		state := p.run.State
		listed := rule.In&state != 0
		opens := rule.Sniff != format.None && p.Idle() || rule.In&Next != 0 && state == Summed
		if !listed && !opens {
			continue
		}
		p.run.Line.Text = rule.Line.view(line.Text)
		match, before, after := rule.Line.split(p.run.Line.Text)
		if match == nil || rule.If != nil && !rule.If(p.reader, match) {
			continue
		}
		if rule.Header && state != Banner || !listed && state == Summed {
			p.End()
		}
		rest, more = after, rule.Rest && after != "" && after != p.run.Line.Text
		p.apply(rule, match, before, line.Text)
		return rest, more
	}
	p.run.gather(line.Text)
	return "", false
}

func (p *parser[R]) apply(rule *Rule[R], match Match, before, whole string) {
	run := p.run
	if !rule.Keep {
		run.gather(before)
		run.endBlock()
	}
	run.State = cmp.Or(rule.Then, run.State)
	run.Ending.Announced = run.Ending.Announced || rule.Header
	if rule.Do != nil {
		rule.Do(p.reader, match)
	}
	if rule.Keep {
		run.gather(whole)
	} else {
		run.dropBlock()
	}
	if run.closed {
		p.End()
	}
}

func (p *parser[R]) End() {
	if p.run.State == Between && !p.run.closed {
		return
	}
	last := p.run.Line
	p.run.endBlock()
	p.run.Settle()
	p.reader.Closing()
	p.run.handOver()
	p.reset()
	p.run.Line = last
}
