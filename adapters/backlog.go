package adapters

import (
	"math/bits"
	"slices"
	"strings"

	"runparity/adapters/formats/trouble"
	"runparity/adapters/lines"
)

// A backlog always keeps its most recent bytes, and at most twice as many. It
// is large because some formats show their hand only at the end (RSpec's
// documentation), and small for the many streams that stray prefixes open.
const (
	largeBacklog = 8 << 20
	smallBacklog = 64 << 10
	lineOverhead = 64
)

// formatSet holds one bit for each of a decoder's formats.
type formatSet uint64

func only(index int) formatSet { return 1 << index }

// first returns the format that comes first in the registry.
func (s formatSet) first() int { return bits.TrailingZeros64(uint64(s)) }

type heldLine struct {
	lines.Line
	weak formatSet
	sign *trouble.Sign // nil once the line is known to be part of a run
}

// backlog is the recent lines that no parser has claimed.
type backlog struct {
	keep     int
	held     []heldLine
	bytes    int
	weak     formatSet
	signed   bool // some line is a sign of trouble
	troubled bool // some line is a certain sign of trouble
}

func (b *backlog) add(line heldLine) {
	// append alone grows a large slice by a quarter, and would copy a full backlog five times over.
	if len(b.held) == cap(b.held) {
		b.held = slices.Grow(b.held, len(b.held))
	}
	b.held = append(b.held, line)
	b.bytes += len(line.Text) + lineOverhead
	b.weak |= line.weak
	b.signed = b.signed || line.sign != nil
	b.troubled = b.troubled || line.sign != nil && line.sign.Certain
}

func (b *backlog) clear() {
	clear(b.held)
	if len(b.held) > floodLines {
		b.held = nil // the run that follows needs the memory
	}
	*b = backlog{keep: b.keep, held: b.held[:0]}
}

// isPlain reports that no line says anything on its own.
func (b *backlog) isPlain() bool { return b.weak == 0 && !b.signed }

func (b *backlog) full() bool { return b.bytes > 2*b.keep }

// thin forgets the older lines that matched no format. Of each sign of trouble it keeps the last.
func (b *backlog) thin() {
	recent, size := len(b.held)-1, 0
	for ; recent > 0; recent-- {
		size += len(b.held[recent-1].Text) + lineOverhead
		if size > b.keep {
			break
		}
	}
	last := map[*trouble.Sign]int{}
	for _, line := range b.held[:recent] {
		if line.sign != nil {
			last[line.sign] = line.Number
		}
	}
	older := slices.DeleteFunc(b.held[:recent], func(line heldLine) bool {
		return line.weak == 0 && (line.sign == nil || last[line.sign] != line.Number)
	})
	for i := range older {
		older[i].Text = strings.Clone(older[i].Text) // see lines.Writer.Share
	}
	kept := b.held[:len(older)+copy(b.held[len(older):], b.held[recent:])]
	clear(b.held[len(kept):])
	b.held, b.bytes = kept, 0
	// The few weak lines that stay are not counted, or each new line would thin again.
	for _, line := range kept[len(older):] {
		b.bytes += len(line.Text) + lineOverhead
	}
}

// likeliest returns the format with the most weak lines after a line that no claimed format shares, and their number.
func (b *backlog) likeliest(after int, claimed formatSet) (index, matches int) {
	for rest := b.weak; rest != 0; rest &= rest - 1 {
		count := 0
		for _, line := range b.held {
			if line.Number > after && line.weak&only(rest.first()) != 0 && line.weak&claimed == 0 {
				count++
			}
		}
		if count > matches {
			index, matches = rest.first(), count
		}
	}
	return index, matches
}
