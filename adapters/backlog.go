package adapters

import (
	"math/bits"
	"slices"

	"runparity/adapters/lines"
)

// Until a line looks like results, only a short preamble is worth keeping.
const (
	preambleLines = 256
	preambleBytes = 64 << 10
	backlogLines  = 8192
	backlogBytes  = 4 << 20
)

// formatSet holds one bit for each of a decoder's formats.
type formatSet uint64

func only(index int) formatSet { return 1 << index }

// first returns the format that comes first in the registry.
func (s formatSet) first() int { return bits.TrailingZeros64(uint64(s)) }

type heldLine struct {
	lines.Line
	weak formatSet
}

// backlog is the recent lines that no parser has claimed.
type backlog struct {
	held  []heldLine
	bytes int
	weak  formatSet
}

func (b *backlog) add(line lines.Line, weak formatSet) {
	b.held = append(b.held, heldLine{line, weak})
	b.bytes += len(line.Text)
	b.weak |= weak
}

func (b *backlog) clear() {
	clear(b.held)
	*b = backlog{held: b.held[:0]}
}

func (b *backlog) full() bool {
	if b.weak == 0 {
		return len(b.held) > 2*preambleLines || b.bytes > 2*preambleBytes
	}
	return len(b.held) > backlogLines || b.bytes > backlogBytes
}

// thin forgets the older lines that matched no format.
func (b *backlog) thin() {
	recent, size := len(b.held)-1, 0
	for ; recent > 0 && len(b.held)-recent < preambleLines; recent-- {
		if size += len(b.held[recent-1].Text); size > preambleBytes {
			break
		}
	}
	older := slices.DeleteFunc(b.held[:recent], func(line heldLine) bool { return line.weak == 0 })
	kept := append(older, b.held[recent:]...)
	clear(b.held[len(kept):])
	b.held, b.bytes = kept, 0
	for _, line := range kept {
		b.bytes += len(line.Text)
	}
}

// favourite returns the format with the most weak lines, and their number.
func (b *backlog) favourite() (index, matches int) {
	for rest := b.weak; rest != 0; rest &= rest - 1 {
		count := 0
		for _, line := range b.held {
			if line.weak&only(rest.first()) != 0 {
				count++
			}
		}
		if count > matches {
			index, matches = rest.first(), count
		}
	}
	return index, matches
}
